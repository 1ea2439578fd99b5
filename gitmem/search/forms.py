"""The forms that a query's words take in a vault: other inflections, other spellings, and related words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice, product, takewhile
from operator import eq
from typing import NamedTuple

from gitmem.index.fulltext import Phrase
from gitmem.index.languages import ENGLISH, UNKNOWN, language_of, languages_of, script_of, stem
from gitmem.index.letters import plain, script, spellings
from gitmem.index.vocabulary import START, Vocabulary, Word
from gitmem.index.words import LONGEST_WORD, is_vocabulary
from gitmem.search.query import Term

_MOST_PHRASES = 16  # for one spelling, whose words may each have several terms
_MOST_RELATIVES = 12
_MOST_COMPLETIONS = 200
ROOT = 4  # the letters that two words must share to be related
INFLECTED, WITHIN, PART, WEAKEST = 0.9, 0.6, 0.7, 0.3
UNACCENTED = 0.5


class WordForm(NamedTuple):
    phrase: Phrase
    strength: float
    """1 for the word itself in any inflection; less for a word that is only related to it."""
    parts: int | None
    """At most this many parts hold it, if the vocabulary knows."""


class Forms:
    """Looks up the words of one query in one vault."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.languages = vocabulary.languages()
        self._same: dict[str, list[Word]] = {}

    def of(self, term: Term) -> list[WordForm]:
        """The term itself, as the vault has it."""
        found: dict[Phrase, WordForm] = {}
        for spelling in term.spellings:
            choices = [self._choices(word) for word in spelling]
            if term.prefix:
                choices[-1] = self._completions(spelling[-1])
            for forms in islice(product(*choices), _MOST_PHRASES):
                phrase = Phrase(tuple(form.phrase.terms[0] for form in forms), forms[-1].phrase.prefix)
                strength = min(form.strength for form in forms)
                found.setdefault(phrase, WordForm(phrase, strength, forms[0].parts if len(forms) == 1 else None))
        return list(found.values())

    def same(self, word: str) -> list[Word]:
        """The vault's words that are spelt like a caseless word, or have its stem in their language."""
        if word not in self._same:
            spelt = self.vocabulary.spelt(spellings(word))
            terms = defaultdict(set, {language: {stem(word, language)} for language in self.languages_for(word)})
            for found in spelt:
                terms[found.language].add(found.term)
            stemmed = (self.vocabulary.stemmed(language, wanted) for language, wanted in terms.items())
            self._same[word] = [found for words in stemmed for found in words]
        return self._same[word]

    def language_of(self, words: Sequence[str]) -> str:
        """The language of some caseless words, going by the notes that hold them and by their function words."""
        votes, shown = Counter[str](), languages_of(set(words))
        for word in filter(is_vocabulary, words):
            usual = language_of(word, shown)
            held = max(self.same(word), key=lambda found: found.parts, default=None)
            possible = self.languages_for(word)
            votes[held.language if held else usual if usual in possible or not possible else possible[0]] += 1
        return max(votes, key=lambda language: (votes[language], language), default=ENGLISH)

    def languages_for(self, word: str) -> list[str]:
        """The vault's languages that are written in a word's script."""
        own = script(word)
        found = [language for language in self.languages if script_of(language) == own]
        return found or [language for language in self.languages if language == UNKNOWN]

    def relatives(self, word: str) -> list[WordForm]:
        """Words that start like a word, hold it, or are part of it.

        They stand in for what a stemmer misses: long chains of suffixes, attached prepositions, and compounds.
        English has few of these, and many short words inside unrelated long ones, so its words are left out.
        """
        languages = [language for language in self.languages_for(word) if language != ENGLISH]
        spelling = plain(word)
        if not languages or len(spelling) < ROOT - 1 or not is_vocabulary(word):
            return []
        stems = {language: plain(stem(word, language)) for language in languages}
        pieces = {START + spelling[:ROOT], *(root for root in stems.values() if len(root) >= ROOT)}
        inner = {spelling[start:end] for end in range(len(spelling) + 1) for start in range(end - ROOT + 1)}
        words = self.vocabulary.containing(pieces, ROOT - 1, LONGEST_WORD, but=ENGLISH)
        words += (found for language in languages for found in self.vocabulary.stemmed(language, inner))
        own = {found.term for found in self.same(word)}
        strengths: dict[str, float] = {}
        for found in words:
            if found.term not in own and found.language in stems:
                strength = _kinship(spelling, stems[found.language], found)
                strengths[found.term] = max(strength, strengths.get(found.term, 0.0))
        counts = _counts(words)
        best = sorted(strengths, key=lambda term: (-strengths[term], -counts[term], term))[:_MOST_RELATIVES]
        return [WordForm(Phrase((term,)), strengths[term], counts[term]) for term in best if strengths[term] >= WEAKEST]

    def _choices(self, word: str) -> list[WordForm]:
        if not is_vocabulary(word):
            return [WordForm(Phrase((plain(word),)), 1.0, None)]
        counts = _counts(self.same(word))
        # Where terms keep their accents, one that has other accents than those typed is probably another word.
        strengths = {term: 1.0 if term in (word, plain(term)) or word == plain(word) else UNACCENTED for term in counts}
        order = sorted(counts, key=lambda term: (-strengths[term], -counts[term], term))
        return [WordForm(Phrase((term,)), strengths[term], counts[term]) for term in order]

    def _completions(self, start: str) -> list[WordForm]:
        """The terms that start so, and those of the words that do: a stem may be shorter than the start."""
        start = plain(start)
        words = self.vocabulary.starting(start, _MOST_COMPLETIONS)
        cut = dict.fromkeys(found.term for found in words if not found.term.startswith(start))
        return [
            WordForm(Phrase((start,), prefix=True), 1.0, None),
            *(WordForm(Phrase((term,)), 1.0, None) for term in cut),
        ]


def _counts(words: Iterable[Word]) -> dict[str, int]:
    counts = defaultdict[str, int](int)
    for _, _, term, parts in {word[1:] for word in words}:
        counts[term] += parts
    return counts


def _kinship(spelling: str, root: str, other: Word) -> float:
    """How likely another word is to mean the same as one with this spelling and stem."""
    strength = 0.0
    shared = sum(takewhile(bool, map(eq, spelling, other.spelling)))
    if shared >= ROOT or shared == min(len(spelling), len(other.spelling)):
        strength = INFLECTED * shared / max(len(root), len(other.term), shared)
    if len(root) >= ROOT and root in other.spelling:
        strength = max(strength, WITHIN)
    if len(other.term) >= ROOT and other.term in spelling:
        strength = max(strength, PART * min(len(other.term) / len(root), 1) ** 0.5)
    return strength
