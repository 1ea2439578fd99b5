"""Printers for moves, imports and batches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.show.parts import written
from gitmem.cli.text import Line, dim
from gitmem.wording import counted

if TYPE_CHECKING:
    from gitmem.ops.apply import Applied
    from gitmem.ops.import_notes import Imported
    from gitmem.ops.move import Moved
    from gitmem.ops.tags import TagRenamed

_MOST_SHOWN = 20


def move(result: Moved) -> Iterator[Line]:
    yield from written(result)
    if len(result.moved) > 1:
        yield f"Files: {len(result.moved):,}"
    if result.relinked:
        yield f"Rewritten: {counted(sum(result.relinked.values()), 'link')} in {counted(len(result.relinked), 'note')}"


def tags_rename(result: TagRenamed) -> Iterator[Line]:
    yield from written(result)
    if result.paths:
        yield f"Changed: {counted(len(result.paths), 'note')}"


def import_notes(result: Imported) -> Iterator[Line]:
    yield from written(result)
    if result.unchanged:
        yield f"Already there: {counted(len(result.unchanged), 'file')}"
    yield from (f"Renamed {old} to {new}" for old, new in result.renamed.items())
    yield from (dim(f"Skipped {skipped.path}: {skipped.reason}") for skipped in result.skipped)


def apply(result: Applied) -> Iterator[Line]:
    yield from written(result)
    if len(result.results) > 1:
        yield from ((dim(f"{step['step']:>4}  "), step["subject"]) for step in result.results[:_MOST_SHOWN])
    if len(result.results) > _MOST_SHOWN:
        yield dim(f"      and {len(result.results) - _MOST_SHOWN:,} more; --json lists all")
