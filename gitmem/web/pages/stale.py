"""The notes that the code has outdated, each beside the code's diff."""

from dataclasses import dataclass

from gitmem.history.words import Line
from gitmem.ops.stale import StaleSource
from gitmem.ops.stale import stale as stale_sources
from gitmem.web import diffs
from gitmem.web.linking import Linker
from gitmem.web.rendering import Rendered, render
from gitmem.web.visit import Page, Visit

_PER_PAGE = 10
_MOST_SHOWN = 6_000  # characters of a note


@dataclass(frozen=True)
class StaleNote:
    path: str
    title: str
    checksum: str
    body: Rendered
    is_cut: bool
    sources: list[tuple[StaleSource, list[Line], bool]]
    """Each with the rows of its diff, and whether there are more."""


def stale(visit: Visit) -> Page:
    wanted = visit.query.get("note")
    paths, pager = visit.page_of([wanted] if wanted in visit.stale else sorted(visit.stale), _PER_PAGE)
    values = {"notes": [_described(visit, path) for path in paths], "pager": pager, "wanted": wanted}
    return Page("stale", values)


def _described(visit: Visit, path: str) -> StaleNote:
    known, note = visit.view.index.summaries([path]), visit.view.load(path)
    title, body = known[path].title if known else path, note.doc.body
    # Several notes share the page, so none gets ids, as if it were embedded.
    shown = render(body[:_MOST_SHOWN], Linker(visit, path, is_embedded=True), title)
    sources = [(each, *diffs.of_code(each.diff or "")) for each in stale_sources(visit.workspace, path).results]
    return StaleNote(path, title, visit.view.checksum(note), shown, len(body) > _MOST_SHOWN, sources)
