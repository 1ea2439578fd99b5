"""Opens a vault, or in the resident process lends one that an earlier command left open."""

import os
from pathlib import Path

from gitmem import client
from gitmem.workspace.workspace import Workspace

_MOST_KEPT = 4
_kept: "KeptVaults | None" = None


def open_workspace(root: Path, agent: str | None, scope: str) -> Workspace:
    if _kept:
        return _kept.lend(root, agent, scope)
    client.opened_vaults.add(str(root))
    return Workspace(root, agent=agent, scope=scope)


def keep_vaults_open() -> "KeptVaults":
    """From now on, this process reuses the vaults that it has opened."""
    global _kept
    _kept = KeptVaults()
    return _kept


class KeptVaults:
    """Open vaults, each lent to one user at a time, for as long as opening it anew would give the same."""

    def __init__(self) -> None:
        self._stamps: dict[Workspace, list[object]] = {}
        """Every open vault with what it was opened under, least recently used first."""
        self._lent: set[Workspace] = set()

    def lend(self, root: Path, agent: str | None, scope: str) -> Workspace:
        workspace = self._reusable(root.resolve()) or Workspace(root)
        self._stamps[workspace] = self._stamps.pop(workspace, []) or _stamp(workspace)
        self._lent.add(workspace)
        workspace.give_back = self._lent.discard
        workspace.start_use(agent, scope)
        return workspace

    def take_all_back(self) -> None:
        """End a command. One vault is kept for each of the folders that were used last."""
        self._lent.clear()
        latest = list({workspace.root: workspace for workspace in reversed(self._stamps)}.values())[:_MOST_KEPT]
        for workspace in list(self._stamps):
            workspace.start_use(None, "vault")
            if workspace not in latest:
                self._close(workspace)

    def roots(self) -> list[str]:
        return [str(workspace.root) for workspace in self._stamps]

    def _reusable(self, root: Path) -> Workspace | None:
        for workspace, stamp in list(self._stamps.items()):
            if workspace.root == root and workspace not in self._lent:
                if stamp == _stamp(workspace) and not workspace.repo.settings.have_changed():
                    return workspace
                self._close(workspace)
        return None

    def _close(self, workspace: Workspace) -> None:
        del self._stamps[workspace]
        workspace.give_back, workspace.companions = None, []
        workspace.close()


def _stamp(workspace: Workspace) -> list[object]:
    return [*workspace.repo.stamp(), os.environ.get("GITMEM_WATCH")]
