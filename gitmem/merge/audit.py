"""Count lines to check a clean merge, by means that owe nothing to how it was made."""

from collections import Counter

from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import Region


class Audit:
    """How often each line of text stands in the three versions."""

    def __init__(self, versions: Region[str]) -> None:
        self._base, self._ours, self._theirs = map(_count, versions)

    def doubled(self, result: str) -> int:
        """How many lines each side has once and the result has twice."""
        ours, theirs = self._ours, self._theirs
        return sum(count > 1 and ours[line] == theirs[line] == 1 for line, count in _count(result).items())

    def faithful(self, result: str) -> bool:
        """Whether the result has every added line and no deleted one, and a moved line once."""
        base, ours, theirs, found = self._base, self._ours, self._theirs, _count(result)
        if any(line not in found and line not in base for side in (ours, theirs) for line in side):
            return False
        unique = (line for line, count in base.items() if count == 1 >= max(ours[line], theirs[line]))
        return all(found[line] == min(ours[line], theirs[line]) for line in unique)


def _count(text: str) -> Counter[str]:
    return Counter(line for line in split_lines(text) if not line.isspace())
