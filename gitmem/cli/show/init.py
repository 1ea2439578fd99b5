"""Shows a new or adopted vault."""

from collections.abc import Iterator

from gitmem.cli.text import Line, counted
from gitmem.ops.init import Initialised


def init(result: Initialised) -> Iterator[Line]:
    yield f"Created a vault at {result.root}." if result.created else f"{result.root} is a vault already."
    if result.adopted:
        yield f"Committed {counted(result.adopted, 'note')}, unchanged."
