"""Applies both sides' hunks to one passage. Changes to neighbouring lines merge; two changes to one line conflict."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from gitmem.merge.diff import Hunk, ThreeWay, common_start, pick
from gitmem.merge.hunks import block_hunks
from gitmem.merge.insertions import merge_insertions
from gitmem.merge.lines import BLOCK, CONTINUATION, VERBATIM, BodyLine, LineOrConflict, Lines, texts


@dataclass
class _Cluster:
    """Hunks that must be merged together, listed by side, and the range of base lines that they cover."""

    start: int
    end: int
    hunks: tuple[list[Hunk], list[Hunk]] = field(default_factory=lambda: ([], []))


def merge_passage(base: Lines, ours: Lines, theirs: Lines) -> list[LineOrConflict]:
    hunks = [block_hunks(base, ours), block_hunks(base, theirs)]
    sides = _without_duplicates(ours, theirs, *hunks), _without_duplicates(theirs, ours, *hunks[::-1])
    if sides != (ours, theirs):
        ours, theirs = sides
        hunks = [block_hunks(base, ours), block_hunks(base, theirs)]
    pieces: list[LineOrConflict] = []
    done, cursors = 0, [0, 0]
    removed: BodyLine | None = None
    for cluster in [*_clusters(base, sides, hunks), _Cluster(len(base), len(base))]:
        for offset, line in enumerate(base[done : cluster.start]):
            kept = pick(line, ours[cursors[0] + offset], theirs[cursors[1] + offset])
            pieces.append(ThreeWay([line], [kept], [kept]) if line.contested else kept)
            removed = None
        taken = []
        for side, lines in enumerate(sides):
            start = cursors[side] + cluster.start - done
            growth = sum((e.new_end - e.new_start) - (e.end - e.start) for e in cluster.hunks[side])
            cursors[side] = start + cluster.end - cluster.start + growth
            taken.append(lines[start : cursors[side]])
        region = ThreeWay(base[cluster.start : cluster.end], *taken)
        merged = _merge_cluster(cluster, region)
        if removed and merged and isinstance(merged[0], BodyLine):
            merged[0] = merged[0].in_place_of(removed)
        removed = None if merged else removed or next(iter(region.base), None)
        pieces += merged
        done = cluster.end
    return pieces


def _without_duplicates(lines: Lines, other: Lines, hunks: list[Hunk], other_hunks: list[Hunk]) -> Lines:
    """Drops the lines that this side inserted below a passage, if the other side replaced the passage with them."""
    written: dict[int, list[str]] = {}
    for hunk in other_hunks:
        written[hunk.end] = written.pop(hunk.start, [])
        written[hunk.end] += texts(other[hunk.new_start : hunk.new_end])
    replaced, changed = ({hunk.end for hunk in each if not hunk.inserts} for each in (other_hunks, hunks))
    duplicates: set[int] = set()
    for hunk in hunks:
        if hunk.inserts and hunk.start in replaced and hunk.start not in changed:
            added = lines[hunk.new_start : hunk.new_end]
            count = common_start(texts(added), written.get(hunk.start, []))
            # A line is not dropped if the lines nested under it stay.
            if added[0].rank != VERBATIM and all(line.rank <= added[0].rank for line in added[count : count + 1]):
                duplicates.update(range(hunk.new_start, hunk.new_start + count))
    return [line for at, line in enumerate(lines) if at not in duplicates]


def _clusters(base: Lines, sides: tuple[Lines, Lines], by_side: list[list[Hunk]]) -> Iterator[_Cluster]:
    hunks = [(hunk, side) for side, found in enumerate(by_side) for hunk in found]

    def position(item: tuple[Hunk, int]) -> tuple[int, int, int]:
        # Of two insertions at one spot the deeper comes first, as it may belong to the edit above.
        hunk, side = item
        return hunk.start, hunk.end, -sides[side][hunk.new_start].rank if hunk.inserts else 0

    cluster = None
    for hunk, side in sorted(hunks, key=position):
        if cluster and not _joins(cluster, hunk, side, base, sides):
            yield cluster
            cluster = None
        cluster = cluster or _Cluster(hunk.start, hunk.end)
        cluster.end = max(cluster.end, hunk.end)
        cluster.hunks[side].append(hunk)
    if cluster:
        yield cluster


def _joins(cluster: _Cluster, hunk: Hunk, side: int, base: Lines, sides: tuple[Lines, Lines]) -> bool:
    """Whether a hunk overlaps the cluster, or touches it and depends on it."""
    if hunk.start != cluster.end:
        return hunk.start < cluster.end
    if cluster.start == hunk.end:
        return True
    others = cluster.hunks[1 - side]
    if not others or others[-1].end != hunk.start:
        return False
    other = others[-1]
    if hunk.start < len(base) and base[hunk.start].rank == VERBATIM:
        # In code, lines depend on their neighbours: as in git, changes that touch conflict.
        return not (hunk.replaces_one_line and other.replaces_one_line)
    added = sides[side][hunk.new_start : hunk.new_end]
    other_added = sides[1 - side][other.new_start : other.new_end]
    if hunk.inserts:
        return other.inserts or added[0].text in texts(other_added) or _orphaned(added[0], other, base)
    return other.inserts and other_added[0].text in texts(added)


def _orphaned(added: BodyLine, other: Hunk, base: Lines) -> bool:
    """Whether a line was added to a section, table, item or paragraph that the other side removed."""
    gone = base[other.start : other.end]
    if other.replaces_one_line or min(line.rank for line in gone) >= added.rank:
        return False
    # At the end of a note, new text is an append to the note, whatever happened to come last in it.
    stands_alone = (added.opens and added.rank <= BLOCK) or (added.rank == CONTINUATION and not added.text[0].isspace())
    return not (gone[-1].last and stands_alone)


def _merge_cluster(cluster: _Cluster, region: ThreeWay[Lines]) -> list[LineOrConflict]:
    base, ours, theirs = region
    if not base:
        mine = set(map(id, ours))
        return [_alone_if_contested(piece, id(piece) in mine) for piece in merge_insertions(ours, theirs)]
    if any(line.contested for lines in region for line in lines):
        return [region]
    if not all(cluster.hunks):
        changed, unchanged = (ours, theirs) if cluster.hunks[0] else (theirs, ours)
        if changed and changed[0].gap == base[0].gap != unchanged[0].gap:
            return [changed[0].spaced_as(unchanged[0]), *changed[1:]]
        return list(changed)
    if all(hunk.deletes for hunks in cluster.hunks for hunk in hunks):
        return []
    return narrowed(region)


def _alone_if_contested(piece: LineOrConflict, is_ours: bool) -> LineOrConflict:
    if not isinstance(piece, BodyLine) or not piece.contested:
        return piece
    return ThreeWay([], [piece], []) if is_ours else ThreeWay([], [], [piece])


def narrowed(region: ThreeWay[Lines]) -> list[LineOrConflict]:
    """Shrinks a conflict to the lines where the sides differ. If none do, there is no conflict."""
    base, ours, theirs = region
    start = common_start(texts(ours), texts(theirs))
    if start == len(ours) == len(theirs):
        return list(ours)
    end = common_start(texts(ours[start:])[::-1], texts(theirs[start:])[::-1])
    left, right = ours[start : len(ours) - end], theirs[start : len(theirs) - end]
    middle: list[LineOrConflict] = [ThreeWay(base, left, right)]
    if texts(base) in (texts(left), texts(right)):
        middle = [*(right if texts(left) == texts(base) else left)]
    return [*ours[:start], *middle, *ours[len(ours) - end :]]
