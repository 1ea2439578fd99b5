"""One side's changes to a passage, cut as their author would describe them.

A diff says "these lines became those". Here that is told apart into edited lines, insertions and deletions,
and an insertion or deletion begins where a block begins.
"""

from collections.abc import Iterator

from gitmem.merge.diff import Edit, diff
from gitmem.merge.lines import VERBATIM, Line
from gitmem.merge.similarity import alike


def changes(base: list[Line], side: list[Line]) -> list[Edit]:
    edits = [part for edit in diff(_tokens(base), _tokens(side)) for part in _split(edit, base, side)]
    for at, edit in enumerate(edits):
        if edit.inserts or edit.deletes:
            low = edits[at - 1].end if at else 0
            high = edits[at + 1].start if at + 1 < len(edits) else len(base)
            edits[at] = _slide(edit, base if edit.deletes else side, edit.start - low, high - edit.end)
    return edits


def is_rewording(edit: Edit) -> bool:
    """Whether one line became one line."""
    return edit.end - edit.start == 1 == edit.new_end - edit.new_start


def _tokens(lines: list[Line]) -> list[tuple[str, bool]]:
    # The flag keeps a fence's closing line from being taken for an opening one.
    return [(line.text, line.rank == VERBATIM) for line in lines]


def _split(edit: Edit, base: list[Line], side: list[Line]) -> Iterator[Edit]:
    """Peel off the lines, at either end, that are edits of each other."""
    start, end, new_start, new_end = edit
    while start < end and new_start < new_end and alike(base[start].text, side[new_start].text):
        yield Edit(start, start + 1, new_start, new_start + 1)
        start, new_start = start + 1, new_start + 1
    while start < end and new_start < new_end and alike(base[end - 1].text, side[new_end - 1].text):
        end, new_end = end - 1, new_end - 1
    if start < end or new_start < new_end:
        yield from _split_rewrite(Edit(start, end, new_start, new_end), base, side)
    for offset in range(edit.end - end):
        yield Edit(end + offset, end + offset + 1, new_end + offset, new_end + offset + 1)


def _split_rewrite(edit: Edit, base: list[Line], side: list[Line]) -> Iterator[Edit]:
    """New text that outranks all that it replaces, such as a heading after a bullet, is an insertion."""
    start, end, new_start, new_end = edit
    rank = min((line.rank for line in base[start:end]), default=0)
    cut = next((at for at in range(new_start, new_end) if side[at].rank < rank), new_end)
    yield Edit(start, end, new_start, cut)
    if cut < new_end:
        yield Edit(end, end, cut, new_end)


def _slide(edit: Edit, lines: list[Line], room_above: int, room_below: int) -> Edit:
    """Among repeated lines an insertion or deletion has several equal positions: take the best boundary."""
    start, end = (edit.start, edit.end) if edit.deletes else (edit.new_start, edit.new_end)
    up = down = 0
    while up < room_above and lines[start - up - 1].text == lines[end - up - 1].text:
        up += 1
    while down < room_below and lines[start + down].text == lines[end + down].text:
        down += 1
    shift = min(range(down, -up - 1, -1), key=lambda by: lines[start + by].rank)
    return Edit(*(position + shift for position in edit))
