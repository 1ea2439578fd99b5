"""`import`: a folder of notes and attachments comes in as one commit, with no byte changed."""

import os
import posixpath
import stat
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Annotated, Literal, Unpack

from gitmem import paths
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.document import Document
from gitmem.markdown.supersession import Copies
from gitmem.policy.rules import MAX_FILE_BYTES
from gitmem.refactor.move import Skipped
from gitmem.values import MAX_NOTE_BYTES, is_note
from gitmem.wording import counted, first_few

Existing = Literal["refuse", "skip", "rename", "replace"]
Unportable = Literal["refuse", "skip", "rename"]

_MOST_CANDIDATES = 100


@dataclass(frozen=True, kw_only=True)
class Imported(Written):
    imported: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    """The files that the vault already had, byte for byte."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The paths that files got, by those that they would have had."""
    skipped: list[Skipped] = field(default_factory=list)


@writes
def import_notes(
    draft: Draft,
    dir: Annotated[Path, Argument("The folder to copy from.", local=True)],
    *,
    to: Annotated[
        str | None, Option("The vault's folder to copy into; its root if not given.", metavar="FOLDER")
    ] = None,
    existing: Annotated[Existing, Option("If the vault has another file at a path.")] = "refuse",
    unportable: Annotated[Unportable, Option("If some system cannot hold a name.")] = "refuse",
    **options: Unpack[WriteOptions],
) -> Imported:
    """Copy a folder of notes and their attachments into the vault, in one commit.

    No byte changes. Symlinks, hidden files and notes that are binary or too large are skipped, and listed.

    Example:
        gitmem import ~/old-notes --to archive
    """
    source, folder = _source(draft, dir), _folder(draft, to)
    importing = _Import(draft, existing, unportable)
    files = sorted(_walk(source, draft.repo.root, importing.result.skipped))
    for number, name in enumerate(files, 1):
        draft.workspace.progress("Importing", number, len(files))
        importing.take(source / name, name, unicodedata.normalize("NFC", posixpath.join(folder, name)))
    result = importing.finish()
    _honour_claims(draft, folder, result.imported)
    number = len(result.imported)
    draft.subject = f"Import {counted(number, 'file')}" + (f" into {folder}" if folder else "")
    return result


class _Import:
    """One run of `import`. It goes through every file before it refuses, so that one error lists all the obstacles."""

    def __init__(self, draft: Draft, existing: Existing, unportable: Unportable) -> None:
        self._draft = draft
        self._choices = {"existing": existing, "unportable": unportable}
        self._refused: dict[str, list[str]] = {"existing": [], "unportable": []}
        self.result = Imported()

    def take(self, file: Path, name: str, wanted: str) -> None:
        data = _read(file, is_note(wanted))
        if isinstance(data, str):
            self.result.skipped.append(Skipped(name, data))
        elif self._draft.files.read(wanted) == data:
            self.result.unchanged.append(wanted)
        elif not self._draft.repo.place.holds(wanted):
            self.result.skipped.append(Skipped(name, "no note or attachment"))
        elif self._draft.workspace.disk.is_ignored(wanted):
            self.result.skipped.append(Skipped(name, "ignored by git"))
        elif path := self._path_for(name, wanted, data):
            self._draft.put(path, data)
            self.result.imported.append(path)
            self.result.renamed.update({wanted: path} if path != wanted else {})

    def finish(self) -> Imported:
        if names := self._refused["unportable"]:
            message = f"Some systems cannot hold these names, or tell them from others: {first_few(names)}."
            hint = "Rename them, or add --unportable rename or --unportable skip."
            raise GitmemError("invalid_path", message, hint, candidates=names[:_MOST_CANDIDATES])
        if names := self._refused["existing"]:
            hint = "Choose a folder with --to, or add --existing skip, rename or replace."
            message = f"The vault has other files at these paths: {first_few(names)}."
            raise GitmemError("exists", message, hint, candidates=names[:_MOST_CANDIDATES])
        if number := sum(found.reason != "hidden" for found in self.result.skipped):
            self._draft.warnings.append(f"{number:,} {'file was' if number == 1 else 'files were'} not imported.")
        if self.result.renamed:
            self._draft.warnings.append(
                "Links to the renamed files may need mending. To find them: " + command("check")
            )
        return self.result

    def _path_for(self, name: str, path: str, data: bytes) -> str | None:
        try:
            return self._draft.vacant(path)
        except GitmemError as error:
            problem = "existing" if error.code == "exists" else "unportable"
        choice = self._choices[problem]
        if choice == "refuse":
            self._refused[problem].append(path)
        elif choice == "skip":
            self.result.skipped.append(Skipped(name, "exists" if problem == "existing" else "unportable name"))
        elif choice == "rename":
            return self._free_path(path, data)
        else:
            supersede.require_editable(self._draft, path)
            return path
        return None

    def _free_path(self, path: str, data: bytes) -> str | None:
        files = self._draft.files
        path = paths.portable(path) if paths.unportable(path) else path
        base, suffix = posixpath.splitext(paths.twin_of(path, files.spellings) or path)
        for number in count(1):
            found = f"{base}{f'-{number}' if number > 1 else ''}{suffix}"
            if files.read(found) == data:  # From an earlier import of the same folder.
                self.result.unchanged.append(found)
                return None
            if not files.spellings(*posixpath.split(found)):
                break
        return self._draft.vacant(found)


