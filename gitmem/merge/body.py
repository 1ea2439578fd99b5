"""Merge a body from the outside in: by section, then block or item, then line.

A heading or item that all three versions hold once is an anchor. The text under each anchor merges by itself,
wherever a side has moved it, so clones that put the same appends in different orders agree again.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from gitmem.merge.diff import Region, disputed, pick
from gitmem.merge.lines import BLOCK, VERBATIM, Line, Piece, groups, read_lines, texts
from gitmem.merge.passage import merge_edits
from gitmem.merge.result import Part
from gitmem.merge.spacing import lay_out
from gitmem.merge.window import narrow


@dataclass
class _Group:
    """A heading, block or item with the lines under it, and the number of the chunk that it merges in."""

    name: Hashable
    lines: list[Line]
    chunk: int = 0
    anchor: bool = False


def merge_body(bodies: Region[str], newline: str, appended: bool) -> list[Part]:
    if not disputed(*bodies):
        return [pick(*bodies)]
    before, stretches, after = narrow(bodies)
    read = [read_lines(text, appended) for text in stretches]
    versions = Region(*(lines for lines, _ in read))
    # The blank lines at either end belong to the note, whichever line ends up next to them.
    top = pick(*(lines[0].gap if lines else blank for lines, blank in read))
    bottom = pick(*(blank if lines else "" for lines, blank in read))
    return [before, *lay_out(_merge(versions, 0), top, newline), bottom, after]


def _merge(versions: Region[list[Line]], outer_rank: int) -> Sequence[Piece]:
    if not disputed(*versions):
        return pick(*versions)
    ranks = (line.rank for lines in versions for line in lines if line.rank > outer_rank)
    rank = min(ranks, default=VERBATIM)
    if rank == VERBATIM or not versions.base:
        return merge_edits(*versions)
    cut = _cut(versions, rank)
    counts = [Counter(group.name for group in found) for found in cut]
    shared = {name for name, count in counts[1].items() if count == 1 == counts[2][name] and name}
    anchors = {name for name in shared if counts[0][name] == 1}
    order = _order(*([group.name for group in found if group.name in anchors] for found in cut))
    numbers = {name: number for number, name in enumerate(order, 1)}
    for found in cut:
        _number(found, numbers)
    _gather(cut, {name for name in shared if not counts[0][name]}, versions)
    chunks = zip(*(_chunks(found, len(numbers) + 1) for found in cut), strict=True)
    return [piece for chunk in chunks for piece in _merge(Region(*chunk), rank)]


def _cut(versions: Region[list[Line]], rank: int) -> Region[list[_Group]]:
    """Each version's groups, named by their first line and, where that is not enough, by more."""
    cut = [groups(lines, rank) for lines in versions]
    counts = [Counter(lines[0].text for lines in found[1:]) for found in cut]

    def name(lines: list[Line]) -> Hashable:
        first = lines[0]
        seen = [count[first.text] for count in counts]
        if first.kind == "fence" or (first.rank >= BLOCK and max(seen) > 1):
            return first.parent, *texts(lines)
        return first.text if seen == [1, 1, 1] else (first.parent, first.text)

    return Region(*([_Group(None, lead), *(_Group(name(lines), lines) for lines in rest)] for lead, *rest in cut))


def _order(base: list[Hashable], ours: list[Hashable], theirs: list[Hashable]) -> Iterator[Hashable]:
    """Merge three orders of the same anchors. Where both sides shuffled the same stretch, ours stands."""
    positions = {name: at for at, name in enumerate(base)}
    start = reach = 0
    for at, names in enumerate(zip(ours, theirs, strict=True)):
        reach = max(reach, *(positions[name] for name in names))
        if reach == at:
            yield from pick(base[start : at + 1], ours[start : at + 1], theirs[start : at + 1])
            start = at + 1


def _number(found: list[_Group], numbers: dict[Hashable, int]) -> None:
    """An anchor leads its own chunk. Other groups follow every anchor that they followed before."""
    latest = 0
    for group in found:
        group.anchor = group.name in numbers
        group.chunk = numbers.get(group.name, latest)
        latest = max(latest, group.chunk)


def _gather(cut: Region[list[_Group]], added: set[Hashable], versions: Region[list[Line]]) -> None:
    """Bring what both sides added at different spots to our spot, where the two will become one."""
    if not added:
        return
    spots = {group.name: group.chunk for group in cut.ours if group.name in added}
    old, new = Counter(texts(versions.base)), Counter(texts(versions.theirs))
    for group in cut.theirs:
        # A heading put above existing text stays with that text.
        if group.name in added and all(new[line.text] > old[line.text] for line in group.lines):
            group.chunk = spots[group.name]


def _chunks(found: list[_Group], count: int) -> list[list[Line]]:
    chunks: list[list[Line]] = [[] for _ in range(count)]
    for group in sorted(found, key=lambda group: not group.anchor):
        chunks[group.chunk] += group.lines
    return chunks
