"""A lock that the operating system holds for us, and so frees when its process dies."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gitmem.errors import GitmemError

_POLL_SECONDS = 0.003
# Windows' C library says EACCES for a lock that is taken, but Wine's gives no reason.
_TAKEN = OSError if sys.platform == "win32" else (BlockingIOError, PermissionError)


@contextmanager
def exclusive(file: Path, wait: float, otherwise: str) -> Iterator[None]:
    """Exclude other threads and processes. After `wait` seconds, raise `busy` with the message `otherwise`."""
    file.parent.mkdir(parents=True, exist_ok=True)
    descriptor, deadline = os.open(file, os.O_RDWR | os.O_CREAT, 0o666), time.monotonic() + wait
    try:
        while not _set(descriptor, locked=True):
            if time.monotonic() >= deadline:
                raise GitmemError("busy", otherwise, "Run the command again when that has finished.")
            time.sleep(_POLL_SECONDS)
        try:
            yield
        finally:
            _set(descriptor, locked=False)  # Closing is not enough while a forked child has a copy.
    finally:
        os.close(descriptor)


# The filelock package does the same, but importing it takes a tenth of a whole command.
def _set(descriptor: int, *, locked: bool) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_NBLCK if locked else msvcrt.LK_UNLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if locked else fcntl.LOCK_UN)
    except _TAKEN:
        return False
    return True
