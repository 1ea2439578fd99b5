"""`clone`: a working copy of a team's vault, ready to sync. One that fails leaves nothing behind."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from gitmem.discovery.locate import scope_of
from gitmem.discovery.project import project_home
from gitmem.discovery.roots import PROJECT_FOLDER, current_folder, global_root
from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.ops.options import Timeout
from gitmem.store.network import Deadline, without_credentials
from gitmem.store.remote import as_address, code_url
from gitmem.values import is_note
from gitmem.vaults.clone import clone_vault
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
    place: VaultChoice,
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
    start, deadline = current_folder(), Deadline.of(timeout, place.progress)
    home = project_home(start / (folder or "")) if project or "project" in (place.scope, place.vault) else None
    address = as_address(url, start) if url is not None else home and code_url(home)
    if not isinstance(address, str):
        message = "The code's repository has no remote." if home else "No URL was given."
        raise GitmemError("usage", message, command("clone", "--project", "URL") if home else command("clone", "URL"))
    root = home / PROJECT_FOLDER if home else _root(place, folder, address)
    with clone_vault(address, root, deadline, code=home) as workspace:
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


def _root(place: VaultChoice, folder: Path | None, address: str) -> Path:
    if folder is None and "global" in (place.scope, place.vault):
        return global_root()
    name = re.split(r"[/:\\]", re.sub(r"[/\\]*(\.git)?[/\\]*$", "", without_credentials(address)))[-1]
    return (current_folder() / os.path.expanduser(folder or place.vault or name or "vault")).resolve()
