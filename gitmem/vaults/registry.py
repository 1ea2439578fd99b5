"""Opens vaults, and finds the others by name. Names are looked up anew each time, since a server runs for long."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from gitmem.discovery.locate import is_pinned, require_named, scope_of, vault_root
from gitmem.discovery.names import SCOPES, named_roots
from gitmem.discovery.project import require_cloned
from gitmem.discovery.roots import current_folder, global_root, is_vault, project_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.gitdir import real_path
from gitmem.vaults.kept import open_workspace
from gitmem.workspace.workspace import Workspace


def open_root(root: Path, scope: str, agent: str | None, *, create: bool) -> Workspace:
    """Opens the vault in a folder. With `create`, a missing one is created as the global vault."""
    if is_vault(root):
        return open_workspace(root, agent, scope)
    if not create:
        # Not a bare `init`, which would commit every note under the current folder, be that the home folder.
        hint = "Make a folder a vault with `gitmem init DIR`, or start the global one: " + command(
            "init", "--scope", "global"
        )
        raise GitmemError("not_found", "There is no vault here, and no global one yet.", hint)
    from gitmem.vaults.create import create_vault

    workspace = create_vault(root, agent=agent, scope="global").workspace
    workspace.notices.insert(0, f"Created the global vault at {root}.")
    return workspace


class Registry:
    """The other vaults that can be reached from an open one, each opened when it is first needed."""

    def __init__(self, workspace: Workspace, start: Path) -> None:
        self._workspace = workspace
        self._start = start
        self._opened = {workspace.root: workspace}

    def __call__(self, name: str) -> Workspace | None:
        root = self.root_of(name)
        return self.open(name) if root and is_vault(root) else None

    def __iter__(self) -> Iterator[Workspace]:
        """Every other vault that opens, once each."""
        names, seen = [*SCOPES], {self._workspace.root}
        with suppress(GitmemError):
            names += named_roots()
        for name in names:
            with suppress(GitmemError):
                if (other := self(name)) and other.root not in seen:
                    seen.add(other.root)
                    yield other

    def uncloned(self) -> GitmemError | None:
        """The error to give if the global vault is in use only because the project's vault is not cloned yet."""
        if self._workspace.scope != "global":
            return None
        from gitmem.discovery.project import uncloned

        return uncloned(self._start)

    def warn_if_uncloned(self) -> None:
        if missing := self.uncloned():
            from gitmem.discovery.project import as_warning

            if (warning := as_warning(missing)) not in self._workspace.notices:
                self._workspace.notices.append(warning)

    def root_of(self, name: str) -> Path | None:
        if name == "project":
            return project_root(self._start)
        return global_root() if name == "global" else named_roots().get(name)

    def open(self, name: str, *, create: bool = False) -> Workspace:
        """The vault of a name that `root_of` knows; an error if it is not there."""
        root = self.root_of(name) or global_root()
        if name != "global":
            require_named(name, root)
        elif not (create or is_vault(root)):
            raise GitmemError("not_found", "There is no global vault yet.", command("init", "--scope", "global"))
        if root not in self._opened or not is_vault(root):
            self._opened[root] = open_root(root, name, self._workspace.agent, create=create)
        other = self._opened[root]
        other.agent, other.progress, other.start = self._workspace.agent, self._workspace.progress, self._start
        return other

    def refresh(self) -> None:
        """Makes the global vault a companion of a project's vault, if it exists by now."""
        if self._workspace.scope != "project":
            return
        try:
            self._workspace.companions = list(filter(None, [self("global")]))
        except GitmemError as error:
            self._workspace.companions = []
            self._workspace.notices.append(f"The global vault was left out: {error.message}")


def open_vault(
    vault: str | os.PathLike[str] | None = None,
    *,
    scope: str | None = None,
    agent: str | None = None,
    start: Path | None = None,
    create: bool = False,
) -> "Workspace":
    """Finds and opens the vault that a command means. With `create`, a missing global vault is created."""

    start = real_path(start or current_folder())
    root = vault_root(vault, scope, start)
    if not (create or is_vault(root) or is_pinned(vault, scope)):
        require_cloned(start)
    workspace = open_root(root, scope_of(root, start), agent, create=create)
    workspace.start = start
    if not is_pinned(vault, scope):
        workspace.others = registry = Registry(workspace, start)
        registry.refresh()
    return workspace
