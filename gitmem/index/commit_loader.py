"""Fills the commit cache, in two steps, so that a command waits only for the one that it needs.

`Loader.load` stores what each commit changed, from trees and messages. `Loader.read_copies` adds what the commits did
to the copies of supersession in frontmatter, for which it must open every version of every note.
"""

import heapq
import json
import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any

from gitmem.index.events import events_of
from gitmem.markdown.supersession import NO_COPIES, Copies
from gitmem.store import trailers
from gitmem.store.log import FEW, GraphNode, Logged, graph, node_of, read_blobs, read_log
from gitmem.store.renames import edits_of
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message
from gitmem.store.trees import FileEdit
from gitmem.values import Progress

VERSION = 5
# `scope` is what else the rows depend on. `listed` is false for a commit to the code around an in-repo vault.
# The versions of notes have been read for the commits up to `copies_read`.
# `put_off` is true once a note's log has been answered from git, in place of loading the cache.
_TABLES = """
CREATE TABLE state (tip TEXT, scope TEXT NOT NULL, copies_read INTEGER NOT NULL, put_off INTEGER NOT NULL);
INSERT INTO state VALUES (NULL, '', 0, 0);
CREATE TABLE commits (
    id INTEGER PRIMARY KEY, sha TEXT NOT NULL, parents TEXT NOT NULL, rank INTEGER NOT NULL, listed INTEGER NOT NULL,
    time TEXT NOT NULL, authored INTEGER NOT NULL, committed INTEGER NOT NULL,
    author TEXT NOT NULL, email TEXT NOT NULL, committer TEXT NOT NULL,
    op TEXT, edit TEXT, agent TEXT, session TEXT, key TEXT, undoes INTEGER NOT NULL
);
CREATE TABLE changes (
    commit_id INTEGER, path TEXT, old TEXT, new TEXT, moved_from TEXT, leaves INTEGER,
    PRIMARY KEY (commit_id, path, leaves)
) WITHOUT ROWID;
CREATE TABLE events (
    commit_id INTEGER, place INTEGER, kind TEXT, old TEXT, new TEXT, PRIMARY KEY (commit_id, place)
) WITHOUT ROWID;
CREATE INDEX commits_in_order ON commits (listed, rank);
CREATE INDEX commits_by_key ON commits (key) WHERE key IS NOT NULL;
CREATE INDEX commits_by_agent ON commits (agent) WHERE agent IS NOT NULL;
CREATE INDEX changes_by_source ON changes (moved_from) WHERE moved_from IS NOT NULL;
CREATE INDEX events_by_kind ON events (kind);
"""
# Their keys come in no order, so a first load makes them last, which takes a third of the time.
_SCATTERED = {
    "commits_by_sha": "CREATE UNIQUE INDEX commits_by_sha ON commits (sha)",
    "changes_by_path": "CREATE INDEX changes_by_path ON changes (path)",
}
SCHEMA = _TABLES + ";\n".join(_SCATTERED.values())

_RANKS_A_SECOND = 2**20
_BLOBS_A_REPORT = 1_000
_COLUMNS = tuple(key.lower() for key in (trailers.OP, trailers.EDIT, trailers.AGENT, trailers.SESSION, trailers.KEY))
_OF_CLAIMS = frozenset(key.lower() for key in (trailers.SUPERSEDES, trailers.REINSTATES))
_OF_EVENTS = _OF_CLAIMS | {trailers.MOVED_FROM.lower()}

Row = tuple[Any, ...]


