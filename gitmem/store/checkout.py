"""Brings the files on disk to a new commit. A file that was edited meanwhile is merged, never overwritten."""

import errno
import os
import shutil
import stat
import sys
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.paths import is_git_name, portable
from gitmem.store import filters
from gitmem.store.disk import sync, when_closed, write_synced
from gitmem.store.repository import blob_id
from gitmem.store.sparse import SparseRules
from gitmem.store.staging import Staging
from gitmem.store.trees import EXECUTABLE, SUBMODULE, SYMLINK, Difference, Entry, compare_commits
from gitmem.store.worktree import WorkTree
from gitmem.values import MAX_NOTE_BYTES, fold, is_note, without_suffix
from gitmem.wording import first_few

_ATTEMPTS = 20


class Plan(NamedTuple):
    """What a checkout will do. It is made before the branch moves, and the journal keeps it."""

    updates: list[Difference]
    """`old` is what the file on disk should hold, and `new` what the commit holds."""
    skipped: set[str]
    """The paths that will not be checked out."""


def plan_checkout(disk: WorkTree, updates: Sequence[Difference], written: Collection[str]) -> tuple[Plan, list[str]]:
    """Plans a checkout, with a warning for each new path that gets no file. A sparse checkout keeps `written` paths."""
    plan, warnings, sparse = Plan([], set()), [], []
    leaving = {path for path, _, new in updates if new is None}
    freed = {twin: entry for path in leaving for twin in disk.twins(path) if (entry := disk.not_checked_out(twin))}
    steps = {path: Difference(path, entry, entry) for path, entry in freed.items()}
    steps |= {update.path: update for update in updates}
    rules = SparseRules(disk.repo)
    placed: dict[str, str] = {}
    for path, old, new in steps.values():
        had_no_file = old is not None and disk.not_checked_out(path) is not None
        plan.updates.append(Difference(path, None if had_no_file else old, new))
        if new is None or (old and not had_no_file):
            continue
        if had_no_file and path not in freed:
            plan.skipped.add(path)
        elif not (path in written or rules.include(path) or disk.mode(path)):
            plan.skipped.add(path)
            sparse += [] if path.startswith(".") else [path]
        elif warning := _objection(disk, path, leaving, placed):
            plan.skipped.add(path)
            warnings.append(warning)
        else:
            placed[fold(path)] = path
    if sparse:
        warnings.append(f"Not on disk, since this checkout is sparse: {first_few(sparse)}.")
    return plan, warnings


def _objection(disk: WorkTree, path: str, leaving: set[str], placed: Mapping[str, str]) -> str | None:
    if not disk.files.can_hold(path):
        return _not_on_disk(path)
    if disk.files.folds_names:
        staying = (twin for twin in disk.twins(path) if twin not in leaving and stat.S_ISREG(disk.mode(twin)))
        if twin := placed.get(fold(path)) or next(staying, None):
            return _not_on_disk(path, twin)
    return None


def mark_not_checked_out(disk: WorkTree, staging: Staging) -> list[str]:
    """After a plain `git clone` or `git pull`, mark the paths that this disk could not hold. Returns warnings."""
    entries = {path: staging.entry(path) or entry for path, entry in disk.all_not_checked_out(unmarked=True).items()}
    warnings = [_not_on_disk(path, disk.path_of(path) if disk.files.mode(path) else None) for path in entries]
    staging.update(entries, entries)
    return warnings


def finish_clone(disk: WorkTree, staging: Staging) -> list[str]:
    """Check out a clone that git gave up on, less the paths that this machine cannot hold. Returns warnings."""
    plan, warnings = plan_checkout(disk, compare_commits(disk.repo, None, disk.repo.tip()), ())
    with staging.locked():
        staging.update({path: new for path, _, new in plan.updates}, plan.skipped)
    disk.repo.git("checkout-index", "--all", "--force", "--index")
    return warnings


def _not_on_disk(path: str, twin: str | None = None) -> str:
    """The warning for a path that this machine cannot hold."""
    stem = without_suffix(path) if is_note(path) else os.path.splitext(path)[0]
    better = f"{stem}-2{path[len(stem) :]}" if twin else portable(path)
    reason = f"it cannot be told from {twin} here" if twin else "this system does not allow that name"
    return f"{path} is in the vault but not on disk: {reason}. To rename it: " + command("move", path, better)


