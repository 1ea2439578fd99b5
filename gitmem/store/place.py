"""Where a vault lies in its repository: it is the whole work tree, or one folder beside the code (an in-repo vault).

Only this package knows the difference. Every path and tree that it hands out starts at the vault's folder.
"""

import mmap
import os
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from gitmem.config import says_in_repo
from gitmem.store.disk import stamp
from gitmem.store.gitdir import git_dir_of, git_folder, real_path, work_trees
from gitmem.store.program import run_git
from gitmem.values import CONFIG_FILE, is_vault_file


class Place(NamedTuple):
    """Where a vault is: its work tree, and its folder within that."""

    work_tree: Path
    prefix: str = ""
    """The vault's folder in the work tree, such as `docs/`; empty at its root."""
    in_repo: bool = False
    """Whether the repository is the code's."""

    @classmethod
    def of(cls, root: Path) -> "Place":
        """The place of the vault whose folder is `root`."""
        if not _is_in_repo(root) or (work_tree := next(work_trees(root), None)) is None:
            return cls(root)
        return cls.inside(work_tree, root)

    @classmethod
    def inside(cls, work_tree: Path, root: Path) -> "Place":
        return cls(work_tree, "".join(f"{name}/" for name in root.relative_to(work_tree).parts), True)

    @property
    def root(self) -> Path:
        return self.work_tree / self.prefix

    def holds(self, path: str) -> bool:
        """Whether a file in the vault's folder is the vault's. Beside code, only notes and what goes with them are."""
        return not self.in_repo or is_vault_file(path)

    def from_work_tree(self, path: str) -> str | None:
        """The vault's path for one that starts at the repository's root, as `docs/plan.md` does; None for any other."""
        return path.removeprefix(self.prefix) if self.prefix and path.startswith(self.prefix) else None

    def state_dir(self, git_dir: Path) -> Path:
        """Where gitmem keeps this vault's journal, locks and caches."""
        folder = git_dir / "gitmem"
        return folder / "folders" / quote(os.fsencode(self.prefix[:-1]), safe="") if self.prefix else folder


def state_dir(root: Path) -> Path:
    place = Place.of(root)
    return place.state_dir(git_dir_of(place.work_tree))


def folders_used(work_tree: Path) -> list[str]:
    """The folders in which this clone has used an in-repo vault, on whatever branch, such as `docs`."""
    try:
        return sorted(map(unquote, os.listdir(git_folder(work_tree) / "gitmem" / "folders")))
    except OSError:
        return []


def vault_around(work_tree: Path, folder: Path) -> Path | None:
    """The in-repo vault that a folder of this work tree is in. Vaults do not nest, so the outermost counts."""
    inward = (each for each in (*reversed(folder.parents), folder) if each.is_relative_to(work_tree))
    return next(filter(_is_in_repo, inward), None)


def vaults_in(work_tree: Path) -> list[Path]:
    """The in-repo vaults that a work tree has checked out. Git's index names them, so no folder is searched."""
    index = git_dir_of(work_tree) / "index"
    roots = ((work_tree / path).parent for path in _tracked_configs(work_tree, index, stamp(index)))
    return [root for root in roots if root == real_path(root) and vault_around(work_tree, root) == root]


def _is_in_repo(folder: Path) -> bool:
    file = folder / CONFIG_FILE
    try:
        return os.path.isfile(file) and not file.is_symlink() and says_in_repo(file.read_bytes())
    except OSError:
        return False


@lru_cache(maxsize=16)
def _tracked_configs(work_tree: Path, index: Path, index_stamp: str) -> tuple[str, ...]:
    """The configs in git's index. Every command asks: searching 50,000 entries takes 1 ms, and asking git 15."""
    try:
        with open(index, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if data[:8] in (b"DIRC\0\0\0\2", b"DIRC\0\0\0\3") and not any(index.parent.glob("sharedindex.*")):
                return _configs_named_in(data)
    except (OSError, ValueError):  # Nothing is tracked yet.
        return ()
    listed = run_git(work_tree, "ls-files", "-z", "--", f"*/{CONFIG_FILE}", env={"GIT_LITERAL_PATHSPECS": "0"})
    return tuple(dict.fromkeys(filter(None, os.fsdecode(listed).split("\0"))))


def _configs_named_in(index: mmap.mmap) -> tuple[str, ...]:
    """A path follows its entry's flags, whose low twelve bits are its length. Two more bytes may lie between."""
    ending, paths, at = f"/{CONFIG_FILE}\0".encode(), [], 0
    while (at := index.find(ending, at + 1)) > 0:
        end = at + len(ending) - 1
        for start in range(at, index.rfind(b"\0", 0, at), -1):
            plain, extended = (int.from_bytes(index[start - back : start - back + 2]) for back in (2, 4))
            if end - start in (plain & 0x4FFF, (extended & 0x4FFF) ^ 0x4000):
                paths.append(os.fsdecode(index[start:end]))
    return tuple(dict.fromkeys(paths))
