"""Turns a stretch of a note into the terms that the full-text index holds: one stem for each word, in order."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from gitmem.index.languages import language_of, languages_of, stem
from gitmem.index.letters import caseless, plain, words

NO_TERM = "_"  # parts two names, and keeps the place of a word that folds to nothing, such as a stray accent
LONGEST_WORD = 60

_CAMEL_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_FROM_FIRST_HUMP = r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*"  # A capital first is fast.
_SIGNED = r"\b([A-Za-z]{2,})(?:\+\+|#)(?![\w+#])"
_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_MOST_REMEMBERED = 50_000  # words, about 12 MB


class Analysed(NamedTuple):
    columns: list[str]
    """The terms of names, labels, body, the pieces of identifiers, and addresses, with spaces between."""
    entries: list[str]
    """For the vocabulary: `WORD LANGUAGE TERM` for each word, once."""


def searchable(text: str) -> str:
    """Text as the index keeps it, on the same lines."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:  # the colours of a pasted log, which would join the word after them
        text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    text = text.replace("\0", " ")
    return text if text.isascii() else unicodedata.normalize("NFC", re.sub("[\ud800-\udfff]", " ", text))


def analyse(names: str, labels: str, body: str, addresses: str) -> Analysed:
    """Splits texts into the terms to index. Each word is stemmed in the language that the texts show for its script."""
    pieces = " ".join(identifier_pieces(f"{names}\n{labels}\n{body}"))
    columns = [words(text.lower()) for text in (names, labels, body, pieces, addresses)]
    seen = set().union(*columns[:3])
    lexicon = _lexicon(languages_of(seen))
    if len(lexicon) > _MOST_REMEMBERED:
        _lexicon.cache_clear()
    each_name = (words(name) for name in names.lower().split("\n"))
    terms = [f" {NO_TERM} ".join(" ".join(map(lexicon.__getitem__, name)) for name in each_name if name)]
    terms += (" ".join(map(lexicon.__getitem__, column)) for column in columns[1:])
    return Analysed(terms, list(set(filter(None, map(lexicon.entries.get, seen.union(*columns[3:]))))))


def is_vocabulary(word: str) -> bool:
    """Whether a caseless word has forms and spellings. Numbers, hashes and the like are only ever themselves."""
    return 0 < len(word) <= LONGEST_WORD and (word.isalpha() or not any(map(str.isdigit, word))) and bool(plain(word))


def identifier_pieces(text: str) -> list[str]:
    """The words inside a text's identifiers: `get User` for `getUser`, and `Notepad` for `Notepad++`."""
    found = re.findall(_SIGNED, text) if "++" in text or re.search(r"#(?<=[A-Za-z]#)", text) else []
    for tail in re.finditer(_FROM_FIRST_HUMP, text):
        before = text[max(tail.start() - LONGEST_WORD, 0) : tail.start()]
        name = before[len(before.rstrip(_ALPHANUMERIC)) :] + tail[0]
        if len(name) < LONGEST_WORD:
            found.append(re.sub(_CAMEL_HUMP, " ", name))
    return list(dict.fromkeys(found))


class _Lexicon(dict[str, str]):
    """Gives the term of a word in a text of certain languages, and remembers it."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._languages = languages
        self.entries: dict[str, str] = {}

    def __missing__(self, written: str) -> str:
        word = caseless(written)
        if is_vocabulary(word):
            language = language_of(word, self._languages)
            term = stem(word, language)
            self.entries[written] = f"{word} {language} {term}"
        else:
            term = plain(word) or NO_TERM
        self[written] = term
        return term


_lexicon = lru_cache(maxsize=8)(_Lexicon)
