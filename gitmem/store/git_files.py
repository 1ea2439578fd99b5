"""The files in a repository's own folder, for finding those that git did not put there."""

import os
import re
from contextlib import suppress
from pathlib import Path

from gitmem.store.repository import Repository

_OTHERS = ("modules", "lfs", "annex", "gitmem")  # Other repositories, large stores, and caches that can be rebuilt.


def files_in_git_folder(repo: Repository) -> dict[str, str]:
    """Each file's name, by its whole path with `/` between names."""
    found: dict[str, str] = {}
    for folder, inner, names in os.walk(repo.common_dir):
        if folder == str(repo.common_dir):
            inner[:] = [name for name in inner if name not in _OTHERS]
        start = Path(folder).as_posix()
        found.update({f"{start}/{name}": name for name in names})
    return found


def commit_named_in(repo: Repository, file: str) -> str | None:
    """The commit that a copy of a branch's file points at, if the repository has it."""
    with suppress(OSError), open(file, "rb") as stream:
        if "/refs/heads/" in file and (match := re.fullmatch(rb"([0-9a-f]{40})\s*", stream.read(64))):
            return repo.find_commit(match[1].decode())
    return None
