"""`write`: a new note, or a whole new text for one that the writer has read."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Unpack

from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import NOT_IN_JSON, Written
from gitmem.dispatch.write import writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import ABSENT, guarded, parse_expect
from gitmem.draft.pins import pinned
from gitmem.draft.supersede import honour_copies, require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.edits import overwrite
from gitmem.ops.labels import LabelOptions, given_sources, labelled
from gitmem.ops.options import Content, ContentFile, Merge, required
from gitmem.paths import with_slashes, without_scheme
from gitmem.policy.rules import missing_concept
from gitmem.query.similar import Similar, similar_notes
from gitmem.values import with_suffix
from gitmem.workspace.view import Note


@dataclass(frozen=True, kw_only=True)
class NoteWritten(Written):
    similar: list[Similar] = field(default_factory=list)
    """For a new note, up to three live notes on the same subject."""
    hint: str | None = None
    """What to do about them."""
    is_new: bool = field(default=False, metadata=NOT_IN_JSON)


@writes
def write(
    draft: Draft,
    note: Annotated[str, Argument("The new note's path; with --expect, the note to replace.")],
    content: Content = None,
    *,
    file: ContentFile = None,
    expect: Annotated[
        str | None,
        Option("To replace a note, its checksum from `read`; otherwise `absent`.", metavar="CHECKSUM"),
    ] = ABSENT,
    merge: Merge = False,
    **labels: Unpack[LabelOptions],
) -> NoteWritten:
    """Create a note, or replace one that you have read.

    Replacing keeps every label that you do not name.

    Example:
        gitmem write plans/q3 --content "Ship [[search]] first." --tag planning
    """
    text = required(content)
    if expect is None or parse_expect(expect) == ABSENT:
        path, old, before = _vacant(draft, note), None, None
        doc = labelled(overwrite(None, text), labels)
    else:
        old = _existing(draft, note)
        path, before = old.path, old.data
        require_editable(draft, path)
        doc = guarded(draft, old, lambda base: labelled(overwrite(base, text), labels), expect, merge=merge)
    draft.subject = f"{'Write' if before is None else 'Rewrite'} {path}"
    doc = pinned(draft, doc, old, given=given_sources(labels))
    draft.save(path, doc)
    honour_copies(draft, path, before)
    draft.review()  # First, since losing the last concept is the more exact refusal.
    draft.enforce(missing_concept(path, doc.text, draft.config) if doc.encode() != before else ())
    return NoteWritten(path=path, warnings=doc.warnings, is_new=old is None)


def _with_similar(draft: Draft, result: NoteWritten) -> NoteWritten:
    if not (result.is_new and result.path):
        return result
    similar = similar_notes(draft.workspace, result.path, draft.load(result.path).doc)
    if not similar:
        return result
    other = similar[0].path
    hint = "To change what a note says, use " + command("revise", other) + " in place of a second note."
    if result.commit and not result.proposal:
        hint += " If the new note replaces it: " + command("supersede", other, result.path)
    return replace(result, similar=similar, hint=hint)


write.advised_by(_with_similar)


def _vacant(draft: Draft, note: str) -> str:
    path = draft.new_note_path(note)
    target = draft.history.moved_to(path)
    if target and draft.files.exists(target) and not draft.actor.overrides_rules:
        hint = "Use the new address: " + command("read", target) + ". A person can reuse the old one with --force."
        raise GitmemError("exists", f"{path} has moved to {target}.", hint, moved_to=target)
    return path


def _existing(draft: Draft, note: str) -> Note:
    try:
        return draft.target(note)
    except GitmemError as error:
        path = with_suffix(with_slashes(without_scheme(note)))
        if error.code != "not_found" or "moved_to" in error.details or not draft.history.last_change(path):
            raise
        message = f"{path} has been deleted since it was read."
        raise GitmemError("stale", message, error.hint, path=path, checksum=None, diff="") from None
