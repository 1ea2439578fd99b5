"""Fills the commit cache. After `load`, it holds exactly the commits that the tip reaches."""

import json
import sqlite3
from collections.abc import Iterator
from itertools import islice

from gitmem.index.events import events_of
from gitmem.markdown.supersession import NO_COPIES, Copies
from gitmem.store import trailers
from gitmem.store.commits import Commit, parents_of, read_commit
from gitmem.store.renames import edits_of
from gitmem.store.repository import Repository
from gitmem.store.trees import EMPTY_TREE, Difference, FileEdit, compare_many, tree_of
from gitmem.values import Progress, is_note

VERSION = 2
SCHEMA = """
CREATE TABLE state (tip TEXT, cut TEXT NOT NULL);
CREATE TABLE commits (
    id INTEGER PRIMARY KEY, sha TEXT NOT NULL UNIQUE, parents TEXT NOT NULL, rank INTEGER NOT NULL,
    time TEXT NOT NULL, authored INTEGER NOT NULL, committed INTEGER NOT NULL,
    author TEXT NOT NULL, email TEXT NOT NULL, committer TEXT NOT NULL,
    op TEXT, edit TEXT, agent TEXT, session TEXT, key TEXT
);
CREATE INDEX commits_in_order ON commits (rank, sha);
CREATE INDEX commits_by_key ON commits (key) WHERE key IS NOT NULL;
CREATE TABLE changes (
    commit_id INTEGER, path TEXT, old TEXT, new TEXT, moved_from TEXT, leaves INTEGER,
    PRIMARY KEY (commit_id, path, leaves)
) WITHOUT ROWID;
CREATE INDEX changes_by_path ON changes (path);
CREATE INDEX changes_by_source ON changes (moved_from) WHERE moved_from IS NOT NULL;
CREATE TABLE events (
    commit_id INTEGER, place INTEGER, kind TEXT, old TEXT, new TEXT, PRIMARY KEY (commit_id, place)
) WITHOUT ROWID;
CREATE INDEX events_by_kind ON events (kind);
CREATE TABLE copies (blob TEXT PRIMARY KEY, paths TEXT NOT NULL) WITHOUT ROWID;
"""

_CHUNK = 2_000  # Commits held in memory at once.
_RANKS_A_SECOND = 2**20


