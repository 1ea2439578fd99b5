"""Paths under /memories, and the files of the vault that they stand for.

Every new file is a note, so that it is searched, recalled and merged: `plan.txt` is kept as `plan.txt.md`.
"""

import posixpath
import unicodedata
from dataclasses import dataclass

from gitmem.errors import GitmemError
from gitmem.paths import inside
from gitmem.values import with_suffix, without_suffix
from gitmem.workspace.view import View

ROOT = "/memories"
# A note such as `example.com.md` keeps its whole name; only after these is the `.md` taken to be ours.
_FORMATS = (".txt", ".xml", ".json", ".jsonl", ".yaml", ".yml", ".toml", ".csv", ".tsv", ".log", ".html", ".markdown")


@dataclass(frozen=True)
class Memories:
    """Maps the model's paths under /memories to the vault's files, and back."""

    view: View
    folder: str
    """The vault's folder that is /memories; "" for its root."""

    def literal(self, given: str) -> str:
        """The vault path that a path under /memories spells, without looking for a note of that name."""
        if given != ROOT and not given.startswith(f"{ROOT}/"):
            raise GitmemError("invalid_path", f"Path must start with {ROOT}, got: {given}")
        names = [name for name in given.removeprefix(ROOT).split("/") if name not in ("", ".")]
        if ".." in names or "\\" in given:
            raise GitmemError("invalid_path", f"Path {given} would escape {ROOT} directory")
        if any(name.startswith(".") for name in names):
            raise GitmemError("invalid_path", f"Path {given} is hidden, and so no part of the memory.")
        return inside(self.view.repo.root, "/".join(filter(None, [self.folder, *names])))

    def find(self, given: str) -> str | None:
        """The existing file or folder that a path means. An exact name wins over the same name with `.md` added."""
        literal = self.literal(given)
        spellings = (literal, unicodedata.normalize("NFC", literal), unicodedata.normalize("NFD", literal))
        paths = [*spellings, *map(with_suffix, spellings)]
        return next((path for path in paths if self.is_file(path) or self.is_folder(path)), None)

    def require(self, given: str) -> str:
        if (path := self.find(given)) is None:
            raise GitmemError("not_found", f"The path {given} does not exist. Please provide a valid path.")
        return path

    def require_file(self, given: str) -> str:
        if not self.is_file(path := self.require(given)):
            raise GitmemError("usage", f"The path {given} is not a file.")
        return path

    def is_file(self, path: str) -> bool:
        files = self.view.files
        return self.view.repo.place.holds(path) and files.exists(path) and not files.is_ignored(path)

    def is_folder(self, path: str) -> bool:
        if path == self.folder:
            return True
        names = self.view.files.children(path)
        return bool(names) and ".git" not in names and not self.view.files.is_ignored(f"{path}/")

    def children(self, folder: str) -> list[str]:
        paths = (posixpath.join(folder, name) for name in self.view.files.children(folder) if name[0] != ".")
        return sorted(path for path in paths if self.is_file(path) or self.is_folder(path))

    def shown(self, path: str) -> str:
        """The path under /memories by which the model knows a file."""
        bare = without_suffix(path)
        is_ours = path.endswith(".md") and bare.lower().endswith(_FORMATS) and self.is_file(path)
        name = bare if is_ours and not (self.is_file(bare) or self.is_folder(bare)) else path
        return posixpath.join(ROOT, name.removeprefix(self.folder).lstrip("/"))
