"""Finds the files that the index must read again: those with a new stamp, or whose ignore status has changed."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from gitmem.config import Config
from gitmem.index.cache import Cache
from gitmem.index.tables import listed, restored
from gitmem.store.repository import GIT_FAULTS
from gitmem.store.snapshot import Snapshot, Tree
from gitmem.store.trees import compare
from gitmem.store.worktree import WorkTree
from gitmem.values import Progress


class Refresh:
    """One update of the index to a snapshot."""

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
        known = self._known()
        changed: dict[str, str | None] = {}
        if known != stamps or not all(stamps.values()):
            changed = dict.fromkeys(known.keys() - stamps.keys())
            changed |= {path: stamp for path, stamp in stamps.items() if not stamp or known.get(path) != stamp}
        changed.update((path, "") for path in touched if path in stamps and path not in changed)
        self._apply(changed, ignore_stamp)

    def only(self, stamps: Mapping[str, str | None], ignore_stamp: str) -> None:
        """Updates only these files, for a caller that knows what changed. A deleted file's stamp is None."""
        self._apply(stamps, ignore_stamp)

    def _known(self) -> dict[str, str]:
        """Each file's stamp, fetched as one text, which is quicker than many rows. No path holds `//`."""
        files = "SELECT path, stamp FROM files"
        if isinstance(self._snapshot, Tree):  # Its stamps are blob ids, which the index knows too.
            files = "SELECT files.path, coalesce(checksum, '') AS stamp FROM files LEFT JOIN notes USING (id)"
        (text,) = self._cache.rows(f"SELECT group_concat(path || '//' || stamp, '//') FROM ({files})")[0]
        fields = restored(text).split("//") if text else []
        return dict(zip(fields[::2], fields[1::2], strict=True))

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
        if stamps:
            from gitmem.index.intake import Intake

            Intake(self._snapshot, self._alias_first, stamps, flipped, self._progress).into(self._cache)
        with self._cache.writing() as db:
            db.executemany("REPLACE INTO state VALUES (?, ?)", state.items())

    def _flipped(self, ignore_stamp: str) -> set[str]:
        """The known files that have become ignored, or have ceased to be."""
        query, values = "SELECT path, ignored FROM files", []
        if self._state.get("ignore") == ignore_stamp and (moved := self._entered_or_left()) is not None:
            query, values = query + " WHERE path IN (SELECT value FROM json_each(?))", [listed(moved)]
        files = ((restored(path), bool(ignored)) for path, ignored in self._cache.rows(query, values))
        return {path for path, ignored in files if self._snapshot.is_ignored(path) != ignored}

    def _entered_or_left(self) -> list[str] | None:
        """The paths that commits added or removed since the last update. Ignore rules do not hide a committed file."""
        before = self._state.get("tip", "")
        if before == self._tip or not isinstance(self._snapshot, WorkTree):
            return []
        repo = self._snapshot.repo
        with suppress(KeyError, ValueError, *GIT_FAULTS):
            old, new = (Tree(repo, tip or None).id for tip in (before, self._tip))
            return [path for path, was, now in compare(repo, old, new) if not (was and now)]
        return None
