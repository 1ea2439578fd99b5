"""Finds the same line in several versions of a body, and what it stands under in each."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property

from gitmem.merge.lines import BodyLine, Lines

_CHECKBOX = re.compile(r"(?<=^[-*+] )\[.\] |(?<=^1[.)] )\[.\] ")


def key_of(line: BodyLine) -> str:
    """A line's text without what changes as it moves about: its indent, number and checkbox."""
    key = line.text.strip()
    return _CHECKBOX.sub("", key) if "] " in key[3:7] else key


def owner_of(line: BodyLine) -> BodyLine | None:
    """The label, heading, item, fence or table header that a line stands directly under."""
    return line.lead_in if line.lead_in and line.lead_in.is_label else line.parent


def owners_of(line: BodyLine) -> Iterator[BodyLine]:
    """All that a line stands under, the nearest first."""
    while owner := owner_of(line):
        yield (line := owner)


class Outline:
    """One version's lines, looked up by key and by what they stand under."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines
        self.by_key: dict[str, Lines] = {}
        for line in lines:
            self.by_key.setdefault(key_of(line), []).append(line)

    def __contains__(self, key: str) -> bool:
        return key in self.by_key

    def only(self, key: str) -> BodyLine | None:
        """The line with this key, if there is exactly one."""
        found = self.by_key.get(key, [])
        return found[0] if len(found) == 1 else None

    def position(self, key: str) -> int:
        return self.index(self.by_key[key][0])

    def index(self, line: BodyLine) -> int:
        return self._indexes[id(line)]

    def under(self, owner: BodyLine | None) -> Lines:
        """The lines that stand directly under a line."""
        return self._owned.get(id(owner), [])

    def introduced_by(self, lead_in: BodyLine) -> Lines:
        """The block, or the items of the list, right below a paragraph."""
        return self._introduced.get(id(lead_in), [])

    def with_children(self, line: BodyLine) -> Lines:
        start = self.index(line)
        ends = (at for at in range(start + 1, len(self.lines)) if self.lines[at].rank <= line.rank)
        return self.lines[start : next(ends, None)]

    @cached_property
    def _indexes(self) -> dict[int, int]:
        return {id(line): at for at, line in enumerate(self.lines)}

    @cached_property
    def _owned(self) -> dict[int, Lines]:
        return self._grouped_by(owner_of)

    @cached_property
    def _introduced(self) -> dict[int, Lines]:
        return self._grouped_by(lambda line: line.lead_in)

    def _grouped_by(self, above: Callable[[BodyLine], BodyLine | None]) -> dict[int, Lines]:
        found = defaultdict(list)
        for line in self.lines:
            found[id(above(line))].append(line)
        return found
