"""Merges a note's body from the outside in: by section, then by block or item, then by line.

A heading or item that occurs once in all three versions is an anchor. An anchor and the text up to the next one form
a chunk. Each chunk merges by itself, wherever a side has moved it.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from gitmem.merge.diff import ThreeWay, disputed, pick
from gitmem.merge.lines import BLOCK, VERBATIM, LineOrConflict, Lines, groups, read_lines, texts
from gitmem.merge.passage import merge_passage
from gitmem.merge.result import TextOrConflict
from gitmem.merge.spacing import join_lines
from gitmem.merge.window import narrow


@dataclass
class _Group:
    """A heading, block or item with the lines under it, and the number of the chunk that it merges in."""

    name: Hashable
    lines: Lines
    chunk: int = 0
    anchor: bool = False


def merge_body(bodies: ThreeWay[str], newline: str, appended: bool) -> list[TextOrConflict]:
    if not disputed(*bodies):
        return [pick(*bodies)]
    before, stretches, after = narrow(bodies)
    read = [read_lines(text, appended) for text in stretches]
    versions = ThreeWay(*(lines for lines, _ in read))
    # The blank lines at either end belong to the note, whichever line ends up next to them.
    top = pick(*(lines[0].gap if lines else blank for lines, blank in read))
    bottom = pick(*(blank if lines else "" for lines, blank in read))
    return [before, *join_lines(_merge(versions, 0), top, newline), bottom, after]


def _merge(versions: ThreeWay[Lines], outer_rank: int) -> Sequence[LineOrConflict]:
    if not disputed(*versions):
        return pick(*versions)
    ranks = (line.rank for lines in versions for line in lines if line.rank > outer_rank)
    rank = min(ranks, default=VERBATIM)
    if rank == VERBATIM or not versions.base:
        return merge_passage(*versions)
    cut = _named_groups(versions, rank)
    counts = [Counter(group.name for group in found) for found in cut]
    shared = {name for name, count in counts[1].items() if count == 1 == counts[2][name] and name}
    anchors = {name for name in shared if counts[0][name] == 1}
    order = _order(*([group.name for group in found if group.name in anchors] for found in cut))
    numbers = {name: number for number, name in enumerate(order, 1)}
    for found in cut:
        _assign_chunks(found, numbers)
    _pair_additions(cut, {name for name in shared if not counts[0][name]}, versions)
    chunks = zip(*(_chunks(found, len(numbers) + 1) for found in cut), strict=True)
    return [piece for chunk in chunks for piece in _merge(ThreeWay(*chunk), rank)]


def _named_groups(versions: ThreeWay[Lines], rank: int) -> ThreeWay[list[_Group]]:
    """Cuts each version into groups. A group's name is its first line, with its parent or text if that repeats."""
    cut = [groups(lines, rank) for lines in versions]
    counts = [Counter(lines[0].text for lines in found[1:]) for found in cut]

    def name(lines: Lines) -> Hashable:
        first = lines[0]
        seen = [count[first.text] for count in counts]
        if first.kind == "fence" or (first.rank >= BLOCK and max(seen) > 1):
            return first.parent, *texts(lines)
        return first.text if seen == [1, 1, 1] else (first.parent, first.text)

    return ThreeWay(*([_Group(None, lead), *(_Group(name(lines), lines) for lines in rest)] for lead, *rest in cut))


def _order(base: list[Hashable], ours: list[Hashable], theirs: list[Hashable]) -> Iterator[Hashable]:
    """Merges three orders of the same anchors. Where both sides reordered the same stretch, our order wins."""
    positions = {name: at for at, name in enumerate(base)}
    start = reach = 0
    for at, names in enumerate(zip(ours, theirs, strict=True)):
        reach = max(reach, *(positions[name] for name in names))
        if reach == at:
            yield from pick(base[start : at + 1], ours[start : at + 1], theirs[start : at + 1])
            start = at + 1


def _assign_chunks(found: list[_Group], numbers: dict[Hashable, int]) -> None:
    """Puts each group that is no anchor in the last chunk whose anchor it follows."""
    latest = 0
    for group in found:
        group.anchor = group.name in numbers
        group.chunk = numbers.get(group.name, latest)
        latest = max(latest, group.chunk)


def _pair_additions(cut: ThreeWay[list[_Group]], added: set[Hashable], versions: ThreeWay[Lines]) -> None:
    """Where both sides added the same group at different places, moves theirs into our chunk so the two merge."""
    if not added:
        return
    spots = {group.name: group.chunk for group in cut.ours if group.name in added}
    old, new = Counter(texts(versions.base)), Counter(texts(versions.theirs))
    for group in cut.theirs:
        # A heading put above existing text stays with that text.
        if group.name in added and all(new[line.text] > old[line.text] for line in group.lines):
            group.chunk = spots[group.name]


def _chunks(found: list[_Group], count: int) -> list[Lines]:
    chunks: list[Lines] = [[] for _ in range(count)]
    for group in sorted(found, key=lambda group: not group.anchor):
        chunks[group.chunk] += group.lines
    return chunks
