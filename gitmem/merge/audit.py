"""Checks that a merge kept the meaning of each side's lines, however the merge was made.

A line's meaning depends on what it stands under: its heading, lead-in, parent item, fence or table header.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise

from gitmem.merge.diff import ThreeWay
from gitmem.merge.lines import BLOCK, BodyLine, Lines, place, texts
from gitmem.merge.outline import Outline, key_of
from gitmem.merge.placement import misplaced_lines
from gitmem.merge.references import misdirected_lines

_WORD = re.compile(r"\w")


def doubtful_lines(versions: ThreeWay[Lines], results: tuple[Lines, Lines], settled: Lines) -> Lines:
    """The lines of the three versions whose meaning the merge may have changed.

    `results` is the merged body with ours, and with theirs, at each conflict. `settled` is the lines in no conflict.
    """
    outlines = base, ours, theirs = ThreeWay(*map(Outline, versions))
    first = Outline(results[0])
    second = first if results[1] is results[0] else Outline(results[1])
    counts = Counter(map(key_of, settled))
    return [
        *_moved_two_ways(outlines, counts),
        *_doubled_sections(outlines, counts),
        *_steps_in_two_orders(outlines, first),
        *_lost(outlines, first, second),
        *misplaced_lines(base, ours, theirs, first),
        *misplaced_lines(base, theirs, ours, second),
        *misdirected_lines(versions),
    ]


def has_doubled_addition(versions: ThreeWay[Lines], result: Lines) -> bool:
    """Whether a line that each side has once is twice in the result."""
    ours, theirs, found = (Counter(map(key_of, lines)) for lines in (versions.ours, versions.theirs, result))
    return any(ours[key] == theirs[key] == 1 and _WORD.search(key) for key, count in found.items() if count > 1)


def _doubled_sections(outlines: ThreeWay[Outline], settled: Counter[str]) -> Iterator[BodyLine]:
    """The sections that both sides added, with the same text and under the same headings, and that are there twice."""
    base, *sides = outlines
    for key in (key for key, count in settled.items() if count > 1 and key not in base):
        ours, theirs = (side.only(key) for side in sides)
        if ours and theirs and ours.rank < BLOCK and place(ours) == place(theirs):
            first, second = sides[0].with_children(ours), sides[1].with_children(theirs)
            if len(first) > 1 and texts(first) == texts(second):
                yield from first + second


def _lost(outlines: ThreeWay[Outline], *results: Outline) -> Iterator[BodyLine]:
    """The lines that a side added, or both kept, and that the result lacks."""
    base, ours, theirs = outlines
    for side, other, result in zip((ours, theirs), (theirs, ours), results, strict=True):
        for key, lines in side.by_key.items():
            if key not in result and (key not in base or (key in other and base.only(key))):
                yield from lines


def _moved_two_ways(outlines: ThreeWay[Outline], settled: Counter[str]) -> Iterator[BodyLine]:
    """The lines that one side moved, and the other moved elsewhere or removed."""
    base, *sides = outlines
    added = [sorted(side.by_key.keys() - base.by_key.keys()) for side in sides]
    for key, (line, *repeats) in base.by_key.items():
        if repeats or not _WORD.search(key) or any(len(side.by_key.get(key, ())) > 1 for side in sides):
            continue
        ours, theirs = (side.only(key) or _extended(line, side, new) for side, new in zip(sides, added, strict=True))
        kept = {key_of(each) for each in (ours, theirs) if each}
        is_revived = settled[key] and not (key in sides[0] and key in sides[1])
        if is_revived or sum(settled[each] for each in kept) > 1:
            for side, each in zip(sides, (ours, theirs), strict=True):
                yield from side.with_children(each) if each else ()


def _extended(line: BodyLine, side: Outline, added: list[str]) -> BodyLine | None:
    """The item that a side made of this one by writing more after it, as people do when they move a card."""
    key = key_of(line) + " "
    at = bisect_left(added, key)
    found = [each for each in added[at : at + 2] if each.startswith(key)]
    return side.only(found[0]) if len(found) == 1 and line.kind in ("list", "numbered") else None


def _steps_in_two_orders(outlines: ThreeWay[Outline], result: Outline) -> Iterator[BodyLine]:
    """The numbered items of a list that a side reordered, if the result has them in another order."""
    for items in _numbered_lists(outlines.base):
        keys = [key for key in map(key_of, items) if all(outline.only(key) for outline in (*outlines, result))]
        ours, theirs, merged = (sorted(keys, key=outline.position) for outline in (*outlines[1:], result))
        at = {key: position for position, key in enumerate(keys)}
        swapped = [{pair for pair in pairwise(order) if at[pair[0]] > at[pair[1]]} for order in (ours, theirs)]
        at = {key: position for position, key in enumerate(merged)}
        if any(at[first] > at[second] for first, second in swapped[0] | swapped[1]):
            for outline in outlines:
                yield from (line for key in keys for line in outline.with_children(outline.by_key[key][0]))


def _numbered_lists(outline: Outline) -> Iterable[Lines]:
    found = defaultdict(list)
    for line in outline.lines:
        if line.ordinal:
            found[id(line.parent), id(line.lead_in)].append(line)
    return found.values()
