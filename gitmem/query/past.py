"""Searches the text that notes once held and no longer do."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from gitmem.errors import GitmemError
from gitmem.index.commits import CommitFilter
from gitmem.index.removals import NoteLines
from gitmem.index.removed import Removed
from gitmem.index.selection import Summary
from gitmem.markdown.document import Document
from gitmem.policy import globs
from gitmem.query.filters import by_history
from gitmem.query.source import Source
from gitmem.search.ranking import Hit, Ranking
from gitmem.search.snippet import Snippet

_FIRST_REACH = 40


class PastHit(NamedTuple):
    score: float
    note: Summary
    """The note as it was, under its present path if it has one."""
    removed: Removed
    passage: Snippet
    """Its line is that of the old version."""


class PastSearch:
    """One query, answered from the removed text of one vault."""

    def __init__(self, source: Source, query: str, filters: Mapping[str, Any]) -> None:
        self._source = source
        self._view = view = source.view
        self._removed = removed = view.workspace.removed
        removed.catch_up(view.history)
        selection = source.labelled(filters, removed.index)
        if (changed := by_history(filters)) != CommitFilter():
            selection = selection.among(removed.made_by(view.history.commits(changed)))

        def times(keys: Collection[str]) -> dict[str, float]:
            return {key: found.rank for key, found in removed.described(keys).items()}

        self.ranking = Ranking(removed.index, query, selection, times=times, beside=[source.index, *source.beside])
        self._present = cache(self._present_version)
        self._shown: set[tuple[str, str]] = set()

    def hits(self) -> Iterator[PastHit]:
        """The hits, best first. Text that has come back is left out, and text that was removed twice is given once."""
        done, reach = 0, _FIRST_REACH
        while hits := self.ranking.top(reach)[done:]:
            keys = [hit.path for hit in hits]
            notes, described = self._removed.index.summaries(keys), self._removed.described(keys)
            for hit in (hit for hit in hits if hit.path in notes and hit.path in described):
                if found := self._still_gone(hit, notes[hit.path], described[hit.path]):
                    yield found
            done, reach = reach, 4 * reach

    def _still_gone(self, hit: Hit, note: Summary, removed: Removed) -> PastHit | None:
        history, path = self._view.history, removed.path
        path = path if self._view.files.exists(path) else history.moved_to(path) or path
        if any(globs.matches(pattern, path) for pattern in self._view.config.exclude):
            return None
        old, now = NoteLines.stored(self._view.repo, removed.path, note.checksum), self._present(path)

        def is_news(number: int) -> bool:
            line = old.lines[number - 1] if number <= len(old.lines) else ""
            return not now.holds(line) and (path, line) not in self._shown

        if not (passage := self.ranking.passage_on(hit, is_news)):
            return None
        self._shown.update((path, line) for line in old.lines[(passage.line or 1) - 1 :][:1])
        return PastHit(hit.score, note._replace(path=path), removed, passage)

    def _present_version(self, path: str) -> NoteLines:
        with suppress(GitmemError, OSError):
            return NoteLines(self._view.load(path).doc)
        return NoteLines(Document(""))
