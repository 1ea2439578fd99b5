"""Merges what both sides inserted at the same place. Everything is kept, and what is the same is kept once.

Equal text is the same only in the same place: under one heading, below one lead-in, or in one list or table.
A block or item stays whole, and so does a paragraph with the lists and tables that it introduces.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import takewhile

from gitmem.merge.diff import ThreeWay, common_start
from gitmem.merge.lines import BLOCK, VERBATIM, LineOrConflict, Lines, groups, texts
from gitmem.merge.similarity import are_rivals, is_distinctive

# Rivals are sought among this many blocks from each end of an insertion, which keeps the cost linear.
_RIVAL_REACH = 8
# The kinds of block that two sides can fill together.
_COLLECTIONS = ("list", "numbered", "table")


def merge_insertions(ours: Lines, theirs: Lines) -> list[LineOrConflict]:
    if not ours or not theirs or _extends(ours, theirs) or _extends(theirs, ours):
        return [*(ours if len(ours) >= len(theirs) else theirs)]
    if ours[0].rank == theirs[0].rank == VERBATIM and ours[-1].continues:
        return [ThreeWay([], ours, theirs)]  # in the middle of code, where order matters
    rank = min(line.rank for line in ours + theirs)
    if rank == VERBATIM:
        return [*ours, *theirs]
    if _are_rival_procedures(ours, theirs):
        return [ThreeWay([], ours, theirs)]
    (ours_lead, *left), (theirs_lead, *right) = groups(ours, rank), groups(theirs, rank)
    if rank == BLOCK and not (ours_lead or theirs_lead) and not all(_is_collection(group) for group in left + right):
        (ours_lead, *left), (theirs_lead, *right) = _passages(left), _passages(right)
    elif rank == BLOCK and (ours_lead or theirs_lead):
        return merge_insertions(ours_lead, theirs_lead) + merge_insertions(_flat(left), _flat(right))
    # Lines before the first heading or block belong to the text above, so they stay next to it.
    pieces = merge_insertions(ours_lead, theirs_lead)
    for only_ours, only_theirs, shared in _align(left, right):
        pieces += _merge_unmatched(only_ours, only_theirs)
        if shared:
            pieces += _merge_match(*shared)
    return pieces


def _are_rival_procedures(ours: Lines, theirs: Lines) -> bool:
    """Whether each side starts a numbered list of several steps. Joined, they would read as one procedure."""
    if not all(lines[0].opens and lines[0].kind == "numbered" and lines[0].rank == BLOCK for lines in (ours, theirs)):
        return False
    lists = [list(takewhile(lambda line: not line.opens, lines[1:])) for lines in (ours, theirs)]
    several = all(any(line.rank == BLOCK for line in rest) and not rest[-1].continues for rest in lists)
    return several and ours[0].text != theirs[0].text


def _is_collection(group: Lines) -> bool:
    return group[0].kind in _COLLECTIONS


def _passages(blocks: list[Lines]) -> list[Lines]:
    """Joins each list or table to the block above it. The first passage, maybe empty, is those with none above."""
    if blocks[0][0].opens and blocks[-1][-1].continues and all(map(_is_collection, blocks)):
        return [[], _flat(blocks)]  # new first items of the list below
    found: list[Lines] = [[]]
    for block in blocks:
        if not _is_collection(block):
            found.append([])
        found[-1] += block
    return found


def _merge_match(ours: Lines, theirs: Lines) -> list[LineOrConflict]:
    top = len(_identity(ours))
    if top != len(_identity(theirs)):
        return [*max(ours, theirs, key=len)]
    return [*ours[:top], *merge_insertions(ours[top:], theirs[top:])]


def _identity(group: Lines) -> Lines:
    """The lines by which a group is matched: a section's heading, a table's header, or else its first block or item."""
    first = group[0]
    if first.rank < BLOCK or (first.kind == "table" and first.opens):
        return [first, *takewhile(lambda line: line.rank == VERBATIM, group[1:])]
    return [first, *takewhile(lambda line: line.rank > first.rank, group[1:])]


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
    # Up to the first difference, the two sides' groups have the same text above them.
    in_step = next((at for at in range(len(theirs)) if matches.get(at) != at), len(theirs))
    return {
        at: position
        for at, position in matches.items()
        # A rule or an HTML tag frames the text next to it, and each side's text needs its own.
        if theirs[at][0].kind not in ("rule", "html") and (at < in_step or _can_move(ours, position, theirs, at))
    }


def _can_move(ours: list[Lines], position: int, theirs: list[Lines], at: int) -> bool:
    """Whether two equal groups are one, although the sides put different text above them."""
    mine, other = ours[position], theirs[at]
    if mine[0].rank > BLOCK:
        return mine[0].lead_in_text == other[0].lead_in_text
    if mine[0].rank < BLOCK or _is_collection(mine):
        return True
    if mine[0].lead_in_text != other[0].lead_in_text or mine[0].is_label:
        return texts(mine) == texts(other) and (len(ours) == 1 or len(theirs) == 1) and not _is_under_label(mine, other)
    is_whole = _extends(mine, other) or _extends(other, mine)
    return is_whole and (0 in (position, at) or is_distinctive(_identity(mine)))


def _is_under_label(*passages: Lines) -> bool:
    return any(lines[0].lead_in and lines[0].lead_in.is_label for lines in passages)


def _keys(found: list[Lines]) -> Iterator[Hashable]:
    seen: Counter[tuple[str, ...]] = Counter()
    for group in found:
        name = tuple(line.text.rstrip() for line in _identity(group))
        seen[name] += 1
        yield name, seen[name]


def _merge_unmatched(ours: list[Lines], theirs: list[Lines]) -> list[LineOrConflict]:
    """Keeps both sides' groups. The stretch from the first pair of rivals to the last is a conflict."""
    pairs = [(a, b) for a in _ends(len(ours)) for b in _ends(len(theirs)) if _are_rivals(ours[a], theirs[b])]
    if not pairs:
        return [*_concatenate(ours, theirs)]
    left, right = (slice(min(side), max(side) + 1) for side in zip(*pairs, strict=True))
    conflict = ThreeWay([], _flat(ours[left]), _flat(theirs[right]))
    before = _concatenate(ours[: left.start], theirs[: right.start])
    return [*before, conflict, *_concatenate(ours[left.stop :], theirs[right.stop :])]


