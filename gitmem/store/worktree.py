"""The vault's present files: those on disk, and the committed ones that this machine has not checked out."""

import os
import stat
import time
from contextlib import suppress
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.store import filters
from gitmem.store.disk import stamp
from gitmem.store.files import Files
from gitmem.store.files import file_stamp as file_stamp
from gitmem.store.index_file import index_stamp
from gitmem.store.outside import status
from gitmem.store.repository import Repository, blob_id
from gitmem.store.snapshot import Tree
from gitmem.store.tracked import Tracked
from gitmem.store.trees import Entry
from gitmem.values import fold


class WorkTree:
    """A `Snapshot` of the vault as it is now. A path that is not checked out reads as it was committed."""

    def __init__(self, repo: Repository) -> None:
        self.repo = repo
        self.root = repo.root
        self.files = Files(repo)
        self._ignore_files: list[str] = []
        self._known: tuple[object, Tracked] | None = None

    def read(self, path: str) -> bytes | None:
        if self.path_of(path) == path and (data := self.files.read(path)) is not None:
            return data
        entry = self.not_checked_out(path)
        return filters.smudge(self.repo, path, entry.blob) if entry and entry.is_file else None

    def exists(self, path: str) -> bool:
        return stat.S_ISREG(self.mode(path)) or ((entry := self.not_checked_out(path)) is not None and entry.is_file)

    def mode(self, path: str) -> int:
        """The `st_mode` of what is on disk for this very path, else 0."""
        mode = self.files.mode(path)
        return mode if mode and (stat.S_ISDIR(mode) or self.path_of(path) == path) else 0

    def obstacle(self, path: str) -> str | None:
        return self.files.obstacle(path)

    def not_checked_out(self, path: str) -> Entry | None:
        """What a path holds, if it has no file here though nobody deleted it. `tracked.py` says when that is."""
        return self._tracked().not_checked_out(path)

    def all_not_checked_out(self, *, unmarked: bool = False) -> dict[str, Entry]:
        """The committed files that are not on disk.

        With `unmarked`, only those that git takes for deleted or changed.
        """
        tracked = self._tracked()
        paths = sorted(tracked.candidates - tracked.skipped.keys() if unmarked else tracked.candidates)
        return {path: entry for path in paths if (entry := tracked.not_checked_out(path))}

    def path_of(self, opened: str) -> str:
        """The vault's path for the file that a name opens."""
        return self._tracked().path_of(opened) if self.files.folds_names else opened

    def twins(self, path: str) -> list[str]:
        """The other committed paths that this disk may not tell from this one."""
        return [twin for twin in self._tracked().twins(path) if twin != path] if self.files.folds_names else []

    def real_path(self, path: str) -> str:
        """Where a path leads after symlinks, which must be inside the vault."""
        if not self.files.can_hold(path):
            return path
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root):
            raise GitmemError(
                "invalid_path",
                f"{path} leads out of the vault through a symlink.",
                "Copy the file into the vault, in place of the link.",
            )
        found = real.relative_to(self.root).as_posix()
        return path if self.files.folds_names and fold(found) == fold(path) else found  # Windows respells it.

    def checksum(self, path: str, data: bytes) -> str:
        return filters.checksum(self.repo, path, data)

    def children(self, folder: str) -> list[str]:
        tracked, inside = self._tracked(), folder and folder + "/"
        names = self.files.names(folder)
        if self.files.folds_names:
            names = [each for name in names for each in tracked.names_for(folder, name)]
        below = (path for path in tracked.candidates if path.startswith(inside))
        absent = {path[len(inside) :].partition("/")[0]: path for path in below}
        return list(dict.fromkeys([*names, *(name for name, path in absent.items() if self.exists(path))]))

    def stamp(self, path: str) -> str | None:
        """One file's stamp, as `scan` gives it; None if `scan` would leave it out."""
        if _is_in_dot_folder(path) or not self.repo.place.holds(path):
            return None
        with suppress(OSError):
            if stat.S_ISREG(self.mode(path)):
                return file_stamp(os.lstat(self.root / path), time.time_ns())
            return self._blob_stamp(self.not_checked_out(path))
        return None

    def scan(self) -> dict[str, str]:
        stamps, tracked = self._scan_disk(), self._tracked()
        found = {path: self._blob_stamp(entry) for path, entry in tracked.skipped.items() if path not in stamps}
        if self.files.folds_names:
            respelt = (path for path in stamps.keys() - tracked.paths if tracked.path_of(path) != path)
            doubtful = {*respelt, *tracked.candidates, *(tracked.paths - stamps.keys())} - found.keys()
            found |= {each: self.stamp(each) for path in doubtful for each in (path, tracked.path_of(path))}
        for path, found_stamp in found.items():
            stamps.pop(path, None)
            if found_stamp is not None and not _is_in_dot_folder(path):
                stamps[path] = found_stamp
        return stamps

    def _blob_stamp(self, entry: Entry | None) -> str | None:
        """The stamp of a file that is not checked out; None if reading it would make a partial clone fetch."""
        is_readable = entry and entry.is_file and (not self.repo.objects.promisor or self.repo.has(entry.blob))
        return entry.blob if entry and is_readable else None

    def _scan_disk(self) -> dict[str, str]:
        stamps: dict[str, str] = {}
        self._ignore_files = []
        now, holds = time.time_ns(), self.repo.place.holds
        folders = [""]
        while folders:
            folder = folders.pop()
            for entry in self.files.entries(folder):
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
        """Whether git ignores a file. As in git, a rule does not hide a file that is already committed."""
        return self.matches_ignore_rule(path) and not Tree(self.repo, self.repo.tip()).exists(path)

    def ignore_stamp(self) -> str:
        above = [folder / ".gitignore" for folder in self.root.parents[: self.repo.prefix.count("/")]]
        files = [*sorted(map(Path, self._ignore_files)), *above, self.repo.common_dir / "info" / "exclude"]
        skipped = self._tracked().skipped  # These change with no event on disk.
        return " ".join([*map(stamp, files), *([blob_id(ascii(skipped).encode())] if skipped else [])])

    def uncommitted(self) -> dict[str, str]:
        """Each path that differs from HEAD, staged or on disk, with git's two status letters."""
        found = ((path, state) for path, state in status(self.repo.place).items() if not self._is_mistaken(path, state))
        return {self.path_of(path) if state == "??" else path: state for path, state in found}

    def matches_ignore_rule(self, path: str) -> bool:
        try:
            return self.repo.lib.path_is_ignored(self.repo.prefix + path)
        except UnicodeError:
            return False

    def _is_mistaken(self, path: str, state: str) -> bool:
        """Whether git reports a change only because this disk cannot hold the path, or spells it otherwise."""
        if state == "??":
            return (committed := self.path_of(path)) != path and self._tracked().head.exists(committed)
        return state[0] == " " and not self.mode(path) and self.not_checked_out(path) is not None

    def _tracked(self) -> Tracked:
        commit = self.repo.tip()
        state = (commit, index_stamp(self.repo.git_dir / "index"), self.repo.lib)
        if self._known is None or self._known[0] != state:
            self._known = state, Tracked(self.repo, self.files, commit)
        return self._known[1]


def _is_in_dot_folder(path: str) -> bool:
    return "/." in "/" + path.rpartition("/")[0]
