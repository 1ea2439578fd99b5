"""Finds work trees and git folders by reading git's own files. It needs no process and no git library."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path


def code_roots(start: Path) -> list[Path]:
    """The work trees around a folder, innermost first; a linked worktree is followed by those that it belongs with."""
    return list(dict.fromkeys(found for root in work_trees(start) for found in (root, *_kin(root))))


def main_work_tree(root: Path) -> Path:
    """The work tree that will outlast a linked one; the same, if it is not linked or the repository is bare."""
    common = _common_dir(root)
    return (common and _own_work_tree(common)) or root


def git_folder(root: Path) -> Path:
    """The git folder that holds a work tree's refs."""
    return _common_dir(root) or git_dir_of(root)


def work_trees(start: Path) -> Iterator[Path]:
    return (folder for folder in (start, *start.parents) if os.path.exists(folder / ".git"))


def _kin(root: Path) -> list[Path]:
    """The work trees related to a linked one: the main one and those around it, or a bare repository's other ones."""
    if (common := _common_dir(root)) is None:
        return []
    if main := _own_work_tree(common):
        return list(work_trees(main))
    links = (_pointer(file) for file in sorted(common.glob("worktrees/*/gitdir")))
    return [link.parent for link in links if link]


def _common_dir(root: Path) -> Path | None:
    git_dir = _pointer(root / ".git")
    return git_dir and _pointer(git_dir / "commondir")


def _own_work_tree(git_dir: Path) -> Path | None:
    if git_dir.name == ".git" or _pointer(git_dir.parent / ".git") == git_dir:
        return git_dir.parent
    with suppress(OSError):  # A submodule's git folder names its work tree.
        if found := re.search(rb'^\s*worktree = "?(.*?)"?\s*$', (git_dir / "config").read_bytes(), re.MULTILINE):
            return real_path(git_dir / os.fsdecode(found[1]))
    return None


def _pointer(file: Path) -> Path | None:
    """The path that one of git's one-line files holds."""
    try:
        return real_path(file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir:").strip())
    except (OSError, ValueError):
        return None


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it does not raise on a loop of symlinks.


def may_have_remote_branch(root: Path, branch: str) -> bool:
    """Whether a remote may have this branch. It reads git's files, which saves starting git when the answer is no."""
    folder = git_folder(root)
    with suppress(OSError):
        if os.path.isdir(folder / "reftable") or any(folder.glob(f"refs/remotes/*/{branch}")):
            return True
        return f"/{branch}\n".encode() in (folder / "packed-refs").read_bytes()
    return False


def git_dir_of(root: Path) -> Path:
    """Where a work tree's index and HEAD are."""
    return _pointer(root / ".git") or root / ".git"


def state_dir(root: Path) -> Path:
    """Where gitmem keeps a work tree's journal, locks and caches."""
    return git_dir_of(root) / "gitmem"


def is_submodule(root: Path) -> bool:
    return os.path.isfile(root / ".git") and _common_dir(root) is None


def is_git_folder(folder: Path) -> bool:
    """Whether it is a `.git` folder or a bare repository."""
    return all(os.path.exists(folder / name) for name in ("HEAD", "objects", "refs"))
