"""What both sides inserted at one spot, as one text: everything is kept, what is identical once.

A block or item moves whole. Only a section or table that both sides began is merged inside.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import takewhile

from gitmem.merge.diff import Region, common_start
from gitmem.merge.lines import BLOCK, VERBATIM, Line, Piece, groups, texts
from gitmem.merge.similarity import rivals

Group = list[Line]

# Rivals are sought among this many blocks from each end of an insertion, which keeps the cost linear.
_RIVAL_REACH = 8


def unite(ours: list[Line], theirs: list[Line]) -> list[Piece]:
    if not ours or not theirs or _extends(ours, theirs) or _extends(theirs, ours):
        return [*(ours if len(ours) >= len(theirs) else theirs)]
    if ours[0].rank == theirs[0].rank == VERBATIM and ours[-1].runs_on:
        return [Region([], ours, theirs)]  # in the middle of code, where order matters
    rank = min(line.rank for line in ours + theirs)
    if rank == VERBATIM:
        return [*ours, *theirs]
    (ours_lead, *left), (theirs_lead, *right) = groups(ours, rank), groups(theirs, rank)
    # Lines before the first heading or block belong to the text above, so they stay next to it.
    pieces = unite(ours_lead, theirs_lead)
    for only_ours, only_theirs, shared in _weave(left, right):
        pieces += _side_by_side(only_ours, only_theirs)
        if shared:
            pieces += _as_one(*shared)
    return pieces


def _as_one(ours: Group, theirs: Group) -> list[Piece]:
    top = len(_identity(ours))
    return [*ours[:top], *unite(ours[top:], theirs[top:])]


def _identity(group: Group) -> Group:
    """The lines that make a group the same as another: all of them, or the top of a section or table."""
    first = group[0]
    if first.rank < BLOCK or (first.kind == "table" and first.opens):
        return [first, *takewhile(lambda line: line.rank == VERBATIM, group[1:])]
    return group


def _extends(longer: list[Line], shorter: list[Line]) -> bool:
    return common_start(texts(longer), texts(shorter)) == len(shorter)


def _weave(
    ours: list[Group], theirs: list[Group]
) -> Iterator[tuple[list[Group], list[Group], tuple[Group, Group] | None]]:
    """The groups that both sides have, in our order, each after those that only one side has before it."""
    twins = _twins(ours, theirs)
    followers: defaultdict[int, list[Group]] = defaultdict(list)
    latest = -1
    for at, group in enumerate(theirs):
        if at in twins:
            latest = max(latest, twins[at])
        else:
            followers[latest].append(group)
    previous = -1
    for position, at in sorted((position, at) for at, position in twins.items()):
        yield ours[previous + 1 : position], followers[previous], (ours[position], theirs[at])
        previous = position
    yield ours[previous + 1 :], followers[previous], None


def _twins(ours: list[Group], theirs: list[Group]) -> dict[int, int]:
    """For each of their groups that we have too, where we have it."""
    positions = {key: at for at, key in enumerate(_keys(ours))}
    twins = {at: positions[key] for at, key in enumerate(_keys(theirs)) if key in positions}
    # One side may have gone on to add lines to a block that both began.
    taken = set(twins.values())
    begun = {group[0].text: at for at, group in enumerate(ours) if at not in taken}
    for at, group in enumerate(theirs):
        position = begun.get(group[0].text)
        if at in twins or position is None:
            continue
        if _extends(group, ours[position]) or _extends(ours[position], group):
            twins[at] = begun.pop(group[0].text)
    # A rule or an HTML tag frames the text next to it, and each side's text needs its own.
    return {at: position for at, position in twins.items() if theirs[at][0].kind not in ("rule", "html")}


def _keys(found: list[Group]) -> Iterator[Hashable]:
    seen: Counter[tuple[str, ...]] = Counter()
    for group in found:
        name = tuple(line.text.rstrip() for line in _identity(group))
        seen[name] += 1
        yield name, seen[name]


def _side_by_side(ours: list[Group], theirs: list[Group]) -> list[Piece]:
    if spans := _rival_spans(ours, theirs):
        left, right = spans
        dispute = Region([], _flat(ours[left]), _flat(theirs[right]))
        before = _in_turn(ours[: left.start], theirs[: right.start])
        return [*before, dispute, *_in_turn(ours[left.stop :], theirs[right.stop :])]
    return list(_in_turn(ours, theirs))


def _in_turn(ours: list[Group], theirs: list[Group]) -> list[Line]:
    """One side's groups, then the other's; but items that continue the list above come before new blocks."""
    # Text that the line below continues must stay next to that line.
    theirs_first = ours and theirs and ours[-1][-1].runs_on and not theirs[-1][-1].runs_on
    first, second = (theirs, ours) if theirs_first else (ours, theirs)
    a, b = (len(list(takewhile(lambda group: not group[0].opens, side))) for side in (first, second))
    return _flat(first[:a] + second[:b] + first[a:] + second[b:])


def _rival_spans(ours: list[Group], theirs: list[Group]) -> tuple[slice, slice] | None:
    pairs = [(a, b) for a in _ends(len(ours)) for b in _ends(len(theirs)) if rivals(ours[a], theirs[b])]
    if not pairs:
        return None
    left, right = zip(*pairs, strict=True)
    return slice(min(left), max(left) + 1), slice(min(right), max(right) + 1)


def _ends(count: int) -> list[int]:
    return [at for at in range(count) if at < _RIVAL_REACH or at >= count - _RIVAL_REACH]


def _flat(found: list[Group]) -> list[Line]:
    return [line for group in found for line in group]
