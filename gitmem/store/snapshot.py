"""A vault's files at one moment: on disk, or in a commit. Both give bytes in their on-disk form."""

import os
import posixpath
from typing import Protocol

import pygit2

from gitmem.encoding import decode_path
from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.trees import EMPTY_TREE, Entry, compare, load_tree, tree_of
from gitmem.values import is_text


class Snapshot(Protocol):
    """Read access to a vault's files at one moment."""

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes; None for anything else. A note is read only to just past its size limit."""

    def exists(self, path: str) -> bool:
        """Whether `read` would give bytes."""

    def checksum(self, path: str, data: bytes) -> str:
        """The blob id of bytes that `read` gave."""

    def children(self, folder: str) -> list[str]:
        """The names in a folder; "" is the root."""

    def scan(self) -> dict[str, str]:
        """Every file outside dot-folders, with a stamp that changes when it does. "" means too fresh to have one."""

    def is_ignored(self, path: str) -> bool: ...

    def ignore_stamp(self) -> str:
        """A text that changes when `is_ignored` may give other answers for the files of the last `scan`."""


class Tree:
    """The files of a commit. With None for the commit it is empty, as before the first one."""

    def __init__(self, repo: Repository, commit: str | None) -> None:
        self.repo = repo
        self.commit = commit
        self.id = tree_of(repo, commit)
        self._root = load_tree(repo, self.id) if commit else None

    def entry(self, path: str) -> Entry | None:
        found = self._find(path)
        if found is None or isinstance(found, pygit2.Tree):
            return None
        return Entry(str(found.id), int(found.filemode or 0))

    def blob(self, path: str) -> str | None:
        entry = self.entry(path)
        return entry.blob if entry and entry.is_file else None

    def read(self, path: str) -> bytes | None:
        blob = self.blob(path)
        return filters.smudge(self.repo, path, blob) if blob else None

    def exists(self, path: str) -> bool:
        return self.blob(path) is not None

    def checksum(self, path: str, data: bytes) -> str:
        return self.blob(path) or filters.checksum(self.repo, path, data)

    def children(self, folder: str) -> list[str]:
        return [decode_path(child.raw_name or b"") for child in self._children(folder)]

    def files(self, folder: str = "") -> dict[str, Entry]:
        """Everything under a folder, dot-folders included."""
        found = self._find(folder) if folder else self._root
        if not isinstance(found, pygit2.Tree):
            return {}
        added = compare(self.repo, EMPTY_TREE, str(found.id), folder and folder + "/")
        return {path: entry for path, _, entry in added if entry}

    def scan(self) -> dict[str, str]:
        return {
            path: entry.blob
            for path, entry in self.files().items()
            if entry.is_file and "/." not in "/" + path.rpartition("/")[0]
        }

    def is_ignored(self, path: str) -> bool:
        return False

    def ignore_stamp(self) -> str:
        return ""

    def _find(self, path: str) -> pygit2.Object | None:
        folder, _, name = path.rpartition("/")
        if not is_text(path):  # pygit2 looks up only UTF-8.
            return next((child for child in self._children(folder) if decode_path(child.raw_name or b"") == name), None)
        if folder and self.repo.objects.promisor and isinstance(parent := self._find(folder), pygit2.Tree):
            self.repo.objects.require_tree(str(parent.id))  # Otherwise its files would seem to be absent.
        try:
            return self._root[path] if self._root is not None else None
        except (KeyError, ValueError):
            return None

    def _children(self, folder: str) -> list[pygit2.Object]:
        found = self._find(folder) if folder else self._root
        return list(load_tree(self.repo, str(found.id))) if isinstance(found, pygit2.Tree) else []


def exists_around(repo: Repository, commit: str | None, path: str) -> bool:
    """Whether the repository around an in-repo vault has a file or folder, in a commit or else on disk.

    The path starts at the vault, or with a slash at the repository's root, as a link does on a host's pages.
    """
    outer = posixpath.normpath(posixpath.join(repo.prefix, path)).lstrip("/")
    if not (repo.in_repo and outer.isprintable()) or {"..", ".git"} & set(outer.split("/")):
        return False
    if commit is None or outer in ("", "."):
        return os.path.lexists(repo.work_tree / outer)
    return outer in repo.lib[commit].peel(pygit2.Tree)
