"""Questions about history, answered from a cache of what each commit changed."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Any, NamedTuple

from gitmem.index.cache import Cache
from gitmem.index.commit_loader import SCHEMA, VERSION, Loader, ranks_of, scope_of, storable
from gitmem.index.events import SupersessionEvent
from gitmem.store.agent_names import other_names
from gitmem.store.log import GraphNode, commits_touching, graph, newest
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.values import Progress, fold, is_note

FILE = f"history-{VERSION}.db"  # Two releases on one machine must not keep rebuilding each other's cache.

_REVISIONS = """
    SELECT sha, time, author, agent, op, path, old, new, moved_from, rank
    FROM changes JOIN commits ON commits.id = commit_id
"""
_NEWEST_PART = 1_000  # Commits; reading them takes about 60 ms.
_NEWEST_FIRST = "ORDER BY rank DESC, sha DESC"


class Revision(NamedTuple):
    """One commit's change to one file; `old` and `new` are blob ids."""

    commit: str
    time: str
    author: str
    agent: str | None
    op: str | None
    path: str
    old: str | None
    new: str | None
    moved_from: str | None
    rank: int


@dataclass(frozen=True)
class CommitFilter:
    author: str | None = None
    """Part of the name or address of the author, or of the name of the person for whom an agent wrote."""
    agent: str | Sequence[str] | None = None
    """A name, or several of which any will do."""
    op: str | None = None
    session: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    folder: str | None = None
    agents: bool = False
    """Only what any agent did."""


