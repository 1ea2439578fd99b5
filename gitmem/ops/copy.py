"""`copy`: a new note like an existing one, whose links lead where the original's do."""

from dataclasses import dataclass
from typing import Unpack

from gitmem.dispatch.results import Written
from gitmem.dispatch.write import writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import require_expected
from gitmem.draft.pins import carried_over, pinned
from gitmem.draft.supersede import honour_copies
from gitmem.index.names import path_names
from gitmem.markdown.document import Document
from gitmem.ops.labels import LabelOptions, given_sources, inherited, labelled
from gitmem.ops.options import Destination, Expect, NoteName
from gitmem.refactor.move import destination
from gitmem.refactor.relink import Relinker, resolver_of


@dataclass(frozen=True, kw_only=True)
class Copied(Written):
    copied_from: str


@writes
def copy(
    draft: Draft, note: NoteName, to: Destination, *, expect: Expect = None, **labels: Unpack[LabelOptions]
) -> Copied:
    """Copy a note. Its relative links are rewritten to keep their targets.

    The copy inherits the labels, but not ids, aliases, expiry or supersession.

    Example:
        gitmem copy templates/meeting meetings/2026-03-01 --title "Planning, 1 March"
    """
    original = draft.target(note)
    require_expected(draft, original, expect)
    path = draft.vacant(destination(draft, original.path, to))
    before = resolver_of(draft)
    relinker = Relinker(draft, before, before.after({}, path_names(path)), {})
    relinked = relinker.relink(inherited(draft, original).encode(), original.path, path)
    draft.subject = f"Copy {original.path} to {path}"
    doc = labelled(carried_over(draft, Document.parse(relinked.data), original), labels)
    draft.save(path, pinned(draft, doc, original, given=given_sources(labels)))
    honour_copies(draft, path, None)
    return Copied(path=path, copied_from=original.path)
