"""The index of all notes in a snapshot. After `catch_up` it gives the same answers as one built from scratch."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from gitmem.config import Config
from gitmem.index.cache import Cache
from gitmem.index.citations import CitationTable
from gitmem.index.fulltext import FullText
from gitmem.index.labels import LabelTable
from gitmem.index.links import LinkTable
from gitmem.index.refresh import Refresh
from gitmem.index.selection import COLUMNS, Selection, Summary
from gitmem.index.tables import VERSION, listed, open_cache, restored, stored
from gitmem.index.vocabulary import Vocabulary
from gitmem.store.snapshot import Snapshot
from gitmem.store.worktree import WorkTree
from gitmem.values import Progress

if TYPE_CHECKING:
    from gitmem.store.watch import Watch

FILE = f"notes-{VERSION}.db"  # Two releases on one machine must not keep rebuilding each other's index.

_WATCH_FROM = 500  # files; a scan of fewer takes no longer than asking the watcher


class IndexedHeading(NamedTuple):
    line: int
    level: int
    selector: str


class NoteIndex:
    """The search index of one vault. It keeps the cache up to date, and gives access to its tables."""

    def __init__(self, folder: Path, progress: Progress, *, cache: Cache | None = None, prefix: str = "") -> None:
        """With `cache`, that is the index, in place of the one that all processes share."""
        self.folder = folder
        self.progress = progress
        self.prefix = prefix  # An in-repo vault's folder, which links may spell out.
        self.is_fork = cache is not None
        self._cache = cache or open_cache(folder / FILE)
        self.text = FullText(self._cache)
        self.vocabulary = Vocabulary(self._cache)
        self.labels = LabelTable(self._cache)
        self.links = LinkTable(self._cache)
        self.citations = CitationTable(self._cache)
        self._touched: set[str] = set()
        self._scanned: WorkTree | None = None  # the disk, while the index is known to have caught up with it
        self._watch: Watch | None = None

    def catch_up(self, snapshot: Snapshot, config: Config) -> None:
        self._cache.reopen_if_replaced()
        disk = snapshot if isinstance(snapshot, WorkTree) else None
        scanned, self._scanned = self._scanned, None
        touched, self._touched = self._touched, set()
        refresh = Refresh(self._cache, snapshot, config, self.progress)
        changes = self._changes(disk, touched) if disk and scanned else None
        if scanned and changes is not None and refresh.is_complete(rules := scanned.ignore_stamp()):
            refresh.only(changes, rules)
            self._scanned = scanned
        else:
            refresh.everything(touched if disk else ())
            self._scanned = disk

    def is_built(self) -> bool:
        """Whether it once held every note, so that catching up is likely to be quick."""
        self._cache.reopen_if_replaced()
        return bool(self._cache.rows("SELECT 1 FROM state WHERE key = 'ignore'"))

    def touch(self, paths: Iterable[str]) -> None:
        """Makes the next `catch_up` read these files, even if their stamps are unchanged."""
        self._touched.update(paths)

    def fork(self) -> "NoteIndex":
        """A private copy of the index, which can be brought to another snapshot."""
        return NoteIndex(self.folder, self.progress, cache=self._cache.fork(), prefix=self.prefix)

    def close(self) -> None:
        if self._watch:
            self._watch.close()
        self._scanned = None
        self._cache.close()

    def paths(self) -> list[str]:
        """Every note, unreadable ones too."""
        return [restored(path) for (path,) in self._cache.rows("SELECT path FROM notes ORDER BY path")]

    def checksums(self, selection: Selection) -> dict[str, str]:
        condition, values = selection.condition()
        rows = self._cache.rows(f"SELECT path, checksum FROM notes WHERE {condition} ORDER BY path", values)
        return {restored(path): checksum for path, checksum in rows}

    def select(self, selection: Selection) -> list[Summary]:
        """The notes of a selection, by path."""
        condition, values = selection.condition()
        rows = self._cache.rows(f"SELECT {COLUMNS} FROM notes WHERE {condition} ORDER BY path", values)
        return list(map(Summary.of, rows))

    def summaries(self, paths: Iterable[str]) -> dict[str, Summary]:
        return {note.path: note for note in self.select(Selection(only=list(paths)))}

    def folders(self) -> dict[str, int]:
        """The number of notes directly in each folder; "" is the root."""
        query = "SELECT rtrim(path, replace(path, '/', '')), count(*) FROM notes GROUP BY 1"
        return {restored(folder).rstrip("/"): count for folder, count in self._cache.rows(query)}

    def tags(self, limit: int) -> dict[str, int]:
        """The commonest tags, with how many notes have each."""
        query = "SELECT value, count(*) FROM labels WHERE key = 'tags' GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?"
        return dict(self._cache.rows(query, (limit,)))

    def labelled(self, key: str) -> list[tuple[str, str]]:
        """Pairs of a note's path and its value for a frontmatter key. The values are case-folded."""
        query = "SELECT path, value FROM labels JOIN notes ON id = file WHERE key = ? ORDER BY 1, 2"
        return [(restored(path), restored(value)) for path, value in self._cache.rows(query, (stored(key),))]

    def outlines(self, paths: Iterable[str]) -> dict[str, list[IndexedHeading]]:
        query = "SELECT path, sections FROM notes JOIN outlines ON file = id"
        rows = self._cache.rows(f"{query} WHERE path IN (SELECT value FROM json_each(?))", (listed(paths),))
        return {restored(path): [IndexedHeading(*item) for item in json.loads(text)] for path, text in rows}

    def _changes(self, disk: WorkTree, touched: set[str]) -> dict[str, str | None] | None:
        """The files that changed since the last `catch_up`, according to the watcher. None if a scan is needed."""
        if self._watch is None:
            if self._cache.rows("SELECT count(*) FROM files")[0][0] < _WATCH_FROM:
                return None
            from gitmem.store.watch import Watch

            self._watch = Watch(disk)
        changes = self._watch.changes()
        return None if changes is None else {path: disk.stamp(path) for path in touched} | changes
