"""Splits text into words, and folds the variants of a letter. Notes and queries go through the same functions."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import islice

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. Where their words end cannot be seen, so each character
# counts as a word, with the marks that sit on it.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_UNSPACED_MARKS = (
    "\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\u0eb1\u0eb4-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d3\uff9e\uff9f"
)
# Each `#` and `+` but those that end a name such as `C#` or `C++`, which is not `C`.
_STRAY = {
    "#": r"#(?!(?<=[A-Za-z]#)(?![^ ]))",
    "+": r"\+(?!(?<=[A-Za-z]\+)\+(?![^ ])|(?<=[A-Za-z]\+\+)(?![^ ]))",
}
_WORD = f"[{UNSPACED}][{_UNSPACED_MARKS}]*|[^ {UNSPACED}]+"
_MAYBE_UNSPACED = "[^\0-\u0dff\u1e00-\u1fff]"  # Unlike `_WORD`, it takes no milliseconds to compile.
_ZERO_WIDTH_SPACE = "\u200b"

# The marks that writers may leave out: accents, the vowels of Hebrew and Arabic, and the nukta of Indic scripts.
_OPTIONAL_MARKS = (
    "[\u0300-\u036f\u0591-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u06d6-\u06ed\u093c\u09bc\u0a3c\u0abc\u0b3c]"
)
# Letters that stand in for one another, though Unicode gives them no decomposition.
_STAND_INS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th", "ґ": "г"}
    | {"ى": "ي", "ی": "ي", "ک": "ك", "ة": "ه", "ە": "ه", "ٱ": "ا", "\u0901": "\u0902"}
    | dict(zip("ךםןףץ", "כמנפצ", strict=True))
)
# How these are written on a keyboard that lacks them.
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe", "đ": "dj"})
# `I` is the capital of two Turkish letters, and Romanian has two codes for each of these.
_SAME_LETTER = {"i\u0307": "i", "ș": "ş", "ț": "ţ", "++": "plusplus", "#": "sharp"}


class _Spaces(dict[int, int]):
    """A table for `str.translate` that turns whatever is no part of a word into a space."""

    def __missing__(self, code: int) -> int:
        letter = chr(code)
        kind = unicodedata.category(letter)
        is_kept = kind[0] in "LNM" or letter in "+#" or (kind == "Cf" and letter != _ZERO_WIDTH_SPACE)
        self[code] = code if is_kept else ord(" ")
        return self[code]


_SPACES = _Spaces()


def words(text: str) -> list[str]:
    text = _only_words(text)
    return text.split() if _is_spaced(text) else re.findall(_WORD, text)


def spans(text: str, numbers: Iterable[int]) -> dict[int, tuple[int, int]]:
    """Where some of `words(text)`, counted from 0, start and end. A number past the last word is left out."""
    text, wanted = _only_words(text), sorted(set(numbers))
    if not _is_spaced(text):
        each = list(islice(re.finditer(_WORD, text), max(wanted, default=0) + 1))
        return {number: each[number].span() for number in wanted if number < len(each)}
    found, passed, rest = {}, 0, text + " "
    for number in wanted:
        *before, rest = rest.split(None, number - passed) or [""]
        if len(before) < number - passed or not rest:
            break
        start, passed = len(text) + 1 - len(rest), number
        found[number] = start, start + rest.index(" ")
    return found


def is_unspaced(word: str) -> bool:
    return not word.isascii() and re.match(f"[{UNSPACED}]", word) is not None


def letters_worth(word: str) -> float:
    """About how many Latin letters would say as much. Han has a sign for a syllable, and some scripts omit vowels."""
    if word.isascii():
        return len(word)
    return sum(3 if "\u3400" <= sign <= "\u9fff" else 1.25 if "\u0590" < sign < "\u0980" else 1 for sign in word)


def caseless(word: str) -> str:
    """A word in Unicode's NFKC case folding, with ASCII digits and no invisible characters. It keeps its accents."""
    if word.isascii() and word.isalnum():
        return word.lower()
    word = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", word).casefold())
    for variant, usual in _SAME_LETTER.items():
        word = word.replace(variant, usual)
    return word if word.isalpha() and "\u0640" not in word else "".join(map(_visible, word))


def plain(word: str) -> str:
    """A caseless word without its accents, and with one letter for all that stand in for it."""
    if word.isascii():
        return word
    bare = re.sub(_OPTIONAL_MARKS, "", unicodedata.normalize("NFD", word))
    return unicodedata.normalize("NFC", bare).translate(_STAND_INS)


def spellings(word: str) -> list[str]:
    """The plain ways to type a caseless word: `tur` and `tuer` for `tür`."""
    return [word] if word.isascii() else list(dict.fromkeys([plain(word), plain(word.translate(_DIGRAPHS))]))


def script(word: str) -> str:
    """Unicode's name for the script of a word's first letter, such as `LATIN`."""
    return "LATIN" if word.isascii() else unicodedata.name(word[0], "").partition(" ")[0]


def _only_words(text: str) -> str:
    """A text of the same length, with a space for every character that is no part of a word."""
    text = text.translate(_SPACES)
    for sign in (sign for sign in "#+" if sign in text):
        text = re.sub(_STRAY[sign], " ", text)
    return text


def _is_spaced(text: str) -> bool:
    return text.isascii() or not re.search(_MAYBE_UNSPACED, text)


def _visible(letter: str) -> str:
    if letter.isdecimal():
        return str(int(letter))
    is_filling = letter == "\u0640" or "\ufe00" <= letter <= "\ufe0f" or letter == "\u20e3"  # tatweel; emoji style
    return letter if unicodedata.category(letter)[0] in "LNM" and not is_filling else ""
