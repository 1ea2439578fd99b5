"""Finds the lines that a merge took away from the heading, lead-in, item or columns that their writer gave them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, NamedTuple, ParamSpec, TypeVar

from gitmem.merge.lines import BLOCK, BodyLine, Lines, place
from gitmem.merge.outline import Outline, key_of, owner_of, owners_of

_CELL_BORDER = re.compile(r"(?<!\\)\|")
# A line that is repeated in the result is sought among this many of its copies from each end.
_COPIES = 25

P = ParamSpec("P")
T = TypeVar("T")


def misplaced_lines(base: Outline, side: Outline, other: Outline, result: Outline) -> Lines:
    """The lines that `side` wrote and that are out of place in the result, with the changes that displaced them."""
    judge = _PlacementCheck(base, side, other, result)
    found: dict[int, Lines] = {}
    for key, lines in side.by_key.items():
        if not (copies := result.by_key.get(key)):
            continue
        old_places, new_places = ({place(line) for line in each} for each in (base.by_key.get(key, []), copies))
        for line in lines:
            if place(line) not in new_places and _was_put_there(line, len(lines), base, old_places):
                causes = [judge.displaced_by(line, copy) for copy in copies[:_COPIES] + copies[_COPIES:][-_COPIES:]]
                if all(causes):
                    found[id(causes[0])] = causes[0]  # a table's rows all give the same list
    return [line for lines in found.values() for line in lines]


def _was_put_there(line: BodyLine, count: int, base: Outline, old_places: set[tuple[str, ...]]) -> bool:
    """Whether a side added a line, moved it to another list or section, or wrote a label above it."""
    old = base.by_key.get(key_of(line), [])
    if count > len(old):
        return place(line) not in old_places
    if line.lead_in and line.lead_in.is_label and key_of(line.lead_in) not in base:
        return True
    return len(old) == 1 and _was_moved(old[0], line, base)


def _was_moved(old: BodyLine, line: BodyLine, base: Outline) -> bool:
    above, was_above = line.lead_in or line.parent, old.lead_in or old.parent
    return bool(above and was_above and key_of(above) in base and key_of(above) != key_of(was_above))


def _remembered(function: Callable[P, T]) -> Callable[P, T]:
    """Caches by the identity of the arguments, since equal lines may stand in different places."""
    answers: dict[Any, T] = {}

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if (key := tuple(map(id, args))) not in answers:
            answers[key] = function(*args, **kwargs)
        return answers[key]

    return call


class _Neighbours(NamedTuple):
    """The old lines that shared an owner: their positions, whether each has the new owner, and how many have."""

    positions: list[int]
    went_along: list[bool]
    gone: int


@dataclass
class _PlacementCheck:
    """Compares where one side put a line with where the result has it."""

    base: Outline
    side: Outline
    other: Outline
    result: Outline

    def __post_init__(self) -> None:
        # Every item of a long list asks the same questions.
        self._table_causes = _remembered(self._find_table_causes)
        self._old_lists = _remembered(self._find_old_lists)
        self._neighbours = _remembered(self._find_neighbours)

    def displaced_by(self, line: BodyLine, merged: BodyLine) -> Lines:
        """The lines to contest if `merged` does not stand where `line` did; none if it does."""
        if line.kind == merged.kind == "table" and not line.opens and line.parent and merged.parent:
            return self._table_causes(line.parent, merged.parent)
        if (lead_in := merged.lead_in) and not lead_in.is_label and self._is_captured(line, lead_in):
            return self.side.with_children(line)
        if line.lead_in and self._left_its_list(line, merged):
            return self._causes(line, line.lead_in, None)
        inner = line
        for given, found in zip_longest(owners_of(line), owners_of(merged)):
            if not given or not found or key_of(given) != key_of(found):
                return [] if self._may_change_owner(inner, given, found) else self._causes(inner, given, found)
            if self.result.only(key_of(found)):
                break
            inner = given
        return []

    def _is_captured(self, line: BodyLine, lead_in: BodyLine) -> bool:
        """Whether a paragraph that the other side wrote for a list of its own now introduces this line too."""
        key = key_of(lead_in)
        written = self.other.only(key)
        if key in self.side or not written or (line.lead_in and key_of(line.lead_in) not in self.result):
            return False
        introduced = self.other.introduced_by(written)
        return bool(introduced) and not any(key_of(each) in self.base for each in introduced)

    def _left_its_list(self, line: BodyLine, merged: BodyLine) -> bool:
        """Whether an item has another lead-in now, and none of the old items that it shared its own with."""
        if not (lead_in := line.lead_in) or lead_in.text == merged.lead_in_text:
            return False
        lists = self._old_lists(lead_in)
        return bool(lists) and id(merged.block) not in lists

    def _find_old_lists(self, lead_in: BodyLine) -> set[int]:
        """The identities of the result's blocks that hold the old items of a list; that of None for items now gone."""
        if (before := self.base.only(key_of(lead_in))) and not self.base.introduced_by(before):
            return set()  # It had no list. A new fence below it may still open as an old one does.
        old = (self._in_result(each) for each in self.side.introduced_by(lead_in) if self._stood_there(each))
        return {id(each and each.block) for each in old}

    def _stood_there(self, line: BodyLine) -> bool:
        """Whether the line is an old one that this side left in its place."""
        old = self.base.by_key.get(key_of(line))
        return old is not None and not (len(old) == 1 and _was_moved(old[0], line, self.base))

    def _in_result(self, line: BodyLine) -> BodyLine | None:
        """The result's copy of an old line that both sides kept. A table is known by its rows, not its header."""
        rows = self.side.under(line)[1:] if line.kind == "table" and line.opens else []
        if old := [row for row in rows if key_of(row) in self.base]:
            return next((row.parent for row in map(self._in_result, old) if row), None)
        return self.result.only(key_of(line)) if key_of(line) in self.other else None

    def _may_change_owner(self, line: BodyLine, given: BodyLine | None, found: BodyLine | None) -> bool:
        """Whether the other side renamed, removed or added an owner in a way that clearly includes this line."""
        was_removed = given is not None and self._was_removed(given)
        was_added = found is not None and key_of(found) not in self.side
        if given and found and was_removed and was_added:
            # A heading can be renamed. `Allowed:` in other words may say something else of its items.
            return not given.is_label or _words(given) == _words(found)
        positions, went_along, gone = self._neighbours(owner_of(line), found)
        if was_removed:
            # A block that was appended after a section or label outlives it.
            is_new_block = line.block and key_of(line.block) not in self.base
            outlives = line.kind == "paragraph" or ((line.opens or is_new_block) and given and given.rank < BLOCK)
            return bool(gone or (outlives and not (found and found.is_label)))
        if not was_added and found and given and key_of(found) not in map(key_of, owners_of(given)):
            return False  # Its neighbours were moved to another list, which says nothing about this line.
        at = self.side.index(line)
        above, below = bisect_left(positions, at), bisect_right(positions, at)
        nearest = went_along[max(0, above - 1) : above] + went_along[below : below + 1]
        # An item at the end of a list that has been split in two could be meant for either part.
        is_item = not line.opens and line.kind in ("list", "numbered")
        return 0 < gone == len(positions) or (nearest == [True, True] if is_item else any(nearest))

    def _was_removed(self, owner: BodyLine) -> bool:
        key = key_of(owner)
        return len(self.other.by_key.get(key, ())) < len(self.base.by_key.get(key, ()))

    def _find_neighbours(self, owner: BodyLine | None, found: BodyLine | None) -> _Neighbours:
        old = ((each, self._in_result(each)) for each in self.side.under(owner) if self._stood_there(each))
        along = {self.side.index(each): owner_of(merged) is found for each, merged in old if merged}
        return _Neighbours(list(along), list(along.values()), sum(along.values()))

    def _causes(self, line: BodyLine, given: BodyLine | None, found: BodyLine | None) -> Lines:
        """The line, and the owner that the other side removed or added, so that either side can be restored."""
        causes = self.side.with_children(line)
        if given and (self._was_removed(given) or key_of(given) not in self.base):
            causes.append(given)
        if found and key_of(found) not in self.side and (added := self.other.only(key_of(found))):
            causes += [added, *(each for each in self.other.under(added) if key_of(each) not in self.base)]
        return causes

    def _find_table_causes(self, given: BodyLine, found: BodyLine) -> Lines:
        """The lines to contest if the rows written under one header cannot stand under the other."""
        if _columns_agree(given, found):
            is_displaced = self.displaced_by(given, found)
            return [row for row in self.side.under(given) if is_displaced and key_of(row) not in self.base]
        return [
            line
            for version in (self.base, self.side, self.other)
            for key in (key_of(given), key_of(found))
            for header in version.by_key.get(key, ())
            for line in version.with_children(header)
        ]


def _words(line: BodyLine) -> list[str]:
    return re.findall(r"[^\W_]+", line.text.lower())


def _columns_agree(given: BodyLine, found: BodyLine) -> bool:
    """Whether a row's cells are still under their own columns, which may be renamed or have new ones after them."""
    old, new = (
        [cell.strip().lower() for cell in _CELL_BORDER.split(key_of(each).strip("|"))] for each in (given, found)
    )
    if len(old) != len(new):
        return old == new[: len(old)]
    return all(
        before == after or (before not in new and after not in old) for before, after in zip(old, new, strict=True)
    )
