"""Finding words in the index. Every text reaches FTS5 as a quoted string, so none is ever taken for syntax."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gitmem.index.cache import Cache
from gitmem.index.selection import Selection
from gitmem.index.tables import PART_BITS, restored, stored
from gitmem.index.words import CLOSE, OPEN

_WEIGHTS = "4.0, 1.0, 1.0, 0.5"  # names, labels, body, respellings
_WITH_NOTES = f"parts CROSS JOIN notes ON notes.id = parts.rowid >> {PART_BITS}"


class Phrase(NamedTuple):
    """Searchable text whose words must come in order; with `prefix`, the last may go on."""

    text: str
    prefix: bool = False


class Match(NamedTuple):
    path: str
    part: int
    score: float


class Part(NamedTuple):
    """A stretch of a note, with each match between OPEN and CLOSE."""

    names: str
    labels: str
    body: str
    respellings: str
    line: int  # of the body's start, in the file


class FullText:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def size(self) -> int:
        """How many parts there are."""
        return int(self._cache.rows("SELECT count(*) FROM parts_docsize")[0][0])

    def count(self, phrases: Iterable[Phrase]) -> int:
        """How many parts hold one of some phrases."""
        return int(self._cache.rows("SELECT count(*) FROM parts WHERE parts MATCH ?", (_any(phrases),))[0][0])

    def holders(self, phrases: Iterable[Phrase]) -> set[str]:
        """The notes that hold one of some phrases."""
        rows = self._cache.rows(f"SELECT path FROM {_WITH_NOTES} WHERE parts MATCH ?", (_any(phrases),))
        return {restored(path) for (path,) in rows}

    def best(self, phrases: Iterable[Phrase], selection: Selection, limit: int) -> list[Match]:
        """The notes that hold any of some phrases, by the BM25 score of their best part."""
        condition, values = selection.condition()
        query = f"""
            SELECT path, parts.rowid, -bm25(parts, {_WEIGHTS}) AS score FROM {_WITH_NOTES}
            WHERE parts MATCH ? AND {condition} ORDER BY score DESC, path, parts.rowid LIMIT ?
        """
        return self._distinct(query, [_any(phrases), *values], limit)

    def containing(self, text: str, selection: Selection, limit: int) -> list[Match]:
        """The notes that hold some text that has no words. This reads every note."""
        condition, values = selection.condition()
        query = f"""
            SELECT path, parts.rowid, 1.0 + (instr(names, ?) > 0) AS score FROM {_WITH_NOTES}
            WHERE (instr(body, ?) OR instr(names, ?) OR instr(parts.labels, ?)) AND {condition}
            ORDER BY score DESC, path, parts.rowid LIMIT ?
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
        """A note's checksum and title with the text of each part, all from one moment."""
        query = f"""
            SELECT checksum, title, body FROM notes CROSS JOIN parts
            ON parts.rowid >= id << {PART_BITS} AND parts.rowid < (id + 1) << {PART_BITS}
            WHERE path = ? ORDER BY parts.rowid
        """
        return self._cache.rows(query, (stored(path),))

    def marked(self, phrases: Sequence[Phrase], parts: Iterable[int]) -> dict[int, Part]:
        """Some parts, with the phrases marked. One that another process has just removed is left out."""
        marks = ", ".join(f"highlight(parts, {column}, '{OPEN}', '{CLOSE}')" for column in range(4))
        wanted = set(parts)
        rows = []
        if phrases and wanted:
            # The `+` makes this one pass over the matches, where a look-up for each part would expand prefixes anew.
            query = f"""
                SELECT rowid, {marks}, line FROM parts
                WHERE parts MATCH ? AND rowid BETWEEN ? AND ? AND +rowid IN (SELECT value FROM json_each(?))
            """
            rows = self._cache.rows(query, (_any(phrases), min(wanted), max(wanted), str(list(wanted))))
        if rest := wanted - {row[0] for row in rows}:
            query = "SELECT rowid, * FROM parts WHERE rowid IN (SELECT value FROM json_each(?))"
            rows += self._cache.rows(query, (str(list(rest)),))
        return {part: Part(*columns) for part, *columns in rows}

    def _distinct(self, query: str, values: list[str], limit: int) -> list[Match]:
        reach = 4 * limit
        while True:
            rows = self._cache.rows(query, [*values, reach])
            found: dict[str, Match] = {}
            for path, part, score in rows:
                found.setdefault(path, Match(restored(path), part, score))
            if len(found) >= limit or len(rows) < reach:
                return list(found.values())[:limit]
            reach *= 8


def _any(phrases: Iterable[Phrase]) -> str:
    return " OR ".join('"' + text.replace('"', '""') + ('"*' if prefix else '"') for text, prefix in phrases)
