"""Questions about who made the commits that a review covers."""

import json
from collections.abc import Collection

from gitmem.index.cache import AMONG
from gitmem.index.commits import CommitIndex
from gitmem.store.settings import Identity


def credits_of(
    history: CommitIndex, commits: Collection[str] | None, other_than: Identity | None = None
) -> dict[str, tuple[str, str | None]]:
    """The author and agent of each of these commits, or of all. `other_than` leaves out a person's own."""
    sql, values = "SELECT sha, author, agent FROM commits WHERE +listed", []
    if commits is not None:
        sql, values = f"{sql} AND sha {AMONG}", [json.dumps([*commits])]
    if other_than:
        sql += " AND (agent IS NOT NULL OR author != ? OR email != ? COLLATE NOCASE)"
        values += (other_than.name, other_than.email)
    return {sha: (author, agent) for sha, author, agent in history.cache.rows(sql, values)}


def merges_among(history: CommitIndex, commits: Collection[str]) -> set[str]:
    sql = f"SELECT sha FROM commits WHERE sha {AMONG} AND parents LIKE '% %'"
    return {sha for (sha,) in history.cache.rows(sql, [json.dumps([*commits])])}


def authored_at(history: CommitIndex, commits: Collection[str], times: Collection[int]) -> list[str]:
    """Those of the commits that were authored at one of these times, oldest first."""
    sql = f"SELECT sha FROM commits WHERE sha {AMONG} AND authored {AMONG} ORDER BY rank, sha"
    return [sha for (sha,) in history.cache.rows(sql, [json.dumps([*commits]), json.dumps([*times])])]
