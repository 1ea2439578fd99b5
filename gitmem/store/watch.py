"""Which files changed on disk, for a process that lives long enough to be told, so that it need not scan.

The answer does not lag: the kernel queues a change's event before the call that made the change returns. Whenever
anything is in doubt the answer is None, and the caller scans. No thread is involved.

Only Linux is watched: macOS and Windows may drop, delay or reorder events.
"""

import os
import posixpath
import sys
from contextlib import suppress
from typing import Any

from gitmem.store.worktree import WorkTree

_MAX_EVENTS = 1000  # past this, scanning is as quick
_MAX_FAILURES = 3
# These report only the changes made from this machine.
_SHARED_DISKS = ("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "drvfs", "ceph", "afs", "lustre")


class Watch:
    """A file watcher on one vault, which is asked for the changes since it was last asked."""

    def __init__(self, disk: WorkTree) -> None:
        self._disk = disk
        self._root = os.path.join(os.path.realpath(disk.root), "")
        self._inotify: Any = None
        self._folders: dict[int, str] = {}
        """The watched folders, by the kernel's number for each."""
        self._started_under: object = None
        self._process = os.getpid()
        self._failures = 0 if _can_watch(self._root) else _MAX_FAILURES

    def changes(self) -> dict[str, str | None] | None:
        """The stamp of each file that may have changed since the last call; None for one that is gone."""
        if self._failures >= _MAX_FAILURES or self._process != os.getpid():
            return None
        try:
            paths = self._drain()
            if paths is None or self._started_under != self._conditions():
                self._start()
                return None
        except (ImportError, OSError):
            self._failures += 1
            self.close()
            return None
        self._failures = 0
        if len(paths) > _MAX_EVENTS or any(path.rpartition("/")[2] in (".gitignore", ".git") for path in paths):
            return None
        disk = self._disk
        return {each: disk.stamp(each) for path in paths for each in (disk.path_of(path), *disk.twins(path))}

    def close(self) -> None:
        if self._inotify is not None:
            self._inotify.close()
        self._inotify = None

    def _start(self) -> None:
        from inotify_simple import INotify, flags, masks

        self.close()
        self._started_under, folders = self._conditions(), self._walk()
        self._inotify = INotify()
        wanted = masks.ALL_EVENTS & ~(flags.ACCESS | flags.OPEN | flags.CLOSE_NOWRITE)
        self._folders = {self._inotify.add_watch(self._root + folder, wanted): folder for folder in folders}
        if self._walk() != set(self._folders.values()):  # A folder came too late to be watched.
            self.close()

    def _drain(self) -> set[str] | None:
        """The changed files; None if a folder changed, or events were lost."""
        if self._inotify is None:
            return None
        events = self._inotify.read(timeout=0)
        if not all(event.name for event in events):
            return None
        paths = {posixpath.join(self._folders[event.wd], event.name) for event in events} - {".git"}
        is_any_folder = not paths.isdisjoint(self._folders.values()) or any(
            os.path.isdir(self._root + path) for path in paths
        )
        return None if is_any_folder else paths

    def _conditions(self) -> object:
        """Changes when other folders must be watched, though no event says so.

        A folder above the vault may be replaced. And beside code, ignored folders are not watched.
        """
        root = os.stat(self._root)
        return root.st_dev, root.st_ino, self._disk.ignore_stamp() if self._disk.repo.in_repo else ""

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
