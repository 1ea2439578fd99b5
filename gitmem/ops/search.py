"""`search`: the notes that answer a query, each with the place where it does."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Annotated, Unpack

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.hints import command
from gitmem.index.selection import Selection
from gitmem.ops.options import At, Filters, IncludeSuperseded, Offset, require_counts
from gitmem.query.source import Described, Source, sources
from gitmem.search.query import respelt
from gitmem.search.ranking import Hit, Ranking
from gitmem.search.snippet import Passage
from gitmem.workspace.workspace import Workspace

_ALL = 10**7
_NOWHERE = Passage(None, "", [])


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


@dataclass(frozen=True, kw_only=True)
class SearchResults(Result):
    query: str
    corrected: str | None = None
    """The query as it was searched, if a word in it was misspelt."""
    results: list[SearchHit]
    more: bool
    next_offset: int | None


@operation
def search(
    workspace: Workspace,
    query: Annotated[str, Argument('Words or a question. "A phrase" must occur; word* is a prefix.')],
    *,
    limit: Annotated[int, Option("At most this many; 0 for all.", short="-n", metavar="N")] = 10,
    offset: Offset = 0,
    include_superseded: IncludeSuperseded = True,
    semantic: Annotated[bool, Option("Search by meaning too, where that is switched on.")] = True,
    at: At = None,
    **filters: Unpack[Filters],
) -> SearchResults:
    """Find notes by words or a question, best first.

    Example:
        gitmem search "when do we deploy"
        gitmem search '"connection pool"' --tag infra --since 30d
    """
    require_counts("search", limit=limit, offset=offset)
    end = min(offset + limit, _ALL) if limit else _ALL
    with sources(workspace, at) as vaults:
        searches = [_Search(source, query, source.searchable(source.selection(filters)), semantic) for source in vaults]
        hits = [(each, hit) for each in searches for hit in each.top(end + 1, include_superseded)]
        hits.sort(key=lambda pair: -pair[1].score)  # Stable, so a successor stays above.
        page = hits[offset:end]
        shown = {each: each.describe([hit for owner, hit in page if owner is each]) for each in searches}
    warnings = [warning for source in vaults for warning in source.warnings]
    return SearchResults(
        query=query,
        corrected=respelt(query, (each.ranking.corrected for each in searches)),
        results=[shown[each][hit.path] for each, hit in page if hit.path in shown[each]],
        more=len(hits) > end,
        next_offset=end if len(hits) > end else None,
        warnings=warnings if query.strip() else ["The query is empty. To see every note: " + command("list")],
    )


class _Search:
    """The search of one vault."""

    def __init__(self, source: Source, query: str, selection: Selection, semantic: bool) -> None:
        self._source = source
        self._selection = selection
        self.ranking: Ranking = source.ranking(query, selection, semantic)

    def top(self, count: int, include_superseded: bool) -> list[Hit]:
        if include_superseded:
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
        """A successor takes the score of the hit that brings it, if it passes the filters."""
        shown: set[str] = set()
        for hit in hits:
            *newer, _ = self._source.standing.newest_first([hit.path])
            if newer := [path for path in newer if path not in shown]:
                selected = self._source.index.checksums(self._selection.among(newer))
                yield from (self.ranking.hit(path, hit) for path in newer if path in selected)
            if hit.path not in shown:
                yield hit
            shown.update(newer, [hit.path])
