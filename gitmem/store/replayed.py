"""The old and new ids of the commits that syncs have replayed in this clone, so that an old id keeps working.

The list is the file `gitmem-replayed` in git's folder. It cannot be rebuilt, so it is not kept among the caches.
"""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

_ID = re.compile(r"[0-9a-f]{7,40}")


class ReplayedCommit(NamedTuple):
    """One line of the list."""

    old: str
    new: str
    blobs: Sequence[str] = ()
    """What the old commit wrote. `--expect` needs them after git has pruned that commit."""


class Replayed:
    """Looks up and extends the list. An id may be shortened to seven digits."""

    def __init__(self, git_dir: Path) -> None:
        self._file = git_dir / "gitmem-replayed"

    def copies(self, commit: str) -> list[str]:
        """A commit's copies, and their copies in turn, oldest first."""
        found = [copy.new for copy in self._find(commit, column=0)]
        return list(dict.fromkeys([*found, *(later for copy in found for later in self.copies(copy))]))

    def original(self, commit: str) -> str:
        """The commit that this one is a copy of, however many replays ago; itself if it is no copy."""
        while earlier := self._find(commit, column=1):
            commit = earlier[0].old
        return commit

    def blobs(self, commit: str) -> list[str]:
        """Some of the files' versions that a replayed commit wrote."""
        return [blob for copy in self._find(commit, column=0) for blob in copy.blobs]

    def add(self, copies: Iterable[ReplayedCommit]) -> None:
        # Each line starts with its line end, so one that a crash cut short spoils no other.
        with open(self._file, "ab") as file:
            file.writelines("\n{}".format(" ".join((old, new, *blobs))).encode() for old, new, blobs in copies)
            file.flush()
            os.fsync(file.fileno())

    def _find(self, commit: str, column: int) -> list[ReplayedCommit]:
        if not (_ID.fullmatch(commit := commit.lower()) and self._file.exists()):
            return []
        text = self._file.read_text("ascii", "replace") + "\n"
        starts = (text.rfind("\n", 0, found.start()) + 1 for found in re.finditer(commit, text))
        lines = (text[start : text.index("\n", start)].split() for start in starts)
        return [
            ReplayedCommit(ids[0], ids[1], ids[2:])
            for ids in lines
            if len(ids) > 1 and len(ids[1]) == len(ids[0]) and ids[column].startswith(commit)
        ]
