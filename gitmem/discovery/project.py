"""Where a code repository's vault goes. The code's history and tracked files are never touched."""

import os
from pathlib import Path

from gitmem.discovery.locate import PROJECT_FOLDER, code_roots, global_root, is_vault, main_work_tree
from gitmem.discovery.uncloned import BRANCH as BRANCH
from gitmem.errors import GitmemError
from gitmem.store.outside import remote_branches, tracks


def work_tree_at(start: Path) -> Path | None:
    """The code's work tree around a folder, also from inside its vault."""
    return next((root for root in code_roots(start) if root.name != PROJECT_FOLDER), None)


def project_home(start: Path) -> Path:
    """The work tree that has the project's vault, or else the one that should get it."""
    if (nearest := work_tree_at(start)) is None or not start.is_dir():
        hint = "Run it in your code's repository; or, for a vault that stands alone: gitmem init"
        raise GitmemError("usage", f"{start} is in no git repository, so there is no project.", hint)
    if is_vault(nearest):
        raise GitmemError("usage", f"{nearest} is a vault itself, and needs no other.", "gitmem status")
    for root in code_roots(nearest):
        if is_vault(root / PROJECT_FOLDER) and root / PROJECT_FOLDER != global_root():
            return root
        if (root / ".git").is_dir():  # A submodule shares its parent's vault; a repository that merely lies there, not.
            break
    home = main_work_tree(nearest)
    if home / PROJECT_FOLDER == global_root():
        message = f"The project's vault would be {global_root()}, which is the global one."
        raise GitmemError("usage", message, "gitmem init --scope global")
    return home


def require_unclaimed(home: Path) -> None:
    """Refuse to start a vault where the code has files, or a second history beside the team's."""
    if os.path.lexists(home / PROJECT_FOLDER / ".git"):
        return
    if tracks(home, PROJECT_FOLDER):
        message = f"The code's repository tracks {PROJECT_FOLDER}, and a project's vault is a repository of its own."
        raise GitmemError("exists", message, f"Stop tracking it first: git rm -r --cached {PROJECT_FOLDER}")
    for branch in remote_branches(home, BRANCH):
        message = f"This project has a vault already, on {branch}; a new one would share no history with it."
        raise GitmemError("exists", message, "gitmem clone --project")
