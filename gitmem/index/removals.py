"""The lines that a commit took out of notes. A line that it only moved, indented or wrapped again is not removed."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document, text_list
from gitmem.markdown.lines import split_lines
from gitmem.store import filters
from gitmem.store.commits import parents_of
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.values import PINS, is_note

_MOST_SCANNED = 200_000_000  # characters in all, for one version of a note: about a tenth of a second


class BlobChange(NamedTuple):
    path: str
    old: str | None
    new: str | None


class LostLines(NamedTuple):
    """What one version of a note lost."""

    path: str
    blob: str
    doc: Document
    passages: list[tuple[int, str]]
    """Each run of removed lines, after the number of its first."""


class NoteLines:
    """One version of a note, which tells whether it holds a line."""

    def __init__(self, doc: Document) -> None:
        self.doc = doc
        self.lines = [" ".join(line.split()) for line in split_lines(doc.text)]
        self.distinct = set(self.lines)
        self._scanned = 0

    @classmethod
    def stored(cls, repo: Repository, path: str, blob: str | None) -> "NoteLines":
        """Loads a version from its blob. It is empty if a partial clone lacks the blob, or if that is no text."""
        try:
            return cls(Document.parse(filters.smudge(repo, path, blob) if blob and repo.has(blob) else b""))
        except GitmemError:
            return cls(Document(""))

    def holds(self, line: str) -> bool:
        if line in self.distinct:
            return True
        self._scanned += len(self._text)
        return self._scanned < _MOST_SCANNED and f" {line} " in self._text

    @cached_property
    def _text(self) -> str:
        return f" {' '.join(filter(None, self.lines))} "


def removals(repo: Repository, commit: str, changes: Sequence[BlobChange]) -> Iterator[LostLines]:
    """The lines that a commit's `changes` took out. Of a merge, only what the merge itself dropped counts."""
    notes = [change for change in changes if is_note(change.path)]
    kept = {change.new for change in notes}
    parents = parents_of(repo, commit)
    lost, added = [], set[str]()
    for path, old, new in notes:
        if old and old in kept:
            continue
        before, after = NoteLines.stored(repo, path, old), NoteLines.stored(repo, path, new)
        added |= after.distinct - before.distinct
        sides = _sides(repo, path, parents) if len(parents) == 2 else [(old, before, set[str]())]
        for blob, version, excused in sides:
            gone = {line for line in version.distinct - excused - after.distinct if line}
            if blob and (gone := {line for line in sorted(gone) if not after.holds(line)}):
                lost.append((path, blob, version, gone))
    for path, blob, version, gone in lost:
        if passages := list(_passages(version, gone - added)):
            yield LostLines(path, blob, version.doc, passages)


def _sides(repo: Repository, path: str, parents: Sequence[str]) -> list[tuple[str | None, NoteLines, set[str]]]:
    """Each parent's version of a note, with the lines that the other side had removed already."""
    blobs = [Tree(repo, commit).blob(path) for commit in (*parents, repo.merge_base(*parents))]
    ours, theirs, base = (NoteLines.stored(repo, path, blob) for blob in blobs)
    return [(blobs[0], ours, base.distinct - theirs.distinct), (blobs[1], theirs, base.distinct | ours.distinct)]


def _passages(version: NoteLines, gone: set[str]) -> Iterator[tuple[int, str]]:
    pins = [pin for pin in text_list(version.doc.metadata.get(PINS)) if " @ " in pin]
    gone = {line for line in gone if any(map(str.isalnum, line)) and not any(pin in line for pin in pins)}
    raw = split_lines(version.doc.text)
    for is_gone, run in groupby(enumerate(version.lines), lambda pair: not pair[1] or pair[1] in gone):
        if is_gone and (numbers := [number for number, line in run if line]):
            yield numbers[0] + 1, "".join(raw[numbers[0] : numbers[-1] + 1])
