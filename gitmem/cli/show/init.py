"""Shows a new or adopted vault."""

from collections.abc import Iterator

from gitmem.cli.text import Line, counted, diff_lines
from gitmem.ops.init import Initialised


def init(result: Initialised) -> Iterator[Line]:
    create, commit = ("Would create", "Would commit") if result.dry_run else ("Created", "Committed")
    yield from diff_lines(result.diff) if result.diff else ()
    yield f"{create} a vault at {result.root}." if result.created else f"{result.root} is a vault already."
    if result.adopted:
        yield f"{commit} {counted(result.adopted, 'note')}, unchanged."
    for layout in result.layouts:
        yield f"Recognised {layout.name}: {layout.effect}."
