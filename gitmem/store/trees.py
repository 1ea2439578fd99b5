"""Building and comparing git trees, at a cost that follows the change and not the size of the vault."""

import os
import re
import tempfile
from collections.abc import Mapping
from typing import NamedTuple

import pygit2
from pygit2.enums import FileMode

from gitmem.encoding import decode_path, encode_path
from gitmem.store.objects import EMPTY_TREE as EMPTY_TREE
from gitmem.store.repository import Repository
from gitmem.values import is_text

FILE = 0o100644
EXECUTABLE = 0o100755
SYMLINK = 0o120000
SUBMODULE = 0o160000

_FOLDER = 0o40000
_RAW_ENTRY = re.compile(rb"\d+ [^\0]+\0.{20}", re.DOTALL)


class Entry(NamedTuple):
    """A tree entry: an object's id and its file mode."""

    blob: str
    mode: int = FILE

    @property
    def is_file(self) -> bool:
        return self.mode not in (SYMLINK, SUBMODULE)


class Difference(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class FileEdit(NamedTuple):
    """One file before and after; a move is one edit."""

    path: str
    old: Entry | None
    new: Entry | None
    moved_from: str | None = None

    @property
    def source(self) -> str:
        return self.moved_from or self.path


def tree_of(repo: Repository, commit: str | None) -> str:
    """The vault's tree in a commit. Given the id of such a tree, it returns that."""
    if not commit:
        return EMPTY_TREE
    repo.objects.require_tree(commit)
    found = repo.lib[commit]
    return commit if isinstance(found, pygit2.Tree) else vault_tree(repo, str(found.peel(pygit2.Commit).tree_id))


def vault_tree(repo: Repository, whole: str) -> str:
    """The vault's part of a tree of the whole repository."""
    for name in repo.prefix.split("/")[:-1]:
        whole = _folder_in(repo, whole, name)
    return whole


def load_tree(repo: Repository, tree: str) -> pygit2.Tree:
    repo.objects.require_tree(tree)
    return repo.lib[tree].peel(pygit2.Tree)


def whole_tree(repo: Repository, tree: str, parent: str | None) -> str:
    """Store the tree of a commit that has `tree` as its vault, and the code that `parent` has."""
    if not repo.prefix:
        return tree
    names = repo.prefix.split("/")[:-1]
    around = [str(repo.lib[parent].peel(pygit2.Commit).tree_id) if parent else EMPTY_TREE]
    for name in names[:-1]:
        around.append(_folder_in(repo, around[-1], name))
    for outer, name in zip(reversed(around), reversed(names), strict=True):
        builder = _builder(repo, outer)
        if tree != EMPTY_TREE:
            builder.insert(name, tree, FileMode.TREE)
        elif builder.get(name) is not None:
            builder.remove(name)
        tree = repo.objects.write(builder.write)
    return tree


def build_tree(repo: Repository, base: str, entries: Mapping[str, Entry | None]) -> str:
    """Store `base` with these paths set, or removed where the entry is None."""
    if not all(map(is_text, entries)):
        return _build_with_git(repo, base, entries)
    builder = _builder(repo, base)
    folders: dict[str, dict[str, Entry | None]] = {}
    for path, entry in entries.items():
        name, nested, rest = path.partition("/")
        if nested:
            folders.setdefault(name, {})[rest] = entry
        elif entry:
            builder.insert(name, entry.blob, FileMode(entry.mode))
        elif (found := builder.get(name)) is not None and found.filemode != _FOLDER:
            builder.remove(name)
    for name, inner in folders.items():
        found = builder.get(name)
        was = str(found.id) if found is not None and found.filemode == _FOLDER else EMPTY_TREE
        built = build_tree(repo, was, inner)
        if built != EMPTY_TREE:
            builder.insert(name, built, FileMode.TREE)
        elif was != EMPTY_TREE:
            builder.remove(name)
    return repo.objects.write(builder.write)


def compare(repo: Repository, old: str, new: str, folder: str = "") -> list[Difference]:
    """The vault's files that differ between two trees. Unlike libgit2's diff, it skips the folders that are equal."""
    if old == new:
        return []
    before, after = _raw_entries(repo, old), _raw_entries(repo, new)
    gone, come = dict(map(_parse, before - after)), dict(map(_parse, after - before))
    found = []
    for name in sorted(gone.keys() | come.keys()):
        sides = gone.get(name), come.get(name)
        files = [entry if entry and entry.mode != _FOLDER else None for entry in sides]
        trees = [entry.blob if entry and entry.mode == _FOLDER else EMPTY_TREE for entry in sides]
        if any(files) and repo.place.holds(folder + name):
            found.append(Difference(folder + name, files[0], files[1]))
        found += compare(repo, trees[0], trees[1], f"{folder}{name}/")
    return found


def compare_commits(repo: Repository, old: str | None, new: str | None) -> list[Difference]:
    return compare(repo, tree_of(repo, old), tree_of(repo, new))


def index_info(entries: Mapping[str, Entry | None]) -> bytes:
    """The input of `git update-index -z --index-info`. Removals go first, to make room."""
    removal = Entry("0" * len(EMPTY_TREE), 0)
    rows = sorted(((entry or removal, path) for path, entry in entries.items()), key=lambda row: row[0] != removal)
    return encode_path("".join(f"{entry.mode:o} {entry.blob}\t{path}\0" for entry, path in rows))


def _build_with_git(repo: Repository, base: str, entries: Mapping[str, Entry | None]) -> str:
    """Builds a tree with the git program. It is for names that are not UTF-8, which pygit2 cannot put in a tree."""
    with tempfile.TemporaryDirectory() as folder:
        index = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
        repo.git("read-tree", base, env=index)
        repo.git("update-index", "-z", "--index-info", stdin=index_info(entries), env=index)
        durably = ("-c", "core.fsync=loose-object")
        return repo.objects.write(lambda: repo.git(*durably, "write-tree", env=index).decode().strip())


def _builder(repo: Repository, base: str) -> pygit2.TreeBuilder:
    return repo.lib.TreeBuilder() if base == EMPTY_TREE else repo.lib.TreeBuilder(load_tree(repo, base))


def _folder_in(repo: Repository, tree: str, name: str) -> str:
    entries = load_tree(repo, tree)
    return str(entries[name].id) if name in entries and entries[name].filemode == _FOLDER else EMPTY_TREE


def _raw_entries(repo: Repository, tree: str) -> set[bytes]:
    if tree == EMPTY_TREE:
        return set()
    repo.objects.require_tree(tree)
    return set(_RAW_ENTRY.findall(repo.objects.read(tree)))


def _parse(raw: bytes) -> tuple[str, Entry]:
    mode, _, name = raw[:-21].partition(b" ")
    return decode_path(name), Entry(raw[-20:].hex(), int(mode, 8))
