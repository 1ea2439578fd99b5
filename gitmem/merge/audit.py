"""Checks a clean merge by counting lines, independently of how the merge was made."""

import re
from collections import Counter
from collections.abc import Iterator

from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import ThreeWay

_HEADING = re.compile(r"#{1,6} ")
_WORD = re.compile(r"\w")


class LineCounts:
    """Knows how often each line occurs in the three versions, and compares a merged text with that."""

    def __init__(self, versions: ThreeWay[str]) -> None:
        self._versions = versions
        self._base, self._ours, self._theirs = map(_count, versions)

    def flaws(self, result: str) -> int:
        """Counts the lines that a line merge doubled or put under the wrong heading."""
        return self._doubled(result) + self._under_foreign_heading(result) + self._left_behind(result)

    def _doubled(self, result: str) -> int:
        """Counts the lines that each side has once and the result has twice."""
        repeated = (line for line, count in _count(result).items() if count > 1 and _WORD.search(line))
        return sum(self._ours[line] == self._theirs[line] == 1 for line in repeated)

    def _under_foreign_heading(self, result: str) -> int:
        """Counts the lines that one side added and that landed in a section that the other side added."""
        owner: Counter[str] | None = None
        strays = 0
        for line in _lines(result):
            if _HEADING.match(line):
                owner = None if line in self._base else self._ours if line in self._ours else self._theirs
            elif owner is not None and line not in owner:
                strays += 1
            elif line in self._base and _WORD.search(line) and self._ours[line] == self._theirs[line]:
                owner = None
        return strays

    def _left_behind(self, result: str) -> int:
        """Counts the added lines that stayed behind when the other side moved their section."""
        found, count = _headings(result), 0
        for text, side in zip(self._versions[1:], (self._ours, self._theirs), strict=True):
            for line, heading in _headings(text).items():
                now = found.get(line, heading)
                if now != heading and line not in self._base and side[line] == 1:
                    count += now in side and heading in found
        return count

    def keeps_changes(self, result: str) -> bool:
        """Whether the result has every added line and no deleted one, and a moved line once."""
        base, ours, theirs, found = self._base, self._ours, self._theirs, _count(result)
        if any(line not in found and line not in base for side in (ours, theirs) for line in side):
            return False
        unique = (line for line, count in base.items() if count == 1 >= max(ours[line], theirs[line]))
        return all(found[line] == min(ours[line], theirs[line]) for line in unique)


def _count(text: str) -> Counter[str]:
    return Counter(_lines(text))


def _headings(text: str) -> dict[str, str]:
    """The heading that each line is under."""
    found, heading = {}, ""
    for line in _lines(text):
        heading = line if _HEADING.match(line) else heading
        found[line] = heading
    return found


def _lines(text: str) -> Iterator[str]:
    return filter(None, map(str.rstrip, split_lines(text)))