def _are_rivals(ours: Lines, theirs: Lines) -> bool:
    """Whether two groups are drafts of one passage. Under different lead-ins they are about different things."""
    return ours[0].lead_in_text == theirs[0].lead_in_text and are_rivals(_identity(ours), _identity(theirs))


def _concatenate(ours: list[Lines], theirs: list[Lines]) -> Lines:
    """Joins both sides' insertions, one after the other. Items that continue the list above go before new blocks."""
    theirs_first = ours and theirs and _need_to_be_last(ours, theirs) > _need_to_be_last(theirs, ours)
    first, second = (theirs, ours) if theirs_first else (ours, theirs)
    return _flat([part for pair in zip(_by_attachment(first), _by_attachment(second), strict=True) for part in pair])


def _by_attachment(side: list[Lines]) -> tuple[Lines, Lines, Lines]:
    """Cuts an insertion into what continues the list above, what continues the quote or item above, and the rest."""
    outer = len(list(takewhile(lambda group: not group[0].opens, side)))
    inner = len(list(takewhile(lambda group: not group[0].opens_inner, side[:outer])))
    return _flat(side[:inner]), _flat(side[inner:outer]), _flat(side[outer:])


def _need_to_be_last(side: list[Lines], other: list[Lines]) -> tuple[bool, ...]:
    """The reasons, strongest first, why the other side's text must not come between this side's and what is below."""
    last, following = side[-1], other[0][0]
    ends_in_paragraph = last[0].opens_paragraph and last[-1].kind == "paragraph"
    return (
        last[-1].continues and _is_collection(side[0]) and side[0][0].opens,  # the first items of the list below
        last[-1].continues,
        ends_in_paragraph and last[0].is_label,
        ends_in_paragraph and following.kind != "paragraph",  # it would be read as the other's lead-in
        any(group[0].is_label for group in side) and not following.is_label,
    )


def _ends(count: int) -> list[int]:
    return [at for at in range(count) if at < _RIVAL_REACH or at >= count - _RIVAL_REACH]


def _flat(found: list[Lines]) -> Lines:
    return [line for group in found for line in group]