def storable(text: str) -> str:
    """File names can hold bytes that are not UTF-8, and SQLite takes only text."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


class Loader:
    def __init__(self, repo: Repository, db: sqlite3.Connection, progress: Progress) -> None:
        self.repo = repo
        self.db = db
        self.progress = progress
        self.cut = repo.shallow_commits()

    def load(self, tip: str | None) -> None:
        state = (tip, " ".join(sorted(self.cut)))
        old_tip, old_cut = self.db.execute("SELECT tip, cut FROM state").fetchone() or (None, state[1])
        if old_cut != state[1]:
            self._keep_only(None)
        missing, known = self._missing(tip)
        for start in range(0, len(missing), _CHUNK):
            self._add([read_commit(self.repo, sha) for sha in missing[start : start + _CHUNK]])
            self.progress("Reading history", min(start + _CHUNK, len(missing)), len(missing))
        if old_tip and old_tip not in known:
            self._keep_only(tip)
        self.db.execute("DELETE FROM state")
        self.db.execute("INSERT INTO state VALUES (?, ?)", state)

    def _parents(self, commit: Commit) -> tuple[str, ...]:
        return () if commit.id in self.cut else commit.parents

    def _missing(self, tip: str | None) -> tuple[list[str], set[str]]:
        """The commits to add, parents first, and the cached ones that they stand on."""
        missing: list[str] = []
        known: set[str] = set()
        seen: set[str] = set()
        stack = [(tip, False)] if tip else []
        while stack:
            sha, expanded = stack.pop()
            if expanded:
                missing.append(sha)
            elif sha not in seen:
                seen.add(sha)
                if self._rank(sha) is None:
                    parents = () if sha in self.cut else parents_of(self.repo, sha)
                    stack += [(sha, True), *((parent, False) for parent in parents)]
                else:
                    known.add(sha)
        return missing, known

    def _rank(self, sha: str) -> int | None:
        row = self.db.execute("SELECT rank FROM commits WHERE sha = ?", (sha,)).fetchone()
        return int(row[0]) if row else None

    def _add(self, commits: list[Commit]) -> None:
        trees = {commit.id: commit.tree for commit in commits}
        pairs = [
            (trees.get(parent) or tree_of(self.repo, parent) if parent else EMPTY_TREE, commit.tree)
            for commit in commits
            for parent in self._parents(commit) or [""]
        ]
        compared = compare_many(self.repo, pairs)
        for commit in commits:
            differences = list(_own_changes(list(islice(compared, len(self._parents(commit)) or 1))))
            self._add_changes(self._add_commit(commit), commit, differences)

    def _add_commit(self, commit: Commit) -> int | None:
        # By the clock, but never before a parent: every clone puts the same commits in the same order.
        committed = int(commit.committed.timestamp())
        parents = self._parents(commit)
        rank = max([committed * _RANKS_A_SECOND, *((self._rank(parent) or 0) + 1 for parent in parents)])
        keys = (trailers.OP, trailers.EDIT, trailers.AGENT, trailers.SESSION, trailers.KEY)
        op, edit, agent, session, key = (storable(commit.message.value(name) or "") or None for name in keys)
        row = (
            *(commit.id, " ".join(parents), rank),
            *(commit.time.isoformat(), int(commit.time.timestamp()), committed),
            *(commit.author.name, commit.author.email, commit.committer.name),
            *(op, edit, agent, session, key and key.rpartition(" ")[0]),
        )
        return self.db.execute(f"INSERT INTO commits VALUES (NULL{', ?' * len(row)})", row).lastrowid

    def _add_changes(self, number: int | None, commit: Commit, differences: list[Difference]) -> None:
        edits = edits_of(self.repo, differences, commit.message)
        self.db.executemany(
            "INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?)",
            (
                (number, storable(path), old and old.blob, new and new.blob, source and storable(source), not new)
                for path, old, new, source in _rows(edits)
            ),
        )
        for path, _, new in differences:
            # A partial clone lacks old blobs; the trailers still tell their story.
            if new and new.is_file and is_note(path) and self.repo.has(new.blob):
                self._remember_copies(new.blob)
        events = events_of(edits, commit.message, self._copies)
        self.db.executemany(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
            ((number, place, kind, storable(old), storable(new)) for place, (kind, old, new) in enumerate(events)),
        )

    def _remember_copies(self, blob: str) -> None:
        if (copies := Copies.of(self.repo.blob(blob))) != NO_COPIES:
            self.db.execute("INSERT OR IGNORE INTO copies VALUES (?, ?)", (blob, json.dumps(copies)))

    def _copies(self, blob: str) -> Copies:
        row = self.db.execute("SELECT paths FROM copies WHERE blob = ?", (blob,)).fetchone()
        return Copies(*map(tuple, json.loads(row[0]))) if row else NO_COPIES

    def _keep_only(self, tip: str | None) -> None:
        unreached = {
            sha: (number, parents) for number, sha, parents in self.db.execute("SELECT id, sha, parents FROM commits")
        }
        stack = [tip]
        while stack:
            if found := unreached.pop(stack.pop(), None):
                stack += found[1].split()
        numbers = [(number,) for number, _ in unreached.values()]
        for table, column in (("commits", "id"), ("changes", "commit_id"), ("events", "commit_id")):
            self.db.executemany(f"DELETE FROM {table} WHERE {column} = ?", numbers)


def _rows(edits: list[FileEdit]) -> Iterator[FileEdit]:
    """A move is a removal and an arrival. So a path that passes from one file to another has two rows."""
    for edit in edits:
        if edit.moved_from:
            yield FileEdit(edit.moved_from, edit.old, None)
        yield edit._replace(old=None) if edit.moved_from else edit


def _own_changes(against_parents: list[list[Difference]]) -> Iterator[Difference]:
    """A merge's own changes are the files that differ from every parent."""
    others = [{found.path: found for found in differences} for differences in against_parents[1:]]
    for found in against_parents[0]:
        if all(found.path in other for other in others):
            olds = (found.old, *(other[found.path].old for other in others))
            yield found._replace(old=next(filter(None, olds), None))
