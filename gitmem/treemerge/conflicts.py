"""Conflict records: the three versions of a file that would not merge, kept in the tree until someone resolves it.

A record's files are named after their content and never change, so records cannot conflict with one another. The
versions are the very blobs that the note had, so a note that is encrypted is encrypted in its record too.
"""

import hashlib
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, get_args

from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import FILE, SUBMODULE, SYMLINK, Entry
from gitmem.treemerge.versions import Kind, Version, Versions
from gitmem.values import CONFLICTS_FOLDER, conflict_folder

# Raise this when the note merge changes what it calls a conflict. A record without it is of version 1.
RULES = 2
_FILE = re.compile(rf"{re.escape(CONFLICTS_FOLDER)}/(.+)/([0-9a-f]{{12}})\.(json|base|current|other)", re.DOTALL)


@dataclass(frozen=True)
class Record:
    """The stored record of one open conflict."""

    path: str
    """The file in conflict."""
    id: str
    parts: Mapping[str, Entry]
    """Its own files, by suffix."""

    def entries(self, path: str | None = None) -> dict[str, Entry]:
        """Its files by path: where they are, or where they belong once the note is at `path`."""
        folder = conflict_folder(path or self.path)
        return {f"{folder}/{self.id}.{suffix}": entry for suffix, entry in self.parts.items()}

    def versions(self) -> Versions:
        found = {side: Version(self.path, entry) for side, entry in self.parts.items()}
        return Versions(*map(found.get, Versions._fields))

    def facts(self, repo: Repository) -> "Facts":
        """Reads a record's details.

        Records come from teammates, so a damaged one gets defaults and can still be resolved.
        """
        found: Any = None
        if about := self.parts.get("json"):
            try:
                found = json.loads(filters.smudge(repo, f"{conflict_folder(self.path)}/{self.id}.json", about.blob))
            except (ValueError, RecursionError):
                found = None
        texts = {key: value for key, value in found.items() if isinstance(value, str)} if type(found) is dict else {}
        kind: Kind = next((kind for kind in get_args(Kind) if kind == texts.get("kind")), "file")
        return Facts(
            kind if "other" in self.parts else "deletion",
            texts.get("current_author"),
            texts.get("other_author"),
            texts.get("time", ""),
            texts.get("other_type", "file"),
            type(found) is dict and found.get("appended") is True,
            type(found) is dict and found.get("rules") == RULES,
        )


@dataclass(frozen=True)
class Facts:
    kind: Kind
    current_author: str | None
    other_author: str | None
    time: str = ""
    other_type: str = "file"
    """Or `symlink` or `submodule`: the record holds those as plain files."""
    appended: bool = False
    """Whether similar new blocks were merged as entries, and so are no part of the conflict."""
    same_rules: bool = True
    """Whether the release that wrote the record merges as this one does, and so found the same passages."""


def is_record(path: str) -> bool:
    return path.startswith(CONFLICTS_FOLDER) and _FILE.fullmatch(path) is not None


def records_in(tree: Tree) -> dict[str, Record]:
    """The conflict records in a tree, by id."""
    parts: dict[tuple[str, str], dict[str, Entry]] = {}
    for path, entry in tree.files(CONFLICTS_FOLDER).items():
        if entry.is_file and (found := _FILE.fullmatch(path)):
            parts.setdefault((found[1], found[2]), {})[found[3]] = entry
    return {name: Record(path, name, files) for (path, name), files in parts.items()}


def new_record(
    repo: Repository, path: str, kind: Kind, versions: Versions, authors: list[str | None], appended: bool
) -> Record:
    """Store a record's blobs. `authors` are those of the current and the other version."""
    parts = {side: _plain(repo, version) for side, version in versions._asdict().items() if version}
    name = hashlib.sha256(json.dumps([path, parts]).encode()).hexdigest()[:12]
    mode = versions.other.entry.mode if versions.other else FILE
    other_type = {SYMLINK: "symlink", SUBMODULE: "submodule"}.get(mode, "file")
    facts = Facts(kind, authors[0], authors[1], datetime.now(UTC).isoformat(timespec="seconds"), other_type, appended)
    fields = {key: value for key, value in vars(facts).items() if key != "same_rules"} | {"rules": RULES}
    about = (json.dumps(fields, indent=2) + "\n").encode()
    stored = filters.clean(repo, f"{conflict_folder(path)}/{name}.json", about)
    return Record(path, name, parts | {"json": Entry(repo.write_blob(stored))})


def _plain(repo: Repository, version: Version) -> Entry:
    return Entry(version.entry.blob if version.entry.is_file else repo.write_blob(version.read(repo)))
