"""`hooks install` and `hooks uninstall`, in a vault or in a server's bare repository."""

from dataclasses import dataclass
from typing import Annotated

from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Result
from gitmem.store.hook_folder import HookFolder
from gitmem.store.repository import Repository
from gitmem.vaults.git_hooks import DRIVER, DRIVER_KEY, install_in, repository_at, uninstall_from

Shared = Annotated[bool, Option("Also where core.hooksPath names a folder that is shared or tracked.")]


@dataclass(frozen=True, kw_only=True)
class Hooks(Result):
    root: str
    folder: str
    hooks: list[str]
    """Those of gitmem's that are in place now."""
    earlier: list[str]
    """Those for which a hook from before gitmem runs first."""
    driver: bool


@standalone
def hooks_install(place: VaultChoice, *, shared: Shared = False) -> Hooks:
    """Install the git hooks and the merge driver; in a bare repository, the server's hook.

    Hooks that are there already keep running. It is safe to repeat.

    Example:
        gitmem hooks install
        gitmem hooks install -C /srv/git/memory.git
    """
    repo = repository_at(place.vault, place.scope)
    return _state(repo, install_in(repo, shared=shared))


@standalone
def hooks_uninstall(place: VaultChoice, *, shared: Shared = False) -> Hooks:
    """Remove gitmem's git hooks and merge driver, and put back the hooks that were there before.

    Example:
        gitmem hooks uninstall
    """
    repo = repository_at(place.vault, place.scope)
    return _state(repo, uninstall_from(repo, shared=shared))


def _state(repo: Repository, warnings: list[str]) -> Hooks:
    folder = HookFolder(repo)
    return Hooks(
        root=str(repo.root),
        folder=str(folder.path),
        hooks=[name for name in folder.names if folder.state(name) != "missing"],
        earlier=folder.earlier(),
        driver=repo.settings.get(DRIVER_KEY) == DRIVER,
        warnings=warnings,
    )
