"""`list`: the notes that pass some filters. A superseded note never comes before its successor."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Unpack

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.index.commits import CommitFilter
from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection, Summary
from gitmem.ops.options import At, Filters, IncludeSuperseded, Offset, require_counts
from gitmem.paths import with_slashes
from gitmem.query.fields import fields_of, sorted_by
from gitmem.query.filters import by_history, by_labels, unknown_folder
from gitmem.query.source import Described, Source
from gitmem.query.where import unknown_keys
from gitmem.store import filters as content_filters
from gitmem.store.overlay import Overlay
from gitmem.store.snapshot import Tree
from gitmem.values import fold, no_progress, without_suffix
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_MOST_WARNINGS = 10


@dataclass(frozen=True, kw_only=True)
class Listed(Described):
    modified: str | None
    """When a commit last changed it, or deleted it; None if none has."""
    deleted_in: str | None = None
    fields: dict[str, Any] = field(default_factory=dict)
    """Its value for each key that was asked for, or None."""


@dataclass(frozen=True, kw_only=True)
class Listing(Result):
    results: list[Listed]
    total: int
    more: bool


@operation
def list_notes(
    workspace: Workspace,
    pattern: Annotated[str | None, Argument("A folder, or a glob such as 'plans/q*'.")] = None,
    *,
    sort: Annotated[
        str, Option("By path, title, modified (newest first) or a frontmatter key; -KEY reverses.", metavar="KEY")
    ] = "path",
    fields: Annotated[list[str] | None, Option("Frontmatter keys to show.", metavar="A,B")] = None,
    limit: Annotated[int, Option("At most this many; 0 for all.", short="-n", metavar="N")] = 0,
    offset: Offset = 0,
    include_superseded: IncludeSuperseded = True,
    deleted: Annotated[bool, Option("The deleted notes instead, as they last were.")] = False,
    at: At = None,
    **filters: Unpack[Filters],
) -> Listing:
    """List notes, with their labels and checksums.

    Example:
        gitmem list plans --tag infra
        gitmem list --agent claude --since 2d --sort modified
        gitmem list --where 'status != done' --where 'due < today' --sort due --fields due,owner
    """
    require_counts("list", limit=limit, offset=offset)
    source = Source(View.at(workspace, at))
    history, standing = source.view.history, source.standing
    keys = [key.strip() for text in fields or () for key in text.split(",") if key.strip()]
    with _deleted(source, filters) if deleted else nullcontext((source.index, source.selection(filters))) as found:
        index, selection = found
        fitting = [
            note
            for note in index.select(selection)
            if _fits(note.path, pattern) and (include_superseded or not standing.successor(note.path))
        ]
        if pattern and not fitting and not deleted:
            source.warnings += _misspelt(pattern, index)
        notes = {note.path: note for note in _sorted(fitting, fold(sort.strip()), source, index)}
        paths = [path for path in standing.newest_first(notes) if path in notes]
        page = [notes[path] for path in paths[offset : offset + limit if limit else None]]
        values = fields_of(page, keys, index.labels)
        source.warnings += unknown_keys(keys, [index.labels])
    results = []
    for note in page:
        last = history.last_change(note.path, None if deleted else note.checksum)
        removal = last.commit if last and deleted else None
        modified = last.time if last else None
        results.append(Listed(**source.describe(note), modified=modified, deleted_in=removal, fields=values[note.path]))
    return Listing(
        results=results,
        total=len(paths),
        more=offset + len(page) < len(paths),
        warnings=[*source.warnings, *(f"{note.path}: {note.problem}" for note in page if note.problem)][
            :_MOST_WARNINGS
        ],
    )


def _sorted(notes: list[Summary], sort: str, source: Source, index: NoteIndex) -> list[Summary]:
    """Sorts notes, which come ordered by path."""
    key, is_reversed = sort.removeprefix("-"), sort.startswith("-")
    if key == "path":
        return notes[::-1] if is_reversed else notes
    if key == "title":
        return sorted(notes, key=lambda note: fold(note.title), reverse=is_reversed)
    if key == "modified":
        source.look_up_changes(note.path for note in notes)
        return sorted(notes, key=lambda note: source.recency(note.path, note.checksum), reverse=not is_reversed)
    source.warnings += unknown_keys([key], [index.labels])
    return sorted_by(notes, key, index.labels, descending=is_reversed)


def _fits(path: str, pattern: str | None) -> bool:
    if not (wanted := fold(_plain(pattern or ""))) or wanted == ".":
        return True
    names = (fold(path), without_suffix(fold(path)))
    return names[0].startswith(wanted + "/") or any(name == wanted or fnmatchcase(name, wanted) for name in names)


def _misspelt(pattern: str, index: NoteIndex) -> list[str]:
    """A warning for a pattern that is no glob, and names no folder or note."""
    if _plain(pattern) in ("", ".") or set(pattern) & set("*?["):
        return []
    if any(_fits(note.path, pattern) for note in index.select(Selection())):
        return []
    return unknown_folder(_plain(pattern), index.folders())


def _plain(pattern: str) -> str:
    return with_slashes(pattern).removeprefix("./").strip("/")


@contextmanager
def _deleted(source: Source, filters: Filters) -> Iterator[tuple[NoteIndex, Selection]]:
    """Selects among deleted notes.

    They get a temporary index, so that every filter works as it does for other notes.
    """
    view, changed = source.view, by_history(filters)
    commits = None if changed == CommitFilter() else set(view.history.commits(changed))
    gone = Overlay(view.repo, Tree(view.repo, None))
    for removal in view.history.deleted():
        if removal.old and not view.files.exists(removal.path) and (commits is None or removal.commit in commits):
            gone.put(removal.path, content_filters.smudge(view.repo, removal.path, removal.old))
    with TemporaryDirectory() as folder:
        index = NoteIndex(Path(folder), no_progress)
        try:
            index.catch_up(gone, view.config)
            yield index, by_labels(filters, view.repo.root, index.labels)
        finally:
            index.close()
