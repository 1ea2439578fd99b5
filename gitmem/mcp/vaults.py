"""The vaults that an MCP server serves, kept open between calls. No argument can reach any other vault."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.discovery.locate import is_pinned, require_scope, scope_of, vault_root
from gitmem.discovery.names import named_roots
from gitmem.discovery.project import require_cloned, uncloned
from gitmem.discovery.roots import current_folder, global_root, is_vault, project_root
from gitmem.errors import GitmemError
from gitmem.store.gitdir import code_roots

if TYPE_CHECKING:
    from gitmem.workspace.workspace import Workspace

NAMELESS = "mcp-client"
"""The agent behind a client that gives no name."""


class ServedVaults:
    """The vault that the server was given, or else the default one and those that have names."""

    def __init__(self, vault: str | None = None, scope: str | None = None) -> None:
        self.is_pinned = is_pinned(vault, scope)
        self._start = Path(os.path.realpath(current_folder()))
        self._pinned = vault_root(vault, scope, self._start) if self.is_pinned else None
        self._opened: dict[Path | None, Workspace] = {}

    def default_root(self) -> Path:
        """The folder of the default vault. It is looked up on each call, so a vault that is created later is found."""
        return self._pinned or vault_root(None, None, self._start)

    def exists(self) -> bool:
        return is_vault(self.default_root())

    def absence(self, vault: object = None, scope: object = None) -> GitmemError | None:
        """The error for a call to the global vault before it exists; None for any other call."""
        chosen = self._chosen(vault, scope) or self._pinned
        if is_vault(root := chosen or self.default_root()) or root != global_root():
            return None
        missing = None if chosen else uncloned(self._start)
        return missing or _no_vault(root, "The first write creates it.")

    def open(self, vault: object = None, scope: object = None, *, create: bool = False) -> "Workspace":
        """Opens the vault for a call.

        A chosen vault is used alone, as with `-C`; the default one also reaches the others.
        """
        from gitmem.vaults.registry import open_vault

        chosen = self._chosen(vault, scope) or self._pinned
        root, kept = chosen or self.default_root(), self._opened.get(chosen)
        exists = is_vault(root)
        if kept and kept.root == root and exists:
            return kept
        if not exists and not (create and root == global_root()):
            raise self.absence(vault, scope) or _no_vault(root, "Ask a person to run: gitmem init")
        if kept:
            self._opened.pop(chosen).close()
        self._opened[chosen] = open_vault(chosen, agent=NAMELESS, start=self._start, create=create)
        return self._opened[chosen]

    def close(self) -> None:
        while self._opened:
            self._opened.popitem()[1].close()

    def _chosen(self, vault: object, scope: object) -> Path | None:
        if not isinstance(vault, str | None) or not isinstance(scope, str | None):
            raise GitmemError("usage", "`vault` and `scope` take text.", 'Give a name, such as "global".')
        require_scope(scope or None)
        # Some agents send the folder they work in with every call, which chooses nothing.
        names = [name for name in (vault, scope) if name and not self._is_here(name)]
        roots = {self._served(name) for name in names}
        if len(roots) > 1:
            raise GitmemError("usage", f"{vault!r} and {scope!r} are two vaults.", "Give only `vault`.")
        return next(iter(roots), None)

    def _is_here(self, name: str) -> bool:
        if not (os.path.isabs(name) or name == ".") or not os.path.isdir(folder := self._start / name):
            return False
        if self._pinned and self._leads_to(name):  # Perhaps to another vault, which must be refused.
            return False
        return Path(os.path.realpath(folder)) in (self._start, *code_roots(self._start)[:1])

    def _leads_to(self, name: str) -> Path | None:
        try:
            return vault_root(name, None, self._start)
        except (GitmemError, OSError, ValueError):
            return None

    def _served(self, name: str) -> Path:
        """The folder of a served vault.

        Every other name gets the same refusal, which reveals nothing about the disk.
        """
        named = {"global": global_root(), "project": project_root(self._start), **named_roots()}
        served = {known: root for known, root in named.items() if root and self._pinned in (None, root)}
        default = self.default_root()
        if (found := self._leads_to(name)) and found in (default, *served.values()):
            return found
        if name == scope_of(default, self._start):  # As results name it.
            return default
        if name == "project" and not self._pinned:
            require_cloned(self._start)
        hint = "Leave `vault` and `scope` out" + (f", or give one of: {', '.join(served)}." if served else ".")
        raise GitmemError("not_found", f"This server serves no vault {name!r}.", hint, candidates=list(served))


def _no_vault(root: Path, hint: str) -> GitmemError:
    return GitmemError("not_found", f"There is no vault at {root} yet, so nothing is remembered.", hint)
