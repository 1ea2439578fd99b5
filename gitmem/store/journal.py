"""Publishes a commit so that the ref, the files and their index entries seem to change at once.

Moving the ref is the point of no return. The new files and a journal are on disk before that. After a crash, the next
holder of the vault lock finishes the work. A file is replaced only if it still is what the writer read.
"""

import json
import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.store.checkout import Checkout, Plan, plan_checkout
from gitmem.store.disk import sync, write_synced
from gitmem.store.locks import has_markers, release_dead_locks
from gitmem.store.packing import pack_when_due
from gitmem.store.refs import Raced, move_ref
from gitmem.store.replay_journal import finish_replay, is_replaying
from gitmem.store.repository import GIT_FAULTS, Repository
from gitmem.store.snapshot import Tree
from gitmem.store.staging import Staging
from gitmem.store.trees import Difference, Entry
from gitmem.store.worktree import WorkTree


class RefUpdate(NamedTuple):
    """The move of HEAD's branch from one commit to another."""

    ref: str
    old: str | None
    new: str
    reason: str


def publish(
    disk: WorkTree,
    staging: Staging,
    move: RefUpdate,
    updates: Sequence[Difference],
    contents: Mapping[str, bytes] | None = None,
) -> list[str]:
    """Move the branch and bring the files along; returns warnings. Call with the vault and the index locked.

    An update's `old` is what the file on disk should be; where it equals `new`, only the index entry changes.
    `contents` gives a file's exact bytes, where a checkout of its blob might differ in line endings.
    """
    repo = disk.repo
    plan, warnings = plan_checkout(disk, updates, contents or {})
    checkout = Checkout(disk, plan)
    try:
        checkout.prepare(contents or {})
        _write_journal(repo, move, plan)
        if repo.head_ref() != move.ref:
            raise Raced
        move_ref(repo, move.ref, move.old, move.new, move.reason)
    except Exception:
        if repo.tip(move.ref) != move.new:
            _forget(repo)
            raise
    try:
        warnings += checkout.finish(staging)
    except (*GIT_FAULTS, GitmemError) as error:
        return [f"The commit is safe, but its files are not all in place ({error}). The next command finishes it."]
    _forget(repo)
    pack_when_due(repo)
    return warnings


def is_interrupted(repo: Repository) -> bool:
    """Whether a write is under way, or was cut short."""
    return _journal(repo).exists() or has_markers(repo) or is_replaying(repo)


def recover(repo: Repository, staging: Staging) -> list[str]:
    """Finish or drop the write of a dead process; returns warnings. Call with the vault lock held."""
    release_dead_locks(repo)
    finish_replay(repo)
    return finish_checkout(repo, staging)


def finish_checkout(repo: Repository, staging: Staging) -> list[str]:
    """Put the files of the last write in place, if it could not. The next write would take over its journal."""
    try:
        commit, rows = json.loads(_journal(repo).read_bytes())
    except FileNotFoundError:
        return []
    except ValueError:  # Cut short, so the ref never moved.
        commit, rows = None, []
    warnings = []
    head = Tree(repo, repo.tip())
    if commit and head.commit and repo.has(commit) and repo.contains(head.commit, commit):
        updates = [Difference(path, old and Entry(*old), new and Entry(*new)) for path, old, new in rows]
        # Where a person has committed another version since, theirs stands.
        updates = [update for update in updates if head.entry(update.path) == update.new]
        skipped = json.loads(_skipped(repo).read_bytes()) if _skipped(repo).exists() else []
        checkout = Checkout(WorkTree(repo), Plan(updates, set(skipped)))
        with staging.locked():
            checkout.prepare({})
            warnings = checkout.finish(staging)
    _forget(repo)
    return warnings


def _journal(repo: Repository) -> Path:
    return repo.state_dir / "journal"


def _skipped(repo: Repository) -> Path:
    """A file of its own, since the first release takes a journal with more fields for one that was cut short."""
    return repo.state_dir / "journal-skipped"


def _write_journal(repo: Repository, move: RefUpdate, plan: Plan) -> None:
    _skipped(repo).unlink(missing_ok=True)
    if plan.skipped:
        write_synced(_skipped(repo), json.dumps(sorted(plan.skipped)).encode())
    write_synced(_journal(repo), json.dumps([move.new, plan.updates]).encode())
    repo.sharing.share(_journal(repo), _skipped(repo))
    sync(repo.state_dir)


def _forget(repo: Repository) -> None:
    _journal(repo).unlink(missing_ok=True)
    _skipped(repo).unlink(missing_ok=True)
    scratch = repo.state_dir / "incoming"
    if scratch.is_dir() and os.listdir(scratch):
        shutil.rmtree(scratch, ignore_errors=True)
