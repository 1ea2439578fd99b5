"""For tests that need what only some systems have, or files that only some can hold."""

import os
import subprocess

import pytest

from tests.running import git


def posix_only(reason):
    return pytest.mark.skipif(os.name == "nt", reason=reason)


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
