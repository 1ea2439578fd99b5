"""A SQLite file that holds nothing the repository does not. Missing, corrupt and old all mean empty.

Where the file cannot be written (a read-only `.git`, a full disk), work goes on in a private copy.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, TypeVar

from gitmem.errors import GitmemError
from gitmem.policy import globs
from gitmem.values import Progress

# Long enough for another process to finish a first index of a large vault.
_WAIT_SECONDS = 300
_UNWRITABLE = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_READONLY,
}
T = TypeVar("T")
_deadline = ContextVar[float | None]("deadline", default=None)

_CACHE_RESETS = 6  # Each of the caches may be rebuilt, and then given up for a private one.

AMONG = "IN (SELECT value FROM json_each(?))"
"""SQL that takes a list of any length as one parameter, in JSON."""


class CacheReset(Exception):
    """The cache failed and has been replaced: catch up again, and repeat what was asked."""


class CacheNotReady(Exception):
    """Catching up would pass the caller's time limit. What has been done so far is kept where it can be."""


@contextmanager
def time_limit(seconds: float) -> Iterator[Progress]:
    """Limits the wait for another process that is writing a cache. The `Progress` that it gives limits our own work."""
    deadline = time.monotonic() + seconds

    def progress(task: str, done: int, total: int) -> None:
        if done < total and time.monotonic() > deadline:
            raise CacheNotReady(task)

    token = _deadline.set(deadline)
    try:
        yield progress
    finally:
        _deadline.reset(token)


class Cache:
    """A connection to one cache file, which is rebuilt if it is missing, corrupt or of another version."""

    def __init__(self, path: Path, schema: str, version: int) -> None:
        """`schema` is statements that end in `;` and a line break. Raise `version` whenever stored values change."""
        self.path = path
        self._schema = schema
        self._version = version
        self._private = False
        self._db: sqlite3.Connection | None = None
        self._inode: int | None = None

    def rows(self, sql: str, parameters: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
        with self._guarded() as db:
            return db.execute(sql, parameters).fetchall()

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """A write transaction.

        Other processes may have written since the last read, so check the state again inside it.
        """
        with self._guarded() as db, db:
            _begin_writing(db)
            yield db

    def fork(self) -> "Cache":
        """A private copy of the cache, which can be brought to another commit without affecting other processes."""
        twin = Cache(self.path, self._schema, self._version)
        twin._private, twin._db = True, _connect("")
        with self._guarded() as db:
            db.backup(twin._db)
        return twin

    def empty_like(self) -> "Cache":
        """A private cache with the same tables, and no rows."""
        twin = Cache(self.path, self._schema, self._version)
        twin._private, twin._db = True, twin._with_schema(_connect(""))
        return twin

    def reopen_if_replaced(self) -> None:
        """Closes the connection if the file was deleted or replaced.

        A long-lived process calls it before it catches up.
        """
        if self._db is not None and not self._private and self._inode != _inode(self.path):
            self.close()

    def close(self) -> None:
        if self._db is not None:
            with suppress(sqlite3.Error):
                self._db.close()
        self._db = None

    def __del__(self) -> None:
        self.close()

    @contextmanager
    def _guarded(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._db is None:
                self._db = self._open_private() if self._private else self._open_shared()
            yield self._db
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            self._reset(error)
            raise CacheReset(f"{self.path.name}: {error}") from error

    def _open_shared(self) -> sqlite3.Connection:
        with suppress(OSError):
            self.path.parent.mkdir(exist_ok=True)
        if not os.access(self.path.parent, os.W_OK):
            self._private = True
            return self._open_private()
        db = _connect(str(self.path))
        self._inode = _inode(self.path)
        _use_write_ahead_log(db)
        return self._with_schema(db)

    def _open_private(self) -> sqlite3.Connection:
        db = _connect("")
        with (
            suppress(sqlite3.Error),
            closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as seed,
        ):
            if self._inode != -1 and _version(seed) == self._version:
                seed.backup(db)
        return self._with_schema(db)

    def _with_schema(self, db: sqlite3.Connection) -> sqlite3.Connection:
        if _version(db) == self._version:
            return db
        with db:
            db.execute("BEGIN IMMEDIATE")
            if _version(db) != self._version:
                if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    raise sqlite3.DatabaseError("written by another version")
                for statement in self._schema.split(";\n"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {self._version:d}")
        return db

    def _reset(self, error: sqlite3.DatabaseError) -> None:
        self.close()
        if self._private:
            self._inode = -1  # The file that it was copied from may be the broken one.
        elif getattr(error, "sqlite_errorcode", 0) & 0xFF in _UNWRITABLE:
            self._private = True
        elif self._inode == _inode(self.path):  # Otherwise another process has replaced it already.
            try:
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
            except OSError:
                self._private = True


def _begin_writing(db: sqlite3.Connection) -> None:
    if (deadline := _deadline.get()) is None:
        db.execute("BEGIN IMMEDIATE")
        return
    db.execute(f"PRAGMA busy_timeout = {max(0, deadline - time.monotonic()) * 1000:.0f}")
    try:
        db.execute("BEGIN IMMEDIATE")
    except sqlite3.OperationalError as error:
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY:
            raise CacheNotReady(str(error)) from error
        raise
    finally:
        db.execute(f"PRAGMA busy_timeout = {_WAIT_SECONDS * 1000}")


def _connect(name: str) -> sqlite3.Connection:
    db = sqlite3.connect(name, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False)
    db.create_function("path_matches", 2, globs.matches, deterministic=True)
    return db


def _use_write_ahead_log(db: sqlite3.Connection) -> None:
    # Two processes switching a new file at once get "locked" with no wait, whatever the timeout.
    for attempts_left in reversed(range(50)):
        try:
            db.execute("PRAGMA journal_mode = WAL")
            break
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or not attempts_left:
                raise
            time.sleep(0.02)
    db.execute("PRAGMA synchronous = NORMAL")


def _version(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _inode(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


def despite_cache_resets(attempt: Callable[[], T]) -> T:
    """Calls `attempt`, and again if a cache was reset. That is safe for writes, which use no cache after publishing."""
    for _ in range(_CACHE_RESETS):
        try:
            return attempt()
        except CacheReset as reset:
            reason = reset
    raise GitmemError("io", f"The cache cannot be rebuilt ({reason}).", "Check the disk's free space.")
