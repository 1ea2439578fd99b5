"""Moves and removes files in a draft, with all that hangs on them: links, supersession and conflict records."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

from gitmem import paths
from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.index.names import path_names
from gitmem.policy.rules import breaches
from gitmem.refactor.relink import Relinker
from gitmem.values import Change, conflict_folder, is_note

_MOST_NAMED = 5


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
    """Move files, and keep every link on its target, but for those in the notes that are `spared`."""
    relinker, result, texts = Relinker.for_move(draft, moves, folders), Relinks(), {}
    for path in sorted(_affected(draft, moves, folders or {})):
        if spared(path) or (data := _readable(draft, path)) is None:
            continue
        target = moves.get(path, path)
        relinked = relinker.relink(data, path, target)
        if relinked.changed and (rule := forbidding_rule(draft, Change(target, data, relinked.data))):
            result.left.append(Skipped(target, rule))
            continue
        if relinked.changed:
            texts[target], result.changed[target] = relinked.data, relinked.changed
        if relinked.stuck:
            result.left.append(Skipped(target, "cannot hold the new name"))
    records = {
        record: conflict_folder(target) + record.removeprefix(conflict_folder(source))
        for source, target in moves.items()
        for record in conflict_records(draft, source)
    }
    draft.move_all(records | dict(moves))
    for path, data in texts.items():
        draft.put(path, data)
    if result.left:
        named = listed([f"{left.path} ({left.reason})" for left in result.left])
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
    """A folder's files, and apart from them what is not gitmem's: ignored files, symlinks and other repositories."""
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


def listed(names: list[str]) -> str:
    """The first few of a list, for a message."""
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def _walk(draft: Draft, folder: str) -> Iterator[tuple[str, bool]]:
    waiting = [folder]
    while waiting:
        path = waiting.pop()
        if draft.files.exists(path):
            yield path, not draft.files.is_ignored(path)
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
    """Not even --force lets a move rewrite an immutable note."""
    findings = breaches(change, draft.actor, draft.config, proposing=draft.request.proposal is not None)
    return next((found.code for found in findings if found.code in ("immutable", "locked", "protected")), None)
