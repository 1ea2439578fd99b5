"""The files on disk. No symlink is followed, and nested repositories are someone else's."""

import errno
import os
import stat
import time
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.store import filters
from gitmem.store.disk import stamp
from gitmem.store.outside import status
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.values import MAX_NOTE_BYTES, is_note

# A file can change again within its timestamp's tick: 10 ms on Linux, and 2 s where times are whole seconds.
_TICK_NS, _COARSE_TICK_NS = 20_000_000, 2_000_000_000
_ABSENT = (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG, errno.ELOOP, errno.EINVAL)


class WorkTree:
    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.root = repo.root
        self._prefix = os.path.join(repo.root, "")
        self._ignore_files: list[str] = []

    def read(self, path: str) -> bytes | None:
        if not self.exists(path):
            return None
        try:
            with open(self._prefix + path, "rb") as file:
                too_large = is_note(path) and os.fstat(file.fileno()).st_size > MAX_NOTE_BYTES
                return file.read(MAX_NOTE_BYTES + 1 if too_large else -1)
        except FileNotFoundError:
            return None

    def exists(self, path: str) -> bool:
        return stat.S_ISREG(self.mode(path))

    def mode(self, path: str) -> int:
        """The `st_mode` of a path that is reached through plain folders, else 0."""
        return 0 if self.obstacle(path) else self._mode(path)

    def obstacle(self, path: str) -> str | None:
        """The first of a path's folders that is in truth a file, a symlink or another repository."""
        folder = ""
        for name in path.split("/")[:-1]:
            folder += name
            mode = self._mode(folder)
            if not mode:
                return None
            if name == ".." or not stat.S_ISDIR(mode) or self._mode(folder + "/.git"):
                return folder
            folder += "/"
        return None

    def real_path(self, path: str) -> str:
        """Where a path leads after symlinks, which must be inside the vault."""
        real = Path(os.path.realpath(self._prefix + path))
        if not real.is_relative_to(self.root):
            raise GitmemError(
                "invalid_path",
                f"{path} leads out of the vault through a symlink.",
                "Copy the file into the vault, in place of the link.",
            )
        return real.relative_to(self.root).as_posix()

    def checksum(self, path: str, data: bytes) -> str:
        return filters.checksum(self.repo, path, data)

    def children(self, folder: str) -> list[str]:
        return os.listdir(self._prefix + folder) if not folder or stat.S_ISDIR(self.mode(folder)) else []

    def scan(self) -> dict[str, str]:
        stamps: dict[str, str] = {}
        self._ignore_files = []
        now, holds = time.time_ns(), self.repo.place.holds
        folders = [""]
        while folders:
            folder = folders.pop()
            for entry in self._entries(folder):
                if entry.is_dir(follow_symlinks=False):
                    if self.is_searched(folder + entry.name):
                        folders.append(f"{folder}{entry.name}/")
                elif entry.is_file(follow_symlinks=False):
                    if entry.name == ".gitignore":
                        self._ignore_files.append(entry.path)
                    if holds(path := folder + entry.name):
                        try:
                            stamps[path] = file_stamp(entry.stat(), now)
                        except OSError:
                            continue
        return stamps

    def is_searched(self, folder: str) -> bool:
        """Whether a folder may hold notes. Beside code, ignored folders hold thousands of built or fetched files."""
        if folder.rpartition("/")[2].startswith("."):
            return False
        if not (self.repo.in_repo and self.matches_ignore_rule(folder + "/")):
            return True
        return bool(Tree(self.repo, self.repo.tip()).children(folder))

    def is_ignored(self, path: str) -> bool:
        """As in git, a rule does not hide a file that is already committed."""
        return self.matches_ignore_rule(path) and not Tree(self.repo, self.repo.tip()).exists(path)

    def ignore_stamp(self) -> str:
        above = [folder / ".gitignore" for folder in self.root.parents[: self.repo.prefix.count("/")]]
        files = [*sorted(map(Path, self._ignore_files)), *above, self.repo.common_dir / "info" / "exclude"]
        return " ".join(map(stamp, files))

    def uncommitted(self) -> dict[str, str]:
        """Each path that differs from HEAD, staged or on disk, with git's two status letters."""
        return status(self.repo.place)

    def matches_ignore_rule(self, path: str) -> bool:
        try:
            return self.repo.lib.path_is_ignored(self.repo.prefix + path)
        except UnicodeError:
            return False

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        try:
            with os.scandir(self._prefix + folder) as listing:
                entries = list(listing)
        except OSError:  # Unreadable or just removed: work on the other notes goes on.
            return []
        return [] if folder and os.path.lexists(f"{self._prefix}{folder}.git") else entries

    def _mode(self, path: str) -> int:
        try:
            return os.lstat(self._prefix + path).st_mode
        except ValueError:
            return 0
        except OSError as error:
            if error.errno in _ABSENT:
                return 0
            raise


def file_stamp(found: os.stat_result, now_ns: int) -> str:
    """A file's stamp, as `scan` gives it. The change time is there because tools can set the other one back."""
    changed = found.st_ctime_ns
    if now_ns - changed < (_TICK_NS if changed % 1_000_000 else _COARSE_TICK_NS):
        return ""
    return f"{found.st_mtime_ns}:{changed}:{found.st_size}"
