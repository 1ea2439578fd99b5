"""Shows an undo, and what it skipped."""

from collections.abc import Iterator

from gitmem.cli.show import written
from gitmem.cli.text import Line, short
from gitmem.ops.undo import Undone


def undo(result: Undone) -> Iterator[Line]:
    yield from written(result)
    for skipped in result.skipped:
        yield "Skipped ", short(skipped.commit), f"{' in ' + skipped.path if skipped.path else ''}: {skipped.reason}"
