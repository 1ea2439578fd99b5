"""A query's text as terms. Any string is a query: the only syntax is a pair of quotes, and `*` after a word."""

import re
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

from gitmem.index import function_words
from gitmem.index.languages import ENGLISH, filler
from gitmem.index.letters import UNSPACED, caseless, is_unspaced, plain, spans, words
from gitmem.index.words import identifier_pieces, searchable
from gitmem.search import english

_MAX_TERMS = 128  # an agent may pass a whole prompt
_MAX_LENGTH = 20_000
_MAX_PHRASE = 60  # words
_LONGEST_UNSPACED_WORD = 8  # characters; a longer run is a sentence
_PART_WEIGHT, _FILLER_WEIGHT = 0.5, 0.2
_QUOTED = r'["“„«]([^"“”„«»]*)["”“»]'
_POSSESSIVE = r"(?<=\w)'[sS]$"

Words = tuple[str, ...]
"""Caseless words that must come in order."""


@dataclass(frozen=True)
class Term:
    """One term of a query. Any of its spellings matches."""

    spellings: tuple[Words, ...]
    weight: float = 1.0
    required: bool = False
    prefix: bool = False
    is_subject: bool = True
    """Whether it says what the query is about. If not, it only helps to put the notes in order."""
    typed: str | None = None
    """For an ordinary word, which may be misspelt or inflected: the word as the query has it."""
    is_exact: bool = False
    """For an identifier, or a word of one or of a quotation. It is never corrected."""


@dataclass(frozen=True)
class Query:
    """A parsed query: its text and its terms."""

    text: str
    terms: tuple[Term, ...]  # none when the text has no words, as with `->` or an emoji

    @classmethod
    def parse(cls, text: str, languages: Collection[str] = ()) -> "Query":
        """Parses a query. `languages` are those of the notes; their function words count for little."""
        text = " ".join(searchable(text[:_MAX_LENGTH]).split())
        pieces = re.split(_QUOTED, text)
        # In a question, quotes only mark a title or a saying, which the notes may word otherwise.
        required = not text.endswith(("?", "？", "؟"))
        phrases = [Term((phrase,), required=required) for phrase in map(_words, pieces[1::2]) if phrase]
        if not required:
            phrases += (term for phrase in phrases[:] for term in _inner_terms(phrase.spellings[0]))
        rest = " ".join(pieces[::2])
        chunks = _chunks(re.sub(english.FRAMES, r"\1", rest)) or _chunks(rest)
        telling = [chunk for chunk in chunks if not _is_english_filler(chunk)]
        terms = [*phrases, *(term for chunk in telling or ([] if phrases else chunks) for term in _terms(chunk))]
        lesser = frozenset[str]().union(*(filler(language) for language in languages if language != ENGLISH))
        weighed = [_as_filler(term) if _is_among(term, lesser) else term for term in terms]
        if not any(term.is_subject for term in weighed):
            weighed = [replace(term, is_subject=True) for term in terms]
        return cls(text, _distinct(weighed))

    @property
    def literal(self) -> str:
        """The substring to search for when the query has no terms."""
        quoted = re.fullmatch(_QUOTED, self.text)
        return quoted[1] if quoted and quoted[1].strip() else self.text

    def loosened(self) -> "Query":
        """For when nothing is found: each ordinary word as the start of a longer one."""

        def loose(term: Term) -> Term:
            first = term.spellings[0]
            is_word = len(first) == 1 and first[0].isalpha() and len(first[0]) > 2 and not term.required
            return replace(term, spellings=(first,), prefix=True, typed=None) if is_word else term

        return replace(self, terms=tuple(map(loose, self.terms)))


def respelt(text: str, corrections: Iterable[Mapping[str, str]]) -> str | None:
    """A query's text with the words that some vaults corrected in it; None if they corrected none."""
    corrected = ChainMap(*map(dict, corrections))
    if not corrected:
        return None
    typed = "|".join(map(re.escape, sorted(corrected, key=len, reverse=True)))
    pattern = rf"{_QUOTED}|(?<![\w`-])(?:{typed})(?![\w-])"
    return re.sub(pattern, lambda found: corrected.get(found[0], found[0]), searchable(text))


