"""`clone`: a working copy of a team's vault, ready to sync. One that fails leaves nothing behind."""

import os
import re
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from gitmem.discovery.locate import scope_of
from gitmem.discovery.project import BRANCH, project_home
from gitmem.discovery.roots import PROJECT_FOLDER, current_folder, global_root
from gitmem.dispatch.operation import Place, standalone
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.ops.options import Timeout
from gitmem.store.network import Patience, without_credentials
from gitmem.store.outside import exclude
from gitmem.store.remote import as_address, clone_branch, list_branches
from gitmem.sync.run import Exchange, Terms
from gitmem.sync.upstream import Upstream, code_url
from gitmem.values import is_note
from gitmem.vaults.clone import _opened, _project_branch, _require_vacant, _started, _undone_on_failure, _vault_branch
from gitmem.workspace.view import View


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
            files = View.now(workspace).committed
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
