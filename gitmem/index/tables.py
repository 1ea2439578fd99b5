"""The tables of the note index, and how values are kept in them. Raise VERSION whenever what is stored changes."""

import json
from collections.abc import Iterable

from gitmem.index.words import TOKENIZER

VERSION = 1

# A long note is several rows of `parts`, numbered within its file's id. SQLite's highlighter is quadratic in the
# size of a row, and a short row also lets one good stretch of a long note rank well.
PART_BITS = 13

SCHEMA = f"""
CREATE TABLE state (key TEXT PRIMARY KEY, value TEXT) WITHOUT ROWID;
CREATE TABLE files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, ignored INTEGER);
CREATE TABLE notes (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, checksum TEXT, title TEXT, type TEXT, status TEXT, authority TEXT,
    layer TEXT, valid_until TEXT, tags TEXT, problem TEXT
);
CREATE TABLE labels (file INTEGER, key TEXT, value TEXT, PRIMARY KEY (file, key, value)) WITHOUT ROWID;
CREATE INDEX labels_by_value ON labels (key, value);
CREATE TABLE names (file INTEGER, kind TEXT, name TEXT, key TEXT, PRIMARY KEY (file, kind, name)) WITHOUT ROWID;
CREATE INDEX names_by_key ON names (key);
CREATE TABLE links (
    file INTEGER, place INTEGER, key TEXT, concept TEXT, target TEXT, anchor TEXT, alias TEXT, embed INTEGER,
    relation TEXT, line INTEGER, PRIMARY KEY (file, place)
) WITHOUT ROWID;
CREATE INDEX links_by_key ON links (key, concept);
CREATE TABLE outlines (file INTEGER PRIMARY KEY, sections TEXT);
CREATE VIRTUAL TABLE parts USING fts5(names, labels, body, respellings, line UNINDEXED, tokenize="{TOKENIZER}");
INSERT INTO parts (parts, rank) VALUES ('hashsize', 8388608);
"""

# SQLite takes only valid Unicode. Python gives the stray bytes of a file name as surrogates, so those are kept in
# the last private-use plane.
_SHIFT = 0x10F000 - 0xD800


def stored(text: str) -> str:
    if text.isascii():
        return text
    return "".join(chr(ord(char) + _SHIFT) if "\ud800" <= char <= "\udfff" else char for char in text)


def restored(text: str) -> str:
    if text.isascii() or max(text) < "\U0010f000":
        return text
    return "".join(chr(ord(char) - _SHIFT) if "\U0010f000" <= char <= "\U0010f7ff" else char for char in text)


def listed(values: Iterable[str]) -> str:
    """Any number of texts as one parameter, for `IN (SELECT value FROM json_each(?))`."""
    return json.dumps([stored(value) for value in values], ensure_ascii=False)


def part_range(file: int) -> tuple[int, int]:
    return file << PART_BITS, ((file + 1) << PART_BITS) - 1
