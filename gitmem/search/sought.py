"""What a query seeks in one vault: the forms of each term, and how much each counts for being rare."""

import math
from collections.abc import Callable, Set
from dataclasses import replace
from typing import NamedTuple

from gitmem.index.fulltext import FullText, Phrase
from gitmem.index.languages import ENGLISH, filler
from gitmem.index.words import is_vocabulary
from gitmem.search.forms import Forms, WordForm
from gitmem.search.query import Query, Term
from gitmem.search.spelling import corrections

_MOST_TERMS = 48
_MOST_CORRECTED = 8
_MOST_RIVALS = 5  # corrections of one word
_COUNTED_UP_TO = 5000  # parts; counting takes 55 ns for each, and above this the vocabulary's figure is near enough
_MOST_COMPANIONS = 3
_PRIOR_COMPANY = 0.5  # parts, so that one meeting of two rare words is not taken for a rule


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
    lookalikes: Set[Phrase] = frozenset()
    """Among `forms`, the near spellings of an identifier. They bring no note in, but help to order the others."""

    @property
    def finders(self) -> list[Phrase]:
        """The forms for which a note counts as a match."""
        return [phrase for phrase in self.forms if phrase not in self.lookalikes]


def rarity(parts: int, size: int) -> float:
    """A term's weight by how few parts hold it. Unlike FTS5's own, it stays above zero in a vault of a few notes."""
    return math.log(1 + (max(size - parts, 0) + 0.5) / (parts + 0.5))


class Seeker:
    """Matches a query's terms to a vault's words, correcting those that no note holds."""

    def __init__(self, text: FullText, forms: Forms, is_in_other_vault: Callable[[str], bool]) -> None:
        self._text = text
        self._forms = forms
        self._is_in_other_vault = is_in_other_vault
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

    def _sought(self, term: Term) -> Sought:
        forms = self._forms.of(term)
        own = [form for form in forms if form.strength == 1]
        parts = self._count(own)
        related = [form for form in forms if form.strength < 1]
        if len(term.spellings[0]) == 1 and not term.required and not term.prefix:
            related += self._forms.relatives(term.spellings[0][0])
        weight = term.weight * rarity(parts, self.size)
        worth = dict.fromkeys((form.phrase for form in own if parts), weight)
        chief, wider = list(worth), parts
        for form in related:  # A relative is no rarer than it and all the nearer forms together.
            wider += form.parts or 0
            worth.setdefault(form.phrase, term.weight * form.strength * rarity(wider, self.size))
        if not chief:
            chief, parts = list(worth), min(wider, self.size)
        return Sought(term, worth, chief, parts, weight, False)

    def _count(self, forms: list[WordForm]) -> int:
        counts = [form.parts for form in forms if form.parts is not None]
        if len(counts) == len(forms) and not 0 < sum(counts) <= _COUNTED_UP_TO:
            return min(sum(counts), self.size)
        return self._text.count(form.phrase for form in forms)

    def _is_unknown(self, sought: Sought) -> bool:
        term, word = sought.term, sought.term.spellings[0][0]
        if not (term.typed or term.is_exact) or not is_vocabulary(word) or word in filler(ENGLISH):
            return False
        if any(self._forms.same(words[0]) for words in term.spellings if len(words) == 1):
            return False
        return all(len(phrase.terms) == 1 for phrase in sought.chief) and not self._is_in_other_vault(word)

    def _corrected(self, sought: Sought, others: list[Sought]) -> Sought:
        """Corrects a typo to the candidate that the notes use together with the rest of the query."""
        rivals = {
            word: self._sought(Term(((word,),), sought.term.weight, typed=word))
            for word in corrections(sought.term.spellings[0][0], self._forms)[:_MOST_RIVALS]
        }
        if not rivals:
            return sought
        word = max(rivals, key=lambda word: self._company(rivals[word], others) if len(rivals) > 1 else 0)
        best = rivals[word]
        forms = {phrase: min(worth, best.weight) for phrase, worth in sought.forms.items()}
        if not (typed := sought.term.typed):
            return sought._replace(forms=best.forms | sought.forms, lookalikes=best.forms.keys() - sought.forms.keys())
        self.corrected[typed] = word.capitalize() if typed[0].isupper() else word
        if any(word in filler(language) for language in {ENGLISH, *self._forms.languages}):
            return Sought(replace(sought.term, is_subject=False), {}, [], 0, 0.0, True)
        return best._replace(forms=forms | best.forms, is_corrected=True)

    def _company(self, candidate: Sought, others: list[Sought]) -> float:
        """How much more often than by chance a word is in the same part as the rarest of the other terms."""
        total = 0.0
        for other in sorted(others, key=lambda other: other.parts)[:_MOST_COMPANIONS] if candidate.parts else ():
            together = self._text.count(candidate.chief, other.chief)
            total += math.log1p(together / (_PRIOR_COMPANY + candidate.parts * other.parts / self.size))
        return total
