"""Turning many notes into rows on several cores. If a child process fails in any way, its work is done here.

The children are plain subprocesses. A `multiprocessing` pool either forks a process that has threads, or runs the
caller's script again: with Python 3.11's `spawn`, a script without a `__main__` guard ran twice and broke the pool.
"""

import marshal
import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO, Any

from gitmem.index.rows import note_rows
from gitmem.index.tables import Rows

Job = tuple[str, bytes | str, str, bool]
"""The arguments of `note_rows`."""

_PARALLEL_FROM = 400  # notes; a child takes as long to start as about 100 take to parse
_MOST_CHILDREN = 3  # One process does all the inserting, and keeps up with no more.
_CHUNK_NOTES, _CHUNK_BYTES = 25, 2**20
_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"


class Parser:
    """Parses notes into index rows, using child processes when there are many."""

    def __init__(self, notes: int) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        is_python = os.path.basename(sys.executable or "").lower().startswith("python")
        wanted = min(cores, _MOST_CHILDREN) if notes >= _PARALLEL_FROM and cores > 1 and is_python else 0
        self._children = [_Child() for _ in range(wanted)]

    def rows(self, jobs: Iterable[Job]) -> Iterator[Rows]:
        """The rows of each job, in order. Only a few chunks are in memory at once."""
        if not self._children:
            yield from (note_rows(*job) for job in jobs)
            return
        idle, busy = list(self._children), deque[_Child]()
        for chunk in _chunks(jobs):
            child, done = (idle.pop(), []) if idle else (busy[0], busy.popleft().finish())
            child.begin(chunk)
            busy.append(child)
            yield from done
        for child in busy:
            yield from child.finish()

    def close(self) -> None:
        for child in self._children:
            child.close()


class _Child:
    """A child process that parses notes. It gets one chunk at a time, so neither side can block on a full pipe."""

    def __init__(self) -> None:
        self._chunk: list[Job] = []
        self._process: subprocess.Popen[bytes] | None = None
        with suppress(OSError):
            command, pipe = [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)], subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)

    def begin(self, chunk: list[Job]) -> None:
        self._chunk = chunk
        if self._process and self._process.stdin:
            with suppress(OSError):
                _send(self._process.stdin, chunk)

    def finish(self) -> list[Rows]:
        if self._process and self._process.stdout:
            with suppress(OSError, EOFError, ValueError, TypeError):
                return list(_receive(self._process.stdout))
        self.close()
        return [note_rows(*job) for job in self._chunk]

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()


def serve() -> None:
    """The main loop of a child process. It ends when the parent closes the pipe."""
    with suppress(EOFError, OSError):
        while True:
            _send(sys.stdout.buffer, [note_rows(*job) for job in _receive(sys.stdin.buffer)])


def _send(pipe: IO[bytes], value: Any) -> None:
    data = marshal.dumps(value)
    pipe.write(b"%d\n" % len(data) + data)
    pipe.flush()


def _receive(pipe: IO[bytes]) -> Any:
    return marshal.loads(pipe.read(int(pipe.readline(20) or 0)))


def _chunks(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    chunk, size = [], 0
    for job in jobs:
        chunk.append(job)
        size += len(job[1])
        if len(chunk) == _CHUNK_NOTES or size > _CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
