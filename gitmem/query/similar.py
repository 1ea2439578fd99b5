"""The live notes that a new note may repeat or contradict."""

from contextlib import suppress
from dataclasses import dataclass

from gitmem.errors import GitmemError
from gitmem.index.cache import CacheNotReady, CacheReset, time_limit
from gitmem.index.rows import opening_terms
from gitmem.index.selection import Selection
from gitmem.markdown.document import Document
from gitmem.query.recall import why_not_in_force
from gitmem.query.source import Source
from gitmem.search.likeness import alike
from gitmem.store.repository import faults_as_errors
from gitmem.values import uri
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_MOST = 3
_SMALL = 400  # files, whose first index takes about a second
_SECONDS_IF_SMALL, _SECONDS = 10, 1


@dataclass(frozen=True, kw_only=True)
class Similar:
    path: str
    uri: str
    title: str


def similar_notes(workspace: Workspace, path: str, doc: Document) -> list[Similar]:
    """The notes that are like one just written.

    It never fails, and gives nothing if the caches would keep it waiting.
    """
    progress = workspace.progress
    with suppress(CacheNotReady, CacheReset, GitmemError), faults_as_errors():
        try:
            is_built = workspace.notes.is_built()
            if is_built or _is_small(workspace):
                with time_limit(_SECONDS if is_built else _SECONDS_IF_SMALL) as workspace.progress:
                    return _found(Source(View.now(workspace)), path, doc)
        finally:
            workspace.progress = progress
    return []


def _found(source: Source, path: str, doc: Document) -> list[Similar]:
    config = source.view.config
    others = alike(source.index, opening_terms(path, doc, config.alias_first), source.searchable(Selection()))
    others.pop(path, None)
    # A note that the new one supersedes leads back to it, and so drops out.
    paths = dict.fromkeys(live for other in others for live in source.standing.live(other) if live != path)
    notes = source.index.summaries(paths) if paths else {}
    return [
        Similar(path=note.path, uri=uri(note.path), title=note.title)
        for note in filter(None, map(notes.get, paths))
        if not why_not_in_force(note.status, note.valid_until, config)
    ][:_MOST]


def _is_small(workspace: Workspace) -> bool:
    seen, waiting = 0, [""]
    while waiting and seen <= _SMALL:
        folder = waiting.pop()
        names = [name for name in workspace.disk.children(folder) if not name.startswith(".")]
        seen += len(names)
        inner = (f"{folder}/{name}".lstrip("/") for name in names if not name.endswith(".md"))
        waiting += filter(workspace.disk.is_searched, inner)
    return seen <= _SMALL
