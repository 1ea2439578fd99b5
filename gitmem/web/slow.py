"""Runs pages one at a time, and lets a browser that would have to wait see how far the work has come."""

import time
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from starlette.responses import Response

from gitmem.errors import GitmemError
from gitmem.workspace.workspace import Workspace

_PATIENCE = 0.7  # seconds before a browser is shown progress
_KEPT = 3.0  # seconds for which a finished page waits for the browser that asked for it


class ProgressStep(NamedTuple):
    task: str
    done: int
    total: int
    """0 if it is not known."""


class PageQueue:
    """The one thread that uses the vault."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._unclaimed: dict[Hashable, Future[tuple[Response, float]]] = {}
        self._step: ProgressStep | None = None
        self._is_closing = False
        workspace.progress = self._report

    def run(self, page: Callable[[], Response]) -> Response:
        return self._worker.submit(self._timed, page).result()[0]

    def run_or_tell(self, address: Hashable, page: Callable[[], Response]) -> Response | ProgressStep:
        """The page; or, if slow work holds it up, that work's progress. Asking again takes up the same work."""
        for key, earlier in list(self._unclaimed.items()):
            if earlier.done() and time.monotonic() > earlier.result()[1] + _KEPT:
                self._unclaimed.pop(key, None)
        future = self._unclaimed.pop(address, None) or self._worker.submit(self._timed, page)
        while not wait([future], _PATIENCE).done:
            if step := self._step:
                self._unclaimed[address] = future
                return step
        return future.result()[0]

    def close(self) -> None:
        """Stops the work at its next report, so that the vault can be closed."""
        self._is_closing = True
        self._worker.shutdown(cancel_futures=True)

    def _timed(self, page: Callable[[], Response]) -> tuple[Response, float]:
        try:
            with self._workspace.turn:
                return page(), time.monotonic()
        finally:
            self._step = None

    def _report(self, task: str, done: int, total: int) -> None:
        if self._is_closing:
            raise GitmemError("busy", "The site is stopping.")
        self._step = ProgressStep(task, done, total)
