"""Which files changed on disk, for a process that lives long enough to be told, so that it need not scan.

The answer does not lag: each question writes a marker file and waits for its event, which comes after all earlier
ones. Whenever anything is in doubt the answer is None, and the caller scans. No Python thread is involved.

Only Linux is watched: macOS and Windows may drop or reorder events, and the library does not say when they have.
"""

import os
import sys
import time
from collections.abc import Generator
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any

from gitmem.store.worktree import WorkTree

_MARKER_SECONDS = 0.5
_MAX_EVENTS = 1000  # past this, scanning is as quick, and the system may have dropped some
_MAX_FAILURES = 3
# These report only the changes made from this machine.
_SHARED_DISKS = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "drvfs", "ceph", "afs", "lustre")


class Watch:
    """A file watcher on one vault, which is asked for the changes since it was last asked."""

    def __init__(self, disk: WorkTree, folder: Path) -> None:
        """`folder` is for the marker files."""
        self._disk = disk
        self._root = os.path.join(os.path.realpath(disk.root), "")
        self._markers = os.path.realpath(folder)
        self._events: Generator[set[tuple[Any, str]], None, None] | None = None
        self._folders: set[str] = set()
        self._rules = ""
        # Few names, since every idle watcher of this vault keeps an event for each.
        self._names = cycle([os.urandom(8).hex() for _ in range(8)])
        self._process = os.getpid()
        self._failures = 0 if _can_watch(self._root) else _MAX_FAILURES

    def changes(self) -> dict[str, str | None] | None:
        """The stamp of each file that may have changed since the last call; None for one that is gone."""
        if self._failures >= _MAX_FAILURES or self._process != os.getpid():
            return None
        try:
            paths = self._drain()
            if paths is None or any(map(self._is_folder, paths)) or self._rules != self._folder_rules():
                self._start()
                return None
        except (ImportError, OSError, RuntimeError, ValueError, StopIteration):
            self._failures += 1
            self.close()
            return None
        self._failures = 0
        if len(paths) > _MAX_EVENTS or any(path.rpartition("/")[2] in (".gitignore", ".git") for path in paths):
            return None
        disk = self._disk
        return {each: disk.stamp(each) for path in paths for each in (disk.path_of(path), *disk.twins(path))}

    def close(self) -> None:
        if self._events is not None and self._process == os.getpid():
            self._events.close()
        self._events = None

    def _start(self) -> None:
        import logging

        import watchfiles

        self.close()
        logging.getLogger("watchfiles.main").setLevel(logging.ERROR)  # It would log every question.
        os.makedirs(self._markers, exist_ok=True)
        self._rules, self._folders = self._folder_rules(), self._walk()
        self._events = watchfiles.watch(
            self._markers,
            *(self._root + folder for folder in self._folders),
            recursive=False,  # That would follow symlinks, and take in `.git`.
            watch_filter=None,
            step=0,  # The marker comes within microseconds, and each step would be slept twice.
            debounce=1,
            rust_timeout=1,
            yield_on_timeout=True,
            force_polling=False,
        )
        next(self._events)
        if self._walk() != self._folders:  # A folder came too late to be watched.
            self.close()

    def _drain(self) -> set[str] | None:
        if self._events is None:
            return None
        marker = os.path.join(self._markers, next(self._names))
        os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))
        seen: set[str] = set()
        deadline = time.monotonic() + _MARKER_SECONDS
        try:
            while marker not in seen:
                if time.monotonic() > deadline:
                    raise TimeoutError
                seen.update(path for _, path in next(self._events))
        finally:
            os.unlink(marker)
        paths = (path[len(self._root) :] for path in seen if (path + "/").startswith(self._root))
        return {path for path in paths if path != ".git" and "/." not in "/" + path.rpartition("/")[0]}

    def _is_folder(self, path: str) -> bool:
        return path in self._folders or os.path.isdir(self._root + path)

    def _folder_rules(self) -> str:
        """A stamp of the ignore rules.

        In an in-repo vault ignored folders are not watched, so a change needs a new start.
        """
        return self._disk.ignore_stamp() if self._disk.repo.in_repo else ""

    def _walk(self) -> set[str]:
        found, waiting = {""}, [""]
        while waiting:
            folder = waiting.pop()
            with suppress(PermissionError), os.scandir(self._root + folder) as entries:
                names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
                inner = list(filter(self._disk.is_searched, (f"{folder}/{name}".lstrip("/") for name in names)))
                found.update(inner)
                waiting += inner
        return found


def _can_watch(root: str) -> bool:
    if sys.platform != "linux" or os.environ.get("GITMEM_WATCH") == "0":
        return False
    try:
        with open("/proc/self/mounts", errors="replace") as lines:
            mounts = {os.path.join(place, ""): kind for _, place, kind, *_ in map(str.split, lines)}
    except OSError:
        return True
    around = [place for place in mounts if root.startswith(place.replace("\\040", " "))]
    return not around or not mounts[max(around, key=len)].startswith(_SHARED_DISKS)
