"""A query's text as terms. Any string is a query: the only syntax is a pair of quotes, and `*` after a word."""

import re
import unicodedata
from dataclasses import dataclass, replace
from itertools import pairwise

from gitmem.index.fulltext import Phrase
from gitmem.index.words import UNSPACED, readable, respellings, searchable
from gitmem.search import english

_MAX_TERMS = 48  # an agent may pass a whole prompt
_MAX_LENGTH = 20_000
_MAX_PHRASE = 300
_QUOTED = r'["“„«]([^"“”„«»]*)["”“»]'
_LETTER = r"[^\W_]"
_POSSESSIVE = r"(?<=\w)'[sS]$"


@dataclass(frozen=True)
class Term:
    """One thing sought, which any of its spellings satisfies."""

    spellings: tuple[Phrase, ...]
    weight: float = 1.0
    required: bool = False


@dataclass(frozen=True)
class Query:
    text: str
    terms: tuple[Term, ...]  # none when the text has no words, as with `->` or an emoji

    @classmethod
    def parse(cls, text: str) -> "Query":
        text = unicodedata.normalize("NFC", " ".join(readable(searchable(text[:_MAX_LENGTH])).split()))
        pieces = re.split(_QUOTED, text)
        # In a question, quotes only mark a title or a saying, which the notes may word otherwise.
        required = not text.endswith(("?", "？"))
        phrases = [Term((_phrase(quoted),), 1.0, required) for quoted in pieces[1::2] if _has_words(quoted)]
        rest = " ".join(pieces[::2])
        words = _words(re.sub(english.FRAMES, r"\1", rest)) or _words(rest)
        telling = [word for word in words if not _is_filler(word)]
        terms = [*phrases, *(term for word in telling or ([] if phrases else words) for term in _terms(word))]
        return cls(text, _distinct(terms))

    @property
    def literal(self) -> str:
        """What is sought when there are no terms."""
        quoted = re.fullmatch(_QUOTED, self.text)
        return searchable(quoted[1] if quoted and quoted[1].strip() else self.text)

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for term in self.terms for phrase in term.spellings]

    def loosened(self) -> "Query":
        """For when nothing is found: each plain word as the start of a longer one."""

        def loose(term: Term) -> Term:
            text = term.spellings[0].text
            is_word = text.isalpha() and len(text) > 2 and not term.required
            return replace(term, spellings=(Phrase(text, prefix=True),)) if is_word else term

        return replace(self, terms=tuple(map(loose, self.terms)))


def _words(text: str) -> list[str]:
    """What is between spaces, less the punctuation around it; text of an unspaced script stands apart."""
    if not text.isascii():
        text = re.sub(f"[{UNSPACED}]+", r" \g<0> ", text.replace("’", "'"))
    chunks = re.split(r'[\s,;|"()\[\]{}<>—…]+', text)
    trimmed = (re.sub(_POSSESSIVE, "", chunk.strip(".:!?¿¡'`“”‘«»")) for chunk in chunks)
    return [word for word in trimmed if _has_words(word)]


def _has_words(text: str) -> bool:
    return re.search(_LETTER, text) is not None


def _is_filler(word: str) -> bool:
    # In capitals, `IT`, `US` and `WHO` are names.
    return word.lower() in english.FILLER and word not in ("IT", "US", "WHO")


def _terms(word: str) -> list[Term]:
    if not word.isascii() and re.match(f"[{UNSPACED}]", word):
        return _unspaced_terms(word)
    if word.endswith("*") and not word.startswith("*"):
        return [Term((_phrase(word.rstrip("*"), prefix=True),))]
    others = respellings(searchable(word))
    if re.fullmatch(r"[A-Za-z]{1,9}(\+\+|#)", word):  # `C++` is not `C`.
        return [Term((Phrase(others[0]),))]
    parts = re.findall(f"{_LETTER}+", word)
    if len(parts) > 1:  # `get_user` is `getUser`, and `e-mail` is `email`.
        others = ["".join(parts)] if re.fullmatch(r"[A-Za-z_-]+", word) else []
    spellings = [word, *others, *english.forms(word.lower())]
    terms = [Term(tuple(dict.fromkeys(_phrase(text.lower()) for text in spellings)))]
    if re.fullmatch(r"[^\W\d_]+([-/][^\W\d_]+)+", word):  # A compound of plain words, unlike `ADR-007`.
        terms += (Term((_phrase(part),), 0.5) for part in parts if len(part) > 2 and not _is_filler(part))
    return terms


def _unspaced_terms(run: str) -> list[Term]:
    """Where its words end is unknown, so each pair of neighbours is sought; the whole counts for more."""
    if len(run) <= 2:
        return [Term((_phrase(run),))]
    return [Term((_phrase(run),)), *(Term((_phrase(one + other),), 0.5) for one, other in pairwise(run))]


def _phrase(text: str, prefix: bool = False) -> Phrase:
    return Phrase(searchable(text[:_MAX_PHRASE]), prefix)


def _distinct(terms: list[Term]) -> tuple[Term, ...]:
    first: dict[frozenset[Phrase], Term] = {}
    for term in terms:
        first.setdefault(frozenset(term.spellings), term)
    return tuple(first.values())[:_MAX_TERMS]
