"""The pages that find notes: by folder, by search, and by concept."""

from collections import Counter
from posixpath import splitext
from typing import Any

from starlette.responses import RedirectResponse, Response

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.selection import Selection
from gitmem.ops.list_notes import Listed, list_notes
from gitmem.ops.search import SearchResults
from gitmem.ops.search import search as search_notes
from gitmem.paths import portable
from gitmem.query.source import Source
from gitmem.values import is_note
from gitmem.web import urls
from gitmem.web.visit import Page, Visit, as_mistake

_LISTED, _FOUND = 100, 20  # to a page
_FILTERS = ("folder", "type", "status", "author", "agent", "since", "until")
# Not any suffix will do, since [[Node.js]] and [[example.com]] are concepts.
_ATTACHMENTS = (
    *(".base", ".canvas", ".excalidraw", ".pdf", ".csv", ".zip", ".docx", ".xlsx", ".pptx"),
    *(".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".avif", ".mp3", ".m4a", ".wav", ".mp4", ".webm", ".mov"),
)


def folder(visit: Visit) -> Page:
    path, source = visit.path(), visit.source
    prefix, inner = path and f"{path}/", Counter[str]()
    for name, count in source.index.folders().items():
        if name and name.startswith(prefix):
            inner[name.removeprefix(prefix).partition("/")[0]] += count
    under = source.index.checksums(Selection(folders=[path] if path else ()))
    if path and not under:
        raise GitmemError("not_found", f"There is no folder {path!r} with notes in it.", command("list"))
    own = sorted((found for found in under if "/" not in found.removeprefix(prefix)), key=str.casefold)
    start = visit.offset(_LISTED)
    values = {
        "path": path,
        "folders": [(name, prefix + name, inner[name]) for name in sorted(inner, key=str.casefold)],
        "notes": _listed(source, own[start : start + _LISTED]),
        "total": len(under),
        "tags": {} if path else source.index.tags(24),
        "pager": visit.pager(start + _LISTED < len(own)),
    }
    return Page("folder", values)


def search(visit: Visit) -> Page:
    """The search page. Without a query it lists the notes that pass the filters, latest first."""
    query, given = visit.query.get("q", ""), visit.given(*_FILTERS, "tag", "where", "live")
    arguments: dict[str, Any] = visit.given(*_FILTERS) | {
        "tags": [given["tag"].removeprefix("#")] if "tag" in given else None,
        "where": [given["where"]] if "where" in given else None,
        "include_superseded": "live" not in given,
        "limit": _FOUND,
        "offset": visit.offset(_FOUND),
    }
    workspace, index = visit.workspace, visit.view.index
    in_past, mistake = "history" in visit.query, None
    try:
        found = (
            search_notes(workspace, query, history=in_past, **arguments)
            if query
            else list_notes(workspace, sort="modified", **arguments)
        )
    except GitmemError as error:
        found, mistake = SearchResults(query=query, results=[], more=False, next_offset=None), as_mistake(error)
    values = {
        "query": query,
        "filters": given,
        "results": found.results,
        "in_past": in_past,
        "corrected": found.corrected if isinstance(found, SearchResults) else None,
        "warnings": found.warnings,
        "mistake": mistake,
        "pager": visit.pager(found.more),
        "folders": sorted(filter(None, index.folders())),
        "tags": index.tags(200),
    }
    return Page("search", values, 400 if mistake else 200)


def concept(visit: Visit) -> Page | Response:
    """The page of a concept, where a wikilink that names no note leads."""
    name, source = visit.query.get("name", "").strip(), visit.source
    if (path := source.standing.resolver.find(name)) and is_note(path):
        return RedirectResponse(urls.note(path))
    lines = {mention.source: mention.line for mention in reversed(source.index.links.of_concept(name))}
    if not lines:
        raise GitmemError("not_found", f"No note mentions [[{name}]].", command("concepts"))
    start = visit.offset(_LISTED)
    values = {
        "name": name,
        "new_path": None if splitext(name)[1].lower() in _ATTACHMENTS else portable(name),
        "notes": _listed(source, sorted(lines)[start : start + _LISTED]),
        "lines": lines,
        "pager": visit.pager(start + _LISTED < len(lines)),
    }
    return Page("concept", values)


def _listed(source: Source, paths: list[str]) -> list[Listed]:
    """Describes notes as `list` does. `list` itself cannot be asked for a folder without its subfolders."""
    notes, last_change = source.index.summaries(paths), source.view.history.last_change
    return [
        Listed(**source.describe(notes[path]), modified=last.time if (last := last_change(path)) else None)
        for path in paths
        if path in notes
    ]
