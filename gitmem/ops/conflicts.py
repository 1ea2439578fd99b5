"""`conflicts` and `resolve`: what a sync could not merge, and deciding it."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Literal, Unpack

from gitmem.config import Config
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result, Written
from gitmem.dispatch.write import Content, ContentFile, WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.supersede import drop_copies
from gitmem.errors import GitmemError, command
from gitmem.index.events import Copies
from gitmem.markdown.document import Document
from gitmem.paths import inside
from gitmem.store.repository import Repository
from gitmem.treemerge.conflicts import Record
from gitmem.treemerge.files import Kind, Version
from gitmem.values import CONFIG_FILE, is_note, with_suffix
from gitmem.workspace.conflicts import Keep, open_records
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True)
class Passage:
    base: str
    current: str
    other: str
    key: str | None
    """The frontmatter key, if the conflict is over one."""


@dataclass(frozen=True)
class OpenConflict:
    path: str
    id: str
    kind: Kind
    """`passage`, `file` (the whole of it), or `deletion` (the other side deleted it)."""
    current: str | None
    """What the file kept: the passages, or all its text. None if it is not text."""
    other: str | None
    """What was set aside. None if it is not text, or was a deletion."""
    current_author: str | None
    other_author: str | None
    time: str
    passages: list[Passage]


@dataclass(frozen=True, kw_only=True)
class Conflicts(Result):
    conflicts: list[OpenConflict]


@dataclass(frozen=True, kw_only=True)
class Resolved(Written):
    resolved: list[str]
    """The ids of the conflicts that it ended."""
    kept: Literal["current", "other", "both", "passage", "note"]
    """The last two: the given text took the place of the passage, or of the note."""


@operation
def conflicts(
    workspace: Workspace, note: Annotated[str | None, Argument("Only this note or file.")] = None
) -> Conflicts:
    """Show what a sync could not merge: both versions, and who wrote them.

    Example:
        gitmem conflicts
    """
    view = workspace.view()
    found = open_conflicts(view)
    path = None if note is None else _path_of(view, note, [each.path for each in found])
    return Conflicts(conflicts=[each for each in found if path in (None, each.path)])


@writes
def resolve(
    draft: Draft,
    note: Annotated[str, Argument("The note or file in conflict.")],
    *,
    keep: Annotated[Keep | None, Option("Which version stands.", metavar="SIDE")] = None,
    content: Content = None,
    file: ContentFile = None,
    whole: Annotated[bool, Option("The text is exactly what the whole note should be.")] = False,
    id: Annotated[str | None, Option("Only this one of the note's conflicts.", metavar="ID")] = None,
    **options: Unpack[WriteOptions],
) -> Resolved:
    """End a note's conflict. Only the passage in conflict changes, and later edits stay.

    Keep a side, or give your own text: for the passage, or the whole note if it repeats the rest of the note.

    Example:
        gitmem resolve plans/q3 --keep other
        gitmem resolve plans/q3 --content "limit: 15"
    """
    from gitmem.treemerge.resolve import in_form_of, keeping, rewritten

    if (keep is None) == (content is None) or (whole and keep):
        hint = command("resolve", note, "--keep", "current")
        raise GitmemError("usage", "Give either --keep current|other|both, or text with --content or --file.", hint)
    path, records = _chosen(draft, note, id)
    if content is not None and not content.lstrip("\ufeff").strip():
        message = f"The text is empty, and would delete {'all of ' + path if whole else 'what is in conflict'}."
        hint = f"Give the text, or keep a side and edit it afterwards: {command('resolve', path, '--keep', 'current')}"
        raise GitmemError("usage", message, hint)
    data = draft.files.read(path)
    if keep:
        for record in sorted(records, key=lambda each: each.facts(draft.repo).time, reverse=True):
            data = keeping(draft.repo, record, data, keep)
    elif whole:
        data = in_form_of(data, content or "")
    else:
        data, whole = rewritten(draft.repo, records, data, content or "")
    ended = Copies.of(draft.files.read(path)).pairs(path) - Copies.of(data).pairs(path)
    _put(draft, path, data)
    for old, new in sorted(ended):
        drop_copies(draft, old, new)
    for name in (name for record in records for name in record.entries()):
        draft.put(name, None)
    draft.subject, draft.needs_commit = f"Resolve the conflict in {path}", True
    return Resolved(path=path, resolved=[each.id for each in records], kept=keep or ("note" if whole else "passage"))


def open_conflicts(view: View) -> list[OpenConflict]:
    return [_described(view.repo, path, record) for path, record in open_records(view)]


def _described(repo: Repository, path: str, record: Record) -> OpenConflict:
    from gitmem.treemerge.resolve import merged_again

    facts = record.facts(repo)
    found = merged_again(repo, record).conflicts if facts.kind == "passage" else ()
    shown = str if is_note(record.path) else _from_bytes
    passages = [Passage(shown(each.base), shown(each.ours), shown(each.theirs), each.key) for each in found]
    current: str | None = "".join(each.current for each in passages)
    other: str | None = "".join(each.other for each in passages)
    if not passages:
        current, other = (_text(repo, version) for version in record.versions()[1:])
    return OpenConflict(
        path, record.id, facts.kind, current, other, facts.current_author, facts.other_author, facts.time, passages
    )


def _from_bytes(text: str) -> str:
    """Files other than notes are merged as bytes."""
    return text.encode("latin-1").decode("utf-8", "replace")


def _text(repo: Repository, version: Version | None) -> str | None:
    with suppress(GitmemError):
        return Document.parse(version.read(repo)).text if version else None
    return None


def _chosen(draft: Draft, note: str, name: str | None) -> tuple[str, list[Record]]:
    found = [each for each in open_records(draft) if not draft.files.changed.keys() & each[1].entries()]
    paths = list(dict.fromkeys(path for path, _ in found))
    path = _path_of(draft, note, paths)
    if records := [record for where, record in found if where == path and name in (None, record.id)]:
        return path, records
    message = f"{path} has no open conflict" + (f" with the id {name!r}." if name else ".")
    raise GitmemError("not_found", message, "gitmem conflicts", candidates=paths)


def _path_of(view: View, note: str, conflicted: list[str]) -> str:
    """A file in conflict may be no note, or deleted by now."""
    given = inside(view.repo.root, note)
    named = (path for path in (given, with_suffix(given)) if path in conflicted or view.files.exists(path))
    return next(named, None) or view.find(note)


def _put(draft: Draft, path: str, data: bytes | None) -> None:
    if data == draft.files.read(path):
        return
    if path == CONFIG_FILE:
        Config.parse(data)
    if not draft.files.exists(path):
        draft.vacant(path, portable=False)
    draft.put(path, data)
    draft.waive(path, "immutable")
