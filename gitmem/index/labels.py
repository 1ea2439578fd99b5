"""The keys and values of all notes' frontmatter."""

import json
from collections.abc import Iterable
from typing import Any

from gitmem.index.cache import Cache
from gitmem.index.selection import BUILT_IN
from gitmem.index.tables import listed, restored, stored


class LabelTable:
    """Looks up frontmatter. Keys are folded, and a nested one is dotted: `owner.team`."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def all_keys(self) -> list[str]:
        # Each step is one look-up in the index, where DISTINCT would read all of it.
        query = """
            WITH RECURSIVE found (key) AS (
                SELECT min(key) FROM labels UNION ALL
                SELECT (SELECT min(key) FROM labels WHERE key > found.key) FROM found WHERE key IS NOT NULL
            ) SELECT key FROM found WHERE key IS NOT NULL
        """
        return [*BUILT_IN, *(restored(key) for (key,) in self._cache.rows(query))]

    def values(self, key: str) -> list[str]:
        """Each value that some note has for a key."""
        query = "SELECT DISTINCT value FROM labels WHERE key = ?"
        if key in BUILT_IN:
            query += f" UNION SELECT {key} FROM notes"
        return [restored(value) for (value,) in self._cache.rows(query, (stored(key),))]

    def frontmatter(self, paths: Iterable[str]) -> dict[str, dict[str, Any]]:
        """The values of some notes as they are written. A note that has none is left out."""
        query = (
            "SELECT path, metadata FROM notes JOIN heads ON file = id WHERE path IN (SELECT value FROM json_each(?))"
        )
        return {restored(path): json.loads(text) for path, text in self._cache.rows(query, (listed(paths),))}
