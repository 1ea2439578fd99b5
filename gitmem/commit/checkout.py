"""Checks out a commit that a sync made or fetched, keeping uncommitted edits."""

import os
import stat
from pathlib import Path

from gitmem.commit.publish import advance, index_locked
from gitmem.store import filters
from gitmem.store.disk import write_atomic
from gitmem.store.ignoring import keep_out
from gitmem.store.trees import SUBMODULE, Difference, Entry, compare_commits
from gitmem.treemerge.files import merge_file
from gitmem.treemerge.trees import free_name
from gitmem.treemerge.versions import Version, Versions
from gitmem.workspace.workspace import Workspace


def check_out(workspace: Workspace, old: str | None, new: str, reason: str) -> list[str]:
    """Moves the branch and the files to a new commit, and returns warnings. Call with the vault locked.

    An uncommitted edit is merged into the new version of its file, and stays uncommitted.
    """
    updates = compare_commits(workspace.repo, old, new)
    with index_locked(workspace) as staging:
        staged = {path: entry for path, was, now in updates if (entry := staging.entry(path)) not in (was, now, None)}
        restaged = {each.path: _restaged(workspace, each, staged[each.path]) for each in updates if each.path in staged}
        warnings = _clear_the_way(workspace, updates)
        _keep_hidden_edits_private(workspace, updates)
        warnings += advance(workspace, old, new, reason, updates)
        if restaged:
            staging.update(restaged, set(filter(staging.is_skipped, restaged)))
        if any(path.endswith(".gitattributes") for path, _, _ in updates):
            _apply_new_filters(workspace, updates)
    return warnings


def _restaged(workspace: Workspace, update: Difference, staged: Entry | None) -> Entry | None:
    """Merges an update into a file's staged version. That version may exist nowhere else, so it must not be dropped."""
    versions = (Version(update.path, entry) if entry else None for entry in (update.old, staged, update.new))
    return merge_file(workspace.repo, update.path, Versions(*versions), "current")[0]


def _clear_the_way(workspace: Workspace, updates: list[Difference]) -> list[str]:
    """Rename what would keep a new file from its place. An ignored file is private, and stays so under its new name."""
    disk, warnings = workspace.disk, []
    leaving = {path for path, old, new in updates if old and not new}
    edited = disk.uncommitted() if any(_blocker(workspace, each) for each in updates) else {}
    for update in updates:
        if not (path := _blocker(workspace, update)):
            continue
        files = [
            Path(at, name).relative_to(disk.root).as_posix()
            for at, _, names in os.walk(disk.root / path)
            for name in names
        ] or [path]
        if all(file in leaving and file not in edited for file in files):
            continue
        free = free_name(path, lambda name: bool(disk.files.mode(name)) or any(name == each.path for each in updates))
        if private := [free + file.removeprefix(path) for file in files if disk.is_ignored(file)]:
            keep_out(workspace.repo, private)
        os.rename(disk.root / path, disk.root / free)
        state = "ignored" if private else "uncommitted"
        warnings.append(f"{path} was {state} and in the way of {update.path}, so it is now {free}.")
    return warnings


def _keep_hidden_edits_private(workspace: Workspace, updates: list[Difference]) -> None:
    """An edited file outlives its deletion as a new one, which git would then no longer hide."""
    disk = workspace.disk
    hidden = ((path, old) for path, old, new in updates if old and not new and workspace.staging.is_hidden(path))
    if edited := [path for path, old in hidden if (data := disk.read(path)) and disk.checksum(path, data) != old.blob]:
        keep_out(workspace.repo, edited)


def _blocker(workspace: Workspace, update: Difference) -> str | None:
    disk, (path, old, new) = workspace.disk, update
    if old or not new or new.mode == SUBMODULE:
        return None
    found = disk.obstacle(path) or path
    if not (mode := disk.files.mode(found)) or disk.twins(found):  # A committed file is never moved aside.
        return None
    if found != path or not stat.S_ISREG(mode):
        return found
    # Any other file takes in the new one's text, and a later commit would share both.
    return path if disk.is_ignored(path) and disk.checksum(path, disk.read(path) or b"") != new.blob else None


def _apply_new_filters(workspace: Workspace, updates: list[Difference]) -> None:
    """Writes files again through a filter that arrived in the same commit, and so was not yet in force for them."""
    repo, disk = workspace.repo, workspace.disk
    filtered = {path: new for path, _, new in updates if new and disk.mode(path) and filters.needs_git(repo, path)}
    for path, new in filtered.items():
        if new.is_file and disk.read(path) == repo.blob(new.blob):
            write_atomic(repo.root / path, filters.smudge(repo, path, new.blob), stat.S_IMODE(new.mode))
    workspace.staging.update(filtered)
