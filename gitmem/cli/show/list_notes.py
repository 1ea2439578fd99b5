"""Shows notes one to a line, with whatever sets each apart."""

from collections.abc import Iterator

from gitmem.cli.show.marks import address, marks
from gitmem.cli.text import Line, dim, local_time, short, table
from gitmem.ops.list_notes import Listing


def list_notes(result: Listing) -> Iterator[Line]:
    rows = [
        (address(note), dim(local_time(note.modified) if note.modified else "uncommitted"), note.title)
        for note in result.results
    ]
    for note, line in zip(result.results, table(rows), strict=True):
        assert isinstance(line, list)
        yield [*line, *marks(note), *([dim("  deleted in "), short(note.deleted_in)] if note.deleted_in else [])]
    if not result.results:
        yield "No note matches."
    if result.more:
        yield dim(f"{len(result.results):,} of {result.total:,}; for more, raise --limit or give --offset.")
