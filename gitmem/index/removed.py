"""An index of the text that commits took out of notes. Each commit is read once, when history is first searched."""

import json
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import NamedTuple

from gitmem.index.commits import CommitIndex
from gitmem.index.notes import NoteIndex
from gitmem.index.removals import BlobChange, LostLines, removals
from gitmem.index.rows import label_rows, part_rows
from gitmem.index.tables import PART_BITS, VERSION, Rows, Writer, listed, open_cache, restored, stored, writing
from gitmem.markdown.labels import Labels
from gitmem.markdown.visible import visible
from gitmem.store.repository import Repository
from gitmem.values import Progress

# Each removal is a note of the usual tables, so that it is selected and ranked as notes are.
_SCHEMA = """
CREATE TABLE commits_read (sha TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE removals (file INTEGER PRIMARY KEY, key TEXT UNIQUE, path TEXT, sha TEXT, time TEXT, rank INTEGER);
CREATE INDEX removals_by_commit ON removals (sha);
"""
_BATCH = 500  # commits in one transaction, so that an interrupted first search keeps what it has done


class Removed(NamedTuple):
    path: str
    """Where the note was then."""
    commit: str
    time: str
    rank: int


class RemovedText:
    """The index of text that commits removed.

    `index` has one note for each version that lost text, under a key that starts with the note's path.
    """

    def __init__(self, repo: Repository, progress: Progress) -> None:
        self._repo = repo
        self._cache = open_cache(repo.state_dir / f"removed-{VERSION}.db", _SCHEMA)
        self.index = NoteIndex(repo.state_dir, progress, cache=self._cache)

    def catch_up(self, history: CommitIndex) -> None:
        """Hold the removals of just the commits that the history has. Those of rewritten commits are dropped."""
        self._cache.reopen_if_replaced()
        state = json.dumps(history.state())
        if self._cache.rows("SELECT value FROM state WHERE key = 'history'") == [(state,)]:
            return
        wanted = history.that_replaced_files()
        known = {sha for (sha,) in self._cache.rows("SELECT sha FROM commits_read")}
        with writing(self._cache) as writer:
            writer.db.execute("DELETE FROM state")
            _forget(writer, known.difference(wanted))
        missing = [commit for commit in wanted if commit not in known]
        for start in range(0, len(missing), _BATCH):
            with writing(self._cache) as writer:
                self._read(writer, history, missing[start : start + _BATCH])
            if len(missing) > _BATCH:
                self.index.progress("Indexing removed text", min(start + _BATCH, len(missing)), len(missing))
        with self._cache.writing() as db:
            db.execute("REPLACE INTO state VALUES ('history', ?)", (state,))

    def described(self, keys: Iterable[str]) -> dict[str, Removed]:
        query = "SELECT key, path, sha, time, rank FROM removals WHERE key IN (SELECT value FROM json_each(?))"
        rows = self._cache.rows(query, (listed(keys),))
        return {restored(key): Removed(restored(path), *rest) for key, path, *rest in rows}

    def made_by(self, commits: Iterable[str]) -> set[str]:
        """The keys of what some commits removed."""
        query = "SELECT key FROM removals WHERE sha IN (SELECT value FROM json_each(?))"
        return {restored(key) for (key,) in self._cache.rows(query, (listed(commits),))}

    def close(self) -> None:
        self.index.close()

    def _read(self, writer: Writer, history: CommitIndex, commits: list[str]) -> None:
        for commit, group in groupby(history.changes_in(commits), lambda change: change.commit):
            if not writer.db.execute("INSERT OR IGNORE INTO commits_read VALUES (?)", (commit,)).rowcount:
                continue  # Another process was quicker.
            changes = list(group)
            for removal in removals(
                self._repo, commit, [BlobChange(each.path, each.old, each.new) for each in changes]
            ):
                key = f"{removal.path}/{commit}/{removal.blob}"
                row = stored(key), stored(removal.path), commit, changes[0].time, changes[0].rank
                file = writer.db.execute("INSERT INTO removals VALUES (NULL, ?, ?, ?, ?, ?)", row).lastrowid
                writer.insert(file or 0, _rows(key, removal))


def _forget(writer: Writer, commits: Collection[str]) -> None:
    among, values = "WHERE sha IN (SELECT value FROM json_each(?))", (listed(commits),)
    for (file,) in writer.db.execute(f"SELECT file FROM removals {among}", values).fetchall():
        writer.remove(file)
    writer.db.execute(f"DELETE FROM removals {among}", values)
    writer.db.execute(f"DELETE FROM commits_read {among}", values)


def _rows(key: str, removal: LostLines) -> Rows:
    """The index rows of removed lines, with the labels that the note had then. Its title is not searched."""
    rows = label_rows(key, removal.blob, removal.doc, Labels.of(removal.doc, removal.path))
    rows |= {"texts": [], "parts": [], "words": []}
    for line, text in removal.passages:
        seen = visible(text)
        parts = part_rows("", "", seen, line)
        if (first := len(rows["texts"])) + len(parts["texts"]) > 2**PART_BITS:
            break
        rows["words"] += parts["words"]
        for table in ("texts", "parts"):
            rows[table] += ((number, *row[1:]) for number, row in enumerate(parts[table], first))
    return rows
