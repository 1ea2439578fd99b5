"""The three versions of a file that a merge starts from."""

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
    """The three versions of a file in a merge. None stands for one that does not exist."""

    base: Version | None
    current: Version | None
    other: Version | None

    def texts(self, repo: Repository) -> tuple[bytes, bytes, bytes]:
        base, current, other = (version.read(repo) if version else b"" for version in self)
        return base, current, other
