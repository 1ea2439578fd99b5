"""Notices a project whose team has a vault that was not cloned here, so that the lookup ends at the global one."""

import os
from contextlib import suppress
from pathlib import Path

from gitmem.discovery.locate import PROJECT_FOLDER, code_roots, git_folder, global_root, nearest_root
from gitmem.errors import GitmemError
from gitmem.values import CONFIG_FILE

BRANCH = "gitmem"


def uncloned(start: Path) -> GitmemError | None:
    """What to say, if the code's last fetch saw a vault and there is none here."""
    roots = [] if nearest_root(start) else code_roots(start)
    for root in roots:
        if root / PROJECT_FOLDER != global_root() and _may_have_branch(root) and (branch := _vault_branch(root)):
            hint = "gitmem clone --project" if root == roots[0] else f"In {root}: gitmem clone --project"
            return GitmemError("not_found", f"This project's vault is on {branch}, and is not cloned here.", hint)
    return None


def as_warning(missing: GitmemError) -> str:
    return f"{missing.message} Until it is, the team's notes are missing and the global vault is used: {missing.hint}"


def _may_have_branch(root: Path) -> bool:
    """Read from git's files, so that code which has no such branch costs no process."""
    folder = git_folder(root)
    with suppress(OSError):
        if os.path.isdir(folder / "reftable") or any(folder.glob(f"refs/remotes/*/{BRANCH}")):
            return True
        return f"/{BRANCH}\n".encode() in (folder / "packed-refs").read_bytes()
    return False


def _vault_branch(root: Path) -> str | None:
    """A branch of the code may have that name too."""
    from gitmem.store.outside import branch_has, remote_branches

    with suppress(GitmemError):
        return next((name for name in remote_branches(root, BRANCH) if branch_has(root, name, CONFIG_FILE)), None)
    return None
