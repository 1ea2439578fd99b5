"""File operations that survive a crash: a file is whole or absent, and on disk when the call returns."""

import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from gitmem.errors import GitmemError

OPEN_FILE_SECONDS = 3.0

T = TypeVar("T")


def write_synced(path: Path, data: bytes | list[bytes | bytearray], mode: int = 0o666) -> None:
    """Write a new file. An old one is unlinked first, since it may be a hard link to something live."""
    remove(path)
    flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)
    with open(os.open(path, flags, mode), "wb") as file:
        file.writelines(data if isinstance(data, list) else [data])
        file.flush()
        os.fsync(file.fileno())


def write_atomic(path: Path, data: bytes, mode: int = 0o666) -> None:
    scratch = path.with_name(f".{path.name}.{os.getpid()}.tmp")
    try:
        write_synced(scratch, data, mode)
        replace(scratch, path)
    finally:
        scratch.unlink(missing_ok=True)
    sync(path.parent)


def replace(source: Path, target: Path) -> None:
    when_closed(target, lambda: os.replace(source, target))


def remove(file: Path) -> None:
    when_closed(file, lambda: file.unlink(missing_ok=True))


def when_closed(file: Path, change: Callable[[], T]) -> T:
    """Runs `change`, retrying while another program has the file open, which on Windows forbids it.

    A virus scanner lets go within moments.
    """
    deadline = time.monotonic() + OPEN_FILE_SECONDS
    while True:
        try:
            return change()
        except PermissionError as error:
            if not hasattr(error, "winerror"):  # Not Windows. There `open` does not say why it was refused.
                raise
            if time.monotonic() > deadline:
                message = f"{file} is open in another program, or is read-only."
                raise GitmemError("busy", message, "Close it there, then try again.") from None
        time.sleep(0.02)


def flush_drive(path: Path) -> None:
    """On macOS, empties the drive's own cache, in which `fsync` leaves the data of every file synced before."""
    if sys.platform == "darwin":
        import fcntl

        with open(path, "rb") as file, suppress(OSError):  # Network disks do not support it.
            fcntl.fcntl(file, fcntl.F_FULLFSYNC)


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names."""
    if os.name == "nt" and path.is_dir():
        return
    descriptor = os.open(path, os.O_RDWR if os.name == "nt" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP):  # Some shared disks cannot flush a folder.
            raise
    finally:
        os.close(descriptor)


def link_new(source: Path, target: Path) -> None:
    """Make `target` appear with the content and times of `source`; FileExistsError if it is there."""
    try:
        os.link(source, target)
    except (FileExistsError, FileNotFoundError):
        raise
    except OSError:  # FAT and some network shares have no hard links.
        with open(target, "xb") as file:
            file.write(source.read_bytes())
        shutil.copystat(source, target)


def remove_folder(folder: Path) -> None:
    """Removes as much of a folder as it can. Git's objects are read-only, and Windows does not delete such a file."""
    for file in folder.rglob("*") if sys.platform == "win32" else ():
        with suppress(OSError):
            if not file.is_symlink():
                file.chmod(stat.S_IWRITE)
    shutil.rmtree(folder, ignore_errors=True)


def stamp(path: Path | str) -> str:
    """A text that changes whenever the file does."""
    try:
        found = os.stat(path)
    except OSError:
        return "absent"
    return f"{found.st_mtime_ns}:{found.st_ctime_ns}:{found.st_size}:{found.st_ino}"
