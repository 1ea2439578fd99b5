"""How well one part of a note answers a query, and where it does so best.

The score is BM25, plus credit for terms that are close together or in the title. It is a share of what the
query could earn, from 0 to 1, so that scores from two vaults can be compared.
"""

from collections import defaultdict
from itertools import groupby, pairwise
from typing import NamedTuple

from gitmem.index.fulltext import Phrase, Terms
from gitmem.index.words import NO_TERM
from gitmem.search.sought import Sought

# BM25's usual constants. The other weights are round numbers: the benchmark is flat around them.
_SATURATION, _LENGTH_EFFECT = 1.2, 0.75
_CLOSE_WEIGHT, _ADJACENT_WEIGHT, _TITLE_WEIGHT, _ADDRESS_WEIGHT = 0.7, 0.5, 1.0, 0.1
_CEILING = _SATURATION + 1 + _CLOSE_WEIGHT + _ADJACENT_WEIGHT + 2 * _TITLE_WEIGHT
_WINDOW = 32  # words: a sentence or two
_SHORT = 30  # words; up to this, a note loses nothing by its length
_MOST_SCANS = 20  # Splitting a text into words takes as long as scanning it this many times.


class TermPosition(NamedTuple):
    """One term of the query at one place in a column, counted in words."""

    start: int
    end: int
    term: int
    worth: float


class Findings(NamedTuple):
    """Where one part holds the query's terms, column by column."""

    names: list[TermPosition]
    labels: list[TermPosition]
    body: list[TermPosition]
    pieces: list[TermPosition]
    addresses: list[TermPosition]
    terms: Terms
    length: int  # of the body, in words


class _Needle(NamedTuple):
    """One form of a term, as it stands in a column."""

    text: str
    phrase: Phrase
    term: int
    worth: float


class Scorer:
    """Finds a query's terms in parts, and scores what it finds."""

    def __init__(self, sought: list[Sought]) -> None:
        self.sought = sought
        self._total = sum(each.weight for each in sought)
        self._needles = [
            _Needle(f" {' '.join(phrase.terms)}{'' if phrase.prefix else ' '}", phrase, place, worth)
            for place, each in enumerate(sought)
            for phrase, worth in each.forms.items()
        ]

    def find(self, terms: Terms) -> Findings:
        names, labels, body, pieces, addresses = map(self._found, terms)
        return Findings(names, labels, body, pieces, addresses, terms, terms.body.count(" ") + 1)

    def score(self, part: Findings, usual_length: float) -> float:
        once = {found.term: found for found in (*part.pieces, *part.labels, *part.names)}
        held = [*part.body, *once.values()]
        best, sums = best_worths(held), defaultdict[int, float](float)
        for found in held:
            sums[found.term] += found.worth
        length = max(part.length, _SHORT) / max(usual_length, _SHORT)
        damping = _SATURATION * (1 - _LENGTH_EFFECT + _LENGTH_EFFECT * length)
        total = sum(sums[term] * (_SATURATION + 1) / (sums[term] / worth + damping) for term, worth in best.items())
        total += _CLOSE_WEIGHT * densest(part.body)[0] + _ADJACENT_WEIGHT * in_order(part.body)
        if part.names:
            total += _TITLE_WEIGHT * (1 + name_share(part)) * sum(best_worths(part.names).values())
        linked = best_worths(part.addresses)
        total += _ADDRESS_WEIGHT * sum(worth for term, worth in linked.items() if term not in best)
        return total / (_CEILING * self._total) if self._total else 0.0

    def _found(self, column: str) -> list[TermPosition]:
        if not column:
            return []
        text, needles, found = f" {column} ", self._needles, []
        if len(needles) > _MOST_SCANS:
            held = set(column.split())
            needles = [each for each in needles if each.phrase.terms[0] in held or each.phrase.prefix]
        for needle, phrase, place, worth in needles:
            number, before, at = 0, 0, text.find(needle)
            while at >= 0:
                number += text.count(" ", before, at)
                found.append(TermPosition(number, number + len(phrase.terms), place, worth))
                before, at = at, text.find(needle, at + 1)
        return sorted(found)


def best_worths(places: list[TermPosition]) -> dict[int, float]:
    """For each term that is found, the worth of its best form."""
    best: dict[int, float] = {}
    for _, _, term, worth in places:
        if worth > best.get(term, 0.0):
            best[term] = worth
    return best


def densest(body: list[TermPosition]) -> tuple[float, list[TermPosition]]:
    """The worth of the terms in the best passage, and one place for each. Of equal passages the shortest wins."""
    best, shortest = 0.0, 0
    passage: list[TermPosition] = []
    inside: dict[int, TermPosition] = {}  # the last place of each term, the earliest first
    for found in body:
        before = inside.get(found.term)
        if before and before.worth > found.worth and found.start - before.start <= _WINDOW:
            continue
        inside.pop(found.term, None)
        inside[found.term] = found
        while found.start - (first := next(iter(inside.values()))).start > _WINDOW:
            del inside[first.term]
        worth, length = sum([each.worth for each in inside.values()]), found.start - first.start
        if worth > best + 1e-9 or (worth > best - 1e-9 and length < shortest):
            best, shortest, passage = worth, length, list(inside.values())
    return best, passage


def name_share(part: Findings) -> float:
    """How much of a note's best name the query covers."""
    covered = {place for found in part.names for place in range(found.start, found.end)}
    names = groupby(enumerate(part.terms.names.split()), lambda word: word[1] != NO_TERM)
    letters = ([place in covered for place, term in name for _ in term] for is_name, name in names if is_name)
    return max((sum(name) / len(name) for name in letters), default=0.0)


def in_order(body: list[TermPosition]) -> float:
    """The worth of the terms that follow one another as they do in the query, with room for a `the` between."""
    pairs = {
        one.term: min(one.worth, other.worth)
        for one, other in pairwise(body)
        if other.term == one.term + 1 and other.start - one.end <= 1
    }
    return sum(pairs.values())
