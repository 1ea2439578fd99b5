"""Three versions of one file. Most have changed on one side only, and are merged without being read."""

from typing import Literal, NamedTuple

from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.trees import SUBMODULE, Entry

Kind = Literal["passage", "file", "deletion"]
"""What is in dispute: some passages, the whole file, or whether it should exist."""
Favour = Literal["current", "other", "base"]
"""Whose text stands where the two sides conflict."""


class Version(NamedTuple):
    """A file as one commit has it. Its path decides which filters apply."""

    path: str
    entry: Entry

    def read(self, repo: Repository) -> bytes:
        if self.entry.mode == SUBMODULE:
            return f"Submodule at {self.entry.blob}\n".encode()
        return filters.smudge(repo, self.path, self.entry.blob) if self.entry.is_file else repo.blob(self.entry.blob)


class Versions(NamedTuple):
    base: Version | None
    current: Version | None
    other: Version | None

    def texts(self, repo: Repository) -> tuple[bytes, bytes, bytes]:
        base, current, other = (version.read(repo) if version else b"" for version in self)
        return base, current, other


def merge_file(
    repo: Repository, path: str, versions: Versions, favour: Favour, appended: bool = False
) -> tuple[Entry | None, Kind | None]:
    """What belongs at `path`, and the kind of conflict if there is one."""
    base, current, other = (version.entry if version else None for version in versions)
    if other in (base, current):
        return current, None
    if current == base:
        return other, None
    from gitmem.treemerge.contents import merge_disputed

    return merge_disputed(repo, path, versions, favour, appended)
