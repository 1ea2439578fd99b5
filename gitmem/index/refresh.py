"""Bringing the index to a snapshot. Only files whose stamp changed are read, and only new blobs are parsed.

A file is read while the index is locked, so of several processes the last to write has seen the newest bytes.
"""

import sqlite3
from collections.abc import Collection, Mapping
from contextlib import suppress

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.index.cache import Cache
from gitmem.index.tables import listed, restored, stored
from gitmem.store.repository import GIT_FAULTS
from gitmem.store.snapshot import Snapshot, Tree
from gitmem.store.trees import compare
from gitmem.store.worktree import WorkTree
from gitmem.values import Progress, is_note

# Files per transaction: an interrupted first index keeps what it has done, and other processes get their turn.
_BATCH = 1000
_ANNOUNCE_FROM = 50


class Refresh:
    """One catching up."""

    def __init__(self, cache: Cache, snapshot: Snapshot, config: Config, progress: Progress) -> None:
        self._cache = cache
        self._snapshot = snapshot
        self._progress = progress
        self._alias_first = config.alias_first
        self._state: dict[str, str] = dict(cache.rows("SELECT key, value FROM state"))
        self._reparse = self._state.get("alias_first", str(config.alias_first)) != str(config.alias_first)
        self._tip = (snapshot.repo.tip() if isinstance(snapshot, WorkTree) else None) or ""

    def is_complete(self, ignore_stamp: str) -> bool:
        """Whether the index once held every file, under today's settings and ignore rules."""
        return not self._reparse and self._state.get("ignore") == ignore_stamp

    def everything(self, touched: Collection[str]) -> None:
        stamps = self._snapshot.scan()
        ignore_stamp = self._snapshot.ignore_stamp()
        if self._reparse or "alias_first" not in self._state:
            self._start_again()
        known = {restored(path): stamp for path, stamp in self._cache.rows("SELECT path, stamp FROM files")}
        if isinstance(self._snapshot, Tree):  # Its stamps are blob ids, which the index knows too.
            blobs = self._cache.rows("SELECT path, checksum FROM notes")
            known.update((restored(path), blob) for path, blob in blobs)
        changed: dict[str, str | None] = dict.fromkeys(known.keys() - stamps.keys())
        changed.update((path, stamp) for path, stamp in stamps.items() if not stamp or known.get(path) != stamp)
        changed.update((path, "") for path in touched if path in stamps and path not in changed)
        self._apply(changed, ignore_stamp)

    def only(self, stamps: Mapping[str, str | None], ignore_stamp: str) -> None:
        """For a caller who knows that nothing else has changed. None is the stamp of a file that is gone."""
        self._apply(stamps, ignore_stamp)

    def _start_again(self) -> None:
        with self._cache.writing() as db:
            if self._reparse:
                db.execute("UPDATE files SET stamp = ''")
                db.execute("UPDATE notes SET checksum = ''")
                db.execute("DELETE FROM state WHERE key = 'ignore'")
            db.execute("REPLACE INTO state VALUES ('alias_first', ?)", (str(self._alias_first),))

    def _apply(self, changed: Mapping[str, str | None], ignore_stamp: str) -> None:
        state = {"ignore": ignore_stamp, "tip": self._tip}
        if not changed and not self._reparse and state.items() <= self._state.items():
            return
        flipped = self._flipped(ignore_stamp)
        stamps = {**dict.fromkeys(flipped, ""), **changed}
        paths = sorted(stamps)
        for start in range(0, len(paths) or 1, _BATCH):
            with self._cache.writing() as db:
                for done, path in enumerate(paths[start : start + _BATCH], start + 1):
                    self._update(db, path, stamps[path], path in flipped)
                    if len(paths) >= _ANNOUNCE_FROM and (done % 25 == 0 or done == len(paths)):
                        self._progress("Indexing notes", done, len(paths))
                if start + _BATCH >= len(paths):
                    db.executemany("REPLACE INTO state VALUES (?, ?)", state.items())

    def _flipped(self, ignore_stamp: str) -> set[str]:
        """The known files that have become ignored, or have ceased to be."""
        query, values = "SELECT path, ignored FROM files", []
        if self._state.get("ignore") == ignore_stamp and (moved := self._entered_or_left()) is not None:
            query, values = query + " WHERE path IN (SELECT value FROM json_each(?))", [listed(moved)]
        files = ((restored(path), bool(ignored)) for path, ignored in self._cache.rows(query, values))
        return {path for path, ignored in files if self._snapshot.is_ignored(path) != ignored}

    def _entered_or_left(self) -> list[str] | None:
        """The paths that commits added or removed since last time: ignore rules do not hide a committed file."""
        before = self._state.get("tip", "")
        if before == self._tip or not isinstance(self._snapshot, WorkTree):
            return []
        repo = self._snapshot.repo
        with suppress(KeyError, ValueError, *GIT_FAULTS):
            old, new = (Tree(repo, tip or None).id for tip in (before, self._tip))
            return [path for path, was, now in compare(repo, old, new) if not (was and now)]
        return None

    def _update(self, db: sqlite3.Connection, path: str, stamp: str | None, flipped: bool) -> None:
        from gitmem.index import rows

        query = "SELECT id, stamp, ignored, checksum FROM files LEFT JOIN notes USING (id) WHERE files.path = ?"
        known = db.execute(query, (stored(path),)).fetchone()
        file, old_stamp, ignored, old_checksum = known or (None, None, False, None)
        if stamp and stamp == old_stamp and not flipped:
            return  # Another process was quicker.
        if flipped or not known:
            ignored = self._snapshot.is_ignored(path)
        data, checksum = self._read(path, is_note(path) and not ignored)
        if file and (data is None or flipped or not checksum or checksum != old_checksum):
            rows.remove(db, file)
        if data is None:
            db.execute("DELETE FROM files WHERE id = ?", (file,))
            return
        values = (file, stored(path), stamp or "", ignored)
        file = db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", values).lastrowid or 0
        if ignored or (checksum and checksum == old_checksum and not flipped):
            return
        if is_note(path):
            rows.add_note(db, file, path, data, checksum, self._alias_first)
        else:
            rows.add_attachment(db, file, path)

    def _read(self, path: str, wanted: bool) -> tuple[bytes | OSError | None, str]:
        """A file's bytes and checksum; None if it is gone, and no bytes if they are not wanted."""
        try:
            if not wanted:
                return b"" if self._snapshot.exists(path) else None, ""
            data = self._snapshot.read(path)
            return data, "" if data is None else self._snapshot.checksum(path, data)
        except OSError as error:
            return error, ""
        except GitmemError as error:  # A content filter failed.
            return OSError(0, error.message.rstrip(".")), ""