class _OnDisk(NamedTuple):
    """What is at a path: the file type of its `st_mode`, and a file's bytes or a symlink's target."""

    kind: int
    data: bytes | None


class Checkout:
    """Carries out a plan in two steps, one before the branch moves and one after. Either can be repeated."""

    def __init__(self, disk: WorkTree, plan: Plan) -> None:
        self._repo, self._files, self._plan = disk.repo, disk.files, plan
        wanted = (Difference(path, old, None if path in plan.skipped else new) for path, old, new in plan.updates)
        changes = [change for change in wanted if change.old != change.new and not _is_submodule(change)]
        # Removals go first: a folder may take a file's place, or a name change only its case.
        self._changes = sorted(changes, key=lambda change: change.new is not None)
        removed = {fold(path) for path, _, new in changes if new is None}
        self._vacated = {fold(path) for path, _, new in changes if new} & removed
        self._scratch = disk.repo.state_dir / "incoming"

    def prepare(self, contents: Mapping[str, bytes]) -> None:
        """Writes every new file to a scratch folder, so that a full disk or a closed folder fails before anything
        changes.
        """
        repo = self._repo
        self._scratch.mkdir(exist_ok=True)
        repo.sharing.share(self._scratch)
        if repo.objects.promisor:
            repo.objects.fetch({new.blob for _, _, new in self._changes if new and not repo.has(new.blob)})
        for number, (path, _, new) in enumerate(self._changes):
            self._require_writable(path)
            ready = self._scratch / str(number)
            if new and new.mode == SYMLINK and repo.settings.is_on("core.symlinks", default=sys.platform != "win32"):
                ready.unlink(missing_ok=True)
                ready.symlink_to(os.fsdecode(repo.blob(new.blob)))
            elif new:
                data = contents[path] if path in contents else filters.smudge(repo, path, new.blob)
                self._write(ready, data, path, new)

    def finish(self, staging: Staging) -> list[str]:
        """Put the files in place, and bring git's index along. Returns warnings."""
        # A file that is marked and on disk holds changes that a person keeps to this clone, so it stays marked.
        marked = (path for path, old, new in self._changes if old and new and staging.is_skipped(path))
        warnings, skipped = [], {*self._plan.skipped, *marked}
        for number, change in enumerate(self._changes):
            if self._apply(change, self._scratch / str(number)):
                continue
            path = change.path
            if change.old is None and self._look(path).data is None:
                skipped.add(path)  # Otherwise the next commit would take it for deleted.
                warnings.append(f"{path} is in the vault but not on disk: another file or folder is in its way.")
            else:
                hint = "Compare: " + command("diff")
                warnings.append(f"{path} was changed by hand meanwhile, and its file keeps that change. " + hint)
        # Only a file that came or went can have changed the folders further up.
        changed = (Path(path).parents[: 1 if old and new else None] for path, old, new in self._changes)
        for folder in {folder for folders in changed for folder in folders}:
            with suppress(FileNotFoundError, NotADirectoryError):
                sync(self._repo.root / folder)
        staging.update({path: new for path, _, new in self._plan.updates}, skipped)
        return warnings

    def _apply(self, change: Difference, ready: Path) -> bool:
        """Applies a change to one file. Returns False if the file could not take the whole change."""
        path, old, new = change
        for _ in range(_ATTEMPTS):
            if self._files.obstacle(path):
                return new is None
            found = self._look(path)
            if self._holds(path, found, old) or (new and not found.kind and self._files.is_evicted(path)):
                source, is_whole = ready if new else None, True
            elif self._holds(path, found, new):
                return True
            else:
                source, is_whole = self._merged(change, found, ready)
                if source is None:
                    return False
            if when_closed(self._repo.root / path, partial(self._swap, path, found, source)):
                return is_whole
        raise GitmemError("busy", f"Another program keeps saving {path}.", "Try again.")

    def _swap(self, path: str, found: _OnDisk, source: Path | None) -> bool:
        """Replace or remove a file, unless it has been saved since `found`. Nothing slow may follow this last look."""
        target = self._repo.root / path
        if source:
            target.parent.mkdir(parents=True, exist_ok=True)
        if self._look(path) != found:
            return False
        if source is None:
            target.unlink()
            with suppress(OSError):  # As git does, leave no empty folder.
                for folder in Path(path).parents[:-1]:
                    (self._repo.root / folder).rmdir()
            return True
        try:
            os.replace(source, target)
        except OSError as error:
            if error.errno != errno.EXDEV or source.parent == target.parent:
                raise
            return self._swap_from_another_disk(path, found, source)
        return True

    def _swap_from_another_disk(self, path: str, found: _OnDisk, source: Path) -> bool:
        """As `_swap`, by way of a copy. A linked worktree may not share a file system with git's folder."""
        beside = (self._repo.root / path).with_name(".gitmem.tmp")
        try:
            shutil.copy2(source, beside, follow_symlinks=False)
            if not beside.is_symlink():
                sync(beside)
            return self._swap(path, found, beside)
        finally:
            beside.unlink(missing_ok=True)

    def _look(self, path: str) -> _OnDisk:
        # A FUSE or network disk goes on answering for a file that was just removed under its twin's name.
        if fold(path) in self._vacated and not self._files.is_listed(path):
            return _OnDisk(0, None)
        kind = stat.S_IFMT(self._files.mode(path))
        if kind == stat.S_IFLNK:
            return _OnDisk(kind, os.fsencode(os.readlink(self._repo.root / path)))
        return _OnDisk(kind, self._files.read(path))

    def _holds(self, path: str, found: _OnDisk, entry: Entry | None) -> bool:
        if found.data is None or entry is None:
            return entry is None and not found.kind
        if found.kind == stat.S_IFLNK:
            return entry == Entry(blob_id(found.data), SYMLINK)
        return entry.blob == blob_id(found.data) or entry.blob == filters.checksum(self._repo, path, found.data)

    def _merged(self, change: Difference, found: _OnDisk, ready: Path) -> tuple[Path | None, bool]:
        """Merges an update into a file with uncommitted edits.

        In a conflict the edits win, since no commit holds them.
        """
        from gitmem.merge import merge

        path, old, new = change
        if found.kind != stat.S_IFREG or found.data is None or len(found.data) > MAX_NOTE_BYTES:
            return None, False
        if new is None or not new.is_file:
            return None, False
        merged = merge(filters.smudge(self._repo, path, old.blob) if old else b"", found.data, ready.read_bytes())
        if merged.binary:
            return None, False
        self._write(result := ready.with_suffix(".merged"), merged.render("ours"), path, new)
        return result, merged.clean

    def _write(self, ready: Path, data: bytes, path: str, entry: Entry) -> None:
        executable = entry.mode == EXECUTABLE
        write_synced(ready, data, 0o777 if executable else 0o666)
        mode = self._files.mode(path)
        if stat.S_ISREG(mode) and bool(mode & stat.S_IXUSR) == executable:
            with suppress(OSError):  # FAT has no permissions to keep.
                ready.chmod(stat.S_IMODE(mode))

    def _require_writable(self, path: str) -> None:
        if any(name in ("", ".", "..") or is_git_name(name) for name in path.split("/")):
            raise GitmemError("invalid_path", f"{path} is no place for a file of the vault.", "git log --stat")
        target = self._repo.root / path
        folder = next(parent for parent in target.parents if parent.is_dir())
        if not os.access(folder, os.W_OK):
            raise GitmemError("io", f"{folder} is not writable, so nothing was written.", "Check its permissions.")
        if sys.platform == "win32" and stat.S_ISREG(self._files.mode(path)):
            when_closed(target, partial(_try_replacing, target))


def _try_replacing(file: Path) -> None:
    """Fails on Windows when replacing the file would, and changes nothing."""
    open(file, "r+b").close()
    os.rename(file, file)


def _is_submodule(update: Difference) -> bool:
    return any(entry and entry.mode == SUBMODULE for entry in (update.old, update.new))
