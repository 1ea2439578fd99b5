"""Matches the committed paths with the files on disk, where the two are not one for one.

A committed path is *not checked out* when this machine has no file for it, though nobody deleted it: it is outside a
sparse checkout, the disk does not allow its name, or another path's file answers to that name. gitmem marks such a
path in git's index as a sparse checkout does, with the skip-worktree bit, so plain git sees no deletion either.
"""

import re
import stat
import sys
import unicodedata
from collections import Counter, defaultdict
from functools import cached_property

from gitmem.encoding import decode_path
from gitmem.store import filters
from gitmem.store.files import Files
from gitmem.store.index_file import may_skip_entries
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import Entry
from gitmem.values import fold

_SKIPPED = re.compile(r"(?:^|\0)S (\d+) (\w+) 0\t([^\0]+)")


class Tracked:
    """Answers for one commit and one state of git's index. The disk is asked each time."""

    def __init__(self, repo: Repository, files: Files, commit: str | None) -> None:
        self._repo, self._files, self._commit = repo, files, commit
        self._listings: dict[str, dict[str, list[str]]] = {}

    @cached_property
    def head(self) -> Tree:
        return Tree(self._repo, self._commit)

    @cached_property
    def skipped(self) -> dict[str, Entry]:
        """The entries that have the skip-worktree bit."""
        repo = self._repo
        if not may_skip_entries(repo.git_dir):
            return {}
        listing = decode_path(repo.git("ls-files", "-z", "-t", "--stage", "--", *filter(None, [repo.prefix])))
        rows = ((path.removeprefix(repo.prefix), blob, mode) for mode, blob, path in _SKIPPED.findall(listing))
        return {path: Entry(blob, int(mode, 8)) for path, blob, mode in rows if repo.place.holds(path)}

    @cached_property
    def paths(self) -> set[str]:
        return set(self.head.files())

    @cached_property
    def candidates(self) -> set[str]:
        """Every path that may not be checked out. After a plain `git clone`, those of a folding disk are not marked."""
        if not self._files.folds_names:
            return set(self.skipped)
        spellings = Counter(map(fold, self.paths))
        doubtful = (path for path in self.paths if spellings[fold(path)] > 1 or not self._files.can_hold(path))
        return {*self.skipped, *doubtful}

    def not_checked_out(self, path: str) -> Entry | None:
        """What the path holds, if it is not checked out."""
        mode = self._files.mode(path)
        has_file = bool(mode) and not stat.S_ISDIR(mode)
        if has_file and self.path_of(path) == path:
            return None
        return self.skipped.get(path) or (self.head.entry(path) if has_file or not self._files.can_hold(path) else None)

    def path_of(self, opened: str) -> str:
        """The vault's path for the file that a name opens. As in git, a committed spelling outlasts that on disk."""
        if not self._files.folds_names:
            return opened
        twins = self.twins(opened)
        if twins == [opened] or (opened in twins and not stat.S_ISREG(self._files.mode(opened))):
            return opened
        if twins and (spelt := self._files.spelling(opened)):
            sharing = [twin for twin in twins if twin not in self.skipped and self._files.spelling(twin) == spelt]
            if sharing:
                return self._owner(sharing, spelt)
        folder, slash, name = opened.rpartition("/")
        if sys.platform == "darwin" and not twins:  # Git composes new names there, and either form opens the file.
            name = unicodedata.normalize("NFC", name)
        return (folder and self.path_of(folder)) + slash + name

    def twins(self, path: str) -> list[str]:
        """The committed files and folders whose paths differ from this one at most by case or normal form."""
        found = [""]
        for name in path.split("/"):
            found = [f"{folder}/{each}".lstrip("/") for folder in found for each in self._spellings(folder, name)]
        return found

    def names_for(self, folder: str, name: str) -> list[str]:
        """The names that an entry of a folder on disk has in the vault. Two committed folders may share one on disk."""
        spellings, inside = self._spellings(folder, name), folder and folder + "/"
        if spellings == [name]:
            return spellings
        if stat.S_ISDIR(self._files.mode(inside + name)):
            return spellings or [name]
        path = self.path_of(inside + name)
        is_here = path.startswith(inside) or path not in self.paths
        return [path.rpartition("/")[2]] if is_here else []

    def _spellings(self, folder: str, name: str) -> list[str]:
        if folder not in self._listings:
            listing = self._listings[folder] = defaultdict[str, list[str]](list)
            for child in self.head.children(folder):
                listing[fold(child)].append(child)
        return self._listings[folder].get(fold(name), [])

    def _owner(self, twins: list[str], spelt: str) -> str:
        """Which of several twins the file on disk is. Git writes them over one another, so its text tells best."""
        if len(twins) == 1:
            return twins[0]
        data = self._files.read(spelt) or b""

        def likeness(twin: str) -> tuple[bool, bool, bool]:
            has_its_text = self.head.blob(twin) == filters.checksum(self._repo, twin, data)
            return has_its_text, twin == spelt, twin.rpartition("/")[2] == spelt.rpartition("/")[2]

        return max(twins, key=likeness)
