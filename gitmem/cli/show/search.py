"""Shows each hit as its address and section, over a snippet in which the matches stand out."""

from collections.abc import Iterator

from gitmem.cli.show.marks import address, marks
from gitmem.cli.text import Line, Piece, dim, styled
from gitmem.ops.search import Findings, Found


def search(result: Findings) -> Iterator[Line]:
    for found in result.results:
        line = dim(f":{found.line}" if found.line else "")
        section = dim(f" › {found.section}" if found.section not in (None, found.title) else "")
        yield address(found), line, "  ", styled(found.title, "bold"), section, *marks(found)
        if found.snippet:
            yield "    ", *_snippet(found)
    if not result.results:
        yield "No note matches."
    if result.more:
        yield dim(f"There is more: give --offset {result.next_offset}.")


def _snippet(found: Found) -> Iterator[Piece]:
    position = 0
    for start, end in found.highlights:
        yield found.snippet[position:start]
        yield styled(found.snippet[start:end], "bold", "red")
        position = end
    yield found.snippet[position:]
