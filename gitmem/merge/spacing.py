"""Turn merged lines back into text. Spacing changes only where two lines meet that never met before."""

from collections.abc import Iterable, Iterator

from gitmem.merge.diff import Region
from gitmem.merge.lines import BLOCK, Line, Piece
from gitmem.merge.result import Conflict, Part

# Blocks of these kinds run on into one another, with no blank line between.
_RUNS = ("list", "numbered", "definition")


def lay_out(pieces: Iterable[Piece], top: str, newline: str) -> Iterator[Part]:
    """`top` is the blank lines that open the body."""
    # After a conflict, the line above depends on which side is kept.
    above: list[Line] = []
    for piece in _coalesced(pieces):
        if isinstance(piece, Line):
            yield (_gap(above, piece, newline) if above else top) + piece.text
            above = [piece]
            continue
        sides = [lines for lines in (piece.ours, piece.theirs) if lines]
        gaps = [_gap(above, lines[0], newline) if above else top for lines in sides]
        if len(sides) == 2:
            yield max(gaps)
        yield _conflict(piece, "" if len(sides) == 2 else max(gaps), newline)
        above = [lines[-1] for lines in sides] + (above[:1] if len(sides) == 1 else [])


def _coalesced(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """Conflicts in neighbouring lines are one passage."""
    run: Region[list[Line]] | None = None
    for piece in pieces:
        if isinstance(piece, Line):
            yield from (run, piece) if run else (piece,)
            run = None
        else:
            run = run or Region([], [], [])
            for lines, more in zip(run, piece, strict=True):
                lines += more
    if run:
        yield run


def _conflict(region: Region[list[Line]], lead: str, newline: str) -> Conflict:
    base, ours, theirs = (
        lead + lines[0].text + "".join(line.gap + line.text for line in lines[1:]) if lines else "" for lines in region
    )
    between = ""
    if region.ours and region.theirs:
        last, first = region.ours[-1], region.theirs[0]
        if first.rank <= BLOCK and not (first.kind == last.kind and first.kind in _RUNS):
            between = newline
    return Conflict(base, ours, theirs, ours + between + theirs)


def _gap(above: list[Line], line: Line, newline: str) -> str:
    return max(_gap_after(previous.kind, line, newline) for previous in above)


def _gap_after(kind: str, line: Line, newline: str) -> str:
    if kind == line.follows or line.rank > BLOCK or kind == "heading":
        return line.gap
    if kind == line.kind and kind in _RUNS:
        return ""
    return line.gap or newline