class CommitIndex:
    """What each commit that one tip reaches did to the vault. Call `catch_up` before asking."""

    def __init__(self, repo: Repository, progress: Progress, cache: Cache | None = None) -> None:
        self._repo = repo
        self._progress = progress
        self.cache = cache or Cache(repo.state_dir / FILE, SCHEMA, VERSION)

    def catch_up(self, ref: str = "HEAD") -> None:
        """Updates the cache to hold the history of a ref, or of a commit given by its id."""
        self.cache.reopen_if_replaced()
        if self.cache.rows("SELECT tip, scope FROM state") != [(self._repo.find_commit(ref), scope_of(self._repo))]:
            with self.cache.writing() as db:
                # Looked up again under the cache's lock, so that a slow reader cannot set it back.
                Loader(self._repo, db, self._progress).load(self._repo.find_commit(ref))

    def fork(self) -> "CommitIndex":
        return CommitIndex(self._repo, self._progress, self.cache.fork())

    def excerpt(self, nodes: Sequence[GraphNode], ranks: dict[str, int] | None = None) -> "CommitIndex":
        """A private index of only these commits, which come parents first. It costs nothing of the rest."""
        part = CommitIndex(self._repo, self._progress, self.cache.empty_like())
        with part.cache.writing() as db:
            Loader(self._repo, db, self._progress).add(nodes, ranks or ranks_of(nodes, {}))
        return part

    def is_loaded(self) -> bool:
        """Whether history has been read once, so that catching up is quick."""
        self.cache.reopen_if_replaced()
        return bool(self.cache.rows("SELECT 1 FROM state WHERE tip IS NOT NULL"))

    def newest_part(self, tip: str | None) -> "CommitIndex | None":
        """An excerpt with the latest commits, while a long history has not been read yet; otherwise None."""
        if tip is None or self.is_loaded():
            return None
        nodes = newest(self._repo, tip, _NEWEST_PART)
        if all(len(node.parents) == 1 for node in nodes):
            return self.excerpt(nodes)
        # Across merges, the order depends on every commit's date.
        ranks = ranks_of(nodes := graph(self._repo, tip), {})
        nodes.sort(key=lambda node: (ranks[node.id], node.id))
        return self.excerpt(nodes[-_NEWEST_PART:], ranks) if len(nodes) > _NEWEST_PART else None

    def part_about(self, tip: str | None, path: str) -> "CommitIndex | None":
        """An excerpt with one file's commits under all its names, while a long history has not been read yet.

        Git finds them in a fifth of the time that loading takes. That pays only once, so a second call gives None.
        """
        if tip is None or self.is_loaded() or self.cache.rows("SELECT 1 FROM state WHERE put_off"):
            return None
        if len(nodes := graph(self._repo, tip)) <= _NEWEST_PART:
            return None
        ranks, names, new, commits = ranks_of(nodes, {}), set[str](), {path}, set[str]()
        while new:
            commits |= commits_touching(self._repo, tip, new)
            part = self.excerpt([node for node in nodes if node.id in commits], ranks)
            names |= new
            new = {row.moved_from for row in part.lineage(path) if row.moved_from} - names
        with self.cache.writing() as db:
            db.execute("UPDATE state SET put_off = 1")
        return part

    def close(self) -> None:
        self.cache.close()

    def state(self) -> tuple[str | None, str]:
        """A value that changes whenever the commits in the cache do."""
        tip, scope = self.cache.rows("SELECT tip, scope FROM state")[0]
        return tip, scope

    def that_replaced_files(self) -> list[str]:
        """The commits that changed or deleted a file."""
        sql = "SELECT sha FROM commits WHERE EXISTS (SELECT 1 FROM changes WHERE commit_id = id AND old IS NOT NULL)"
        return [sha for (sha,) in self.cache.rows(sql)]

    def commits(self, wanted: CommitFilter, limit: int = -1, offset: int = 0) -> list[str]:
        """The ids of the matching commits, newest first."""
        where, values = self._where(wanted)
        sql = f"SELECT sha FROM commits WHERE {where} {_NEWEST_FIRST} LIMIT ? OFFSET ?"
        return [sha for (sha,) in self.cache.rows(sql, [*values, limit, offset])]

    def changes(self, commit: str) -> list[Revision]:
        return self.revisions("WHERE sha = ? ORDER BY path, leaves DESC", commit)

    def changes_in(self, commits: Collection[str] | None) -> list[Revision]:
        """The changes of these commits, or of all, oldest first."""
        if commits is None:
            return self.revisions("ORDER BY rank, sha")
        clauses = "WHERE sha IN (SELECT value FROM json_each(?)) ORDER BY rank, sha"
        return self.revisions(clauses, json.dumps([*commits]))

    def paths(self, commit: str) -> list[str]:
        sql = "SELECT DISTINCT path FROM changes JOIN commits ON commits.id = commit_id WHERE sha = ? ORDER BY path"
        return [path for (path,) in self.cache.rows(sql, [commit])]

    def notes_written(self, commit: str, limit: int) -> list[Revision]:
        """The first few notes that a commit added or changed; an adoption has thousands."""
        notes = "new IS NOT NULL AND path LIKE '%.md' AND path NOT GLOB '.*/*' AND path NOT GLOB '*/.*/*'"
        return self.revisions(f"WHERE sha = ? AND {notes} ORDER BY path LIMIT {limit:d}", commit)

    def small_commits(self, commits: int, most_files: int) -> list[list[str]]:
        """Among the latest commits, those that changed few files: the files that each wrote, newest first."""
        sql = f"""
            SELECT (SELECT json_group_array(path) FROM changes WHERE commit_id = latest.id AND new IS NOT NULL)
            FROM (SELECT id, rank, sha FROM commits WHERE listed = 1 {_NEWEST_FIRST} LIMIT ?) AS latest
            WHERE NOT EXISTS (SELECT 1 FROM changes WHERE commit_id = latest.id LIMIT 1 OFFSET ?) {_NEWEST_FIRST}
        """
        return [json.loads(paths) for (paths,) in self.cache.rows(sql, (commits, most_files))]

    def lineage(self, path: str) -> list[Revision]:
        """Every change to a note, newest first, under each name that it has had."""
        found: dict[str, Revision] = {}
        name: str | None = path
        left: Revision | None = None
        while name:
            rows = self.revisions(f"WHERE path = ? {_NEWEST_FIRST}, leaves", name)
            name = None
            for row in _until_reused(rows, left):
                found.setdefault(row.commit, row)
                if row.moved_from and (left is None or row.rank < left.rank):
                    name, left = row.moved_from, row
                    break
        return sorted(found.values(), key=lambda row: (row.rank, row.commit), reverse=True)

    def last_change(self, path: str, blob: str | None = None) -> Revision | None:
        """The newest change to a path; with `blob`, the newest that made that version, if one did."""
        order = "ORDER BY new IS ? DESC, rank DESC, sha DESC, leaves LIMIT 1"
        return next(iter(self.revisions(f"WHERE path = ? {order}", path, blob or "")), None)

    def last_changes(self, paths: Collection[str]) -> dict[str, Revision]:
        """`last_change` for many paths in one query. A path that no commit changed is left out."""
        names = {storable(path): path for path in paths}
        # With `IN`, or without the limit, SQLite may read every change of a commit that adopted the whole vault.
        clauses = """
            JOIN (
                SELECT value AS wanted, (
                    SELECT commit_id FROM changes JOIN commits ON id = commit_id WHERE path = value
                    ORDER BY rank DESC, sha DESC LIMIT 1
                ) AS latest FROM json_each(?) LIMIT -1
            ) ON (commit_id, path) = (latest, wanted) ORDER BY leaves DESC
        """
        return {names[row.path]: row for row in self.revisions(clauses, json.dumps([*names]))}

    def creation(self, path: str) -> Revision | None:
        """The commit that created a note. Restoring a deleted note does not count as creating it."""
        rows = self.lineage(path)
        begins = (row for row in rows if not (row.old or row.moved_from or row.op in ("restore", "undo")))
        return next(begins, rows[-1] if rows else None)

    def touched(self, wanted: CommitFilter) -> set[str]:
        """The present names of the files that the matching commits changed."""
        where, values = self._where(wanted)
        # Each commit has two moments: files leave their paths, then files arrive.
        sql = f"""
            SELECT path, max(2 * rank - leaves) FROM changes JOIN commits ON commits.id = commit_id
            WHERE {where} GROUP BY path
        """
        moments = dict(self.cache.rows(sql, values))
        moves = self.revisions("WHERE moved_from IS NOT NULL ORDER BY rank")
        for now, together in groupby(moves, lambda move: 2 * move.rank):
            carried = [move for move in together if moments.get(move.moved_from, now) < now]
            for move in carried:
                moments.pop(move.moved_from, None)
            moments.update({move.path: max(now, moments.get(move.path, 0)) for move in carried})
        return set(moments)

    def deleted(self) -> list[Revision]:
        """The deletions of notes that have not come back, newest first."""
        rows = self.revisions(f"WHERE new IS NULL {_NEWEST_FIRST}")
        latest = (row for row in rows if is_note(row.path) and row == self.last_change(row.path))
        return [row for row in latest if not self.moved_in(row)]

    def moved_to(self, path: str) -> str | None:
        """The present path of the file that was moved away from this path; None if there is none."""
        last = self.last_change(path)
        end = last and (path if last.new else self._followed(last))
        if end and not self._exists(end):
            # Another clone moved it meanwhile, and the merge kept that name.
            origins = dict.fromkeys(row.moved_from or row.path for row in self.lineage(end))
            rivals = (row for name in origins for row in self.revisions(f"WHERE path = ? {_NEWEST_FIRST}", name))
            ends = (self._followed(row) for row in rivals if not row.new)
            end = next((found for found in ends if found and self._exists(found)), None)
        return None if end == path else end

    def with_key(self, key: str, author: str, email: str) -> str | None:
        sql = "SELECT sha FROM commits WHERE key = ? AND author = ? AND email = ? ORDER BY rank LIMIT 1"
        return next((sha for (sha,) in self.cache.rows(sql, (storable(key), author, email))), None)

    def commit_at(self, moment: datetime) -> str | None:
        """The newest commit at that time, following first parents."""
        sql = """
            WITH RECURSIVE line (sha, parents, committed) AS (
                SELECT sha, parents, committed FROM commits WHERE sha = (SELECT tip FROM state)
                UNION ALL
                SELECT c.sha, c.parents, c.committed FROM line
                JOIN commits c ON c.sha = substr(line.parents, 1, length(line.sha)) WHERE line.committed > :moment
            ) SELECT sha FROM line WHERE committed <= :moment
        """
        return next((sha for (sha,) in self.cache.rows(sql, {"moment": moment.timestamp()})), None)

    def events(self) -> list[tuple[str, SupersessionEvent]]:
        """The supersession events with their commits, oldest first. Empty if history has no claim."""
        sql = """
            SELECT sha, kind, old, new FROM events CROSS JOIN commits ON commits.id = commit_id
            ORDER BY rank, sha, place
        """
        if self.cache.rows("SELECT 1 FROM state WHERE copies_read < (SELECT max(id) FROM commits)"):
            with self.cache.writing() as db:
                Loader(self._repo, db, self._progress).read_copies()
        if not self.cache.rows("SELECT 1 FROM events WHERE kind IN ('claim', 'copy') LIMIT 1"):
            return []
        return [(sha, SupersessionEvent(*event)) for sha, *event in self.cache.rows(sql)]

    def moved_in(self, removal: Revision) -> str | None:
        rows = self.revisions("WHERE moved_from = ? AND sha = ?", removal.path, removal.commit)
        return rows[0].path if rows else None

    def revisions(self, clauses: str, *values: str) -> list[Revision]:
        return [Revision(*row) for row in self.cache.rows(_REVISIONS + clauses, [*map(storable, values)])]

    def _followed(self, removal: Revision) -> str | None:
        """The last name of a file that left its path; None if it ended in a deletion."""
        while path := self.moved_in(removal):
            later = self.revisions(f"WHERE path = ? AND +rank > {removal.rank:d} ORDER BY rank, leaves DESC", path)
            onward = next((row for row in later if not row.new and self.moved_in(row)), None)
            if onward is None:
                return None if later and not later[-1].new else path
            removal = onward
        return None

    def _exists(self, path: str) -> bool:
        return any(Tree(self._repo, tip).entry(path) for (tip,) in self.cache.rows("SELECT tip FROM state"))

    def _where(self, wanted: CommitFilter) -> tuple[str, list[Any]]:
        tests: list[tuple[str, list[Any]]] = [("listed = 1", [])]
        if wanted.author is not None:
            person = "author || ' <' || email || '> ' || iif(agent IS NULL, '', committer)"
            tests.append(self._one_of(person, [wanted.author], whole=False))
        if wanted.agent is not None:
            names = [wanted.agent] if isinstance(wanted.agent, str) else wanted.agent
            former = [other for name in names for other in other_names(name.lower())]
            tests.append(self._one_of("agent", [*names, *former], whole=True))
        if wanted.agents:
            tests.append(("agent IS NOT NULL", []))
        if wanted.op is not None:
            tests.append(("? IN (op, edit)", [storable(wanted.op).replace("-", "_").replace(" ", "_")]))
        if wanted.session is not None:
            tests.append(("session = ?", [storable(wanted.session)]))
        if wanted.since:
            tests.append(("authored >= ?", [int(wanted.since.timestamp())]))
        if wanted.until:
            tests.append(("authored <= ?", [wanted.until.timestamp()]))
        if folder := storable(wanted.folder or "").strip("/"):
            inside = "commits.id IN (SELECT commit_id FROM changes WHERE path > ? AND path < ?)"
            tests.append((inside, [folder + "/", folder + "0"]))  # "0" follows "/".
        return " AND ".join(test for test, _ in tests), [value for _, values in tests for value in values]

    def _one_of(self, column: str, texts: Sequence[str], *, whole: bool) -> tuple[str, list[Any]]:
        # SQLite folds only ASCII, and there are few names.
        names = self.cache.rows(f"SELECT DISTINCT {column} FROM commits WHERE listed = 1 AND {column} IS NOT NULL")
        wanted = set(map(fold, texts))
        found = [
            name for (name,) in names if any(text == fold(name) if whole else text in fold(name) for text in wanted)
        ]
        return f"{column} IN ({', '.join('?' * len(found))})", found


def _until_reused(rows: list[Revision], left: Revision | None) -> Iterator[Revision]:
    """The changes to a note's former path, leaving out those to a later file that reused the path."""
    if left is None:
        yield from rows
        return
    reused = min((row.rank for row in rows if row.rank >= left.rank and not row.old), default=None)
    yield from (row for row in rows if reused is None or row.rank < reused)
