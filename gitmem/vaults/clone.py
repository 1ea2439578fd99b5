"""Clones a team's vault. A clone that fails leaves nothing behind."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitmem.discovery.project import BRANCH
from gitmem.errors import GitmemError
from gitmem.store.remote import Listing
from gitmem.sync.run import CLONED_EMPTY
from gitmem.sync.upstream import LEDGER_BRANCH, Upstream, save
from gitmem.values import CONFIG_FILE
from gitmem.vaults.create import create_vault
from gitmem.vaults.git_hooks import install
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


def _require_vacant(root: Path, *, project: bool) -> None:
    if os.path.lexists(root) and (not root.is_dir() or os.listdir(root)):
        hint = (
            "To join the team's vault with it: gitmem sync --join" if project else "Name another: gitmem clone URL DIR"
        )
        raise GitmemError("exists", f"{root} exists, and is not an empty folder.", hint)


def _project_branch(listing: Listing) -> str:
    if BRANCH not in listing.branches:
        message = f"The remote has no branch {BRANCH}, so nobody has shared a vault for this project."
        raise GitmemError("not_found", message, "Start one: gitmem init --project && gitmem sync")
    return BRANCH


def _vault_branch(listing: Listing) -> str | None:
    """None for an empty remote. A new bare repository's HEAD often names a branch that nobody pushed."""
    lines = [name for name in listing.branches if name != LEDGER_BRANCH and "proposals/" not in name]
    usual = (name for name in (listing.default, "main", "master", BRANCH) if name in lines)
    return next(usual, next(iter(lines), None))


def _opened(root: Path, branch: str, listing: Listing) -> Workspace:
    workspace = Workspace(root)
    if View.now(workspace).committed.exists(CONFIG_FILE):
        workspace.notices += install(workspace)
        return workspace
    workspace.close()
    if BRANCH in listing.branches:
        hint = "Rename that branch." if branch == BRANCH else "In a clone of the code: gitmem clone --project"
        raise GitmemError("usage", f"The remote's branch {branch} is not a vault.", hint)
    workspace = create_vault(root).workspace
    workspace.notices.append(
        "That repository was not a vault, so this clone adds the settings. To share them: gitmem sync"
    )
    return workspace


def _started(root: Path, address: str) -> Workspace:
    workspace = create_vault(root).workspace
    save(workspace.repo, Upstream("origin", "main", address))
    workspace.repo.settings.set(CLONED_EMPTY, "true")
    workspace.notices.append("The remote is empty, so this is a new vault. To share it: gitmem sync")
    return workspace


@contextmanager
def _undone_on_failure(root: Path) -> Iterator[None]:
    """The folder is made first, so that of two clones into one place only the one that made it may remove it."""
    existed = root.exists()
    root.mkdir(parents=True, exist_ok=existed)
    try:
        yield
    except BaseException:
        for entry in list(root.iterdir()) if existed else [root]:
            if entry.is_dir() and not entry.is_symlink():
                shutil.rmtree(entry, ignore_errors=True)
            else:
                entry.unlink(missing_ok=True)
        raise
