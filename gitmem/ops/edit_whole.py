"""`edit` in an editor: the write that takes the saved file back. Only the command line offers it."""

from pathlib import Path
from typing import Annotated, Unpack

from gitmem.check.files import text_problems
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.pins import pinned
from gitmem.draft.supersede import honour_copies, require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.document import Document
from gitmem.merge import merge
from gitmem.policy.rules import untouchable
from gitmem.store import trailers


@writes
def edit(
    draft: Draft,
    note: Annotated[str, Argument("The path that the note had when the editor opened.")],
    *,
    saved: Annotated[Path, Option("The file that the editor saved.", local=True)],
    base: Annotated[Path | None, Option("The note as the editor got it; none for a new note.", local=True)] = None,
    **options: Unpack[WriteOptions],
) -> Written:
    """Replace a note with an edited copy, merging with whatever was written since the copy was made."""
    data, old = saved.read_bytes(), None
    if base is None:
        path, before = draft.new_note_path(note), b""
    else:
        path = note if draft.files.exists(note) else draft.history.moved_to(note) or note
        old, before = draft.load(path), base.read_bytes()
        require_editable(draft, path)
        draft.enforce(untouchable(path, old.data, draft.actor))
    if data == before:
        return Written(path=path)
    _require_sound(path, before, data)
    if old and old.data != before:
        merged = merge(before, old.data, data)
        if not merged.clean:
            message = f"{path} was changed meanwhile, in the very place that you changed."
            raise GitmemError("conflict", message, command("read", path), path=path)
        data = merged.render()
        draft.warnings.append(f"{path} was changed meanwhile, and your edit was merged with that.")
    doc = pinned(draft, Document.parse(data), old)
    draft.subject = f"{'Edit' if old else 'Write'} {path}"
    draft.trailers.append((trailers.EDIT, "editor"))
    draft.save(path, doc)
    honour_copies(draft, path, old.data if old else None)
    return Written(path=path, warnings=doc.warnings)


def _require_sound(path: str, before: bytes, after: bytes) -> None:
    """Refuse conflict markers and broken frontmatter, unless the note had them."""
    had = {found.code for found in text_problems(path, Document.parse(before))}
    for found in text_problems(path, Document.parse(after)):
        if found.code not in had and found.code == "conflict_markers":
            raise GitmemError("conflict", f"Line {found.line} still has a conflict marker.", "Remove the markers.")
        if found.code not in had and found.blocks:
            raise found.error()
