"""Stores the embeddings of each version of a note. They are slow to compute, so old versions' are kept for a while."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from gitmem.index.cache import Cache
from gitmem.index.tables import listed

VERSION = 2
SCHEMA = """
CREATE TABLE vectors (model TEXT, version TEXT, places BLOB, vectors BLOB, UNIQUE (model, version));
"""
_PAGE = 500
_SPARE = 1000  # versions that no note has now, kept for when a branch comes back


class Embedded(NamedTuple):
    version: str
    places: bytes
    vectors: bytes


class VectorStore:
    """The cache of embeddings, by model and by version of a note."""

    def __init__(self, folder: Path) -> None:
        self._cache = Cache(folder / f"vectors-{VERSION}.db", SCHEMA, VERSION)

    def versions(self, model: str) -> set[str]:
        self._cache.reopen_if_replaced()
        return {row[0] for row in self._cache.rows("SELECT version FROM vectors WHERE model = ?", (model,))}

    def add(self, model: str, notes: Iterable[Embedded]) -> None:
        with self._cache.writing() as db:
            db.executemany("REPLACE INTO vectors VALUES (?, ?, ?, ?)", [(model, *note) for note in notes])

    def pages(self, model: str, versions: list[str]) -> Iterator[list[Embedded]]:
        """The vectors of some versions, a few at a time, so that memory does not grow with the vault."""
        query = """
            SELECT version, places, vectors FROM vectors
            WHERE model = ? AND version IN (SELECT value FROM json_each(?))
        """
        for start in range(0, len(versions), _PAGE):
            if rows := self._cache.rows(query, (model, listed(versions[start : start + _PAGE]))):
                yield [Embedded(*row) for row in rows]

    def trim(self, model: str, wanted: Iterable[str]) -> None:
        """Deletes the embeddings of versions that are not wanted, except for the newest few."""
        query = """
            DELETE FROM vectors WHERE rowid IN (
                SELECT rowid FROM vectors WHERE model != ? OR version NOT IN (SELECT value FROM json_each(?))
                ORDER BY rowid DESC LIMIT -1 OFFSET ?
            )
        """
        with self._cache.writing() as db:
            db.execute(query, (model, listed(wanted), _SPARE))

    def close(self) -> None:
        self._cache.close()
