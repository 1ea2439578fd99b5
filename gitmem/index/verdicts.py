"""Remembers how each source compared with the code, for as long as the files that decided it are untouched."""

import json
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gitmem.index.cache import Cache
from gitmem.index.tables import listed, restored, stored
from gitmem.store.worktree import file_stamp

_VERSION = 1
_SCHEMA = "CREATE TABLE verdicts (key TEXT PRIMARY KEY, verdict TEXT) WITHOUT ROWID;\n"


class Verdict(NamedTuple):
    state: str
    path: str | None
    """Where the cited file is."""
    stamps: dict[str, str]
    """The files that it depends on, each with its stamp from before it was read."""


class Verdicts:
    """A cache that spares a warm read all parsing, and every git process."""

    def __init__(self, folder: Path) -> None:
        self._cache = Cache(folder / "code.db", _SCHEMA, _VERSION)

    def get(self, keys: Iterable[str]) -> dict[str, Verdict]:
        query = "SELECT key, verdict FROM verdicts WHERE key IN (SELECT value FROM json_each(?))"
        return {restored(key): Verdict(*json.loads(text)) for key, text in self._cache.rows(query, (listed(keys),))}

    def put(self, verdicts: Mapping[str, Verdict]) -> None:
        """Stores verdicts, except those on files that are too fresh for their stamps to be trusted."""
        if rows := [(stored(key), json.dumps(each)) for key, each in verdicts.items() if all(each.stamps.values())]:
            self._cache.reopen_if_replaced()
            with self._cache.writing() as db:
                db.executemany("REPLACE INTO verdicts VALUES (?, ?)", rows)

    def close(self) -> None:
        self._cache.close()


def stamp_of(file: str) -> str:
    try:
        found = os.stat(file)
    except (OSError, ValueError):
        return "absent"
    stamp = file_stamp(found, time.time_ns())
    return stamp and f"{stamp}:{found.st_ino}"
