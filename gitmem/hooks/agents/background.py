"""Work that no turn should wait for, each in a process of its own: syncing a vault, and building its caches."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.file_lock import exclusive
from gitmem.store.outside import remote_names
from gitmem.store.place import Place, state_dir
from gitmem.store.program import start_in_background

_WAIT_SECONDS = 120.0


def start_sync(root: Path, agent: str | None) -> None:
    """Starts a sync in the background, if a person has given the vault a remote and it is not inside the code."""
    if not Place.of(root).in_repo and remote_names(root):
        _start("sync", root, {"GITMEM_AGENT": agent or "", "GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never"})


def start_indexing(roots: list[Path]) -> None:
    for root in roots:
        if not is_indexing(root):
            _start("index", root, {})


def is_indexing(root: Path) -> bool:
    try:
        with suppress(OSError), exclusive(state_dir(root) / "indexing", 0, "The vault is being indexed."):
            pass
    except GitmemError:
        return True
    return False


def _start(job: str, root: Path, variables: dict[str, str]) -> None:
    start_in_background([sys.executable, "-P", "-m", __name__, job, str(root)], root, {**os.environ, **variables})


def take_report(root: Path) -> list[str]:
    """Reads and deletes the report of what went wrong in the last background sync."""
    file = state_dir(root) / "sync-report"
    with suppress(OSError):
        report = file.read_text("utf-8", "replace")
        file.unlink()
        return [report]
    return []


def _sync(root: Path) -> None:
    state = state_dir(root)
    # One runs and one waits, to push what came later. More would only pile up behind a dead network.
    with suppress(GitmemError), ExitStack() as waiting:
        waiting.enter_context(exclusive(state / "sync-waiting", 0, "Another sync is waiting."))
        with exclusive(state / "sync-running", _WAIT_SECONDS, "Another sync is running."):
            waiting.close()
            (state / "sync-report").unlink(missing_ok=True)
            if trouble := _trouble_syncing(root):
                (state / "sync-report").write_text(trouble, "utf-8", "replace")


def _trouble_syncing(root: Path) -> str | None:
    from gitmem.ops.sync import sync
    from gitmem.vaults.registry import open_vault

    try:
        result = sync(open_vault(root))
    except GitmemError as error:
        return f"The last sync of {root} failed. {error.message} {error.hint}"
    hint = command("-C", str(root), "conflicts")
    return f"The last sync of {root} met a conflict. To see it: {hint}" if result.exit_code else None


def _index(root: Path) -> None:
    # The wait is for a hook that is just asking whether this runs.
    with suppress(GitmemError), exclusive(state_dir(root) / "indexing", 1, "The vault is being indexed."):
        from gitmem.ops.recall import recall
        from gitmem.ops.stale import stale
        from gitmem.vaults.registry import open_vault

        workspace = open_vault(root)
        recall(workspace)
        stale(workspace)


if __name__ == "__main__":
    {"sync": _sync, "index": _index}[sys.argv[1]](Path(sys.argv[2]))
