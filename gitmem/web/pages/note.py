"""A note: as it reads, how it came to be, and who wrote each line."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from markupsafe import Markup
from starlette.responses import RedirectResponse, Response

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.selection import Summary
from gitmem.markdown.document import Document, split_lines, text_list
from gitmem.markdown.expiry import is_expired
from gitmem.ops.blame import Run
from gitmem.ops.blame import blame as blame_note
from gitmem.ops.chain import chain
from gitmem.ops.graph import Links, Reference, links
from gitmem.ops.log import entry_of, log
from gitmem.ops.read import Reading, read
from gitmem.values import PINS, is_note, slug
from gitmem.web import picture, urls
from gitmem.web.linking import Linker
from gitmem.web.pages import activity
from gitmem.web.picture import Picture, PictureNode
from gitmem.web.rendering import render
from gitmem.web.visit import Page, Visit
from gitmem.workspace.lookup import find_in_history

_LINES_A_PAGE = 1_000
_MOST_LISTED = 200  # keys of the frontmatter, and values of one key
_UNLISTED = ("title", "tags", "supersedes", "superseded_by", PINS)  # shown elsewhere on the page, or only checksums


class Property(NamedTuple):
    key: str
    values: list[Markup]


class Caveats(NamedTuple):
    """Why a note cannot be taken as it reads. They stay in sight on each of its pages."""

    path: str
    successor: Summary | None
    """The current note, if this one is superseded."""
    is_conflicted: bool
    expired_on: str | None
    corrections: list[str]
    stale: list[str]


def note(visit: Visit) -> Page | Response:
    at = visit.commit(visit.query["at"]) if "at" in visit.query else None
    name = visit.path()
    if not is_note(name) and visit.view.files.children(name) and not visit.view.files.exists(f"{name}.md"):
        return RedirectResponse(urls.folder(name))
    found = read(visit.workspace, name, raw=True, at=at)
    if found.path != name:
        return RedirectResponse(urls.page(f"/notes/{found.path}", **visit.query))
    doc = Document(found.content)
    linker, line = Linker(visit, found.path), visit.number("line", 0) - 1 - doc.body_line
    is_chained = found.is_superseded or found.supersedes
    values = {
        "note": found,
        "at": entry_of(visit.view, at) if at else None,
        "body": render(doc.body, linker, found.title, line if line >= 0 else None),
        "properties": list(_properties(found, linker)),
        "caveats": _caveats(visit, found.path),
        "last": entry_of(visit.view, found.commit) if found.commit else None,
        "chain": chain(visit.workspace, found.path, at=at) if is_chained else None,
    }
    return Page("note", values | _neighbours(visit, found, None if at else links(visit.workspace, found.path)))


def history(visit: Visit) -> Page:
    view, size = visit.view, activity.PER_PAGE
    path = find_in_history(view, visit.path())
    if not is_note(path) or view.files.is_ignored(path):
        raise GitmemError("not_found", f"There is no note {path}.", command("list"))
    found = log(visit.workspace, path, limit=size, offset=visit.offset(size))
    names = {row.path for row in view.history.lineage(path)}
    known = view.index.summaries([path])
    values = {
        "path": path,
        "title": known[path].title if known else path,
        "exists": bool(known),
        "entries": activity.entries(view, found.entries, names.__contains__),
        "caveats": _caveats(visit, path),
        "shallow": found.shallow,
        "pager": visit.pager(found.more),
    }
    return Page("history", values)


def blame(visit: Visit) -> Page:
    found, start = blame_note(visit.workspace, visit.path()), visit.offset(_LINES_A_PAGE)
    end = start + _LINES_A_PAGE
    values = {
        "path": found.path,
        "title": read(visit.workspace, found.path).title,
        "runs": [_within(run, start, end) for run in found.runs if run.end > start and run.start <= end],
        "warnings": found.warnings,
        "caveats": _caveats(visit, found.path),
        "pager": visit.pager(bool(found.runs) and found.runs[-1].end > end),
    }
    return Page("blame", values)


def _caveats(visit: Visit, path: str) -> Caveats:
    standing = visit.source.standing
    newest = next(standing.newest_first([path]))
    known = visit.view.index.summaries([path, newest])
    until = known[path].valid_until if path in known else None
    return Caveats(
        path,
        known.get(newest) if newest != path else None,
        path in visit.view.conflicted,
        until if is_expired(until) else None,
        standing.corrections(path),
        visit.stale.get(path, []),
    )


def _within(run: Run, start: int, end: int) -> tuple[Run, list[tuple[int, str]]]:
    lines = enumerate(split_lines(run.text), run.start)
    return run, [(number, text.rstrip("\r\n")) for number, text in lines if start < number <= end]


def _properties(found: Reading, linker: Linker) -> Iterator[Property]:
    """The labels that every note has, then the rest of its frontmatter."""
    labels = {"type": found.type, "status": found.status, "authority": found.authority, "layer": found.layer}
    for key, value in islice((labels | found.metadata).items(), _MOST_LISTED):
        if key not in _UNLISTED and (texts := text_list(value) or text_list(labels.get(key))):
            yield Property(key, [linker.value(text) for text in texts[:_MOST_LISTED]])


def _neighbours(visit: Visit, found: Reading, joined: Links | None) -> dict[str, Any]:
    """The backlinks, outgoing links and concepts to show beside a note. A past version shows none."""
    if joined is None:
        return {"backlinks": [], "outgoing": [], "concepts": [], "pictures": {}}
    backlinks, outgoing = _by_note(joined.backlinks, found.path), _by_note(joined.outgoing, found.path)
    concepts = list({slug(each.target): each.target for each in joined.unresolved if each.kind == "wiki"}.values())
    before = picture.capped([_node(visit, each) for each in backlinks], "#_backlinks")
    after = [
        *(_node(visit, each) for each in outgoing),
        *(PictureNode(name, urls.concept(name), "concept") for name in concepts),
    ]
    sides = (PictureNode(found.title, None, "centre"), before, picture.capped(after, "#_links"))
    pictures: dict[str, Picture] = {"wide": picture.wide(*sides), "narrow": picture.narrow(*sides)}
    return {
        "backlinks": backlinks,
        "outgoing": outgoing,
        "concepts": concepts,
        "pictures": pictures if before or after else {},
    }


def _by_note(references: list[Reference], own: str) -> list[Reference]:
    """One reference for each other note: live notes before superseded ones, and the most linked first."""
    first: dict[str, Reference] = {}
    for each in references:
        if each.path and each.path != own and each.title is not None:
            first.setdefault(each.path, each)
    counts = Counter(each.path for each in references)
    return sorted(first.values(), key=lambda each: (each.is_superseded, -counts[each.path]))


def _node(visit: Visit, reference: Reference) -> PictureNode:
    kind: picture.Kind = (
        "superseded" if reference.is_superseded else "stale" if reference.path in visit.stale else "note"
    )
    return PictureNode(reference.title or "", urls.note(reference.path or ""), kind)
