"""Files that git lists as changed or deleted, though what they hold cannot be known. They stay uncommitted."""

import os
import shlex
import stat

from gitmem.policy.findings import Finding
from gitmem.workspace.workspace import Workspace


def out_of_reach(workspace: Workspace, path: str) -> Finding | None:
    """The reason why a write cannot change this file now, if there is one. Call with git's index locked."""
    files, file = workspace.disk.files, workspace.root / path
    if workspace.staging.in_conflict(path):
        hint = f"Settle it, then: {shlex.join(['git', 'add', '--', path])}"
        return Finding("busy", path, f"{path} has a conflict that git is waiting on.", hint)
    if folder := files.obstacle(path):
        is_symlink = stat.S_ISLNK(files.mode(folder))
        if is_symlink or os.path.lexists(file):
            message = f"{folder} has become {'a symlink' if is_symlink else 'a repository of its own'}."
            return Finding("io", path, message, "Make it a plain folder again; or, to delete the note, use `git rm`.")
    elif files.is_evicted(path):
        return Finding("io", path, "iCloud Drive has removed its copy from this disk.", "Download it in the Finder.")
    elif stat.S_ISREG(files.mode(path)) and not os.access(file, os.R_OK):
        return Finding("io", path, f"{path} cannot be read.", "Check the file's permissions.")
    return None