def storable(text: str) -> str:
    """Escapes the bytes of a file name that are not UTF-8, since SQLite takes only text."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def scope_of(repo: Repository) -> str:
    return " ".join([str(repo.in_repo), *sorted(repo.shallow_commits())])


def ranks_of(nodes: Sequence[GraphNode], known: dict[str, int]) -> dict[str, int]:
    """Ranks commits by time, but never before a parent. So every clone puts the same commits in the same order."""
    ranks = dict(known)
    for sha, parents, committed in nodes:
        rank = committed * _RANKS_A_SECOND
        for parent in parents:
            if (before := ranks.get(parent, 0)) >= rank:
                rank = before + 1
        ranks[sha] = rank
    return ranks


class Loader:
    """Writes to the cache within one transaction."""

    def __init__(self, repo: Repository, db: sqlite3.Connection, progress: Progress) -> None:
        self.repo = repo
        self.db = db
        self.progress = progress

    def load(self, tip: str | None) -> None:
        """Make the cache hold exactly the commits that the tip reaches."""
        old_tip, old_scope = self.db.execute("SELECT tip, scope FROM state").fetchone()
        if old_scope != (scope := scope_of(self.repo)) or tip is None:
            for table in ("commits", "changes", "events"):
                self.db.execute(f"DELETE FROM {table}")
            old_tip = None
        if tip:
            missing = self._missing(tip, old_tip)
            ids = {node.id for node in missing}
            below = {parent for node in missing for parent in node.parents if parent not in ids} if ids else {tip}
            if old_tip and old_tip not in below:
                self._drop(old_tip, keeping=below)
            self.add(missing, ranks_of(missing, {sha: self._cached(sha)[0] for sha in below}))
        self.db.execute("UPDATE state SET tip = ?, scope = ?", (tip, scope))

    def add(self, nodes: Sequence[GraphNode], ranks: dict[str, int]) -> None:
        (last,) = self.db.execute("SELECT coalesce(max(id), 0) FROM commits").fetchone()
        self.db.execute("UPDATE state SET copies_read = min(copies_read, ?)", (last,))
        later = _SCATTERED if len(nodes) > max(last, FEW) else {}
        for name in later:
            self.db.execute(f"DROP INDEX {name}")
        done = 0
        for chunk, logged in read_log(self.repo, nodes):
            commits, changes = list[Row](), list[Row]()
            for number, (node, commit) in enumerate(zip(chunk, logged, strict=True), last + done + 1):
                commits.append(self._rows(number, node, commit, ranks[node.id], changes))
            self.db.executemany(f"INSERT INTO commits VALUES (?{', ?' * 16})", commits)
            self.db.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, ?, ?, ?)", changes)
            self.progress("Reading history", done := done + len(chunk), len(nodes))
        for statement in later.values():
            self.db.execute(statement)

    def read_copies(self) -> None:
        unread = "commit_id > (SELECT copies_read FROM state) AND path LIKE '%.md'"
        # One note's versions are stored as changes to each other, and so are quickest to read together.
        rows = self.db.execute(f"SELECT old, new FROM changes WHERE {unread} ORDER BY +path").fetchall()
        blobs = [blob for blob in dict.fromkeys(blob for row in rows for blob in row) if blob]
        copies = {}
        for done, (blob, data) in enumerate(read_blobs(self.repo, blobs), 1):
            if (found := Copies.of(data)) != NO_COPIES:
                copies[blob] = found
            if done % _BLOBS_A_REPORT == 0:
                self.progress("Reading earlier versions of notes", done, len(blobs))
        sql = f"""
            WITH copying (blob) AS (SELECT value FROM json_each(?))
            SELECT DISTINCT id, sha, parents FROM changes JOIN commits ON id = commit_id
            WHERE {unread} AND (old IN copying OR new IN copying)
        """
        numbers = {
            GraphNode(sha, tuple(parents.split()), 0): number
            for number, sha, parents in (self.db.execute(sql, [json.dumps([*copies])]) if copies else ())
        }
        for chunk, logged in read_log(self.repo, list(numbers)):
            for node, commit in zip(chunk, logged, strict=True):
                self._store_events(numbers[node], commit, copies)
        self.db.execute("UPDATE state SET copies_read = (SELECT coalesce(max(id), 0) FROM commits)")

    def _missing(self, tip: str, old_tip: str | None) -> list[GraphNode]:
        """The commits to add, parents first. Most often they are a few on top of the cached ones."""
        nodes, sha, cut = list[GraphNode](), tip, self.repo.shallow_commits()
        while len(nodes) < FEW:
            if self._cached(sha):
                return nodes[::-1]
            nodes.append(node_of(self.repo, sha, cut))
            if not nodes[-1].parents:
                return nodes[::-1]
            if len(nodes[-1].parents) > 1:
                break
            sha = nodes[-1].parents[0]
        if old_tip is None:
            return graph(self.repo, tip)
        return [node for node in graph(self.repo, tip, [old_tip]) if not self._cached(node.id)]

    def _cached(self, sha: str) -> Row:
        """A commit's rank, number and parents; empty if the cache lacks it."""
        return self.db.execute("SELECT rank, id, parents FROM commits WHERE sha = ?", (sha,)).fetchone() or ()

    def _drop(self, old_tip: str, keeping: set[str]) -> None:
        """Remove what only the old tip reaches. Going down by rank meets every child before its parent."""
        is_kept = {old_tip: False} | dict.fromkeys(keeping, True)
        queue = sorted((-self._cached(sha)[0], sha) for sha in is_kept)
        doomed, numbers = {old_tip}, []
        while doomed:
            sha = heapq.heappop(queue)[1]
            _, number, parents = self._cached(sha)
            numbers += [] if is_kept[sha] else [(number,)]
            doomed.discard(sha)
            for parent in parents.split():
                if parent not in is_kept:
                    heapq.heappush(queue, (-self._cached(parent)[0], parent))
                is_kept[parent] = is_kept.get(parent, False) or is_kept[sha]
                (doomed.discard if is_kept[parent] else doomed.add)(parent)
        for table, column in (("commits", "id"), ("changes", "commit_id"), ("events", "commit_id")):
            self.db.executemany(f"DELETE FROM {table} WHERE {column} = ?", numbers)

    def _rows(self, number: int, node: GraphNode, commit: Logged, rank: int, changes: list[Row]) -> Row:
        """Return the commit's row, and add its changes. Most commits only add and edit files, and have no events."""
        author, email, committer, authored, time, text, differences = commit
        values = trailers.first_values(text)
        is_listed = bool(differences) or not self.repo.in_repo or _is_about_notes(node, values)
        if is_listed and not (_OF_EVENTS.isdisjoint(values) and all(found.new for found in differences)):
            changes += ((number, *row) for row in _changes(self._store_events(number, commit, {})))
        else:
            for path, old, new in differences:
                changes.append((number, storable(path), old and old.blob, new and new.blob, None, 0))
        op, edit, agent, session, key = ((value and storable(value)) or None for value in map(values.get, _COLUMNS))
        return (
            *(number, node.id, " ".join(node.parents), rank, is_listed, time, authored, node.committed),
            *(author, email, committer, op, edit, agent, session, key and key.rpartition(" ")[0]),
            trailers.UNDOES.lower() in values or trailers.REVERTS in text,
        )

    def _store_events(self, number: int, commit: Logged, copies: dict[str, Copies]) -> list[FileEdit]:
        message = Message.parse(commit.message)
        edits = edits_of(self.repo, commit.differences, message)
        events = events_of(edits, message, lambda blob: copies.get(blob, NO_COPIES))
        self.db.execute("DELETE FROM events WHERE commit_id = ?", (number,))
        self.db.executemany(
            "INSERT INTO events VALUES (?, ?, ?, ?, ?)",
            ((number, place, kind, storable(old), storable(new)) for place, (kind, old, new) in enumerate(events)),
        )
        return edits


def _is_about_notes(node: GraphNode, values: dict[str, str]) -> bool:
    """Whether a commit that changes no file of an in-repo vault is still about its notes.

    One that names files is another vault's, or a merge.
    """
    if trailers.NOTE.lower() in values and len(node.parents) < 2:
        return False
    return trailers.OP.lower() in values or not _OF_CLAIMS.isdisjoint(values)


def _changes(edits: list[FileEdit]) -> Iterator[Row]:
    """The rows for a commit's file edits. A move gives two: one for the old path and one for the new."""
    for path, old, new, source in edits:
        if source:
            yield storable(source), old and old.blob, None, None, True
        yield (
            storable(path),
            None if source else old and old.blob,
            new and new.blob,
            source and storable(source),
            not new,
        )
