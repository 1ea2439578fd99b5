"""Finds the commit that wrote each line of a note. It reads the note's revisions only until all lines are found."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.index.commits import Revision
from gitmem.markdown.document import Document
from gitmem.markdown.lines import terminated, with_newline
from gitmem.merge.diff import kept_lines
from gitmem.store import filters
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree


class LineRange(NamedTuple):
    """Lines `start` to `end` of some version, which are at `start + shift` in the version being blamed."""

    start: int
    end: int
    shift: int = 0


class Owned(NamedTuple):
    """A run of lines that one commit wrote, counted from 0 with `end` excluded.

    `commit` is None for uncommitted lines.
    """

    start: int
    end: int
    commit: str | None


def blame_lines(tree: Tree, path: str, data: bytes, revisions: list[Revision], wanted: LineRange) -> list[Owned]:
    """Blames the `wanted` lines of `data`, the note's text on top of `tree`. `revisions` is the note's history."""
    walk = _Walk(tree.repo, revisions)
    blob = tree.blob(path)
    rest = walk.hand_over(_plain(data), [wanted], path, blob, tree.commit or "") if blob else [wanted]
    runs: list[Owned] = []
    for run in sorted([*_owned(rest, None), *walk.run()]):
        if runs and runs[-1].commit == run.commit:
            runs[-1] = runs[-1]._replace(end=run.end)
        elif run.start < run.end:
            runs.append(run)
    return runs


class _Walk:
    """Goes back through a note's revisions, passing each line to the parent that has it too, as `git blame` does."""

    def __init__(self, repo: Repository, revisions: list[Revision]) -> None:
        self._repo = repo
        self._revisions = revisions
        self._names = list(dict.fromkeys(row.path for row in revisions))
        self._makers = Counter(row.new for row in revisions)
        self._waiting: defaultdict[str, list[tuple[str, list[LineRange]]]] = defaultdict(list)
        """By blob, the lines that go back at least to it, each lot with a commit that holds that blob."""
        self._text = lru_cache(maxsize=4)(lambda path, blob: _plain(filters.smudge(repo, path, blob)))

    def run(self) -> Iterator[Owned]:
        for row in self._revisions:
            if not self._waiting:
                return
            self._makers[row.new] -= 1
            if row.new and (spans := self._take(row.new, row.commit)):
                text = self._text(row.path, row.new)
                for parent, path, blob in self._sources(row):
                    spans = self.hand_over(text, spans, path, blob, parent)
                yield from _owned(spans, row.commit)
        for lots in self._waiting.values():
            yield from (run for holder, spans in lots for run in _owned(spans, holder))

    def hand_over(self, text: bytes, spans: list[LineRange], path: str, blob: str, holder: str) -> list[LineRange]:
        """Passes the lines that an older version also has to that version, and returns the other lines."""
        passed, rest = _split(spans, kept_lines(self._text(path, blob), text)) if spans else ([], [])
        if passed:
            self._waiting[blob].append((holder, passed))
        return rest

    def _take(self, blob: str, commit: str) -> list[LineRange]:
        """The lines that wait for this blob and descend from this commit.

        A commit on another branch may have the same blob.
        """
        spans: list[LineRange] = []
        for holder, lot in self._waiting.pop(blob, []):
            if not self._makers[blob] or self._repo.contains(holder, commit):
                spans += lot
            else:
                self._waiting[blob].append((holder, lot))
        return spans

    def _sources(self, row: Revision) -> Iterator[tuple[str, str, str]]:
        """The note's version in each parent of a commit, as the parent, the path and the blob."""
        if not (row.old or row.moved_from):
            return
        parents = read_commit(self._repo, row.commit).parents
        if row.old and len(parents) == 1:
            yield parents[0], row.path, row.old
            return
        for parent in parents:
            tree = Tree(self._repo, parent)
            if name := next(filter(tree.exists, [row.moved_from or row.path, row.path, *self._names]), None):
                yield parent, name, tree.blob(name) or ""


def _plain(data: bytes) -> bytes:
    """The text as UTF-8 with LF, so that a change of encoding or line endings is blamed on nobody."""
    try:
        return terminated(with_newline(Document.parse(data).text, "\n"), "\n").encode()
    except GitmemError:
        return b""


def _split(spans: list[LineRange], kept: list[tuple[int, int, int]]) -> tuple[list[LineRange], list[LineRange]]:
    """Splits line ranges into the parts that an older version has, renumbered as it has them, and the other parts."""
    passed, rest = [], []
    for start, end, shift in spans:
        place = bisect_right(kept, start, key=lambda block: block[1])
        while start < end and place < len(kept) and kept[place][0] < end:
            first, last, offset = kept[place]
            if start < first:
                rest.append(LineRange(start, first, shift))
            passed.append(LineRange(max(start, first) + offset, min(end, last) + offset, shift - offset))
            start, place = last, place + 1
        if start < end:
            rest.append(LineRange(start, end, shift))
    return passed, rest


def _owned(spans: list[LineRange], commit: str | None) -> list[Owned]:
    return [Owned(start + shift, end + shift, commit) for start, end, shift in spans]
