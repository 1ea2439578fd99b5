"""Moves and removes files in a draft, and updates their links, supersession and conflict records."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from gitmem import paths
from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.draft.expect import require_expected
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.names import path_names
from gitmem.markdown.document import Document
from gitmem.refactor.other_files import CANVAS, files_ending, holding_old_paths, relinked_canvas
from gitmem.refactor.relink import Relinker
from gitmem.values import Change, conflict_folder, is_note, with_suffix
from gitmem.wording import first_few
from gitmem.workspace.view import Note


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass
class Relinks:
    changed: dict[str, int] = field(default_factory=dict)
    """How many links were rewritten in each note."""
    left: list[Skipped] = field(default_factory=list)


def relocate(
    draft: Draft,
    moves: Mapping[str, str],
    folders: Mapping[str, str] | None = None,
    spared: Callable[[str], bool] = lambda path: False,
) -> Relinks:
    """Moves files and rewrites the links to them, except in the notes that are `spared`."""
    relinker, result, texts = Relinker.for_move(draft, moves, folders), Relinks(), {}
    canvases = files_ending(draft, CANVAS)
    for path in sorted({*_affected(draft, moves, folders or {}), *canvases}):
        if spared(path) or (data := _readable(draft, path)) is None:
            continue
        target = moves.get(path, path)
        relinked = (partial(relinked_canvas, relinker) if path in canvases else relinker.relink)(data, path, target)
        if relinked.changed and (rule := forbidding_rule(draft, Change(target, data, relinked.data))):
            result.left.append(Skipped(target, rule))
            continue
        if relinked.changed:
            texts[target], result.changed[target] = relinked.data, relinked.changed
        if relinked.stuck:
            result.left.append(Skipped(target, "cannot hold the new name"))
    others = (path for path in holding_old_paths(draft, moves) if not spared(path))
    result.left += (Skipped(moves.get(path, path), "not a note") for path in others)
    records = {
        record: conflict_folder(target) + record.removeprefix(conflict_folder(source))
        for source, target in moves.items()
        for record in conflict_records(draft, source)
    }
    draft.move_all(records | dict(moves))
    for path, data in texts.items():
        draft.put(path, data)
    if result.left:
        named = first_few([f"{left.path} ({left.reason})" for left in result.left])
        draft.warnings.append(f"Links were left as they were, and may now lead elsewhere, in: {named}.")
    return result


def remove(draft: Draft, files: list[str]) -> list[str]:
    """Delete files and end their claims; conflict records stay. Returns the notes that are live again."""
    claims = {(claim.old, claim.new): None for path in filter(is_note, files) for claim in draft.claims.around(path)}
    for path in files:
        draft.put(path, None)
    for old, new in claims:
        supersede.unlink(draft, old, new)
    return [old for old, _ in claims if draft.files.exists(old) and not draft.claims.successors(old)]


def conflict_records(draft: Draft, path: str) -> list[str]:
    folder = conflict_folder(path)
    return [record for name in draft.files.children(folder) if draft.files.exists(record := f"{folder}/{name}")]


def files_under(draft: Draft, folder: str) -> tuple[list[str], list[str]]:
    """A folder's own files, and those that gitmem leaves alone: ignored files, code, symlinks and repositories."""
    found = sorted(_walk(draft, folder))
    return [path for path, is_own in found if is_own], [path for path, is_own in found if not is_own]


def subject_of(draft: Draft, given: str) -> tuple[str, bool]:
    """The note, attachment or folder that a name means, and whether it is a folder."""
    try:
        path = paths.inside(draft.repo.root, given)
    except GitmemError:
        return draft.target_path(given), False  # A title may look like a path that leads out.
    if not path and given.strip():
        raise GitmemError("invalid_path", "The vault's root cannot be moved or deleted.", "Name a note or a folder.")
    if path.startswith("."):
        if draft.files.children(path) or (draft.files.exists(path) and not is_note(path)):
            message = f"{path} holds settings, not notes."
            raise GitmemError("invalid_path", message, "Change it by hand, and commit that with git.")
    elif path and draft.files.exists(path) and not is_note(path) and not draft.files.is_ignored(path):
        return path, False
    elif path and draft.files.children(path):
        if given.endswith("/") or not draft.files.exists(f"{path}.md"):
            return path, True
        names = [f"{path}.md", f"{path}/"]
        message = f"{given!r} is both a note and a folder."
        raise GitmemError("ambiguous", message, f"Say {names[0]} or {names[1]}", candidates=names)
    return draft.target_path(given), False


def _walk(draft: Draft, folder: str) -> Iterator[tuple[str, bool]]:
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        if draft.files.exists(path):
            yield path, draft.repo.place.holds(path) and not draft.files.is_ignored(path)
        elif (names := draft.files.children(path)) and ".git" not in names:
            waiting += (f"{path}/{name}" for name in names)
        elif names or draft.committed.entry(path) or (draft.on_disk and (draft.repo.root / path).is_symlink()):
            yield path, False


def _affected(draft: Draft, moves: Mapping[str, str], folders: Mapping[str, str]) -> set[str]:
    """Every note that may have a link to mend."""
    names = [name.text for old, new in moves.items() for name in (*draft.names.of(old), *path_names(new))]
    notes = set(filter(is_note, moves))
    partners = {path for note in notes for claim in draft.claims.around(note) for path in (claim.old, claim.new)}
    return notes | partners | draft.names.mentioning([*names, *folders])


def _readable(draft: Draft, path: str) -> bytes | None:
    try:
        return draft.files.read(path)
    except OSError:
        return None


def forbidding_rule(draft: Draft, change: Change) -> str | None:
    """The rule that forbids rewriting a note's links, if any. Even `--force` does not rewrite an immutable note."""
    findings = draft.policy.violations(change, draft.actor)
    return next((found.code for found in findings if found.code in ("immutable", "locked", "protected")), None)


def check_expected(draft: Draft, path: str, expect: str | None, *, is_folder: bool, loses_text: bool = True) -> None:
    if expect is not None and is_folder:
        raise GitmemError("usage", f"{path} is a folder, which has no checksum.", "Leave --expect out.")
    if expect is not None:
        doc = draft.names.document(path) or Document("")
        require_expected(draft, Note(path, draft.files.read(path) or b"", doc), expect, loses_text=loses_text)


def destination(draft: Draft, source: str, given: str, *, is_folder: bool = False) -> str:
    """The new path for a move.

    As with `mv`, the source goes inside an existing folder, or a name that ends in a slash.
    """
    if not given.strip():
        raise GitmemError("usage", "No new path was given.", "Give one, such as archive/q3.")
    typed = paths.inside(draft.repo.root, given := paths.with_slashes(given))
    path = typed if draft.files.children(typed) else unicodedata.normalize("NFC", typed)
    if not path or given.endswith("/") or (draft.files.children(path) and not _is_respelling(draft, source, path)):
        new, path = "" if draft.files.children(path) else path, posixpath.join(path, posixpath.basename(source))
    elif is_folder or not is_note(source):
        new = path
    else:
        new = path = paths.new_note_path(draft.repo.root, with_suffix(path))
    if new and new != source and (reason := paths.unportable(new)):
        better = paths.portable(new)
        hint = "Use a portable name: " + command(draft.request.op, source, better)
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
