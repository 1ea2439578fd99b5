"""Shows a batch, with its first steps."""

from collections.abc import Iterator

from gitmem.cli.show import written
from gitmem.cli.text import Line, dim
from gitmem.ops.apply import Applied

_MOST_SHOWN = 20


def apply(result: Applied) -> Iterator[Line]:
    yield from written(result)
    if len(result.results) > 1:
        yield from ((dim(f"{step['step']:>4}  "), step["subject"]) for step in result.results[:_MOST_SHOWN])
    if len(result.results) > _MOST_SHOWN:
        yield dim(f"      and {len(result.results) - _MOST_SHOWN:,} more; --json lists all")
