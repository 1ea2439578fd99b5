"""Tells which languages a text is in, and gives a word's stem in one of them."""

import unicodedata
import zlib
from collections import Counter
from collections.abc import Set
from functools import cache

import Stemmer

from gitmem.index import function_words
from gitmem.index.letters import caseless, plain, script

ENGLISH = "english"
UNKNOWN = "unknown"
EDITION = zlib.crc32(f"{Stemmer.version()} {unicodedata.unidata_version}".encode()) % 2**16
"""Changes with the libraries that decide what a word's stem is."""

# A word is taken to be in its script's language here, unless the text around it shows another.
_USUAL = {
    "LATIN": ENGLISH,
    "CYRILLIC": "russian",
    "GREEK": "greek",
    "ARABIC": "arabic",
    "HEBREW": "hebrew",
    "DEVANAGARI": "hindi",
    "ARMENIAN": "armenian",
    "TAMIL": "tamil",
}
_TONAL = "vietnamese"  # Its accents tell most words apart.
_MOST_LETTER_CLUES = 5


def languages_of(words: Set[str]) -> tuple[str, ...]:
    """The languages of some lower-case words, where they are not the usual ones of their scripts."""
    speakers, text = _speakers(), "".join(words)
    only_english, not_english = _telling_words()
    if text.isascii() and len(words & not_english) <= len(words & only_english):
        return ()  # No language can outvote English.
    votes = Counter(language for word in speakers.keys() & words for language in speakers[word])
    # A stray `de` or `la` among many words shows nothing.
    enough = max(2, min(len(words) // 25, 8))
    shown = {language for language, count in votes.items() if count >= enough}
    if not text.isascii():
        for language, letters in function_words.OWN_LETTERS.items():
            if clues := min(sum(map(text.count, letters)), _MOST_LETTER_CLUES):
                votes[language] += clues
                shown.update([language] if votes[language] >= enough - 1 else [])
    best: dict[str, str] = {}
    for language in sorted(votes, key=lambda language: (-votes[language], language not in _USUAL.values(), language)):
        best.setdefault(script_of(language), language)
    return tuple(sorted(shown.intersection(best.values()).difference(_USUAL.values())))


def language_of(word: str, languages: tuple[str, ...]) -> str:
    """The language of a caseless word in a text for which `languages_of` gave these."""
    own = script(word)
    if not languages:
        return _USUAL.get(own, UNKNOWN)
    return next((language for language in languages if script_of(language) == own), _USUAL.get(own, UNKNOWN))


def stem(word: str, language: str) -> str:
    """What the forms of a caseless word have in common."""
    if language == _TONAL:
        return word
    if stemmer := _stemmer(language):
        return plain(stemmer.stemWord(plain(word) if language == ENGLISH else word)) or plain(word)
    return plain(word)


@cache
def filler(language: str) -> frozenset[str]:
    """A language's function words, caseless."""
    listed = function_words.BY_LANGUAGE.get(language, "").split()
    return frozenset(word if word.isascii() else caseless(word) for word in listed)


@cache
def script_of(language: str) -> str:
    usual = (name for name, spoken in _USUAL.items() if spoken == language)
    return next(usual, None) or next(map(script, function_words.BY_LANGUAGE.get(language, "").split()), "")


@cache
def _speakers() -> dict[str, list[str]]:
    """Each function word, with the languages that have it."""
    found: dict[str, list[str]] = {}
    for language, words in function_words.BY_LANGUAGE.items():
        for word in words.split():
            found.setdefault(word, []).append(language)
    return found


@cache
def _telling_words() -> tuple[set[str], set[str]]:
    """The function words that only English has, and those that it lacks."""
    speakers = _speakers()
    return {word for word in speakers if speakers[word] == [ENGLISH]}, speakers.keys() - filler(ENGLISH)


@cache
def _stemmer(language: str) -> Stemmer.Stemmer | None:
    # Without its cache a stemmer keeps nothing between calls, so threads can share it.
    return Stemmer.Stemmer(language, 0) if language in Stemmer.algorithms() else None
