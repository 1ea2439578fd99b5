"""Every word of the indexed notes, with its language, its term, and the number of parts that hold it."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable
from typing import Any, NamedTuple

from gitmem.index.cache import AMONG, Cache
from gitmem.index.letters import spellings

START, END = "^", "$"
"""Stand for a word's ends in `Vocabulary.containing`."""

SCHEMA = """
CREATE TABLE words (
    id INTEGER PRIMARY KEY, spelling TEXT, word TEXT, language TEXT, term TEXT, parts INTEGER,
    UNIQUE (spelling, word, language)
);
CREATE INDEX words_by_term ON words (language, term);
CREATE VIRTUAL TABLE word_pieces USING fts5(spelling, content='', columnsize=0, tokenize='trigram case_sensitive 1');
"""
_COLUMNS = "words.spelling, word, language, term, parts"
_PIECES = f"id, '{START}' || spelling || '{END}' FROM words"
_LAST_LETTER = "\U0010ffff"


class Word(NamedTuple):
    spelling: str  # plain; `tür` has two rows, `tur` and `tuer`
    word: str
    language: str
    term: str
    parts: int


class Vocabulary:
    """Looks words up by spelling, by stem, and by the letters in them."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def languages(self) -> list[str]:
        # Each step is one look-up in the index, where DISTINCT would read all of it.
        query = """
            WITH RECURSIVE found (language) AS (
                SELECT min(language) FROM words UNION ALL
                SELECT (SELECT min(language) FROM words WHERE language > found.language) FROM found
                WHERE language IS NOT NULL
            ) SELECT language FROM found WHERE language IS NOT NULL
        """
        return [language for (language,) in self._cache.rows(query)]

    def size(self, most: int) -> int:
        """How many words there are, counted up to some number."""
        return int(self._cache.rows("SELECT count(*) FROM (SELECT 1 FROM words LIMIT ?)", (most,))[0][0])

    def spelt(self, texts: Iterable[str]) -> list[Word]:
        return self._words(f"words WHERE spelling {AMONG}", _listed(texts))

    def stemmed(self, language: str, terms: Iterable[str]) -> list[Word]:
        return self._words(f"words WHERE language = ? AND term {AMONG}", language, _listed(terms))

    def counts(self, languages: Iterable[str], terms: Iterable[str]) -> dict[str, int]:
        """About how many parts hold each term. One that no part holds is left out."""
        query = f"SELECT term, sum(parts) FROM words WHERE language {AMONG} AND term {AMONG} GROUP BY term"
        return dict(self._cache.rows(query, (_listed(languages), _listed(terms))))

    def starting(self, start: str, limit: int) -> list[Word]:
        """The commonest words that start so."""
        clauses = "words WHERE spelling BETWEEN ? AND ? ORDER BY parts DESC, spelling, word, language LIMIT ?"
        return self._words(clauses, start, start + _LAST_LETTER, limit)

    def containing(self, pieces: Iterable[str], shortest: int, longest: int, but: str = "") -> list[Word]:
        """The words of a certain length that hold one of some runs of three letters or more, in `but` no language."""
        clauses = """
            word_pieces CROSS JOIN words ON id = word_pieces.rowid
            WHERE word_pieces MATCH ? AND length(words.spelling) BETWEEN ? AND ? AND language != ?
        """
        return self._words(clauses, " OR ".join(f'"{piece}"' for piece in pieces), shortest, longest, but)

    def _words(self, clauses: str, *values: Any) -> list[Word]:
        return list(map(Word._make, self._cache.rows(f"SELECT {_COLUMNS} FROM {clauses}", values)))


def record(db: sqlite3.Connection, changes: Counter[str]) -> None:
    """Add to the counts of some of `Analysed.entries`, or take from them. A word that no part holds is dropped."""
    entries = ((entry.split(" "), change) for entry, change in changes.items() if change)
    rows = sorted(
        (spelling, word, language, term, change)
        for (word, language, term), change in entries
        for spelling in spellings(word)
    )
    (last,) = db.execute("SELECT coalesce(max(id), 0) FROM words").fetchone()
    add = "ON CONFLICT (spelling, word, language) DO UPDATE SET parts = parts + excluded.parts"
    db.executemany(f"INSERT INTO words VALUES (NULL, ?, ?, ?, ?, ?) {add}", rows)
    db.execute(f"INSERT INTO word_pieces (rowid, spelling) SELECT {_PIECES} WHERE id > ?", (last,))
    if fewer := [row[0] for row in rows if row[-1] < 0]:
        gone, values = f"WHERE spelling {AMONG} AND parts <= 0", (_listed(fewer),)
        db.execute(f"INSERT INTO word_pieces (word_pieces, rowid, spelling) SELECT 'delete', {_PIECES} {gone}", values)
        db.execute(f"DELETE FROM words {gone}", values)


def _listed(texts: Iterable[str]) -> str:
    return json.dumps(list(texts), ensure_ascii=False)
