"""Shows a move, and what it rewrote."""

from collections.abc import Iterator

from gitmem.cli.show import written
from gitmem.cli.text import Line, counted
from gitmem.ops.move import Moved


def move(result: Moved) -> Iterator[Line]:
    yield from written(result)
    if len(result.moved) > 1:
        yield f"Files: {len(result.moved):,}"
    if result.relinked:
        yield f"Rewritten: {counted(sum(result.relinked.values()), 'link')} in {counted(len(result.relinked), 'note')}"
