"""The kinds of repository that libgit2 cannot open, and the way out of each.

Git 3.0 makes two of them the default: SHA-256 object ids, and refs in the reftable format.
"""

import os
import re
import shlex
from contextlib import suppress
from pathlib import Path

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.gitdir import git_folder, is_git_folder
from gitmem.store.outside import git_version_number
from gitmem.store.place import Place
from gitmem.store.program import run_git

_FIRST_WITH_REFTABLE = (2, 45)
_USE_A_SHA1_REMOTE = "Share the vault through a SHA-1 repository: `git init --bare --object-format=sha1 FOLDER`, then `"


def cannot_open(place: Place, error: Exception) -> GitmemError:
    """Says why libgit2 refused a repository. Its own message names only the first obstacle, so the config is read."""
    root = place.work_tree
    git_dir = root if is_git_folder(root) else git_folder(root)
    # Git 3.0 works in a bare repository only when it is named.
    git = ["git", f"--git-dir={root.as_posix()}"] if git_dir == root else ["git", "-C", root.as_posix()]
    if _has_extension(git_dir, "objectformat", "sha256"):
        why = "it uses SHA-256 object ids, which gitmem cannot read"
        apart = "To keep notes beside the code, in a repository of their own: " + command("init", "--project")
        hint = apart if place.in_repo else _conversion(git, root, git_dir)
    elif _has_extension(git_dir, "refstorage", "reftable"):
        why = "its refs are in the reftable format, which gitmem cannot read"
        first = "Remove its linked worktrees, which git cannot convert. " * any(git_dir.glob("worktrees/*"))
        hint = f"{first}This changes no commit or file: {shlex.join(git)} refs migrate --ref-format=files"
    elif "not owned" in str(error):
        why = "another user owns it"
        hint = shlex.join(["git", "config", "--global", "--add", "safe.directory", root.as_posix()])
    else:
        why = str(error)
        hint = "See what `git status` says there; `" + command("init") + "` makes a folder a repository."
    return GitmemError("unsupported_repo", f"The git repository at {root} cannot be opened: {why}.", hint)


def sha256_remote() -> GitmemError:
    """The error for a SHA-256 remote. Git cannot exchange commits between repositories with different kinds of id."""
    hint = _USE_A_SHA1_REMOTE + command("sync", "--remote", "FOLDER") + "`."
    hint += " To convert one that holds notes already, `git clone` it and run `" + command("init") + "` there."
    return GitmemError("remote", "The remote uses SHA-256 object ids, and a vault needs SHA-1.", hint)


def _conversion(git: list[str], root: Path, git_dir: Path) -> str:
    """How to convert a repository to SHA-1. That makes a copy, since every commit gets a new id."""
    is_bare = git_dir == root
    copy = root.with_name(f"{root.stem}-sha1{root.suffix}" if is_bare else f"{root.name}-sha1").as_posix()
    init = ["git", "init", *["--bare"] * is_bare, "--object-format=sha1"]
    with suppress(GitmemError):  # HEAD is detached, or this git cannot read the repository either.
        init += ["--ref-format=files"] * (git_version_number() >= _FIRST_WITH_REFTABLE)
        init += ["-b", os.fsdecode(run_git(root, *git[1:], "symbolic-ref", "--short", "HEAD")).strip()]
    init.append(copy)
    if not _has_commits(git, root):
        remake = shlex.join([*init[:-1], root.as_posix()])
        return f"It has no commits. Delete {git_dir}, and make it again: {remake}"
    in_copy = ["git", f"--git-dir={copy}"] if is_bare else ["git", "-C", copy]
    export = [*git, "fast-export", "--all", "--signed-tags=strip", "--reencode=no"]
    steps = [shlex.join(init), f"{shlex.join(export)} | {shlex.join([*in_copy, 'fast-import', '--quiet'])}"]
    steps += [] if is_bare else [shlex.join([*in_copy, "reset", "--hard"])]
    return f"To copy all that is committed to a SHA-1 repository, with new ids and no signatures: {' && '.join(steps)}"


def _has_commits(git: list[str], root: Path) -> bool:
    try:
        return bool(run_git(root, *git[1:], "rev-list", "--all", "--max-count=1"))
    except GitmemError:
        return True


def _has_extension(git_dir: Path, name: str, value: str) -> bool:
    with suppress(OSError):
        return bool(re.search(rf"(?im)^\s*{name}\s*=\s*{value}\b".encode(), (git_dir / "config").read_bytes()))
    return False
