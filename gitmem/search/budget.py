"""Counting tokens, and cutting a note to fit. What is kept is the note's own text, in its own order."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from gitmem.index.notes import IndexedHeading

CUT = "[…]"

# About one token each: a short word or a piece of a long one, a few digits, a little punctuation, a line end,
# two letters of Greek, Cyrillic, Hebrew or Arabic, or one character of any other script.
_PIECE = r"[A-Z]?[a-z]{1,8}|[A-Z]{1,3}|[0-9]{1,3}|[!-/:-@\[-`{-~]{1,2}|\n+|[\u0370-\u06ff]{1,2}|[^\0-\x7f]"

Weights = Mapping[int, Mapping[int, float]]
"""For each line of the file that matches, the weight of each term on it."""


class Cut(NamedTuple):
    content: str
    kept: list[str]  # the selectors of the sections
    dropped: list[str]


def tokens(text: str) -> int:
    """Estimates a text's tokens, for no model in particular. The estimate is at least a quarter of the characters."""
    return max(-(-len(text) // 4), len(re.findall(_PIECE, text)))


def fits(text: str, room: int) -> bool:
    return len(text) <= 4 * room and tokens(text) <= room


class Sections:
    """A note's body as a row of sections, each without its subsections; the text before the first is one too."""

    def __init__(self, lines: list[str], first_line: int, headings: Sequence[IndexedHeading], weights: Weights) -> None:
        self._lines = lines
        within = (found._replace(line=found.line - first_line) for found in headings)
        self._headings = [IndexedHeading(0, 7, ""), *(found for found in within if 0 <= found.line < len(lines))]
        self._starts = [found.line for found in self._headings] + [len(lines)]
        self._parents = _parents(self._headings)
        self._weights = {line - first_line: terms for line, terms in weights.items()}
        self._order = self._by_relevance()

    def cut(self, share: int, room: int) -> Cut | None:
        """The best sections that fit in `share` tokens; the very best may take all the `room`."""
        whole: set[int] = set()
        titled: set[int] = set()
        spent = tokens(CUT) + 1
        for place in self._order:
            above = [parent for parent in self._ancestors(place) if parent not in titled | whole]
            text = (
                "".join(f"{self._title(parent)}\n\n{CUT}\n\n" for parent in above) + f"{CUT}\n\n{self._text(place)}\n\n"
            )
            if fits(text, (share if whole else room) - spent):
                spent += tokens(text)
                whole.add(place)
                titled.update(above)
            elif not whole or not self._weights or spent > share - 10:
                break
        return self._joined(whole, titled) if whole else None

    def best_fits(self, room: int) -> bool:
        return not self._order or fits(self._text(self._order[0]), room)

    def excerpt(self, room: int) -> Cut | None:
        """The lines around the best match, for a section that is too long to fit."""
        place = self._order[0]
        start, end = self._starts[place : place + 2]
        start += place > 0
        matching = [line for line in self._weights if start <= line < end]
        low = max(matching, key=lambda line: sum(self._weights[line].values()), default=start)
        high, title = low, self._title(place)
        room -= tokens(f"{title}\n\n{CUT}\n\n\n\n{CUT}")
        grown = True
        while grown:
            grown = False
            for line in (high, low - 1):
                if start <= line < end and (line == high or high > low) and fits(self._lines[line], room):
                    room -= tokens(self._lines[line])
                    low, high, grown = min(low, line), max(high, line + 1), True
        if not (text := "".join(self._lines[low:high]).strip("\r\n")):
            return None
        pieces = [title, CUT if "".join(self._lines[start:low]).strip() else "", text, CUT]
        return Cut("\n\n".join(filter(None, pieces)), [], self._selectors(set(range(len(self._headings)))))

    def _by_relevance(self) -> list[int]:
        """The matching sections, best first; a matching heading counts for its subsections.

        If none match, all in order.
        """
        found: dict[int, dict[int, float]] = {}
        for line, terms in self._weights.items():
            if 0 <= line < len(self._lines):
                found.setdefault(bisect_right(self._starts, line) - 1, {}).update(terms)
        filled = [place for place in range(len(self._headings)) if self._own(place)]
        scores = {}
        for place in filled:
            inherited = (self._weights.get(self._starts[parent], {}) for parent in self._ancestors(place))
            terms = {term: weight / 2 for terms in inherited for term, weight in terms.items()}
            if terms := terms | found.get(place, {}):
                scores[place] = sum(terms.values())
        return sorted(scores, key=lambda place: -scores[place]) or filled or sorted(found)

    def _joined(self, whole: set[int], titled: set[int]) -> Cut:
        pieces: list[str] = []
        for place in range(len(self._headings)):
            if place in whole:
                pieces.append(self._text(place))
                continue
            if place in titled:
                pieces.append(self._title(place))
            if self._own(place) and pieces[-1:] != [CUT]:
                pieces.append(CUT)
        dropped = {place for place in range(len(self._headings)) if place not in whole and self._own(place)}
        return Cut("\n\n".join(pieces), self._selectors(whole), self._selectors(dropped))

    def _selectors(self, places: set[int]) -> list[str]:
        return [self._headings[place].selector for place in sorted(places) if place]

    def _ancestors(self, place: int) -> list[int]:
        parent = self._parents[place]
        return [] if parent is None else [*self._ancestors(parent), parent]

    def _text(self, place: int) -> str:
        return "".join(self._lines[self._starts[place] : self._starts[place + 1]]).strip("\r\n")

    def _title(self, place: int) -> str:
        return self._lines[self._starts[place]].rstrip("\r\n") if place else ""

    def _own(self, place: int) -> bool:
        """Whether a section has text besides its heading."""
        lines = range(self._starts[place] + (place > 0), self._starts[place + 1])
        return any(self._lines[line].strip() for line in lines)


def _parents(headings: list[IndexedHeading]) -> list[int | None]:
    parents: list[int | None] = []
    above: list[int] = []
    for place, heading in enumerate(headings):
        while above and headings[above[-1]].level >= heading.level:
            above.pop()
        parents.append(above[-1] if above else None)
        above.append(place)
    return parents
