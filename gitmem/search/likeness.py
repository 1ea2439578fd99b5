"""Finds the notes that are on the same subject as a given text: the cosine of their terms, weighted by rarity."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache

from gitmem.index.fulltext import Phrase, Terms
from gitmem.index.languages import ENGLISH, filler, stem
from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection
from gitmem.index.words import NO_TERM
from gitmem.search import english

ALIKE = 0.35
_MOST_WORDS = 400  # from the start of a note, which says what it is about
_MOST_SOUGHT, _MOST_CANDIDATES = 8, 10
_MOST_RANKED = 3000  # parts, in the question to FTS5
_USUAL_SIZE = 200  # parts that are added to a vault's own, since in a vault of three notes no word is rare
_OF_TITLES = 0.5  # The same title counts as this cosine.
_GENERAL_WEIGHT, _NUMBER_WEIGHT = 0.4, 0.7

Vector = dict[str, float]


def alike(index: NoteIndex, own: Terms, selection: Selection) -> dict[str, float]:
    """The notes that are like a text, best first, each with its likeness from ALIKE to 1."""
    weights = _Weights(index)
    weights.learn(_subject(own))
    vector, title = weights.vector(_subject(own)), weights.vector(_title(own))
    matches = index.text.best([weights.telling(vector)], selection, _MOST_CANDIDATES)
    others = index.text.terms(match.part for match in matches)
    weights.learn(term for terms in others.values() for term in _subject(terms))
    found = {}
    for path, other in ((match.path, others[match.part]) for match in matches if match.part in others):
        by_title = _OF_TITLES * _cosine(title, weights.vector(_title(other)))
        found[path] = max(_cosine(vector, weights.vector(_subject(other))), by_title)
    return {path: found[path] for path in sorted(found, key=lambda path: (-found[path], path)) if found[path] >= ALIKE}


class _Weights:
    """How much each term says of a note's subject in one vault."""

    def __init__(self, index: NoteIndex) -> None:
        self._vocabulary = index.vocabulary
        self._languages = index.vocabulary.languages()
        self._size = index.text.size() + _USUAL_SIZE
        self._filler = frozenset([NO_TERM]).union(*map(_filler_terms, {ENGLISH, *self._languages}))
        self._parts: dict[str, int] = {}

    def learn(self, terms: Iterable[str]) -> None:
        fresh = set(terms) - self._filler - self._parts.keys()
        self._parts |= dict.fromkeys(fresh, 0) | self._vocabulary.counts(self._languages, fresh)

    def vector(self, terms: list[str]) -> Vector:
        counts = Counter(term for term in terms if term not in self._filler)
        return {term: (1 + math.log(count)) * self._weight(term) for term, count in counts.items()}

    def telling(self, vector: Vector) -> list[Phrase]:
        """The weightiest terms that some note holds, as far as FTS5 can rank their holders quickly."""
        held = [term for term in vector if self._parts[term] > 1] or list(vector)
        sought, parts = list[Phrase](), 0
        for term in sorted(held, key=lambda term: (-vector[term], term))[:_MOST_SOUGHT]:
            if not sought or parts + self._parts[term] <= _MOST_RANKED:
                sought.append(Phrase((term,)))
                parts += self._parts[term]
        return sought

    def _weight(self, term: str) -> float:
        kind = _NUMBER_WEIGHT if term.isdigit() else _GENERAL_WEIGHT if term in english.general_terms() else 1
        return kind * math.log(1 + self._size / (max(self._parts[term], 2) + 2))


def _subject(terms: Terms) -> list[str]:
    return terms.names.split() + terms.body.split(None, _MOST_WORDS)[:_MOST_WORDS]


def _title(terms: Terms) -> list[str]:
    """The names after the file's. A file name of one word is no title: many notes are called `index` or `todo`."""
    names = terms.names.split()
    return names[names.index(NO_TERM) :] if NO_TERM in names else names if len(names) > 1 else []


def _cosine(one: Mapping[str, float], other: Mapping[str, float]) -> float:
    """The cosine of two notes' terms. Numbers are not counted as shared: two daily notes share most of their dates."""
    shared = sum(one[term] * other[term] for term in one.keys() & other.keys() if not term.isdigit())
    return shared and shared / (math.hypot(*one.values()) * math.hypot(*other.values()))


@cache
def _filler_terms(language: str) -> frozenset[str]:
    return frozenset(stem(piece, language) for word in filler(language) for piece in word.split("'"))