def _source(draft: Draft, given: Path) -> Path:
    source = Path(os.path.realpath(os.path.expanduser(given)))
    if not source.is_dir():
        hint = "Name a folder. For one file: " + command("write", "NOTE", "--file", "FILE")
        raise GitmemError("usage" if source.exists() else "not_found", f"{given} is not a folder.", hint)
    if source.is_relative_to(draft.repo.root):
        raise GitmemError("usage", f"{given} is inside the vault already.", "To commit its notes: " + command("commit"))
    return source


def _folder(draft: Draft, given: str | None) -> str:
    folder = paths.inside(draft.repo.root, given or "")
    if reason := "it would be hidden" if "/." in f"/{folder}" else folder and paths.unportable(folder):
        raise GitmemError("invalid_path", f"{folder!r} cannot take notes: {reason}.", "Choose another --to.")
    return folder


def _walk(root: Path, vault: Path, skipped: list[Skipped]) -> Iterator[str]:
    waiting = [""]
    while waiting:
        folder = waiting.pop()
        try:
            entries = sorted(os.scandir(root / folder), key=lambda entry: entry.name)
        except OSError as error:
            skipped.append(Skipped(folder or ".", f"unreadable: {error.strerror}"))
            continue
        for entry in entries:
            name = posixpath.join(folder, entry.name)
            if entry.name.startswith("."):
                skipped.append(Skipped(name, "hidden"))
            elif entry.is_symlink():
                skipped.append(Skipped(name, "a symlink"))
            elif not entry.is_dir():
                yield name
            elif root / name != vault:
                waiting.append(name)


def _read(file: Path, as_note: bool) -> bytes | str:
    """A file's bytes, or the reason to skip it."""
    limit = MAX_NOTE_BYTES if as_note else MAX_FILE_BYTES
    try:
        found = file.lstat()
        if not stat.S_ISREG(found.st_mode):
            return "not a regular file"
        if found.st_size > limit:
            return f"larger than {limit >> 20} MiB"
        data = file.read_bytes()
        return Document.parse(data).encode() if as_note else data
    except OSError as error:
        return f"unreadable: {error.strerror}"
    except GitmemError:
        return "not text"


def _honour_claims(draft: Draft, folder: str, imported: list[str]) -> None:
    """Records the supersessions that imported notes state.

    Their paths are relative to the folder that they came from.
    """
    own = set(imported)
    for path in filter(is_note, imported):
        copies = Copies.of(draft.files.read(path))
        moved = Copies(*(tuple(posixpath.join(folder, name) for name in names) for names in copies))
        for old, new in sorted(moved.pairs(path)):
            if folder and {old, new} <= own and not supersede.obstacle(draft, old, new):
                supersede.record(draft, old, new)
        for old, new in sorted(copies.pairs(path) - Copies.of(draft.files.original(path)).pairs(path)):
            if not {old, new} <= own and draft.files.exists(old) and draft.files.exists(new):
                supersede.require_linkable(draft, old, new)
                draft.warnings.append(f"By the frontmatter of {path}, {new} now supersedes {old}.")
