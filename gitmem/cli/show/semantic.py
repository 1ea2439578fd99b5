"""Shows whether search by meaning is on."""

from collections.abc import Iterator

from gitmem.cli.text import Line, counted, dim
from gitmem.ops.semantic import Semantic


def semantic(result: Semantic) -> Iterator[Line]:
    if not result.enabled:
        yield "Search by meaning is off. ", dim("To switch it on: gitmem semantic on")
        return
    yield f"Search by meaning is on, with {result.model}."
    waiting = f"; the next search embeds {result.pending:,} more" if result.pending else ""
    yield dim(f"{counted(result.embedded, 'note')} embedded{waiting}.")
