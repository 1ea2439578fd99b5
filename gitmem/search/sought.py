"""What a query seeks in one vault: the forms of each term, and how much each counts for being rare."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from gitmem.index.fulltext import FullText, Phrase
from gitmem.index.languages import ENGLISH, filler
from gitmem.search.forms import Form, Forms
from gitmem.search.query import Query, Term
from gitmem.search.spelling import corrections

_MOST_TERMS = 48
_MOST_CORRECTED = 8
_MOST_RIVALS = 5  # corrections of one word
_COUNTED_UP_TO = 5000  # parts; counting takes 55 ns for each, and above this the vocabulary's figure is near enough
CLOSE_RELATIVE = 0.7


class Sought(NamedTuple):
    """One term of the query."""

    term: Term
    forms: dict[Phrase, float]
    """Each form that the vault holds, with what finding it is worth."""
    chief: list[Phrase]
    """The term's own forms, or else the nearest relatives."""
    parts: int
    """How many parts hold one of those."""
    weight: float
    """What finding the term itself is worth."""
    is_corrected: bool


class Seeker:
    """Matches a query's terms to a vault's words, correcting those that no note holds."""

    def __init__(self, text: FullText, forms: Forms, is_held_elsewhere: Callable[[str], bool]) -> None:
        self._text = text
        self._forms = forms
        self._is_held_elsewhere = is_held_elsewhere
        self.size = text.size()
        self.corrected: dict[str, str] = {}
        """Each misspelt word as it was typed, and what was sought in its place."""

    def seek(self, query: Query) -> list[Sought]:
        """The terms in the query's order; of a long query, the rarest."""
        sought = [self._sought(term) for term in query.terms]
        unknown = [place for place, each in enumerate(sought) if self._is_unknown(each)]
        known = [each for each in sought if each.parts and each.term.is_subject]
        for place in unknown[:_MOST_CORRECTED]:
            sought[place] = self._corrected(sought[place], known)
        order = sorted(range(len(sought)), key=lambda at: (not sought[at].term.required, -sought[at].weight))
        found = [place for place in order if sought[place].forms][:_MOST_TERMS]
        return [each for place, each in enumerate(sought) if place in found or not each.forms]

    def rarity(self, parts: float) -> float:
        """Unlike FTS5's own, this stays above zero, which matters in a vault of a few notes."""
        return math.log(1 + (max(self.size - parts, 0) + 0.5) / (parts + 0.5))

    def _sought(self, term: Term) -> Sought:
        forms = self._forms.of(term)
        own = [form for form in forms if form.strength == 1]
        parts = self._count(own)
        related = [form for form in forms if form.strength < 1]
        if len(term.spellings[0]) == 1 and not term.required and not term.prefix:
            related += self._forms.relatives(term.spellings[0][0])
        weight = term.weight * self.rarity(parts)
        worth = dict.fromkeys((form.phrase for form in own if parts), weight)
        chief, wider = list(worth), parts
        for form in related:  # A relative is no rarer than it and all the nearer forms together.
            wider += form.parts or 0
            worth.setdefault(form.phrase, term.weight * form.strength * self.rarity(wider))
        if not chief:
            chief, parts = list(worth), min(wider, self.size)
        return Sought(term, worth, chief, parts, weight, False)

    def _count(self, forms: list[Form]) -> int:
        counts = [form.parts for form in forms if form.parts is not None]
        if len(counts) == len(forms) and not 0 < sum(counts) <= _COUNTED_UP_TO:
            return min(sum(counts), self.size)
        return self._text.count(form.phrase for form in forms)

    def _is_unknown(self, sought: Sought) -> bool:
        term = sought.term
        if not term.typed or any(self._forms.same(words[0]) for words in term.spellings):
            return False
        return term.spellings[0][0] not in filler(ENGLISH) and not self._is_held_elsewhere(term.spellings[0][0])

    def _corrected(self, sought: Sought, others: list[Sought]) -> Sought:
        rivals = corrections(sought.term.spellings[0][0], self._forms)[:_MOST_RIVALS]
        if not rivals:
            return sought
        typed = sought.term.typed or ""
        parsed = (Query.parse(word, self._forms.languages).terms[0] for word in rivals)
        candidates = [self._sought(replace(term, weight=sought.term.weight)) for term in parsed]
        word, best = rivals[0], candidates[0]
        self.corrected[typed] = word.capitalize() if typed[0].isupper() else word
        if any(word in filler(language) for language in {ENGLISH, *self._forms.languages}):
            return Sought(replace(sought.term, is_subject=False), {}, [], 0, 0.0, True)
        forms = {phrase: min(worth, best.weight) for phrase, worth in sought.forms.items()}
        return best._replace(forms=forms | best.forms, is_corrected=True)
