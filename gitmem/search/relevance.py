"""Whether a note is about a query at all. The score only compares notes, and some note always comes first.

A note is about a query when it holds a good share of it, or much more of it than the runners-up do. The first suits a
few keywords, and the second a long question, most of whose words no note repeats.

The weights are round numbers, chosen together on sixteen sets of questions in ten languages, with vaults of 20 to
1,000 notes. Results change little around them; tests/bench/ranking.py shows the effect of a change.
"""

import math
from collections import Counter

from gitmem.index.languages import ENGLISH, stem
from gitmem.index.letters import letters_worth
from gitmem.search import english
from gitmem.search.scoring import Findings, best_worths, densest
from gitmem.search.sought import Sought, rarity

RELEVANT = 0.5
"""The `relevance` from which a note is about a query."""
USUAL_VOCABULARY = 5000
"""A vault with fewer words lacks most words, so a word of the query that it lacks says less."""

_ENOUGH = 0.75  # the evidence that makes a note RELEVANT
_OF_SHARE, _OF_LEAD = 0.7, 0.3
_RUNNERS_UP = slice(3, 7)  # Several notes may rightly answer.
_OF_RUNNERS_UP = 0.5
_USUAL_SIZE = 500  # parts that are added to a vault's own, since a small vault cannot show that a word is rare
_USUAL_WORD, _USUAL_NOTE = 7, 100  # letters, and words
_LENGTH_EFFECT = 0.1
_GENERAL, _CAPITALISED = 0.5, 1.4
_IN_A_NAME, _FAR_APART, _CORRECTED, _FOR_REPEATS = 1.5, 0.7, 0.6, 0.2


class Judge:
    """Tells how much parts are about one query."""

    def __init__(self, sought: list[Sought], size: int, vocabulary: int, best: list[Findings]) -> None:
        """`size` and `vocabulary` count the vault's parts and words. `best` are the first ten results."""
        self._sought = sought
        subjects = {place: each for place, each in enumerate(sought) if each.term.is_subject}
        self._weights = {place: _weight(each, place, size) for place, each in subjects.items()}
        self._full_worths = {place: each.term.weight * rarity(each.parts, size) for place, each in subjects.items()}
        if_lacking = max((vocabulary / USUAL_VOCABULARY) ** (1 / 3), 0.3)
        self._total = sum(self._weights[at] * (1 if each.parts else if_lacking) for at, each in subjects.items())
        runners_up = sorted((self._held(part, self._strengths(part)) for part in best), reverse=True)[_RUNNERS_UP]
        self._background = sum(runners_up) / (_RUNNERS_UP.stop - _RUNNERS_UP.start)

    def relevance(self, part: Findings) -> float:
        """From 0 to 1. A part that holds every word of the query is always RELEVANT."""
        if not (strengths := self._strengths(part)):
            return 0.0
        held = self._held(part, strengths)
        evidence = _OF_SHARE * held / self._total + _OF_LEAD * (held - _OF_RUNNERS_UP * self._background)
        holds_all = all(strengths.get(place, 0) >= 0.5 for place in self._weights)
        evidence = max(evidence, _ENOUGH if holds_all else 0)
        return evidence / (evidence + _ENOUGH)

    def _strengths(self, part: Findings) -> dict[int, float]:
        """For each subject word that a part holds: 1 for the word itself, and less for a relative."""
        worths = best_worths([*part.names, *part.labels, *part.body, *part.pieces, *part.addresses])
        return {place: min(worths[place] / full, 1) for place, full in self._full_worths.items() if place in worths}

    def _held(self, part: Findings, strengths: dict[int, float]) -> float:
        """The weight of the query's words that a part holds. A long part holds more by chance."""
        named, close = ({found.term for found in places} for places in (part.names, densest(part.body)[1]))
        repeats, total = Counter(found.term for found in part.body), 0.0
        for place, strength in strengths.items():
            where = _IN_A_NAME if place in named else 1 if place in close else _FAR_APART
            often = 1 + _FOR_REPEATS * math.log(min(max(repeats[place], 1), 8))
            doubt = _CORRECTED if self._sought[place].is_corrected else 1
            total += self._weights[place] * (strength * where) ** 2 * often * doubt
        return total / math.pow(max(part.length, 30) / _USUAL_NOTE, _LENGTH_EFFECT)


def _weight(sought: Sought, place: int, size: int) -> float:
    """How much a term says of the query's subject. In every language, longer words and names are rarer."""
    term, word = sought.term, "".join(sought.term.spellings[0])
    rareness = math.log(1 + (size + _USUAL_SIZE) / (max(sought.parts, 1) + 0.5))
    weight = term.weight * rareness / math.log(1 + (size + _USUAL_SIZE) / 1.5)
    weight *= math.sqrt(min(max(letters_worth(word), 2), 12) / _USUAL_WORD)
    if word.isascii() and stem(word, ENGLISH) in english.general_terms():
        weight *= _GENERAL
    return weight * (_CAPITALISED if place and term.typed and term.typed[0].isupper() else 1)
