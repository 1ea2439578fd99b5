"""Uncommitted edits that clash with what a sync brings. Call these with the vault locked.

Such a file keeps its own text, so committing it would quietly reverse a teammate's change. The commit that the edit
was made on is therefore remembered, and once the file is committed, the next sync merges it from there.
"""

import json
from pathlib import Path
from typing import NamedTuple

from gitmem.commit.checkout import check_out
from gitmem.commit.transaction import despite_races
from gitmem.store.commits import write_commit
from gitmem.store.disk import write_atomic
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Difference, build_tree, compare_commits
from gitmem.sync.integrate import SYNC
from gitmem.treemerge.files import merge_texts
from gitmem.treemerge.trees import Point, merge_trees, with_records
from gitmem.treemerge.versions import Version
from gitmem.workspace.workspace import Workspace


class _Clash(NamedTuple):
    edited_on: str
    """The commit that was checked out when the file was edited."""
    overtaken_by: str
    """The last commit that a sync checked out around it."""


def note_clashes(workspace: Workspace, old: str | None, new: str) -> None:
    """Remembers the uncommitted edits that clash with `new`. Call before checking it out."""
    repo = workspace.repo
    updates = compare_commits(repo, old, new) if old else []
    found = {update.path: _Clash(old or new, new) for update in updates if _clashes(workspace, update)}
    _save(repo, found | {path: clash._replace(overtaken_by=new) for path, clash in _load(repo).items()})


def record_clashes(workspace: Workspace) -> list[str]:
    """Merge the clashing files that have been committed since. Returns the paths in conflict."""
    repo, conflicted = workspace.repo, []
    if not (clashes := _load(repo)):
        return []
    for path, clash in clashes.items():
        conflicted += despite_races(lambda: _merge(workspace, path, clash))  # noqa: B023
    uncommitted, head = workspace.disk.uncommitted(), Tree(repo, repo.tip())
    waiting = {path: clash for path, clash in clashes.items() if path in uncommitted and _is_waiting(head, path, clash)}
    _save(repo, waiting)
    return conflicted


def _clashes(workspace: Workspace, update: Difference) -> bool:
    repo, disk, (path, old, new) = workspace.repo, workspace.disk, update
    if (data := disk.read(path)) is None or (old and old.blob == disk.checksum(path, data)):
        return False
    if new is None:
        return True
    base, incoming = (Version(path, entry).read(repo) if entry else b"" for entry in (old, new))
    return not disk.is_ignored(path) and not merge_texts(path, base, incoming, data).clean


def _is_waiting(head: Tree, path: str, clash: _Clash) -> bool:
    """Whether no commit has changed the file since the sync. If that sync died before its checkout, it has lapsed."""
    return _holds(head, clash) and head.entry(path) == Tree(head.repo, clash.overtaken_by).entry(path)


def _holds(head: Tree, clash: _Clash) -> bool:
    repo = head.repo
    return bool(head.commit and all(map(repo.has, clash)) and repo.contains(head.commit, clash.overtaken_by))


def _merge(workspace: Workspace, path: str, clash: _Clash) -> list[str]:
    repo = workspace.repo
    head = Tree(repo, repo.tip())
    if not (head.commit and head.entry(path) and _holds(head, clash)) or _is_waiting(head, path, clash):
        return []
    base = Point.at(repo, clash.edited_on)
    theirs = build_tree(repo, head.id, {path: Tree(repo, clash.overtaken_by).entry(path)})
    edited = build_tree(repo, base.tree, {path: head.entry(path)})
    merged = merge_trees(repo, base, Point(theirs, (head.commit,)), Point(edited, base.commits))
    if not merged.conflicts and path not in merged.follow_ups.moves:  # Its writer has settled it.
        return []
    message = Message(f"Merge the hand edits to {path} that an earlier sync left out", "", (SYNC,))
    commit = write_commit(repo, with_records(repo, merged, clash.overtaken_by, head.commit), [head.commit], message)
    workspace.notices += check_out(workspace, head.commit, commit, message.subject)
    return [conflict.path for conflict in merged.conflicts]


def _load(repo: Repository) -> dict[str, _Clash]:
    if not _file(repo).exists():
        return {}
    return {path: _Clash(*commits) for path, commits in json.loads(_file(repo).read_bytes()).items()}


def _save(repo: Repository, clashes: dict[str, _Clash]) -> None:
    if clashes:
        write_atomic(_file(repo), json.dumps(clashes).encode())
    else:
        _file(repo).unlink(missing_ok=True)


def _file(repo: Repository) -> Path:
    return repo.git_dir / "gitmem-clashes"  # Not among the caches, which anyone may delete.
