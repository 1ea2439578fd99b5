"""The tables of the note index, and how values go in and out. Raise VERSION when what is stored changes."""

import json
import re
import sqlite3
from collections.abc import Iterable

from gitmem.index.names import Name, key
from gitmem.index.words import TOKENIZER

VERSION = 6

# A long note is several rows of `parts`, numbered within its file's id. SQLite's highlighter is quadratic in
# the size of a row, and short rows also let one good stretch of a long note rank well.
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
CREATE VIRTUAL TABLE parts USING fts5(
    names, labels, body, respellings, line UNINDEXED, tokenize="{TOKENIZER}"
);
INSERT INTO parts (parts, rank) VALUES ('hashsize', 16777216);
"""
_INSERT_PART = f"""
    INSERT INTO parts (rowid, names, labels, body, respellings, line)
    VALUES ((? << {PART_BITS}) + ?, ?, ?, ?, ?, ?)
"""

# SQLite takes only valid Unicode. Python gives the stray bytes of a file name as surrogates, so those are
# kept in the last private-use plane.
_SHIFT = 0x10F000 - 0xD800

Row = tuple[str | int | None, ...]
Rows = dict[str, list[Row]]
"""One file's rows by table, each without the file's id, which is its first column."""


def insert(db: sqlite3.Connection, file: int, rows: Rows) -> None:
    for table, found in rows.items():
        if found:
            plain = f"INSERT OR IGNORE INTO {table} VALUES (?{', ?' * len(found[0])})"
            db.executemany(_INSERT_PART if table == "parts" else plain, ((file, *row) for row in found))


def remove(db: sqlite3.Connection, file: int) -> None:
    first, last = file << PART_BITS, ((file + 1) << PART_BITS) - 1
    db.execute("DELETE FROM parts WHERE rowid BETWEEN ? AND ?", (first, last))
    db.execute("DELETE FROM notes WHERE id = ?", (file,))
    for table in ("labels", "names", "links", "successors", "citations", "outlines"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def name_rows(names: Iterable[Name]) -> list[Row]:
    return [(name.kind, stored(name.text), stored(key(name.text))) for name in names]


def stored(text: str) -> str:
    return text if text.isascii() else re.sub("[\ud800-\udfff]", lambda c: chr(ord(c[0]) + _SHIFT), text)


def restored(text: str) -> str:
    if text.isascii():
        return text
    return re.sub("[\U0010f000-\U0010f7ff]", lambda c: chr(ord(c[0]) - _SHIFT), text)


def listed(values: Iterable[str]) -> str:
    """Any number of texts as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps([stored(value) for value in values], ensure_ascii=False)
