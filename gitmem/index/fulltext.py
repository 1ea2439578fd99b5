"""Finds terms in the full-text index. Each reaches FTS5 as a quoted string, so none is ever taken for syntax."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitmem.index.cache import AMONG, Cache
from gitmem.index.selection import Selection
from gitmem.index.tables import PART_BITS, restored, stored

_WEIGHTS = "4.0, 1.0, 1.0, 0.5, 0.1"  # in the order of `Terms`
_WITH_NOTES = f"parts CROSS JOIN notes ON notes.id = parts.rowid >> {PART_BITS}"


class Phrase(NamedTuple):
    """Terms that must come in order; with `prefix`, the last may go on."""

    terms: tuple[str, ...]
    prefix: bool = False


class Match(NamedTuple):
    path: str
    part: int
    score: float


class Terms(NamedTuple):
    """The terms of one part, each column with one for each of its words, and one space between them."""

    names: str
    labels: str
    body: str
    pieces: str  # of identifiers
    addresses: str  # of links


class Text(NamedTuple):
    """What a reader sees of one part."""

    line: int  # of the body's start, in the file
    names: str
    labels: str
    body: str
    addresses: str


class FullText:
    """The parts of all notes: which hold some phrases, and what each says."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def size(self) -> int:
        """How many parts there are."""
        return int(self._cache.rows("SELECT count(*) FROM parts_docsize")[0][0])

    def count(self, *groups: Iterable[Phrase]) -> int:
        """How many parts hold a phrase of each group."""
        return int(self._cache.rows("SELECT count(*) FROM parts WHERE parts MATCH ?", (_all(groups),))[0][0])

    def holders(self, phrases: Iterable[Phrase]) -> set[str]:
        """The paths of the notes that contain any of the phrases."""
        rows = self._cache.rows(f"SELECT path FROM {_WITH_NOTES} WHERE parts MATCH ?", (_any(phrases),))
        return {restored(path) for (path,) in rows}

    def best(
        self, groups: Sequence[Iterable[Phrase]], selection: Selection, limit: int, *, named: bool = False
    ) -> list[Match]:
        """The notes that hold a phrase of each group, by the BM25 score of their best part.

        With `named`, the first group's must be among the note's names or labels.
        """
        wanted = "{names labels}: " * named + _all(groups)
        condition, values = selection.condition()
        # Without filters, only the best parts need their note looked up.
        query = f"""
            SELECT path, part, score FROM (
                SELECT parts.rowid AS part, -bm25(parts, {_WEIGHTS}) AS score FROM {_WITH_NOTES if values else "parts"}
                WHERE parts MATCH ? AND {condition} ORDER BY score DESC, part LIMIT ?
            ) CROSS JOIN notes ON id = part >> {PART_BITS} ORDER BY score DESC, path, part
        """
        return self._distinct(query, [wanted, *values], limit)

    def containing(self, text: str, selection: Selection, limit: int) -> list[Match]:
        """Finds notes by a substring, for a query that has no words. This scans every note."""
        condition, values = selection.condition()
        query = f"""
            SELECT path, part, 1.0 + (instr(names, ?) > 0) AS score
            FROM texts CROSS JOIN notes ON notes.id = part >> {PART_BITS}
            WHERE (instr(body, ?) OR instr(names, ?) OR instr(texts.labels, ?)) AND {condition}
            ORDER BY score DESC, path, part LIMIT ?
        """
        return self._distinct(query, [*[text] * 4, *values], limit)

    def parts_of(self, path: str) -> list[int]:
        query = f"""
            SELECT part.id FROM notes JOIN parts_docsize AS part
            ON part.id >= notes.id << {PART_BITS} AND part.id < (notes.id + 1) << {PART_BITS} WHERE path = ?
            ORDER BY part.id
        """
        return [part for (part,) in self._cache.rows(query, (stored(path),))]

    def bodies(self, path: str) -> list[tuple[str, str, str]]:
        """A note's checksum and title with the text of each part. One query reads them, so they agree."""
        query = f"""
            SELECT checksum, title, body FROM notes CROSS JOIN texts
            ON part >= id << {PART_BITS} AND part < (id + 1) << {PART_BITS} WHERE path = ? ORDER BY part
        """
        return self._cache.rows(query, (stored(path),))

    def terms(self, parts: Iterable[int]) -> dict[int, Terms]:
        """The terms of each part. A part that another process has just removed is left out, as in `texts`."""
        rows = self._cache.rows(f"SELECT rowid, * FROM parts WHERE rowid {AMONG}", (str(list(parts)),))
        return {part: Terms._make(columns) for part, *columns in rows}

    def texts(self, parts: Iterable[int]) -> dict[int, Text]:
        rows = self._cache.rows(f"SELECT * FROM texts WHERE part {AMONG}", (str(list(parts)),))
        return {part: Text._make(columns) for part, *columns in rows}

    def _distinct(self, query: str, values: list[str], limit: int) -> list[Match]:
        reach = 2 * limit
        while True:
            rows = self._cache.rows(query, [*values, reach])
            found: dict[str, Match] = {}
            for path, part, score in rows:
                found.setdefault(path, Match(restored(path), part, score))
            if len(found) >= limit or len(rows) < reach:
                return list(found.values())[:limit]
            reach *= 8


def _all(groups: Iterable[Iterable[Phrase]]) -> str:
    return " AND ".join(f"({_any(group)})" for group in groups)


def _any(phrases: Iterable[Phrase]) -> str:
    """Terms hold only letters, digits and marks. The empty phrase matches nothing."""
    return " OR ".join(f'"{" ".join(terms)}"' + "*" * prefix for terms, prefix in phrases) or '""'
