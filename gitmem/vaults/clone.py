"""Clones a team's vault. A clone that fails leaves nothing behind."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gitmem.commit.publish import mark_absent_files
from gitmem.discovery.roots import PROJECT_FOLDER, current_folder, in_repo_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.checkout import finish_clone
from gitmem.store.disk import remove_folder
from gitmem.store.network import Deadline
from gitmem.store.outside import exclude
from gitmem.store.proposals import LEDGER_BRANCH, is_proposal
from gitmem.store.remote import Branches, clone_branch, list_branches, require_same_ids
from gitmem.sync.run import CLONED_EMPTY, Sync, SyncOptions
from gitmem.sync.upstream import Upstream, save
from gitmem.values import CONFIG_FILE, PROJECT_BRANCH
from gitmem.vaults.create import create_vault
from gitmem.vaults.git_hooks import install
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@contextmanager
def clone_vault(address: str, root: Path, deadline: Deadline, *, code: Path | None) -> Iterator[Workspace]:
    """Yields the open clone. `code` is the work tree whose project vault this is, if it is one."""
    _require_vacant(root, project=bool(code))
    listing = list_branches(current_folder(), address, deadline)
    branch = _project_branch(listing) if code else _vault_branch(listing)
    if code:
        exclude(code, PROJECT_FOLDER)
    with _undone_on_failure(root):
        warnings = []
        if branch and not clone_branch(address, branch, root, deadline, alone=branch == PROJECT_BRANCH):
            with closing(Workspace(root)) as unfinished, unfinished.locked():
                warnings = finish_clone(unfinished.disk, unfinished.staging)
        with closing(_opened(root, branch, listing) if branch else _started(root, address)) as workspace:
            if not branch:
                require_same_ids(workspace.repo, address, deadline)
            workspace.notices += warnings
            with workspace.locked():
                mark_absent_files(workspace)
            if branch and not workspace.repo.in_repo:
                Sync(workspace, Upstream("origin", branch), SyncOptions(deadline)).begin()
            yield workspace


def _require_vacant(root: Path, *, project: bool) -> None:
    if os.path.lexists(root) and (not root.is_dir() or os.listdir(root)):
        hint = (
            "To join the team's vault with it: " + command("sync", "--join")
            if project
            else "Name another: " + command("clone", "URL", "DIR")
        )
        raise GitmemError("exists", f"{root} exists, and is not an empty folder.", hint)


def _project_branch(listing: Branches) -> str:
    if PROJECT_BRANCH not in listing.branches:
        message = f"The remote has no branch {PROJECT_BRANCH}, so nobody has shared a vault for this project."
        raise GitmemError("not_found", message, "Start one: " + command("init", "--project") + " && " + command("sync"))
    return PROJECT_BRANCH


def _vault_branch(listing: Branches) -> str | None:
    """The branch to clone; None for an empty remote.

    A new bare repository's HEAD often names a branch that it lacks.
    """
    lines = [name for name in listing.branches if name != LEDGER_BRANCH and not is_proposal(name)]
    usual = (name for name in (listing.default, "main", "master", PROJECT_BRANCH) if name in lines)
    return next(usual, next(iter(lines), None))


def _opened(root: Path, branch: str, listing: Branches) -> Workspace:
    workspace = Workspace(in_repo_root(root) or root)
    if View.now(workspace).committed.exists(CONFIG_FILE):
        workspace.notices += install(workspace)
        return workspace
    workspace.close()
    if PROJECT_BRANCH in listing.branches:
        hint = (
            "Rename that branch."
            if branch == PROJECT_BRANCH
            else "In a clone of the code: " + command("clone", "--project")
        )
        raise GitmemError("usage", f"The remote's branch {branch} is not a vault.", hint)
    workspace = create_vault(root).workspace
    workspace.notices.append(
        "That repository was not a vault, so this clone adds the settings. To share them: " + command("sync")
    )
    return workspace


def _started(root: Path, address: str) -> Workspace:
    workspace = create_vault(root).workspace
    save(workspace.repo, Upstream("origin", "main", address))
    workspace.repo.settings.set(CLONED_EMPTY, "true")
    workspace.notices.append("The remote is empty, so this is a new vault. To share it: " + command("sync"))
    return workspace


@contextmanager
def _undone_on_failure(root: Path) -> Iterator[None]:
    """Creates the folder for a clone, and cleans up if the block fails. Of two clones at once, only one creates it."""
    existed = root.exists()
    root.mkdir(parents=True, exist_ok=existed)
    try:
        yield
    except BaseException:
        for entry in list(root.iterdir()) if existed else [root]:
            if entry.is_dir() and not entry.is_symlink():
                remove_folder(entry)
            else:
                entry.unlink(missing_ok=True)
        raise
