"""Publishing a commit: the ref, the files and their index entries, as one step as far as anyone can tell.

The ref is the point of no return. Before it moves, the new files and a journal are on disk; after it, whoever holds
the vault lock next finishes the work. A file is replaced only if it still is what the writer read.
"""

import json
import os
import shutil
import stat
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store import filters
from gitmem.store.disk import move_into_place, sync, write_synced
from gitmem.store.locks import has_markers, release_dead_locks
from gitmem.store.packing import pack_when_due
from gitmem.store.refs import Raced, move_ref
from gitmem.store.replay_journal import finish_replay, is_replaying
from gitmem.store.repository import GIT_FAULTS, Repository, blob_id
from gitmem.store.snapshot import Tree
from gitmem.store.staging import Staging
from gitmem.store.trees import EXECUTABLE, SUBMODULE, SYMLINK, Difference, Entry
from gitmem.store.worktree import WorkTree


class RefUpdate(NamedTuple):
    """The move of HEAD's branch from one commit to another."""

    ref: str
    old: str | None
    new: str
    reason: str


def publish(
    repo: Repository,
    staging: Staging,
    move: RefUpdate,
    updates: Sequence[Difference],
    contents: Mapping[str, bytes] | None = None,
) -> list[str]:
    """Move the branch and bring the files along; returns warnings. Call with the vault and the index locked.

    An update's `old` is what the file on disk should be; where it equals `new`, only the index entry changes.
    `contents` gives a file's exact bytes, where a checkout of its blob might differ in line endings.
    """
    checkout = _Checkout(repo, updates)
    try:
        checkout.prepare(contents or {})
        _write_journal(repo, move, updates)
        if repo.head_ref() != move.ref:
            raise Raced
        move_ref(repo, move.ref, move.old, move.new, move.reason)
    except Exception:
        if repo.tip(move.ref) != move.new:
            _forget(repo)
            raise
    try:
        warnings = checkout.finish(staging)
    except (*GIT_FAULTS, GitmemError) as error:
        return [f"The commit is safe, but its files are not all in place ({error}). The next command finishes it."]
    _forget(repo)
    pack_when_due(repo)
    return warnings


def is_interrupted(repo: Repository) -> bool:
    """Whether a write is under way, or died."""
    return _journal(repo).exists() or has_markers(repo) or is_replaying(repo)


def recover(repo: Repository, staging: Staging) -> list[str]:
    """Finish or drop the write of a dead process; returns warnings. Call with the vault lock held."""
    release_dead_locks(repo)
    finish_replay(repo)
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
        checkout = _Checkout(repo, [update for update in updates if head.entry(update.path) == update.new])
        with staging.locked():
            checkout.prepare({})
            warnings = checkout.finish(staging)
    _forget(repo)
    return warnings


class _Checkout:
    def __init__(self, repo: Repository, updates: Sequence[Difference]) -> None:
        self.repo = repo
        self.disk = WorkTree(repo)
        self.updates = updates
        files = [update for update in updates if update.old != update.new and not _is_submodule(update)]
        # Removals go first: a folder may take a file's place, or a name change only its case.
        self.files = sorted(files, key=lambda update: update.new is not None)
        self.scratch = repo.state_dir / "incoming"

    def prepare(self, contents: Mapping[str, bytes]) -> None:
        """Write every new file aside, so that a full disk or a closed folder stops us while nothing has changed."""
        self.scratch.mkdir(exist_ok=True)
        for number, (path, _, new) in enumerate(self.files):
            self._check_writable(path)
            ready = self.scratch / str(number)
            if new and new.mode == SYMLINK:
                ready.unlink(missing_ok=True)
                ready.symlink_to(os.fsdecode(self.repo.blob(new.blob)))
            elif new:
                data = contents[path] if path in contents else filters.smudge(self.repo, path, new.blob)
                self._write(ready, data, path, new)

    def finish(self, staging: Staging) -> list[str]:
        warnings = [
            f"{update.path} was changed by hand meanwhile, and its file keeps that change. Compare: " + command("diff")
            for number, update in enumerate(self.files)
            if not self._replace(update, self.scratch / str(number))
        ]
        # Only a file that came or went can have changed the folders further up.
        changed = (Path(path).parents[: 1 if old and new else None] for path, old, new in self.files)
        for folder in {folder for folders in changed for folder in folders}:
            with suppress(FileNotFoundError):
                sync(self.repo.root / folder)
        staging.update({path: new for path, _, new in self.updates})
        return warnings

    def _replace(self, update: Difference, ready: Path) -> bool:
        """False if the file could not take the whole update."""
        path, old, new = update
        if self.disk.obstacle(path):
            return new is None
        if not self._holds(path, old):
            return self._holds(path, new) or self._merge(update, ready)
        target = self.repo.root / path
        if new:
            target.parent.mkdir(parents=True, exist_ok=True)
            move_into_place(ready, target)
        else:
            target.unlink()
            with suppress(OSError):  # As git does, leave no empty folder.
                for folder in Path(path).parents[:-1]:
                    (self.repo.root / folder).rmdir()
        return True

    def _holds(self, path: str, entry: Entry | None) -> bool:
        if stat.S_ISLNK(self.disk.mode(path)):
            return entry == Entry(blob_id(os.fsencode(os.readlink(self.repo.root / path))), SYMLINK)
        data = self.disk.read(path)
        if data is None or entry is None:
            return entry is None and not self.disk.mode(path)
        return entry.blob == blob_id(data) or entry.blob == self.disk.checksum(path, data)

    def _merge(self, update: Difference, ready: Path) -> bool:
        """The file is in no commit, so where the two disagree it wins; the commit's version is in history."""
        from gitmem.merge import merge

        path, old, new = update
        found = self.disk.read(path)
        if found is None or new is None or not new.is_file:
            return False
        merged = merge(filters.smudge(self.repo, path, old.blob) if old else b"", found, ready.read_bytes())
        if not merged.binary:
            self._write(ready, merged.render("ours"), path, new)
            move_into_place(ready, self.repo.root / path)
        return merged.clean

    def _write(self, ready: Path, data: bytes, path: str, entry: Entry) -> None:
        executable = entry.mode == EXECUTABLE
        write_synced(ready, data, 0o777 if executable else 0o666)
        mode = self.disk.mode(path)
        if stat.S_ISREG(mode) and bool(mode & stat.S_IXUSR) == executable:
            ready.chmod(stat.S_IMODE(mode))

    def _check_writable(self, path: str) -> None:
        if any(name.lower() in ("", ".", "..", ".git") for name in path.replace("\\", "/").split("/")):
            raise GitmemError("invalid_path", f"{path} is no place for a file of the vault.", "git log --stat")
        folder = next(parent for parent in (self.repo.root / path).parents if parent.is_dir())
        if not os.access(folder, os.W_OK):
            raise GitmemError("io", f"{folder} is not writable, so nothing was written.", "Check its permissions.")


def _is_submodule(update: Difference) -> bool:
    return any(entry and entry.mode == SUBMODULE for entry in (update.old, update.new))


def _journal(repo: Repository) -> Path:
    return repo.state_dir / "journal"


def _write_journal(repo: Repository, move: RefUpdate, updates: Sequence[Difference]) -> None:
    write_synced(_journal(repo), json.dumps([move.new, updates]).encode())
    repo.sharing.share(_journal(repo))
    sync(repo.state_dir)


def _forget(repo: Repository) -> None:
    _journal(repo).unlink(missing_ok=True)
    scratch = repo.state_dir / "incoming"
    if scratch.is_dir() and os.listdir(scratch):
        shutil.rmtree(scratch, ignore_errors=True)
