"""`search`: the notes that answer a query, each with the place where it does."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, NamedTuple, Unpack

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command, flag
from gitmem.ops.options import At, Filters, IncludeSuperseded, Offset, require_counts
from gitmem.query.source import Described, Source, sources
from gitmem.search.query import respelt
from gitmem.search.ranking import Hit, Ranking
from gitmem.search.snippet import Snippet
from gitmem.workspace.workspace import Workspace

_ALL = 10**7
_NOWHERE = Snippet(None, "", [])
_UNTIL = "For what was removed up to some time, give " + flag("--until") + "."


@dataclass(frozen=True, kw_only=True)
class SearchHit(Described):
    score: float
    section: str | None
    """A selector that `read --section` takes."""
    line: int | None
    snippet: str
    highlights: list[tuple[int, int]]
    """The spans of the snippet that matched."""
    modified: str | None = None
    """When a commit last changed it."""
    stale: list[str] = field(default_factory=list)
    """The sources whose code has changed since they were pinned."""
    commit: str | None = None
    """In a search of history, the commit that removed the text. The labels and the line are the old version's."""


@dataclass(frozen=True, kw_only=True)
class SearchResults(Result):
    query: str
    corrected: str | None = None
    """The query as it was searched, if a word in it was misspelt."""
    results: list[SearchHit]
    more: bool
    next_offset: int | None
    hint: str | None = None
    """What to try, if nothing was found."""


@operation
def search(
    workspace: Workspace,
    query: Annotated[str, Argument('Words or a question. "A phrase" must occur; word* is a prefix.')],
    *,
    limit: Annotated[int, Option("At most this many; 0 for all.", short="-n", metavar="N")] = 10,
    offset: Offset = 0,
    include_superseded: IncludeSuperseded = True,
    semantic: Annotated[bool, Option("Search by meaning too, where that is switched on.")] = True,
    history: Annotated[bool, Option("Search the text that commits removed from notes.")] = False,
    at: At = None,
    **filters: Unpack[Filters],
) -> SearchResults:
    """Find notes by words or a question, best first.

    Example:
        gitmem search "when do we deploy"
        gitmem search '"connection pool"' --tag infra --since 30d
        gitmem search --history "old staging address"
    """
    require_counts("search", limit=limit, offset=offset)
    end = min(offset + limit, _ALL) if limit else _ALL
    if history and at is not None:
        raise GitmemError("usage", "--history covers all of the past, so --at does not go with it.", _UNTIL)
    with sources(workspace, at) as vaults:
        if history:
            rankings, results, more = _in_the_past(vaults, query, filters, slice(offset, end))
        else:
            searches = [_Search(source, query, filters, semantic, include_superseded) for source in vaults]
            rankings, results, more = _in_the_present(searches, slice(offset, end))
        hint = None if results or offset or history or not semantic else vaults[0].paraphrase_hint(rankings[0])
    warnings = [warning for source in vaults for warning in source.warnings]
    return SearchResults(
        query=query,
        corrected=respelt(query, (ranking.corrected for ranking in rankings)),
        results=results,
        more=more,
        next_offset=end if more else None,
        hint=hint,
        warnings=warnings if query.strip() else ["The query is empty. To see every note: " + command("list")],
    )


class _ResultPage(NamedTuple):
    rankings: list[Ranking]
    results: list[SearchHit]
    more: bool


def _in_the_present(searches: "list[_Search]", wanted: slice) -> _ResultPage:
    hits = [(each, hit) for each in searches for hit in each.top(wanted.stop + 1)]
    hits.sort(key=lambda pair: -pair[1].score)  # Stable, so a successor stays above.
    shown = {each: each.describe([hit for owner, hit in hits[wanted] if owner is each]) for each in searches}
    results = [shown[each][hit.path] for each, hit in hits[wanted] if hit.path in shown[each]]
    return _ResultPage([each.ranking for each in searches], results, len(hits) > wanted.stop)


def _in_the_past(vaults: list[Source], query: str, filters: Filters, wanted: slice) -> _ResultPage:
    from gitmem.query.past import PastSearch

    searches = {source: PastSearch(source, query, filters) for source in vaults}
    hits = [(source, hit) for source, each in searches.items() for hit in islice(each.hits(), wanted.stop + 1)]
    hits.sort(key=lambda pair: -pair[1].score)
    results = [
        SearchHit(
            **source.describe(note),
            score=float(f"{score:.4g}"),
            section=None,
            line=passage.line,
            snippet=passage.text,
            highlights=passage.highlights,
            modified=removed.time,
            commit=removed.commit,
        )
        for source, (score, note, removed, passage) in hits[wanted]
    ]
    return _ResultPage([each.ranking for each in searches.values()], results, len(hits) > wanted.stop)


class _Search:
    """The search of one vault."""

    def __init__(self, source: Source, query: str, filters: Filters, semantic: bool, include_superseded: bool) -> None:
        self._source = source
        self._selection = source.searchable(source.selection(filters))
        self._include_superseded = include_superseded
        self.ranking: Ranking = source.ranking(query, self._selection, semantic)

    def top(self, count: int) -> list[Hit]:
        if self._include_superseded:
            return list(islice(self._with_successors(self.ranking.top(count)), count))
        reach = count
        while True:
            hits = self.ranking.top(reach)
            live = [hit for hit in hits if not self._source.standing.successor(hit.path)]
            if len(live) >= count or len(hits) < reach:
                return live[:count]
            reach *= 4

    def describe(self, hits: list[Hit]) -> dict[str, SearchHit]:
        index, paths = self._source.index, [hit.path for hit in hits]
        notes, outlines, passages = index.summaries(paths), index.outlines(paths), self.ranking.passages(hits)
        self._source.look_up_changes(paths)
        found, stale = {}, self._source.code.stale(paths)
        for hit in (hit for hit in hits if hit.path in notes):
            line, snippet, highlights = passages.get(hit.path, _NOWHERE)
            above = (heading for heading in reversed(outlines.get(hit.path, [])) if heading.line <= (line or 0))
            found[hit.path] = SearchHit(
                **self._source.describe(notes[hit.path]),
                score=float(f"{hit.score:.4g}"),
                section=next((heading.selector for heading in above), None),
                line=line,
                snippet=snippet,
                highlights=highlights,
                modified=self._source.modified(notes[hit.path]),
                stale=stale.get(hit.path, []),
            )
        return found

    def _with_successors(self, hits: list[Hit]) -> Iterator[Hit]:
        """Puts each hit's successors in front of it, with its score, if they pass the filters."""
        shown: set[str] = set()
        for hit in hits:
            *newer, _ = self._source.standing.newest_first([hit.path])
            if newer := [path for path in newer if path not in shown]:
                selected = self._source.index.checksums(self._selection.among(newer))
                yield from (self.ranking.hit(path, hit) for path in newer if path in selected)
            if hit.path not in shown:
                yield hit
            shown.update(newer, [hit.path])
