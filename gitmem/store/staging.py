"""Git's index, changed one entry at a time so that a person's staged work stays as it is.

libgit2 locks the index only while it writes, so a `git add` between its read and its write would be lost. We hold
`index.lock` throughout, and let libgit2 work on a hard link in a private git folder that shares the repository.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

import pygit2
from pygit2.enums import FileMode, RepositoryOpenFlag

from gitmem.errors import GitmemError
from gitmem.store import filters
from gitmem.store.disk import link_new, sync, write_atomic
from gitmem.store.locks import git_lock
from gitmem.store.repository import Repository
from gitmem.store.trees import Entry, index_info

_BULK = 500  # Entries. Each costs 0.2 ms here and a sixth of that in git, which also looks at every other file.
_STALE = (-1,)  # The identity of no index.
_COMPRESSED_PATHS = (4).to_bytes(4)  # The version number of that format.
_TIME_TO_PATH = 54  # Bytes from an entry's modification time to its path.


class Staging:
    """Keep one for the life of a process: libgit2 then reads the index again only when someone else changed it."""

    def __init__(self, repo: Repository) -> None:
        self._repo = repo
        self._real = repo.git_dir / "index"
        self._folder = repo.state_dir / "stage"
        self._copy = self._folder / "index"
        self._loaded: tuple[int, ...] | None = None

    @contextmanager
    def locked(self) -> Iterator["Staging"]:
        """Call with the vault lock held. The other methods work only inside."""
        with git_lock(self._repo, self._real):
            self._load()
            try:
                yield self
            except BaseException:
                self._loaded = _STALE  # Memory may hold entries that were never published.
                raise

    def entry(self, path: str) -> Entry | None:
        index = self._private.index
        if index.conflicts is not None and path in index.conflicts:
            raise GitmemError(
                "busy",
                f"{path} has a conflict that git is waiting on.",
                "Settle it, then `git add` the file.",
            )
        try:
            found = index[path]
        except KeyError:
            return None
        return Entry(str(found.id), int(found.mode))

    def update(self, entries: Mapping[str, Entry | None]) -> None:
        in_bulk = len(entries) >= _BULK
        (self._write_with_git if in_bulk else self._write)(entries)
        sync(self._copy)
        os.replace(self._copy, self._real)
        self._loaded = _STALE if in_bulk else _identity(self._real)

    def _write_with_git(self, entries: Mapping[str, Entry | None]) -> None:
        private = {"GIT_INDEX_FILE": str(self._copy)}
        self._repo.git("update-index", "-z", "--index-info", stdin=index_info(entries), env=private)
        self._repo.git("update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh", env=private)

    def _write(self, entries: Mapping[str, Entry | None]) -> None:
        index, kept_time = self._private.index, self._keep_doubts()
        for path in [path for path, entry in entries.items() if entry is None and path in index]:
            index.remove(path)
        for path, entry in entries.items():
            if entry is None:
                continue
            # Adding by path records the file's times, which saves git from hashing it again.
            if entry.is_file and not filters.needs_git(self._repo, path):
                with suppress(OSError, KeyError, ValueError, pygit2.GitError):
                    index.add(path)
            if self.entry(path) != entry:
                index.add(pygit2.IndexEntry(path, pygit2.Oid(hex=entry.blob), FileMode(entry.mode)))
        index.write()
        if kept_time:
            os.utime(self._copy, ns=(kept_time, kept_time))

    def _keep_doubts(self) -> int | None:
        """Git compares times in whole seconds, so it doubts every entry from the second of the index's own time.

        A newer index would end that doubt and hide an edit of the same size, and libgit2, which compares nanoseconds,
        does not guard against it. So each such entry whose file has changed loses its times. Where the paths are
        compressed and cannot be picked out, this returns the old index's time, for the new one to keep.
        """
        if not self._copy.exists():
            return None
        data, written = self._copy.read_bytes(), self._copy.stat().st_mtime_ns
        if data[4:8] == _COMPRESSED_PATHS:
            return written
        index, second = self._private.index, written // 10**9
        at = 0
        while (at := data.find(second.to_bytes(4), at + 1)) > 0:
            path = data[at + _TIME_TO_PATH : data.find(b"\0", at + _TIME_TO_PATH)]
            recorded = second * 10**9 + int.from_bytes(data[at + 4 : at + 8])
            with suppress(OSError, KeyError, ValueError):  # The same four bytes turn up in other fields.
                if os.lstat(os.fsencode(self._repo.root) + b"/" + path).st_mtime_ns != recorded:
                    index.add(index[os.fsdecode(path)])
        return None

    @cached_property
    def _private(self) -> pygit2.Repository:
        private = pygit2.Repository(str(self._folder), RepositoryOpenFlag.NO_SEARCH)
        private.workdir = str(self._repo.root)
        return private

    def _load(self) -> None:
        if not (self._folder / "HEAD").exists():
            self._folder.mkdir(exist_ok=True)
            shared = os.path.relpath(self._repo.common_dir, self._folder)
            write_atomic(self._folder / "commondir", os.fsencode(shared) + b"\n")
            write_atomic(self._folder / "HEAD", b"ref: refs/heads/main\n")
        for leftover in (self._copy, self._folder / "index.lock"):
            leftover.unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            link_new(self._real, self._copy)
        try:
            # libgit2 goes by the index's checksum, which `index.skipHash` makes the same every time.
            loaded, self._loaded = self._loaded, _identity(self._real)
            index = self._private.index
            if loaded is not None and loaded != self._loaded:
                index.read()
        except (pygit2.GitError, ValueError):
            # A split or sparse index: git writes it out in full, and packs it again when it next wants to.
            plain = ("-c", "index.sparse=false", "-c", "core.splitIndex=false")
            rewrite = ("update-index", "--no-split-index", "--force-write-index")
            self._repo.git(*plain, *rewrite, env={"GIT_INDEX_FILE": str(self._copy)})
            self._private.index.read()


def _identity(file: Path) -> tuple[int, ...]:
    with suppress(FileNotFoundError):
        found = file.stat()
        return found.st_ino, found.st_mtime_ns, found.st_size
    return ()
