"""A code repository's vault: where it goes, and whether the team has one that is not cloned here yet."""

import os
from contextlib import suppress
from pathlib import Path

from gitmem.discovery.roots import PROJECT_FOLDER, global_root, in_repo_root, is_vault, nearest_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.gitdir import code_roots, main_work_tree, may_have_remote_branch
from gitmem.store.outside import branch_has, main_branch_with, remote_branches, tracks
from gitmem.store.place import folders_used
from gitmem.values import CONFIG_FILE, PROJECT_BRANCH


def work_tree_at(start: Path) -> Path | None:
    """The code's work tree around a folder, also from inside its vault."""
    return next((root for root in code_roots(start) if root.name != PROJECT_FOLDER), None)


def project_home(start: Path) -> Path:
    """The work tree that has the project's vault, or else the one that should get it."""
    if (nearest := work_tree_at(start)) is None or not start.is_dir():
        hint = "Run it in your code's repository; or, for a vault that stands alone: " + command("init")
        raise GitmemError("usage", f"{start} is in no git repository, so there is no project.", hint)
    if is_vault(nearest):
        raise GitmemError("usage", f"{nearest} is a vault itself, and needs no other.", command("status"))
    if inner := in_repo_root(start):
        raise GitmemError("exists", f"This project keeps its notes with the code, in {inner}.", command("status"))
    for root in code_roots(nearest):
        if is_vault(root / PROJECT_FOLDER) and root / PROJECT_FOLDER != global_root():
            return root
        if (root / ".git").is_dir():  # A submodule shares its parent's vault; a repository that merely lies there, not.
            break
    home = main_work_tree(nearest)
    if home / PROJECT_FOLDER == global_root():
        message = f"The project's vault would be {global_root()}, which is the global one."
        raise GitmemError("usage", message, command("init", "--scope", "global"))
    return home


def require_unclaimed(home: Path) -> None:
    """Refuses to create a project vault if the code tracks files in its place, or the team has one on a remote."""
    if os.path.lexists(home / PROJECT_FOLDER / ".git"):
        return
    if tracks(home, PROJECT_FOLDER):
        message = f"The code's repository tracks {PROJECT_FOLDER}, and a project's vault is a repository of its own."
        raise GitmemError("exists", message, f"Stop tracking it first: git rm -r --cached {PROJECT_FOLDER}")
    for branch in remote_branches(home, PROJECT_BRANCH):
        message = f"This project has a vault already, on {branch}; a new one would share no history with it."
        raise GitmemError("exists", message, command("clone", "--project"))


def uncloned(start: Path) -> GitmemError | None:
    """What to say, if the code's last fetch saw a vault and there is none here, or only this branch lacks it."""
    roots = [] if nearest_root(start) else code_roots(start)
    for root in roots:
        for folder in folders_used(root):
            if branch := main_branch_with(root, f"{folder}/{CONFIG_FILE}"):
                message = f"This project's vault, {folder}/, is on {branch} and is not on this branch."
                return GitmemError("not_found", message, f"git merge {branch}")
        if root / PROJECT_FOLDER != global_root() and (branch := _vault_branch(root)):
            hint = command("clone", "--project") if root == roots[0] else f"In {root}: " + command("clone", "--project")
            return GitmemError("not_found", f"This project's vault is on {branch}, and is not cloned here.", hint)
    return None


def as_warning(missing: GitmemError) -> str:
    return f"{missing.message} Until it is, the team's notes are missing and the global vault is used: " + missing.hint


def _vault_branch(root: Path) -> str | None:
    """The remote branch that holds the project's vault, if any. A branch of code with the same name does not count."""
    with suppress(GitmemError):
        names = remote_branches(root, PROJECT_BRANCH) if may_have_remote_branch(root, PROJECT_BRANCH) else []
        return next((name for name in names if branch_has(root, name, CONFIG_FILE)), None)
    return None


def require_cloned(start: Path) -> None:
    """Raises if the team has a project vault that is not cloned here. Call it before advising to create one."""

    if missing := uncloned(start):
        raise missing
