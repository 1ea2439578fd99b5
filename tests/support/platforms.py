"""For tests that need what only some systems have, or files that only some can hold."""

import os
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.running import git


def posix_only(reason):
    return pytest.mark.skipif(os.name == "nt", reason=reason)


def _has_shell(folder):
    return subprocess.run(["sh", "-c", "echo $(echo yes)"], input=b"", capture_output=True).stdout.strip() == b"yes"


def _has_http(folder):
    return any(Path(git(folder, "--exec-path")).glob("git-remote-http*"))


def _has_symlinks(folder):
    (folder / "link").symlink_to("file")
    return (folder / "link").is_symlink()


def _has_modes(folder):
    (folder / "file").chmod(0o640)
    return (folder / "file").stat().st_mode & 0o777 == 0o640


def _holds_any_name(folder):
    return (folder / "?:*").write_bytes(b"x")


def _deletes_open_files(folder):
    with open(folder / "file", "rb"):
        (folder / "file").unlink()
        return not os.listdir(folder)


def _has_fine_times(folder):
    return any(path.stat().st_mtime_ns % 1_000_000 for path in (folder, folder / "file"))


_ABILITIES = {
    "a shell": _has_shell,
    "git over HTTP": _has_http,
    "symlinks": _has_symlinks,
    "file modes": _has_modes,
    "a disk that holds any name": _holds_any_name,
    "a disk that deletes open files": _deletes_open_files,
    "a disk with fine timestamps": _has_fine_times,
}


@cache
def has(ability):
    """Tried out on the disk that the tests run on."""
    with TemporaryDirectory(dir=Path.home()) as folder, suppress(OSError):
        Path(folder, "file").touch()
        return bool(_ABILITIES[ability](Path(folder)))
    return False


def require(*abilities):
    """Skip the running test unless this machine has them. The `needs` mark does the same."""
    for ability in abilities:
        if not has(ability):
            pytest.skip(f"needs {ability}")


def shell(line, **options):
    """Run a line as a person would, which on Windows is in Git Bash."""
    require("a shell")
    return subprocess.run(["sh", "-c", line], capture_output=True, **options)


def push_files(remote, files):
    """Commit files, None removing one, straight into a bare repository: a teammate's machine can hold any name."""
    lines = [
        "commit refs/heads/main",
        "committer Mate <mate@example.com> now",
        "data 4",
        "Push",
        "from refs/heads/main^0",
    ]
    for path, text in files.items():
        lines += [f"D {path}"] if text is None else [f"M 100644 inline {path}", f"data {len(text.encode())}", text]
    options = ("-c", "core.protectNTFS=false", "-c", "core.ignoreCase=false")
    command = ["git", "-C", remote, *options, "fast-import", "--quiet", "--date-format=now"]
    subprocess.run(command, input="\n".join([*lines, ""]).encode(), capture_output=True, check=True)


def notes_in(place, commit="main"):
    """The text of each committed note, by its path."""
    rows = (row.split("\t") for row in git(place, "ls-tree", "-rz", commit).split("\0") if row.endswith(".md"))
    return {path: git(place, "cat-file", "blob", entry.split()[2]) for entry, path in rows}
