"""Joins merged lines into text. Blank lines change only between two lines that were not neighbours before."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from gitmem.merge.diff import ThreeWay
from gitmem.merge.lines import BLOCK, BodyLine, LineOrConflict, Lines, texts
from gitmem.merge.numbering import renumber
from gitmem.merge.result import Conflict, TextOrConflict

# Blocks of these kinds need no blank line between them.
_ADJOINING = ("list", "numbered", "definition", "footnote")


def join_lines(pieces: Iterable[LineOrConflict], top: str, newline: str) -> Iterator[TextOrConflict]:
    """Joins merged lines into text, with blank lines between blocks. `top` is the blank lines that open the body."""
    # After a conflict, the line above depends on which side is kept.
    above: Lines = []
    for piece in renumber(_join_conflicts(pieces)):
        if isinstance(piece, BodyLine):
            yield (_gap(above, piece, newline) if above else top) + piece.written
            above = [piece]
            continue
        sides = [lines for lines in (piece.ours, piece.theirs) if lines]
        gaps = [_gap(above, lines[0], newline) if above else top for lines in sides]
        if len(sides) == 2:
            yield max(gaps)
        yield _conflict(piece, "" if len(sides) == 2 else max(gaps), newline)
        above = [lines[-1] for lines in sides] + (above[:1] if len(sides) == 1 else [])


def _join_conflicts(pieces: Iterable[LineOrConflict]) -> Iterator[LineOrConflict]:
    """Joins conflicts in neighbouring lines into one. If its sides then agree, it is no conflict."""
    for is_line, run in groupby(pieces, lambda piece: isinstance(piece, BodyLine)):
        if is_line:
            yield from run
            continue
        regions = [piece for piece in run if not isinstance(piece, BodyLine)]
        joined = ThreeWay(*([line for lines in side for line in lines] for side in zip(*regions, strict=True)))
        yield from joined.ours if texts(joined.ours) == texts(joined.theirs) else [joined]


def _conflict(region: ThreeWay[Lines], lead: str, newline: str) -> Conflict:
    base, ours, theirs = (
        lead + lines[0].written + "".join(line.gap + line.written for line in lines[1:]) if lines else ""
        for lines in region
    )
    between = ""
    if region.ours and region.theirs:
        last, first = region.ours[-1], region.theirs[0]
        if first.rank <= BLOCK and not (first.kind == last.kind and first.kind in _ADJOINING):
            between = newline
    return Conflict(base, ours, theirs, ours + between + theirs)


def _gap(above: Lines, line: BodyLine, newline: str) -> str:
    return max(_gap_after(previous.kind, line, newline) for previous in above)


def _gap_after(kind: str, line: BodyLine, newline: str) -> str:
    if kind == line.follows or line.rank > BLOCK or kind == "heading":
        return line.gap
    if kind == line.kind and kind in _ADJOINING:
        return ""
    return line.gap or newline
