"""What counts as a word, for notes and queries alike: whatever one side does to text, the other must too.

SQLite's tokeniser does most of it. This adds what it lacks: scripts without spaces, identifiers and some letters.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable
from contextlib import closing

TOKENIZER = "porter unicode61 remove_diacritics 2 categories 'L* N* M* Co'"
GAP = "\x01"  # parts two words, and is taken out again for display
OPEN, CLOSE = "\x02", "\x03"  # around a match

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: each character is indexed as a word, and sought in phrases.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
    "\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
_EMOJI = "\ufe0e\ufe0f\u20e3\U0001f000-\U0001faff"
_RESERVED = "[\0-\x03\ud800-\udfff]"
# With no letter before them, SQLite would make an empty word of these.
_STRAY_ACCENTS = "[\u0300-\u036f](?<![^\\W_].)(?<![\u0300-\u036f].)[\u0300-\u036f]*"
_CAMEL_HUMP = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"
_FROM_FIRST_HUMP = r"[A-Z](?:(?<=[a-z].)|(?<=[A-Z].)(?=[a-z]{2}))[A-Za-z0-9]*"  # A capital first is fast.
_ALPHANUMERIC = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
_LONGEST_NAME = 60
_SIGNED = r"\b([A-Za-z]{1,9})(\+\+|#)(?![\w+#])"
_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ð": "d", "þ": "th"})
# Accents of Latin, Greek and Cyrillic, and the optional vowels of Hebrew and Arabic.
_ACCENTS = "[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u0655]"
_ACCENTED_WORD = rf"(?:[^\W_]|{_ACCENTS}){{2,}}"


def searchable(text: str) -> str:
    """Text as it is indexed, on the same lines."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "\x1b" in text:  # the colours of a pasted log, which would join the word after them
        text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    if text.isascii():
        return re.sub("[\0-\x03]", " ", text) if any(sign in text for sign in "\0\1\2\3") else text
    text = re.sub(_STRAY_ACCENTS, "", unicodedata.normalize("NFC", re.sub(_RESERVED, " ", text)))
    return re.sub(f"[{UNSPACED}{_EMOJI}]+", lambda run: GAP + GAP.join(run[0]) + GAP, text)


def readable(text: str) -> str:
    """Indexed text, as it was written."""
    return text.replace(GAP, "").replace(OPEN, "").replace(CLOSE, "")


def respellings(text: str) -> list[str]:
    """Other forms of a searchable text's words: `get User` for `getUser`, `strasse` for `Straße`, `Csharp`."""
    found: list[str] = []
    if "++" in text or re.search(r"#(?<=[A-Za-z]#)(?![\w+#])", text):
        found += (name + ("sharp" if sign == "#" else "plusplus") for name, sign in re.findall(_SIGNED, text))
    if not text.isascii():
        foreign = " ".join(dict.fromkeys(chunk for chunk in text.split() if not chunk.isascii()))
        found += filter(None, map(_plain, dict.fromkeys(re.findall(_ACCENTED_WORD, foreign))))
    for tail in re.finditer(_FROM_FIRST_HUMP, text):
        before = text[max(tail.start() - _LONGEST_NAME, 0) : tail.start()]
        name = before[len(before.rstrip(_ALPHANUMERIC)) :] + tail[0]
        if len(name) < _LONGEST_NAME:
            found.append(re.sub(_CAMEL_HUMP, " ", name))
    return list(dict.fromkeys(found))


def stems(texts: Iterable[str]) -> dict[str, tuple[str, ...]]:
    """The tokens that the index makes of each searchable text."""
    listed = list(dict.fromkeys(texts))
    tokens: list[list[str]] = [[] for _ in listed]
    with closing(sqlite3.connect(":memory:")) as db:
        db.text_factory = lambda data: data.decode("utf-8", "replace")  # the stemmer can cut a character
        db.execute(f'CREATE VIRTUAL TABLE texts USING fts5(text, tokenize="{TOKENIZER}")')
        db.execute("CREATE VIRTUAL TABLE tokens USING fts5vocab(texts, instance)")
        db.executemany("INSERT INTO texts(rowid, text) VALUES (?, ?)", enumerate(listed))
        for place, token in db.execute("SELECT doc, term FROM tokens ORDER BY doc, offset"):
            tokens[place].append(token or "")
    return dict(zip(listed, map(tuple, tokens), strict=True))


def _plain(word: str) -> str:
    """A word without accents and ligatures; "" if that changes nothing but its case."""
    if word.isascii():
        return ""
    bare = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", word).casefold()).translate(_LETTERS)
    bare = unicodedata.normalize("NFC", bare)
    return "" if bare == word.lower() else bare
