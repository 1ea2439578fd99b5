"""Cuts one side's diff into the hunks that its author would name: edited lines, insertions and deletions."""

from collections.abc import Iterator

from gitmem.merge.diff import Hunk, diff
from gitmem.merge.lines import VERBATIM, Lines
from gitmem.merge.similarity import alike


def block_hunks(base: Lines, side: Lines) -> list[Hunk]:
    """The hunks from `base` to `side`. An insertion or deletion begins where a block begins, if it can."""
    # The flag keeps a fence's closing line from being taken for an opening one.
    old, new = ([(line.text, line.rank == VERBATIM) for line in lines] for lines in (base, side))
    hunks = [part for hunk in diff(old, new) for part in _split(hunk, base, side)]
    for at, hunk in enumerate(hunks):
        if hunk.inserts or hunk.deletes:
            low = hunks[at - 1].end if at else 0
            high = hunks[at + 1].start if at + 1 < len(hunks) else len(base)
            hunks[at] = _slide(hunk, base if hunk.deletes else side, hunk.start - low, high - hunk.end)
    return hunks


def _split(hunk: Hunk, base: Lines, side: Lines) -> Iterator[Hunk]:
    """Gives each line that was only reworded, at either end of the hunk, a hunk of its own."""
    start, end, new_start, new_end = hunk
    while start < end and new_start < new_end and alike(base[start].text, side[new_start].text):
        yield Hunk(start, start + 1, new_start, new_start + 1)
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and alike(base[end - 1].text, side[new_end - 1].text):
        end, new_end = end - 1, new_end - 1
    if start < end or new_start < new_end:
        yield from _split_rewrite(Hunk(start, end, new_start, new_end), base, side)
    for offset in range(hunk.end - end):
        yield Hunk(end + offset, end + offset + 1, new_end + offset, new_end + offset + 1)


def _split_rewrite(hunk: Hunk, base: Lines, side: Lines) -> Iterator[Hunk]:
    """Splits off the end of a replacement as an insertion, where it starts a larger block, such as a heading after a
    list.
    """
    start, end, new_start, new_end = hunk
    rank = min((line.rank for line in base[start:end]), default=0)
    cut = next((at for at in range(new_start, new_end) if side[at].rank < rank), new_end)
    yield Hunk(start, end, new_start, cut)
    if cut < new_end:
        yield Hunk(end, end, cut, new_end)


def _slide(hunk: Hunk, lines: Lines, room_above: int, room_below: int) -> Hunk:
    """Moves a hunk among repeated lines, where it has several possible positions, to start the largest block."""
    start, end = (hunk.start, hunk.end) if hunk.deletes else (hunk.new_start, hunk.new_end)
    up = down = 0
    while up < room_above and lines[start - up - 1].text == lines[end - up - 1].text:
        up += 1
    while down < room_below and lines[start + down].text == lines[end + down].text:
        down += 1
    shift = min(range(down, -up - 1, -1), key=lambda by: lines[start + by].rank)
    return Hunk(*(position + shift for position in hunk))
