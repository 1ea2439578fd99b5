"""`conflicts` and `resolve`: what a sync could not merge, and deciding it."""

from dataclasses import dataclass
from typing import Annotated, Literal, Unpack

from gitmem.config import Config
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result, Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.supersede import drop_copies
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.supersession import Copies
from gitmem.ops.options import Content, ContentFile
from gitmem.ops.result_parts import OpenConflict, open_conflicts
from gitmem.paths import inside
from gitmem.treemerge.conflicts import Record
from gitmem.treemerge.resolve import Keep
from gitmem.values import CONFIG_FILE, with_suffix
from gitmem.workspace.lookup import find_path
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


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
    view = View.now(workspace)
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
        hint = "Give the text, or keep a side and edit it afterwards: " + command("resolve", path, "--keep", "current")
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


def _chosen(draft: Draft, note: str, name: str | None) -> tuple[str, list[Record]]:
    found = [each for each in draft.conflicts() if not draft.files.changed.keys() & each[1].entries()]
    paths = list(dict.fromkeys(path for path, _ in found))
    path = _path_of(draft, note, paths)
    if records := [record for where, record in found if where == path and name in (None, record.id)]:
        return path, records
    message = f"{path} has no open conflict" + (f" with the id {name!r}." if name else ".")
    raise GitmemError("not_found", message, command("conflicts"), candidates=paths)


def _path_of(view: View, note: str, conflicted: list[str]) -> str:
    """The path that a name means. A file in conflict need not be a note, and may have been deleted."""
    given = inside(view.repo.root, note)
    named = (path for path in (given, with_suffix(given)) if path in conflicted or view.files.exists(path))
    return next(named, None) or find_path(view, note)


def _put(draft: Draft, path: str, data: bytes | None) -> None:
    if data == draft.files.read(path):
        return
    if path == CONFIG_FILE:
        Config.parse(data)
    if not draft.files.exists(path):
        draft.vacant(path, portable=False)
    draft.put(path, data)
    draft.waive(path, "immutable")