def _chunks(text: str) -> list[str]:
    """Splits a query at spaces and strips punctuation. Text in a script without spaces is split from its neighbours."""
    if not text.isascii():
        text = re.sub(f"[{UNSPACED}]+", r" \g<0> ", text.replace("’", "'"))
    chunks = re.split(r'[\s,;|"()\[\]{}<>—…，、；،؛]+', text)
    trimmed = (re.sub(_POSSESSIVE, "", chunk.strip(".:!?¿¡'“”‘«»„。？！：؟।")) for chunk in chunks)
    return [chunk for chunk in trimmed if _words(chunk)]


def _words(text: str) -> Words:
    return tuple(filter(plain, map(caseless, words(text.lower()))))[:_MAX_PHRASE]


def _is_english_filler(chunk: str) -> bool:
    # In capitals, `IT`, `US` and `WHO` are names.
    return chunk.lower() in filler(ENGLISH) and chunk not in ("IT", "US", "WHO")


def _is_among(term: Term, listed: Collection[str]) -> bool:
    return (term.typed is not None or term.weight < 1) and " ".join(term.spellings[0]) in listed


def _as_filler(term: Term) -> Term:
    return replace(term, weight=term.weight * _FILLER_WEIGHT, is_subject=False, typed=None, is_exact=False)


def _terms(chunk: str) -> Iterator[Term]:
    if is_unspaced(chunk):
        yield from _unspaced_terms(chunk)
        return
    whole, typed = _words(chunk), words(chunk)
    if chunk.endswith("*") and not chunk.startswith("*"):
        yield Term((whole,), prefix=True)
    elif len(whole) == 1:
        pieces = [] if chunk.endswith(("+", "#")) else identifier_pieces(chunk)
        others = [*map(_words, pieces), *((form,) for form in english.forms(whole[0]))]
        # A digit, a capital after the first letter, or backticks make an identifier.
        is_ordinary = (
            [chunk] == typed and not pieces and not re.search(r"[\d+#]", chunk) and chunk[1:] == chunk[1:].lower()
        )
        yield Term(
            tuple(dict.fromkeys([whole, *others])), typed=chunk if is_ordinary else None, is_exact=not is_ordinary
        )
    elif "'".join(typed) == chunk:  # The short part of `l'école` or `Ankara'da` is grammar.
        yield Term((whole,), _FILLER_WEIGHT, is_subject=False)
        yield from _terms(max(typed, key=lambda word: (word[0].isupper() and len(word) > 2, len(word))))
    else:
        is_name = re.fullmatch(r"[A-Za-z_-]+", chunk.strip("`"))  # `get_user` is `getUser`, and `e-mail` is `email`.
        spellings = (whole, ("".join(whole),)) if is_name else (whole,)
        # A compound of plain words, unlike `ADR-007`, is sought by its parts as well.
        is_compound = re.fullmatch(r"[^\W\d_]+([-/][^\W\d_]+)+", chunk)
        yield Term(spellings)
        yield from _inner_terms(whole) if is_compound else ()


def _inner_terms(phrase: Words) -> list[Term]:
    telling = [word for word in phrase if len(word) > 2 and not _is_english_filler(word)] if len(phrase) > 1 else []
    return [Term(((word,),), _PART_WEIGHT, is_exact=True) for word in telling]


def _unspaced_terms(run: str) -> Iterator[Term]:
    """Where its words end is unknown, so each pair of neighbours is sought; a short run counts whole as well."""
    letters = _words(run)
    if len(letters) <= _LONGEST_UNSPACED_WORD:
        yield Term((letters,), is_subject=len(letters) <= 2)
    grammar = "|".join(function_words.UNSPACED.split())
    blanked = re.sub(grammar, lambda found: " " * len(found[0]), run)
    places = spans(run, range(_MAX_TERMS)).values() if len(letters) > 2 else []
    for (start, _), (_, end) in pairwise(places):
        pair = Term((_words(run[start:end]),), _PART_WEIGHT)
        yield _as_filler(pair) if " " in blanked[start:end] else pair


def _distinct(terms: list[Term]) -> tuple[Term, ...]:
    first: dict[tuple[bool, frozenset[Words]], Term] = {}
    for term in terms:
        first.setdefault((term.prefix, frozenset(term.spellings)), term)
    return tuple(first.values())[:_MAX_TERMS]
