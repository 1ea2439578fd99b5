"""`sync --watch`: syncs again and again, and prints only what is news."""

import signal
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from gitmem.cli import output
from gitmem.cli.text import dim
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.ops.sync import Synced, sync
from gitmem.store.file_lock import exclusive
from gitmem.store.repository import faults_as_errors
from gitmem.sync.schedule import Schedule
from gitmem.sync.upstream import configured
from gitmem.workspace.workspace import Workspace

_INTERVAL_SECONDS = 60.0
# A person gave these for the remote as it was then. They must not answer for whatever happens to it later.
_FIRST_TIME_ONLY = ("remote", "join", "restart", "force", "key")


def keep_syncing(workspace: Workspace, arguments: dict[str, Any], interval: float | None, *, as_json: bool) -> None:
    """Returns on Ctrl-C or SIGTERM. `arguments` are those of `sync`."""
    arguments = sync.arguments((), arguments)
    if arguments.get("dry_run"):
        raise GitmemError("usage", "A dry run cannot keep watching.", command("sync", "--dry-run"))
    if interval is not None and not 0 < interval < float("inf"):
        raise GitmemError("usage", "--interval must be more than 0.", "Give it in seconds, such as --interval 300.")
    with (
        exclusive(workspace.repo.state_dir / "watching", 0, "Another `sync --watch` is running for this vault."),
        _until_stopped(),
        closing(Schedule(workspace, interval or _INTERVAL_SECONDS)) as schedule,
    ):
        news = _News(as_json)
        while True:
            try:
                news.tell_result(sync(workspace, **arguments))
                arguments = {name: value for name, value in arguments.items() if name not in _FIRST_TIME_ONLY}
                with faults_as_errors():
                    schedule.wait_for_changes()
            except GitmemError as error:
                if not _is_worth_waiting(workspace, arguments, error, news):
                    raise
                news.tell_error(error, workspace.take_notices())
                schedule.wait_to_retry()
    workspace.refresh()  # Finishes a checkout that the signal cut short.


def _is_worth_waiting(workspace: Workspace, arguments: dict[str, Any], error: GitmemError, news: "_News") -> bool:
    """Whether to retry after an error: not if the vault is gone, nor if the command was wrong from the start."""
    if not (workspace.root.exists() and workspace.repo.git_dir.exists()):
        return False
    is_set_up = "remote" not in arguments and configured(workspace.repo) is not None
    return news.has_synced or (is_set_up and error.code not in ("usage", "protected"))


@contextmanager
def _until_stopped() -> Iterator[None]:
    """A service manager stops a program with SIGTERM, so that does what Ctrl-C does."""
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with suppress(KeyboardInterrupt):
            yield
    finally:
        signal.signal(signal.SIGTERM, before)


class _News:
    """Prints a sync that did something, and each warning or error once for as long as it lasts."""

    def __init__(self, as_json: bool) -> None:
        self._as_json = as_json
        self._warnings: list[str] = []
        self._error: tuple[str, str] | None = None
        self.has_synced = False

    def tell_result(self, result: Synced) -> None:
        warnings = self._new(result.warnings)
        moved = (result.pulled, result.pushed, result.proposals_pulled, result.proposals_pushed)
        if any(moved) or warnings or self._error or not self.has_synced:
            self._tell_time()
            output.print_result("sync", replace(result, warnings=warnings), as_json=self._as_json)
        self._error, self.has_synced = None, True

    def tell_error(self, error: GitmemError, warnings: list[str]) -> None:
        output.print_warnings(self._new(warnings))
        if self._error != (kind := (error.code, error.hint)):  # Git's own words differ from try to try.
            self._tell_time()
            output.print_error(error, as_json=self._as_json)
            sys.stdout.flush()
        self._error = kind

    def _new(self, warnings: list[str]) -> list[str]:
        told, self._warnings = self._warnings, warnings
        return [warning for warning in warnings if warning not in told]

    def _tell_time(self) -> None:
        if not self._as_json:
            output.print_lines([dim(f"{datetime.now():%Y-%m-%d %H:%M:%S}")], sys.stdout)
            sys.stdout.flush()
