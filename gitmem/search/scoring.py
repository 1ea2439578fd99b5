"""How well one part of a note answers a query, and where it does so best.

The score is BM25, plus credit for terms that are close together or in the title. It is a share of what the
query could earn, from 0 to 1, so that scores from two vaults can be compared.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress, pairwise
from typing import NamedTuple

from gitmem.index.fulltext import FullText, Part
from gitmem.index.words import CLOSE, OPEN, stems
from gitmem.search.query import Query

# BM25's usual constants. The other weights are round numbers: the benchmark is flat around them.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_CLOSE_WEIGHT, _ADJACENT_WEIGHT, _TITLE_WEIGHT = 0.7, 0.5, 1.0
_CEILING = _SATURATION + 1 + _CLOSE_WEIGHT + _ADJACENT_WEIGHT + 2 * _TITLE_WEIGHT
_WINDOW = 200  # characters: a sentence or two
_ADJACENT = 6  # characters between two terms: room for " the "
_MARKED = re.compile(f"{OPEN}([^{CLOSE}]*){CLOSE}")


class Scored(NamedTuple):
    """One term of the query at one place in a marked text."""

    start: int
    end: int
    term: int


class Scorer:
    def __init__(self, text: FullText, query: Query) -> None:
        self._text = text
        self._query = query
        self._size = text.size()
        self._counts = [text.count(term.spellings) for term in query.terms]
        # Unlike FTS5's own, this rarity stays above zero, which matters in a vault of a few notes.
        self.weights = [
            term.weight * math.log(1 + (max(self._size - count, 0) + 0.5) / (count + 0.5))
            for term, count in zip(query.terms, self._counts, strict=True)
        ]
        self._terms_in: dict[str, list[int]] = {}

    def rare_terms(self) -> Query:
        """The query without the terms that are in most notes, which FTS5 gives no weight and much time."""
        terms = zip(self._query.terms, self._counts, strict=True)
        return Query(self._query.text, tuple(term for term, count in terms if 2 * count < self._size))

    def read(self, parts: Iterable[int]) -> dict[int, Part]:
        """Some parts with their matches marked, ready for the other methods."""
        marked = self._text.marked(self._query.phrases, parts)
        columns = (text for part in marked.values() for text in part[:4])
        if fresh := {found for text in columns for found in _MARKED.findall(text)} - self._terms_in.keys():
            tokens = stems([*fresh, *(phrase.text for phrase in self._query.phrases)])
            for found in fresh:
                self._terms_in[found] = [
                    place
                    for place, term in enumerate(self._query.terms)
                    if any(_holds(tokens[found], tokens[text], prefix) for text, prefix in term.spellings)
                ]
        return marked

    def found(self, marked: str) -> list[Scored]:
        matches = _MARKED.finditer(marked)
        return [Scored(*match.span(), term) for match in matches for term in self._terms_in[match[1]]]

    def score(self, part: Part, usual_length: float) -> float:
        body = self.found(part.body)
        named = {found.term for found in self.found(part.names)}
        counts = Counter(found.term for found in body)
        counts.update({found.term for found in self.found(part.labels + part.respellings)})
        counts.update(named)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(part.body) / max(usual_length, 1))
        total = sum(self.weights[term] * n * (_SATURATION + 1) / (n + damping) for term, n in counts.items())
        total += _CLOSE_WEIGHT * self.densest(body)[0] + _ADJACENT_WEIGHT * self._in_order(body)
        total += _TITLE_WEIGHT * (1 + _share_marked(part.names)) * sum(self.weights[term] for term in named)
        return total / (_CEILING * sum(self.weights)) if self.weights else 0.0

    def relevance(self, part: Part) -> float:
        """The share of the query's weight that a part holds."""
        held = {found.term for column in part[:4] for found in self.found(column)}
        return sum(self.weights[term] for term in held) / sum(self.weights) if held else 0.0

    def densest(self, body: list[Scored]) -> tuple[float, int]:
        """The weight of the terms in the best passage, and where its first one is. Of equals the shortest wins."""
        best, shortest, start = 0.0, 0, 0
        inside, first = [0] * len(self.weights), 0
        for found in body:
            inside[found.term] += 1
            while found.start - body[first].start > _WINDOW or inside[body[first].term] > 1:
                inside[body[first].term] -= 1
                first += 1
            weight, length = sum(compress(self.weights, inside)), found.start - body[first].start
            if weight > best or (weight == best and length < shortest):
                best, shortest, start = weight, length, body[first].start
        return best, start

    def _in_order(self, body: list[Scored]) -> float:
        """The weight of the terms that follow one another as they do in the query."""
        pairs = {
            one.term
            for one, other in pairwise(body)
            if other.term == one.term + 1 and other.start - one.end <= _ADJACENT
        }
        return sum(min(self.weights[term : term + 2]) for term in sorted(pairs))


def _holds(tokens: tuple[str, ...], wanted: tuple[str, ...], prefix: bool) -> bool:
    return bool(wanted) and f" {' '.join(wanted)}{'' if prefix else ' '}" in f" {' '.join(tokens)} "


def _share_marked(names: str) -> float:
    """How much of a note's best name the query covers."""
    if OPEN not in names:
        return 0.0
    return max(sum(map(len, _MARKED.findall(name))) / (len(name) + 1) for name in names.split("\n"))
