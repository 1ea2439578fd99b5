"""What must follow when a branch moves to replayed commits: their ids are listed, and the proposals on them move too.

It is written down before the branch moves, so that after a crash the next holder of the vault lock finishes it.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from gitmem.store.disk import write_atomic
from gitmem.store.refs import Raced, move_ref
from gitmem.store.replayed import ReplayedCommit
from gitmem.store.repository import Repository


class MovedRef(NamedTuple):
    ref: str
    old: str
    new: str


@contextmanager
def replaying(repo: Repository, tip: str, copies: Sequence[ReplayedCommit], refs: Sequence[MovedRef]) -> Iterator[None]:
    """Move HEAD to `tip` inside this block, with the vault locked."""
    if copies:
        write_atomic(_journal(repo), json.dumps([tip, copies, refs]).encode())
    try:
        yield
    finally:
        finish_replay(repo)


def is_replaying(repo: Repository) -> bool:
    """Whether a replay is being published, or its process died."""
    return _journal(repo).exists()


def finish_replay(repo: Repository) -> None:
    """Finishes or forgets a replay that was cut short, by whether HEAD moved. Call with the vault locked."""
    if not is_replaying(repo):
        return
    tip, copies, refs = json.loads(_journal(repo).read_bytes())
    if (head := repo.tip()) and repo.has(tip) and repo.contains(head, tip):
        repo.replayed.add(ReplayedCommit(*copy) for copy in copies)
        for ref, old, new in refs:
            with suppress(Raced):
                if repo.has(new):
                    move_ref(repo, ref, old, new, "replay")
    _journal(repo).unlink()


def _journal(repo: Repository) -> Path:
    return repo.state_dir / "replay"
