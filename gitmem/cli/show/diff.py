"""Shows a diff."""

from collections.abc import Iterator

from gitmem.cli.text import Line, diff_lines, dim
from gitmem.ops.diff import Diff


def diff(result: Diff) -> Iterator[Line]:
    if not result.diff:
        yield "No differences."
        return
    yield dim(f"From {(result.from_ or 'nothing')[:10]} to {result.to[:10] if result.to else 'the files on disk'}")
    yield from diff_lines(result.diff)
