"""`clone`: a working copy of a team's vault, ready to sync. One that fails leaves nothing behind."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from gitmem.discovery.locate import PROJECT_FOLDER, current_folder, global_root, scope_of
from gitmem.discovery.project import BRANCH, project_home
from gitmem.dispatch.operation import Place, standalone
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.ops.sync import Timeout
from gitmem.store.network import Patience, without_credentials
from gitmem.store.outside import exclude
from gitmem.store.remote import Listing, as_address, clone_branch, list_branches
from gitmem.sync.run import CLONED_EMPTY, Exchange, Terms
from gitmem.sync.upstream import LEDGER_BRANCH, Upstream, code_url, save
from gitmem.values import CONFIG_FILE, is_note
from gitmem.vaults.create import create_vault
from gitmem.vaults.git_hooks import install
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Cloned(Result):
    root: str
    scope: str
    url: str
    branch: str | None
    commit: str | None
    notes: int


@standalone
def clone(
    place: Place,
    url: Annotated[str | None, Argument("The remote; with --project, by default the code's.", metavar="URL")] = None,
    folder: Annotated[Path | None, Argument("Where; by default, a folder named after it.", metavar="DIR")] = None,
    *,
    project: Annotated[bool, Option("Get this code repository's vault, into .gitmem/.")] = False,
    timeout: Timeout = None,
) -> Cloned:
    """Get a team's vault, with the git hooks and merge driver installed.

    Example:
        gitmem clone git@example.com:team/memory.git ~/memory
        gitmem clone --project
    """
    start, patience = current_folder(), Patience.of(timeout)
    home = project_home(start / (folder or "")) if project or "project" in (place.scope, place.vault) else None
    address = as_address(url, start) if url is not None else home and code_url(home)
    if not isinstance(address, str):
        message = "The code's repository has no remote." if home else "No URL was given."
        raise GitmemError("usage", message, "gitmem clone --project URL" if home else "gitmem clone URL")
    root = home / PROJECT_FOLDER if home else _root(place, folder, address)
    _require_vacant(root, project=bool(home))
    listing = list_branches(start, address, patience)
    branch = _project_branch(listing) if home else _vault_branch(listing)
    if home:
        exclude(home, PROJECT_FOLDER)
    with _undone_on_failure(root):
        if branch:
            clone_branch(address, branch, root, patience, alone=branch == BRANCH)
        with closing(_opened(root, branch, listing) if branch else _started(root, address)) as workspace:
            if branch:
                Exchange(workspace, Upstream("origin", branch), Terms(patience)).begin()
            files = workspace.view().committed
            return Cloned(
                root=str(workspace.root),
                scope=scope_of(workspace.root),
                url=without_credentials(address),
                branch=workspace.repo.branch(),
                commit=files.commit,
                notes=sum(map(is_note, files.scan())),
                warnings=workspace.take_notices(),
            )


def _root(place: Place, folder: Path | None, address: str) -> Path:
    if folder is None and "global" in (place.scope, place.vault):
        return global_root()
    name = re.split(r"[/:\\]", re.sub(r"[/\\]*(\.git)?[/\\]*$", "", without_credentials(address)))[-1]
    return (current_folder() / os.path.expanduser(folder or place.vault or name or "vault")).resolve()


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
    if workspace.view().committed.exists(CONFIG_FILE):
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
