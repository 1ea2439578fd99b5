"""`move`: a note, an attachment or a folder gets a new path, and every link keeps its target."""

import posixpath
import unicodedata
from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem import paths
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import Expect, WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import require_expected
from gitmem.errors import GitmemError, command
from gitmem.markdown.document import Document
from gitmem.refactor.move import Skipped, files_under, listed, relocate, subject_of
from gitmem.values import is_note, with_suffix
from gitmem.workspace.view import Note

Destination = Annotated[str, Argument("The new path, or a folder to put it in.")]


@dataclass(frozen=True, kw_only=True)
class Moved(Written):
    moved_from: str
    moved: dict[str, str] = field(default_factory=dict)
    """Each file's new path, by its old one."""
    relinked: dict[str, int] = field(default_factory=dict)
    """How many links were rewritten in each note."""
    left: list[Skipped] = field(default_factory=list)
    """The notes whose links should have been rewritten, and could not be."""


@writes
def move(
    draft: Draft,
    note: Annotated[str, Argument("A note, an attachment or a folder.")],
    to: Destination,
    *,
    expect: Expect = None,
    **options: Unpack[WriteOptions],
) -> Moved:
    """Move or rename a note or a folder, and rewrite the links to it.

    Links keep their style, anchor and alias, and the old address still reads. Immutable notes are never rewritten.

    Example:
        gitmem move plans/q3 archive/2026-q3
        gitmem move plans archive/
    """
    source, is_folder = subject_of(draft, note)
    check_expected(draft, source, expect, is_folder=is_folder, loses_text=False)
    target = destination(draft, source, to, is_folder=is_folder)
    draft.subject = f"Move {source} to {target}"
    if target == source:
        return Moved(path=target, moved_from=source)
    moves = _of_folder(draft, source, target) if is_folder else {source: target}
    folders = {source: target} | _subfolders(moves, source, target) if is_folder else {}
    relinks = relocate(draft, moves, folders)
    return Moved(path=target, moved_from=source, moved=moves, relinked=relinks.changed, left=relinks.left)


def check_expected(draft: Draft, path: str, expect: str | None, *, is_folder: bool, loses_text: bool = True) -> None:
    if expect is not None and is_folder:
        raise GitmemError("usage", f"{path} is a folder, which has no checksum.", "Leave --expect out.")
    if expect is not None:
        doc = draft.names.document(path) or Document("")
        require_expected(draft, Note(path, draft.files.read(path) or b"", doc), expect, loses_text=loses_text)


def destination(draft: Draft, source: str, given: str, *, is_folder: bool = False) -> str:
    """As with `mv`, a folder that exists, or a name that ends in a slash, takes the source in."""
    if not given.strip():
        raise GitmemError("usage", "No new path was given.", "Give one, such as archive/q3.")
    typed = paths.inside(draft.repo.root, given)
    path = typed if draft.files.children(typed) else unicodedata.normalize("NFC", typed)
    if not path or given.endswith("/") or (draft.files.children(path) and not _is_respelling(draft, source, path)):
        new, path = "" if draft.files.children(path) else path, posixpath.join(path, posixpath.basename(source))
    elif is_folder or not is_note(source):
        new = path
    else:
        new = path = paths.new_note_path(draft.repo.root, with_suffix(path))
    if new and new != source and (reason := paths.unportable(new)):
        better = paths.portable(new)
        hint = f"Use a portable name: {command(draft.request.op, source, better)}"
        raise GitmemError("invalid_path", f"{new!r} cannot be created: {reason}.", hint, suggestion=better)
    if "/." in "/" + (path if is_folder else posixpath.dirname(path)) or (path.startswith(".") and not is_note(path)):
        raise GitmemError("invalid_path", f"{path} would be hidden from the vault.", "Leave out the leading dot.")
    if not is_folder and is_note(path) != is_note(source):
        raise GitmemError("invalid_path", f"{source} is no note, so it cannot be named {path}.", "Keep its suffix.")
    return path


def _is_respelling(draft: Draft, source: str, path: str) -> bool:
    """Whether the folder that `path` opens is the source itself, or is there under another spelling."""
    folder, _, name = path.rpartition("/")
    return path == source or name not in draft.files.spellings(folder, name)


def _of_folder(draft: Draft, source: str, target: str) -> dict[str, str]:
    if target.startswith(f"{source}/"):
        raise GitmemError("invalid_path", f"{source} cannot be moved into itself.", "Choose a path outside it.")
    files, foreign = files_under(draft, source)
    if not files:
        raise GitmemError("not_found", f"The folder {source} has no file that the vault keeps.", "gitmem list")
    if foreign:
        draft.warnings.append(f"Ignored files, symlinks and other repositories stay behind: {listed(foreign)}.")
    return {path: target + path.removeprefix(source) for path in files}


def _subfolders(moves: dict[str, str], source: str, target: str) -> dict[str, str]:
    folders: dict[str, str] = {}
    for path in moves:
        while (path := posixpath.dirname(path)) != source and path not in folders:
            folders[path] = target + path.removeprefix(source)
    return folders
