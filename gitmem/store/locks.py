"""The vault lock, and git's own lock files.

The vault lock is the operating system's, so it dies with its process. gitmem hard-links each git lock to a marker file
of its own, in `claims/`. If both remain after a crash, it removes the lock.
"""

import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote, unquote

from gitmem.errors import GitmemError
from gitmem.store.disk import link_new, remove, when_closed, write_synced
from gitmem.store.file_lock import exclusive
from gitmem.store.repository import Repository

VAULT_WAIT_SECONDS = 60.0
_GIT_WAIT_SECONDS = 3.0


@contextmanager
def vault_lock(repo: Repository, wait: float = VAULT_WAIT_SECONDS) -> Iterator[None]:
    """Exclude every other gitmem writer, in this process or another."""
    (repo.state_dir / "claims").mkdir(parents=True, exist_ok=True)
    with exclusive(repo.state_dir / "lock", wait, "Another gitmem process is still writing to this vault."):
        repo.sharing.share_all()
        try:
            yield
        finally:
            repo.sharing.share_all()


@contextmanager
def git_lock(repo: Repository, file: Path, content: bytes | None = None) -> Iterator[Path]:
    """Hold git's lock on a file. With `content`, the lock is on disk and ready to be renamed over the file."""
    lock = file.with_name(file.name + ".lock")
    marker = repo.state_dir / "claims" / quote(os.path.relpath(lock, repo.common_dir), safe="")
    try:
        if content:
            write_synced(marker, content)
        else:
            marker.write_bytes(f"gitmem {os.getpid()} {os.urandom(8).hex()}\n".encode())
        repo.sharing.share(marker)
        _wait_for(marker, lock)
        yield lock
    finally:
        _release(marker, lock)


def has_markers(repo: Repository) -> bool:
    try:
        return bool(os.listdir(repo.state_dir / "claims"))
    except OSError:
        return False


def release_dead_locks(repo: Repository) -> None:
    """Removes the git locks of gitmem writers that died.

    Call with the vault locked, so that no other writer is alive.
    """
    for marker in (repo.state_dir / "claims").iterdir():
        _release(marker, repo.common_dir / unquote(marker.name))


def _wait_for(marker: Path, lock: Path) -> None:
    deadline = time.monotonic() + _GIT_WAIT_SECONDS
    while True:
        try:
            lock.parent.mkdir(parents=True, exist_ok=True)
            return when_closed(lock, lambda: link_new(marker, lock))
        except (FileExistsError, FileNotFoundError):  # Git removes a refs folder once it is empty.
            if time.monotonic() > deadline:
                raise GitmemError(
                    "busy",
                    f"Git's lock file {lock} is held by another program, so nothing was written.",
                    "Finish the git command that is running. If none is, delete that file and try again.",
                ) from None
            time.sleep(random.uniform(0.005, 0.03))


def _release(marker: Path, lock: Path) -> None:
    try:
        token = marker.read_bytes()
        found = lock.stat()
        is_linked = found.st_ino and lock.samefile(marker)  # Some drives on Windows give every file the number 0.
        # Copying a vault parts the two links, and a power cut may empty them.
        if is_linked or (token and found.st_size == len(token) and lock.read_bytes() == token):
            remove(lock)
    except (FileNotFoundError, NotADirectoryError):
        pass
    remove(marker)


def lock_ages(repo: Repository) -> dict[str, float]:
    """Each of git's lock files that exists now, with its age in seconds."""
    ages = {}
    for file in {
        *repo.git_dir.glob("*.lock"),
        *repo.common_dir.glob("*.lock"),
        *repo.common_dir.glob("refs/**/*.lock"),
    }:
        with suppress(FileNotFoundError):
            ages[str(file)] = time.time() - file.stat().st_mtime
    return dict(sorted(ages.items()))
