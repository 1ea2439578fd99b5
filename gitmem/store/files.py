"""A vault's folder as the file system has it: what a path opens there, and which names it can hold.

No symlink is followed, and nested repositories are someone else's. `worktree.py` adds what git knows.
"""

import errno
import os
import re
import stat
import sys
import tempfile
from functools import cached_property
from pathlib import Path

from gitmem.store.repository import Repository
from gitmem.values import MAX_NOTE_BYTES, fold, is_note

# A file can change again within its timestamp's tick: 16 ms on Windows, and 2 s where times are whole seconds.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL, errno.EILSEQ)
# Windows refuses these names, or opens something else for them: a device, a hidden stream or another file.
_NOT_ON_WINDOWS = re.compile(
    r'[<>:"|?*\\\x00-\x1f\ud800-\udfff]|[. ](/|$)|(^|/)(con|prn|aux|nul|com[1-9]|lpt[1-9]|con(in|out)\$) *([./]|$)',
    re.IGNORECASE,
)
_WINDOWS_FILE_LENGTH, _WINDOWS_FOLDER_LENGTH = 259, 247
_SAFE_NAME_BYTES = 143  # The limit of eCryptfs, the lowest in common use.


class Files:
    """Reads one vault's folder. Paths are relative to it, with `/`."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._prefix = os.path.join(repo.root, "")
        self._probed: dict[str, bool] = {}

    @cached_property
    def folds_names(self) -> bool:
        """Whether two names that differ by letter case or Unicode normal form may open one file."""
        return sys.platform == "darwin" or os.path.lexists(self._repo.work_tree / ".GIT")

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes. A note is read only to just past its size limit."""
        if not stat.S_ISREG(self.mode(path)):
            return None
        try:
            with open(self._prefix + path, "rb") as file:
                too_large = is_note(path) and os.fstat(file.fileno()).st_size > MAX_NOTE_BYTES
                return file.read(MAX_NOTE_BYTES + 1 if too_large else -1)
        except FileNotFoundError:
            return None

    def mode(self, path: str) -> int:
        """The `st_mode` of a path that is reached through plain folders, else 0."""
        return 0 if self.obstacle(path) else self._mode(path)

    def obstacle(self, path: str) -> str | None:
        """The first of a path's folders that is in truth a file, a symlink or another repository."""
        folder = ""
        for name in path.split("/")[:-1]:
            folder += name
            if name == "..":
                return folder
            if not (mode := self._mode(folder)):
                return None
            if not stat.S_ISDIR(mode) or self._mode(folder + "/.git"):
                return folder
            folder += "/"
        return None

    def is_evicted(self, path: str) -> bool:
        """Whether iCloud Drive has put a hidden stub in a file's place to free space, as it does before macOS 14."""
        folder, slash, name = path.rpartition("/")
        return not self.mode(path) and bool(self.mode(f"{folder}{slash}.{name}.icloud"))

    def names(self, folder: str) -> list[str]:
        return os.listdir(self._prefix + folder) if not folder or stat.S_ISDIR(self.mode(folder)) else []

    def is_listed(self, path: str) -> bool:
        """Whether its folder lists the name, in any case or normal form."""
        folder, _, name = path.rpartition("/")
        return fold(name) in map(fold, self.names(folder))

    def entries(self, folder: str) -> list[os.DirEntry[str]]:
        """A folder's entries, for a walk. `folder` is empty or ends with a slash."""
        try:
            with os.scandir(self._prefix + folder) as listing:
                entries = list(listing)
        except OSError:  # Unreadable or just removed: work on the other notes goes on.
            return []
        if folder and (os.path.lexists(f"{self._prefix}{folder}.git") or not stat.S_ISDIR(self._mode(folder[:-1]))):
            return []
        return entries

    def spelling(self, path: str) -> str | None:
        """The name that the disk has for whatever a path opens."""
        if not self.mode(path):
            return None
        found = ""
        for name in path.split("/"):
            names = self.names(found)
            spelt = name if name in names else next((each for each in names if fold(each) == fold(name)), name)
            found = f"{found}/{spelt}" if found else spelt
        return found

    def can_hold(self, path: str) -> bool:
        """Whether a file can have this path here. Elsewhere than on Windows it depends on the disk, which is asked."""
        full = self._prefix + path
        if sys.platform == "win32":
            is_long = len(full) > _WINDOWS_FILE_LENGTH or len(os.path.dirname(full)) > _WINDOWS_FOLDER_LENGTH
            if _NOT_ON_WINDOWS.search(path) or (is_long and not self._repo.settings.is_on("core.longpaths")):
                return False
            return not is_long or self._accepts(path)
        if len(os.fsencode(full)) >= os.pathconf(self._prefix, "PC_PATH_MAX"):
            return False
        names = path.split("/")
        doubtful = (name for name in names if _NOT_ON_WINDOWS.search(name) or len(os.fsencode(name)) > _SAFE_NAME_BYTES)
        return all(map(self._accepts, doubtful))

    def _accepts(self, path: str) -> bool:
        if path not in self._probed:
            git_dir, root = self._repo.git_dir, self._repo.root
            place = git_dir if git_dir.stat().st_dev == root.stat().st_dev else root
            try:
                with tempfile.TemporaryDirectory(prefix=".gitmem-", dir=place) as scratch:
                    self._probed[path] = _can_create(Path(scratch, path))
            except OSError:  # A read-only vault commits no deletion, so nothing hangs on the answer.
                return True
        return self._probed[path]

    def _mode(self, path: str) -> int:
        if sys.platform == "win32" and _NOT_ON_WINDOWS.search(path):
            return 0
        try:
            found = os.lstat(self._prefix + path)
        except ValueError:
            return 0
        except OSError as error:
            if error.errno in _ABSENT:
                return 0
            raise
        if sys.platform == "win32" and found.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
            return stat.S_IFLNK  # A junction leads elsewhere, as a symlink does.
        return found.st_mode


def _can_create(file: Path) -> bool:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            raise
        return False
    except ValueError:  # It holds a NUL.
        return False
    return fold(file.name) in map(fold, os.listdir(file.parent))  # FAT drops a final dot.


def file_stamp(found: os.stat_result, now_ns: int) -> str:
    """A text that changes when a file does; empty if the file is too fresh for that.

    It includes the change time, since tools can set the modification time back.
    """
    changed = found.st_mtime_ns if sys.platform == "win32" else found.st_ctime_ns  # There `ctime` is its creation.
    if now_ns - changed < (_TICK_NS if changed % 1_000_000 else _COARSE_TICK_NS):
        return ""
    return f"{found.st_mtime_ns}:{found.st_ctime_ns}:{found.st_size}"
