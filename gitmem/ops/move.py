"""`move`: a note, an attachment or a folder gets a new path, and every link keeps its target."""

import posixpath
from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.ops.options import Destination, Expect
from gitmem.refactor.move import Skipped, check_expected, destination, files_under, relocate, subject_of
from gitmem.wording import first_few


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


def _of_folder(draft: Draft, source: str, target: str) -> dict[str, str]:
    if target.startswith(f"{source}/"):
        raise GitmemError("invalid_path", f"{source} cannot be moved into itself.", "Choose a path outside it.")
    files, foreign = files_under(draft, source)
    if not files:
        raise GitmemError("not_found", f"The folder {source} has no file that the vault keeps.", command("list"))
    if foreign:
        draft.warnings.append(f"Files that the vault does not keep stay behind: {first_few(foreign)}.")
    return {path: target + path.removeprefix(source) for path in files}


def _subfolders(moves: dict[str, str], source: str, target: str) -> dict[str, str]:
    folders: dict[str, str] = {}
    for path in moves:
        while (path := posixpath.dirname(path)) != source and path not in folders:
            folders[path] = target + path.removeprefix(source)
    return folders
