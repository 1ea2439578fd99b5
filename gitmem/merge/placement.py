"""Finds the lines that a merge took away from the heading, lead-in, item or columns that their writer gave them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import zip_longest

from gitmem.merge.lines import BLOCK, BodyLine, Lines, place
from gitmem.merge.outline import Outline, key_of, owner_of, owners_of

_CELL_BORDER = re.compile(r"(?<!\\)\|")
# A line that is repeated in the result is sought among this many of its copies from each end.
_COPIES = 25


def misplaced_lines(base: Outline, side: Outline, other: Outline, result: Outline) -> Iterator[BodyLine]:
    """The lines that `side` wrote and that are out of place in the result, with the changes that displaced them."""
    judge = _Judge(base, side, other, result)
    for key, lines in side.by_key.items():
        if not (copies := result.by_key.get(key)):
            continue
        old_places, new_places = ({place(line) for line in found} for found in (base.by_key.get(key, []), copies))
        for line in lines:
            if place(line) not in new_places and _was_put_there(line, len(lines), base, old_places):
                causes = [judge.displaced_by(line, copy) for copy in copies[:_COPIES] + copies[_COPIES:][-_COPIES:]]
                if all(causes):
                    yield from causes[0]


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


@dataclass
class _Judge:
    """Compares where one side put a line with where the result has it."""

    base: Outline
    side: Outline
    other: Outline
    result: Outline
    _companions: dict[int, list[tuple[int, BodyLine]]] = field(default_factory=dict)

    def displaced_by(self, line: BodyLine, merged: BodyLine) -> Lines:
        """The lines to contest if `merged` does not stand where `line` did; none if it does."""
        if line.kind == merged.kind == "table" and not line.opens and line.parent and merged.parent:
            if not _columns_agree(line.parent, merged.parent):
                return self._whole_tables(line.parent, merged.parent)
            return [line] if self.displaced_by(line.parent, merged.parent) else []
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
        old = [self._in_result(each) for each in self.side.introduced_by(lead_in) if self._stood_there(each)]
        return bool(old) and not any(each and each.block is merged.block for each in old)

    def _stood_there(self, line: BodyLine) -> bool:
        """Whether the line is an old one that this side left in its place."""
        old = self.base.by_key.get(key_of(line))
        return old is not None and not (len(old) == 1 and _was_moved(old[0], line, self.base))

    def _in_result(self, line: BodyLine) -> BodyLine | None:
        """The result's copy of an old line that both sides kept. A table is known by its rows, not its header."""
        if line.kind == "table" and line.opens and (rows := self.side.under(line)[1:]):
            kept = (self._in_result(row) for row in rows if key_of(row) in self.base)
            return next((row.parent for row in kept if row), None)
        return self.result.only(key_of(line)) if key_of(line) in self.other else None

    def _may_change_owner(self, line: BodyLine, given: BodyLine | None, found: BodyLine | None) -> bool:
        """Whether the other side renamed, removed or added an owner in a way that clearly includes this line."""
        was_removed = given is not None and self._was_removed(given)
        was_added = found is not None and key_of(found) not in self.side
        if was_removed and was_added:
            return True
        along = self._went_along(line, found)
        if was_removed:
            # A block that was appended after a section or label outlives it.
            is_new_block = line.block and key_of(line.block) not in self.base
            outlives = line.kind == "paragraph" or ((line.opens or is_new_block) and given and given.rank < BLOCK)
            return any(along.values()) or bool(outlives and not (found and found.is_label))
        if not was_added and found and given and key_of(found) not in map(key_of, owners_of(given)):
            return False  # Its neighbours were moved to another list, which says nothing about this line.
        if not any(along.values()):
            return False
        at = self.side.index(line)
        above = [went for position, went in along.items() if position < at][-1:]
        below = [went for position, went in along.items() if position > at][:1]
        # An item at the end of a list that has been split in two could be meant for either part.
        is_item = not line.opens and line.kind in ("list", "numbered")
        return all(along.values()) or (any(above + below) and (not is_item or above + below == [True, True]))

    def _was_removed(self, owner: BodyLine) -> bool:
        key = key_of(owner)
        return len(self.other.by_key.get(key, ())) < len(self.base.by_key.get(key, ()))

    def _went_along(self, line: BodyLine, found: BodyLine | None) -> dict[int, bool]:
        """For the position of each old line that had the same owner: whether it is under `found` in the result."""
        owner = owner_of(line)
        if id(owner) not in self._companions:
            old = (each for each in self.side.under(owner) if self._stood_there(each))
            merged = ((self.side.index(each), self._in_result(each)) for each in old)
            self._companions[id(owner)] = [(at, each) for at, each in merged if each]
        return {at: owner_of(each) is found for at, each in self._companions[id(owner)]}

    def _causes(self, line: BodyLine, given: BodyLine | None, found: BodyLine | None) -> Lines:
        """The line, and the owner that the other side removed or added, so that either side can be restored."""
        causes = self.side.with_children(line)
        if given and (self._was_removed(given) or key_of(given) not in self.base):
            causes.append(given)
        if found and key_of(found) not in self.side and (added := self.other.only(key_of(found))):
            causes += [added, *(each for each in self.other.under(added) if key_of(each) not in self.base)]
        return causes

    def _whole_tables(self, *headers: BodyLine) -> Lines:
        keys = set(map(key_of, headers))
        versions = (self.base, self.side, self.other)
        return [
            line
            for version in versions
            for key in keys
            for header in version.by_key.get(key, ())
            for line in version.with_children(header)
        ]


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
