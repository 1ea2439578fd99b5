"""Apply both sides' changes to one passage. Changes to neighbouring lines merge; to one line, conflict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gitmem.merge.diff import Edit, Region, common_start, pick
from gitmem.merge.hunks import changes, is_rewording
from gitmem.merge.insertions import unite
from gitmem.merge.lines import BLOCK, CONTINUATION, VERBATIM, Line, Piece, texts


@dataclass
class _Knot:
    """Edits that cannot be applied apart, by side, and the base lines that they cover."""

    start: int
    end: int
    edits: tuple[list[Edit], list[Edit]] = field(default_factory=lambda: ([], []))


def merge_edits(base: list[Line], ours: list[Line], theirs: list[Line]) -> list[Piece]:
    edits = [changes(base, ours), changes(base, theirs)]
    sides = (_without_echoes(ours, edits[0], theirs, edits[1]), _without_echoes(theirs, edits[1], ours, edits[0]))
    if sides != (ours, theirs):
        ours, theirs = sides
        edits = [changes(base, ours), changes(base, theirs)]
    pieces: list[Piece] = []
    done, cursors = 0, [0, 0]
    removed: Line | None = None
    for knot in [*_knots(base, sides, edits), _Knot(len(base), len(base))]:
        for offset, line in enumerate(base[done : knot.start]):
            pieces.append(pick(line, ours[cursors[0] + offset], theirs[cursors[1] + offset]))
            removed = None
        taken = []
        for side, lines in enumerate(sides):
            start = cursors[side] + knot.start - done
            growth = sum((e.new_end - e.new_start) - (e.end - e.start) for e in knot.edits[side])
            cursors[side] = start + knot.end - knot.start + growth
            taken.append(lines[start : cursors[side]])
        region = Region(base[knot.start : knot.end], *taken)
        merged = _untie(knot, region)
        if removed and merged and isinstance(merged[0], Line):
            merged[0] = merged[0].in_place_of(removed)
        removed = None if merged else removed or next(iter(region.base), None)
        pieces += merged
        done = knot.end
    return pieces


def _without_echoes(lines: list[Line], edits: list[Edit], other: list[Line], other_edits: list[Edit]) -> list[Line]:
    """A side's lines, less those that it put below a passage and the other side put in that passage's place."""
    written: dict[int, list[str]] = {}
    for edit in other_edits:
        written[edit.end] = written.pop(edit.start, [])
        written[edit.end] += texts(other[edit.new_start : edit.new_end])
    replaced, changed = ({edit.end for edit in each if not edit.inserts} for each in (other_edits, edits))
    echoes: set[int] = set()
    for edit in edits:
        if edit.inserts and edit.start in replaced and edit.start not in changed:
            added = lines[edit.new_start : edit.new_end]
            count = common_start(texts(added), written.get(edit.start, []))
            # Lines that belong to an echo would be left without it.
            if added[0].rank != VERBATIM and all(line.rank <= added[0].rank for line in added[count : count + 1]):
                echoes.update(range(edit.new_start, edit.new_start + count))
    return [line for at, line in enumerate(lines) if at not in echoes]


def _knots(base: list[Line], sides: tuple[list[Line], list[Line]], by_side: list[list[Edit]]) -> Iterator[_Knot]:
    edits = [(edit, side) for side, found in enumerate(by_side) for edit in found]

    def position(item: tuple[Edit, int]) -> tuple[int, int, int]:
        # Of two insertions at one spot the deeper comes first, as it may belong to the edit above.
        edit, side = item
        return edit.start, edit.end, -sides[side][edit.new_start].rank if edit.inserts else 0

    knot = None
    for edit, side in sorted(edits, key=position):
        if knot and not _ties(knot, edit, side, base, sides):
            yield knot
            knot = None
        knot = knot or _Knot(edit.start, edit.end)
        knot.end = max(knot.end, edit.end)
        knot.edits[side].append(edit)
    if knot:
        yield knot


def _ties(knot: _Knot, edit: Edit, side: int, base: list[Line], sides: tuple[list[Line], list[Line]]) -> bool:
    if edit.start != knot.end:
        return edit.start < knot.end
    if knot.start == edit.end:
        return True
    others = knot.edits[1 - side]
    if not others or others[-1].end != edit.start:
        return False
    other = others[-1]
    if edit.start < len(base) and base[edit.start].rank == VERBATIM:
        # In code, lines depend on their neighbours: as in git, changes that touch conflict.
        return not (is_rewording(edit) and is_rewording(other))
    added, other_added = (
        sides[side][edit.new_start : edit.new_end],
        sides[1 - side][other.new_start : other.new_end],
    )
    if edit.inserts:
        return other.inserts or added[0].text in texts(other_added) or _orphaned(added[0], other, base)
    return other.inserts and other_added[0].text in texts(added)


def _orphaned(added: Line, other: Edit, base: list[Line]) -> bool:
    """Whether a line was added to a section, table, item or paragraph that the other side did away with."""
    gone = base[other.start : other.end]
    if is_rewording(other) or min(line.rank for line in gone) >= added.rank:
        return False
    # At the end of a note, new text is an append to the note, whatever happened to come last in it.
    stands_alone = (added.opens and added.rank <= BLOCK) or (added.rank == CONTINUATION and not added.text[0].isspace())
    return not (gone[-1].last and stands_alone)


def _untie(knot: _Knot, region: Region[list[Line]]) -> list[Piece]:
    base, ours, theirs = region
    if not base:
        return unite(ours, theirs)
    if not all(knot.edits):
        changed, unchanged = (ours, theirs) if knot.edits[0] else (theirs, ours)
        if changed and changed[0].gap == base[0].gap != unchanged[0].gap:
            return [changed[0].spaced_as(unchanged[0]), *changed[1:]]
        return list(changed)
    if all(edit.deletes for edits in knot.edits for edit in edits):
        return []
    return _narrowed(region)


def _narrowed(region: Region[list[Line]]) -> list[Piece]:
    """A conflict over just the lines where the sides differ, if there are any."""
    base, ours, theirs = region
    start = common_start(texts(ours), texts(theirs))
    if start == len(ours) == len(theirs):
        return list(ours)
    end = common_start(texts(ours[start:])[::-1], texts(theirs[start:])[::-1])
    left, right = ours[start : len(ours) - end], theirs[start : len(theirs) - end]
    middle: list[Piece] = [Region(base, left, right)]
    if texts(base) in (texts(left), texts(right)):
        middle = [*(right if texts(left) == texts(base) else left)]
    return [*ours[:start], *middle, *ours[len(ours) - end :]]
