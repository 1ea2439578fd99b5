"""Shows at a terminal that a slow command is still working, and how far it has come."""

import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from gitmem.client import terminal
from gitmem.values import Progress, no_progress

_QUIET_SECONDS = 1.0
_REDRAW_SECONDS = 0.1
_NO_TASK = ("Working", 0, 0)


@contextmanager
def progress_line() -> Iterator[Progress]:
    """A thread draws the line, so that it also shows during work that reports nothing."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    line = _ProgressLine(sys.stderr)
    drawing = threading.Thread(target=line.draw_until_over, daemon=True)
    drawing.start()
    try:
        yield line.report
    finally:
        line.over.set()
        drawing.join()


class _ProgressLine:
    """One line that is drawn over itself, as git's is, and wiped at the end."""

    def __init__(self, stream: TextIO) -> None:
        self.over = threading.Event()
        self._stream = stream
        self._started = time.monotonic()
        self._latest = _NO_TASK
        self._shown = ""

    def report(self, task: str, done: int, total: int) -> None:
        self._latest = _NO_TASK if 0 < total <= done else (task, done, total)

    def draw_until_over(self) -> None:
        self.over.wait(_QUIET_SECONDS)
        with suppress(OSError):  # The terminal has been closed.
            while not self.over.wait(_REDRAW_SECONDS):
                if not terminal.in_use:  # Drawing would wipe a password prompt.
                    self._show(self._text())
            self._show("")

    def _text(self) -> str:
        task, done, total = self._latest
        share = f": {100 * done // total}% ({done:,}/{total:,})" if total else ""
        return f"{task}{share}, {time.monotonic() - self._started:.0f} s "[: shutil.get_terminal_size().columns - 1]

    def _show(self, text: str) -> None:
        if text != self._shown:
            wipe = "\r" + " " * len(self._shown) if len(text) < len(self._shown) else ""
            self._stream.write(f"{wipe}\r{text}")
            self._stream.flush()
            self._shown = text
