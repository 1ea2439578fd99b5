"""Questions that run forward in history: what became of a file, and which commits may have undone others."""

from typing import NamedTuple

from gitmem.index.commits import CommitIndex, Revision

_OLDEST_FIRST = "ORDER BY rank, sha"


class Fate(NamedTuple):
    """What became of a file. It identifies the file even if others have had the same path."""

    path: str
    """Its last name."""
    deleted_in: str | None = None


class Trails:
    """Follows files forward through history, across their moves and deletions."""

    def __init__(self, history: CommitIndex) -> None:
        self._rows = history.cache.rows
        self._revisions = history.revisions
        self._moved_in = history.moved_in

    def rank(self, commit: str) -> int | None:
        """A commit's place in history; None if this history does not hold it."""
        return next((int(rank) for (rank,) in self._rows("SELECT rank FROM commits WHERE sha = ?", [commit])), None)

    def fate(self, path: str, rank: int) -> Fate:
        """What became of the file that had this path just after the commit of this rank."""
        while removal := self._next(path, rank, "new IS NULL"):
            rank = removal.rank
            if target := self._moved_in(removal):
                path = target
            elif (back := self._next(path, rank, "new IS NOT NULL")) and _is_return(removal, back):
                rank = back.rank
            else:
                return Fate(path, removal.commit)
        return Fate(path)

    def last_move(self, path: str) -> Revision | None:
        return next(iter(self._revisions("WHERE moved_from = ? ORDER BY rank DESC LIMIT 1", path)), None)

    def moves_since(self, rank: int) -> list[Revision]:
        return self._revisions(f"WHERE moved_from IS NOT NULL AND rank >= {rank} {_OLDEST_FIRST}")

    def undoers_since(self, rank: int) -> list[str]:
        """The commits that say they undo or revert others, newest first."""
        sql = "SELECT sha FROM commits WHERE listed = 1 AND rank > ? AND undoes ORDER BY rank DESC, sha DESC"
        return [sha for (sha,) in self._rows(sql, [rank])]

    def _next(self, path: str, rank: int, condition: str) -> Revision | None:
        # The plus keeps SQLite on the index of paths.
        clauses = f"WHERE path = ? AND {condition} AND +rank > {rank} {_OLDEST_FIRST} LIMIT 1"
        return next(iter(self._revisions(clauses, path)), None)


def _is_return(removal: Revision, arrival: Revision) -> bool:
    return not arrival.moved_from and (arrival.op in ("restore", "undo") or arrival.new == removal.old)
