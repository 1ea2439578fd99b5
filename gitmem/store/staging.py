"""Git's index, changed one entry at a time so that a person's staged work stays as it is.

`index.lock` is held from the read to the write, so no `git add` in between is lost. The new index is made aside.
"""

import os
import stat
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from gitmem.errors import GitmemError
from gitmem.store import filters
from gitmem.store.disk import link_new, remove, replace, sync, write_synced
from gitmem.store.files import Files
from gitmem.store.index_file import IndexFile, Unusual, index_stamp
from gitmem.store.locks import git_lock
from gitmem.store.repository import Repository, blob_id
from gitmem.store.trees import Entry, index_info

_BULK = 100  # Entries. Git is quicker for each, but also looks at every other file.
_COMPRESSED = b"DIRC\0\0\0\4"
_PLAINLY = ("-c", "index.sparse=false", "-c", "core.splitIndex=false")


class Staging:
    """Git's index. Keep one for the life of a process: it is then read again only when someone else changed it.

    The public methods take the vault's paths; the private ones, like the index, those of the whole work tree.
    """

    def __init__(self, repo: Repository) -> None:
        self._repo, self._disk = repo, Files(repo)
        self._real, self._copy = repo.git_dir / "index", repo.state_dir / "next-index"
        self._index, self._is_compressed = IndexFile(None), False
        self._loaded: str | None = None
        """The stamp of the file that `_index` equals."""
        self._recent: set[str] = set()
        """Paths that may be racily clean: modified in the second the index was written."""

    @contextmanager
    def locked(self) -> Iterator["Staging"]:
        """Holds git's lock on the index. Call with the vault locked; the other methods work only inside this block."""
        with git_lock(self._repo, self._real):
            self._load()
            yield self

    def entry(self, path: str) -> Entry | None:
        if self.in_conflict(path):
            message = f"{path} has a conflict that git is waiting on."
            raise GitmemError("busy", message, "Settle it, then `git add` the file.")
        staged = self._index.get(self._repo.prefix + path)
        return staged.entry if staged else None

    def in_conflict(self, path: str) -> bool:
        staged = self._index.get(self._repo.prefix + path)
        return staged is not None and staged.in_conflict

    def is_hidden(self, path: str) -> bool:
        """Whether git was told not to look at the file, with `--skip-worktree` or `--assume-unchanged`."""
        staged = self._index.get(self._repo.prefix + path)
        return staged is not None and (staged.is_skipped or staged.is_assumed_unchanged)

    def is_skipped(self, path: str) -> bool:
        """Whether the path is marked as not checked out."""
        staged = self._index.get(self._repo.prefix + path)
        return staged is not None and staged.is_skipped

    def update(self, entries: Mapping[str, Entry | None], skipped: Collection[str] = ()) -> None:
        """Set or remove entries. Those in `skipped` are marked as not checked out, and the others are not."""
        self._load()
        prefix = self._repo.prefix
        own = entries
        if len(entries) >= _BULK:  # Git for Windows refuses to touch a name that it cannot check out.
            own = {path: entry for path, entry in entries.items() if path in skipped or self.is_hidden(path)}
        if own:
            self._loaded = None
            self._write({prefix + path: entry for path, entry in own.items()}, {prefix + path for path in skipped})
            self._install()
            self._loaded = index_stamp(self._real)
        if rest := {prefix + path: entry for path, entry in entries.items() if path not in own}:
            self._loaded = None
            self._write_with_git(rest)
            self._install()

    def _install(self) -> None:
        self._repo.sharing.share(self._copy)
        replace(self._copy, self._real)

    def _write_with_git(self, entries: Mapping[str, Entry | None]) -> None:
        self._link_copy()
        self._git("-z", "--index-info", stdin=index_info(entries))
        self._git("-q", "--unmerged", "--ignore-submodules", "--refresh")
        sync(self._copy)

    def _write(self, entries: Mapping[str, Entry | None], skipped: set[str]) -> None:
        self._keep_doubts()
        self._recent.update(entries)
        for path, entry in entries.items():
            if entry and path in skipped:
                self._index.put(path, entry, None, skip=True)
            elif entry:
                self._index.put(path, entry, self._file_holding(path, entry))
            else:
                self._index.remove(path)
        write_synced(self._copy, self._index.encode())
        if self._is_compressed:
            self._git("--index-version=4")
            sync(self._copy)

    def _keep_doubts(self) -> None:
        """Clears the recorded times of racily clean entries whose files have changed.

        Git rechecks the content of files modified in the second that the index was written. Writing a newer index would
        stop that, and hide an edit that kept the file's size.
        """
        written = self._written_at()
        for path in list(self._recent):
            staged = self._index.get(path)
            if not staged or staged.times[1] // 10**9 < written // 10**9:
                self._recent.remove(path)
                continue
            with suppress(OSError):
                file = os.lstat(f"{self._repo.work_tree}/{path}")
                is_untouched = staged.times == (file.st_ctime_ns, file.st_mtime_ns) and max(staged.times) < written
                if not (is_untouched or self._file_holding(path, staged.entry)):
                    self._index.forget_times(path)

    def _written_at(self) -> int:
        return self._real.stat().st_mtime_ns if self._real.exists() else 0

    def _file_holding(self, path: str, entry: Entry) -> os.stat_result | None:
        """The `stat` of a file, if its content is certainly this entry's.

        Recording it saves git from hashing the file again.
        """
        if not path.startswith(self._repo.prefix):
            return None
        path = path.removeprefix(self._repo.prefix)
        with suppress(OSError):
            file = os.lstat(self._repo.root / path)
            data = self._disk.read(path) if stat.S_ISREG(file.st_mode) else None
            if data is not None and not filters.needs_git(self._repo, path, data):
                is_same = entry.blob == blob_id(data) or entry.blob == filters.checksum(self._repo, path, data)
                return file if is_same else None
        return None

    def _load(self) -> None:
        if (current := index_stamp(self._real)) == self._loaded:
            return
        data = self._real.read_bytes() if self._real.exists() else None
        self._is_compressed = data is not None and data.startswith(_COMPRESSED)
        try:
            self._index = IndexFile(data)
        except Unusual:
            self._index = self._written_out()
        self._loaded, self._recent = current, {*self._index.modified_since(self._written_at() // 10**9)}

    def _written_out(self) -> IndexFile:
        """Has git expand a split or sparse index, and parses the result. Git compacts it again later."""
        self._link_copy()
        self._git("--no-split-index", "--index-version=3", "--force-write-index")
        try:
            return IndexFile(self._copy.read_bytes())
        except Unusual:
            message = "Git's index is in a format that gitmem cannot change, so nothing was written."
            raise GitmemError("unsupported_repo", message, "Commit what is staged, then: git read-tree HEAD") from None

    def _link_copy(self) -> None:
        """Hard-links a copy of the index. That keeps its time, by which git tells which entries are racily clean."""
        remove(self._copy)
        with suppress(FileNotFoundError):
            link_new(self._real, self._copy)

    def _git(self, *options: str, stdin: bytes = b"") -> None:
        self._copy.with_suffix(".lock").unlink(missing_ok=True)  # Only a dead writer's git can have left it.
        self._repo.git(*_PLAINLY, "update-index", *options, stdin=stdin, env={"GIT_INDEX_FILE": str(self._copy)})
