"""Merges what both sides inserted at the same place. Everything is kept, and what is identical is kept once.

A block or item stays whole. Only a section or table that both sides added is merged inside.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import takewhile

from gitmem.merge.diff import ThreeWay, common_start
from gitmem.merge.lines import BLOCK, VERBATIM, LineOrConflict, Lines, groups, texts
from gitmem.merge.similarity import are_rivals

# Rivals are sought among this many blocks from each end of an insertion, which keeps the cost linear.
_RIVAL_REACH = 8


def merge_insertions(ours: Lines, theirs: Lines) -> list[LineOrConflict]:
    if not ours or not theirs or _extends(ours, theirs) or _extends(theirs, ours):
        return [*(ours if len(ours) >= len(theirs) else theirs)]
    if ours[0].rank == theirs[0].rank == VERBATIM and ours[-1].continues:
        return [ThreeWay([], ours, theirs)]  # in the middle of code, where order matters
    rank = min(line.rank for line in ours + theirs)
    if rank == VERBATIM:
        return [*ours, *theirs]
    (ours_lead, *left), (theirs_lead, *right) = groups(ours, rank), groups(theirs, rank)
    # Lines before the first heading or block belong to the text above, so they stay next to it.
    pieces = merge_insertions(ours_lead, theirs_lead)
    for only_ours, only_theirs, shared in _align(left, right):
        pieces += _merge_unmatched(only_ours, only_theirs)
        if shared:
            pieces += _merge_match(*shared)
    return pieces


def _merge_match(ours: Lines, theirs: Lines) -> list[LineOrConflict]:
    top = len(_identity(ours))
    return [*ours[:top], *merge_insertions(ours[top:], theirs[top:])]


def _identity(group: Lines) -> Lines:
    """The lines by which a group is matched: a section's heading, a table's header, or else all of them."""
    first = group[0]
    if first.rank < BLOCK or (first.kind == "table" and first.opens):
        return [first, *takewhile(lambda line: line.rank == VERBATIM, group[1:])]
    return group


def _extends(longer: Lines, shorter: Lines) -> bool:
    return common_start(texts(longer), texts(shorter)) == len(shorter)


def _align(
    ours: list[Lines], theirs: list[Lines]
) -> Iterator[tuple[list[Lines], list[Lines], tuple[Lines, Lines] | None]]:
    """For each group that both sides have, in our order: our groups before it, their groups before it, and the pair."""
    matches = _matches(ours, theirs)
    followers: defaultdict[int, list[Lines]] = defaultdict(list)
    latest = -1
    for at, group in enumerate(theirs):
        if at in matches:
            latest = max(latest, matches[at])
        else:
            followers[latest].append(group)
    previous = -1
    for position, at in sorted((position, at) for at, position in matches.items()):
        yield ours[previous + 1 : position], followers[previous], (ours[position], theirs[at])
        previous = position
    yield ours[previous + 1 :], followers[previous], None


def _matches(ours: list[Lines], theirs: list[Lines]) -> dict[int, int]:
    """Maps the position of each of their groups that we have too to its position in ours."""
    positions = {key: at for at, key in enumerate(_keys(ours))}
    matches = {at: positions[key] for at, key in enumerate(_keys(theirs)) if key in positions}
    # One side may have gone on to add lines to a block that both began.
    taken = set(matches.values())
    begun = {group[0].text: at for at, group in enumerate(ours) if at not in taken}
    for at, group in enumerate(theirs):
        position = begun.get(group[0].text)
        if at in matches or position is None:
            continue
        if _extends(group, ours[position]) or _extends(ours[position], group):
            matches[at] = begun.pop(group[0].text)
    # A rule or an HTML tag frames the text next to it, and each side's text needs its own.
    return {at: position for at, position in matches.items() if theirs[at][0].kind not in ("rule", "html")}


def _keys(found: list[Lines]) -> Iterator[Hashable]:
    seen: Counter[tuple[str, ...]] = Counter()
    for group in found:
        name = tuple(line.text.rstrip() for line in _identity(group))
        seen[name] += 1
        yield name, seen[name]


def _merge_unmatched(ours: list[Lines], theirs: list[Lines]) -> list[LineOrConflict]:
    """Keeps both sides' groups. The stretch from the first pair of rivals to the last is a conflict."""
    pairs = [(a, b) for a in _ends(len(ours)) for b in _ends(len(theirs)) if are_rivals(ours[a], theirs[b])]
    if not pairs:
        return [*_concatenate(ours, theirs)]
    left, right = (slice(min(side), max(side) + 1) for side in zip(*pairs, strict=True))
    conflict = ThreeWay([], _flat(ours[left]), _flat(theirs[right]))
    before = _concatenate(ours[: left.start], theirs[: right.start])
    return [*before, conflict, *_concatenate(ours[left.stop :], theirs[right.stop :])]


def _concatenate(ours: list[Lines], theirs: list[Lines]) -> Lines:
    """One side's groups, then the other's; but items that continue the list above come before new blocks."""
    # Text that the line below continues must stay next to that line.
    theirs_first = ours and theirs and ours[-1][-1].continues and not theirs[-1][-1].continues
    first, second = (theirs, ours) if theirs_first else (ours, theirs)
    a, b = (len(list(takewhile(lambda group: not group[0].opens, side))) for side in (first, second))
    return _flat(first[:a] + second[:b] + first[a:] + second[b:])


def _ends(count: int) -> list[int]:
    return [at for at in range(count) if at < _RIVAL_REACH or at >= count - _RIVAL_REACH]


def _flat(found: list[Lines]) -> Lines:
    return [line for group in found for line in group]
