"""The tables of the note index, and how values go in and out. Raise VERSION when what is stored changes."""

import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from gitmem.index import vocabulary
from gitmem.index.cache import Cache
from gitmem.index.languages import EDITION
from gitmem.index.names import Name, key
from gitmem.index.words import analyse

VERSION = 9

# A long note is several parts, numbered within its file's id, so that one good stretch of it can rank well.
# `texts` has what a reader sees of each part, and `parts` its terms.
PART_BITS = 13

SCHEMA = f"""
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, ignored INTEGER);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, checksum TEXT, title TEXT, type TEXT, status TEXT,
    authority TEXT, layer TEXT, valid_until TEXT, tags TEXT, problem TEXT
);
CREATE TABLE labels (file INTEGER, key TEXT, value TEXT, PRIMARY KEY (file, key, value)) WITHOUT ROWID;
CREATE INDEX labels_by_value ON labels (key, value);
CREATE TABLE heads (file INTEGER PRIMARY KEY, metadata TEXT);
CREATE TABLE names (
    file INTEGER, kind TEXT, name TEXT, key TEXT, PRIMARY KEY (file, kind, name)
) WITHOUT ROWID;
CREATE INDEX names_by_key ON names (key);
CREATE TABLE links (
    file INTEGER, place INTEGER, key TEXT, concept TEXT, target TEXT, anchor TEXT, alias TEXT, relation TEXT,
    embed INTEGER, line INTEGER, PRIMARY KEY (file, place)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key, concept);
CREATE TABLE successors (file INTEGER PRIMARY KEY, kind TEXT, target TEXT);
CREATE TABLE citations (
    file INTEGER, place INTEGER, source TEXT, cited TEXT, pins TEXT, PRIMARY KEY (file, place)
) WITHOUT ROWID;
CREATE INDEX citations_by_path ON citations (cited);
CREATE TABLE outlines (file INTEGER PRIMARY KEY, sections TEXT);
CREATE TABLE texts (part INTEGER PRIMARY KEY, line INTEGER, names TEXT, labels TEXT, body TEXT, addresses TEXT);
CREATE VIRTUAL TABLE parts USING fts5(names, labels, body, pieces, addresses, tokenize=ascii);
INSERT INTO parts (parts, rank) VALUES ('hashsize', 16777216);
{vocabulary.SCHEMA}"""
_PART_ID = f"(? << {PART_BITS}) + ?"
_INSERTS = {
    "texts": f"INSERT INTO texts VALUES ({_PART_ID}, ?, ?, ?, ?, ?)",
    "parts": f"INSERT INTO parts (rowid, names, labels, body, pieces, addresses) VALUES ({_PART_ID}, ?, ?, ?, ?, ?)",
}

# SQLite takes only valid Unicode. Python gives the stray bytes of a file name as surrogates, so those are
# kept in the last private-use plane.
_SHIFT = 0x10F000 - 0xD800

Row = tuple[str | int | None, ...]
Rows = dict[str, list[Row]]
"""One file's rows by table, each without the file's id, which is its first column."""


class Writer:
    """Adds and removes files' rows in one transaction, and counts the words that come and go with them."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.words = Counter[Any]()

    def insert(self, file: int, rows: Rows) -> None:
        for table, found in rows.items():
            if table == "words":
                self.words.update(chain.from_iterable(found))
            elif found:
                plain = f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * len(found[0])})"
                self.db.executemany(_INSERTS.get(table, plain), ((file, *row) for row in found))

    def remove(self, file: int) -> None:
        parts = file << PART_BITS, ((file + 1) << PART_BITS) - 1
        for texts in self.db.execute(
            "SELECT names, labels, body, addresses FROM texts WHERE part BETWEEN ? AND ?", parts
        ):
            self.words.subtract(analyse(*texts).entries)
        self.db.execute("DELETE FROM texts WHERE part BETWEEN ? AND ?", parts)
        self.db.execute("DELETE FROM parts WHERE rowid BETWEEN ? AND ?", parts)
        self.db.execute("DELETE FROM notes WHERE id = ?", (file,))
        for table in ("labels", "heads", "names", "links", "successors", "citations", "outlines"):
            self.db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def open_cache(file: Path, more_tables: str = "") -> Cache:
    return Cache(file, SCHEMA + more_tables, VERSION << 16 | EDITION)


@contextmanager
def writing(cache: Cache) -> Iterator[Writer]:
    with cache.writing() as db:
        writer = Writer(db)
        yield writer
        vocabulary.record(db, writer.words)


def name_rows(names: Iterable[Name]) -> list[Row]:
    return [(name.kind, stored(name.text), stored(key(name.text))) for name in names]


def stored(text: str) -> str:
    return text if text.isascii() else re.sub("[\ud800-\udfff]", lambda c: chr(ord(c[0]) + _SHIFT), text)


def restored(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("[\U0010f000-\U0010f7ff]", lambda c: chr(ord(c[0]) - _SHIFT), text)


def listed(values: Iterable[str]) -> str:
    """Encodes any number of texts as one SQL parameter, a JSON list."""
    return json.dumps([stored(value) for value in values], ensure_ascii=False)
