"""A source that has no pin is compared with the code as of the commit that added it to its note."""

from contextlib import suppress
from datetime import datetime

from gitmem.code.pins import pin_in
from gitmem.code.tree import CodeTree
from gitmem.errors import GitmemError
from gitmem.index.commits import Revision
from gitmem.markdown.code_refs import CodeRef, Pin, sources_of
from gitmem.markdown.document import Document
from gitmem.store import filters
from gitmem.store.code import CodeRepository
from gitmem.workspace.view import View


def implied_pin(view: View, code: CodeRepository, note: str, source: str) -> Pin | None:
    """The pin of a source that has none, from the code as it was when the source was added.

    None if the source is not committed yet, or named no file. A vault of its own has only the time to go by.
    """
    if not (ref := CodeRef.of(source)) or not (added := _addition(view, note, source)):
        return None
    commit = added.commit if view.repo.in_repo else code.commit_at(datetime.fromisoformat(added.time))
    then = CodeTree(CodeRepository(code.root, commit))
    file = then.file(ref.path) if commit else None
    return pin_in(then, file, source, ref.anchor).pin if file else None


def _addition(view: View, note: str, source: str) -> Revision | None:
    """The oldest of the unbroken run of the note's latest versions that have the source."""
    oldest = None
    for revision in view.history.lineage(note):
        if not _has(view, revision, source):
            break
        oldest = revision
        if not (revision.old or revision.moved_from or revision.op in ("restore", "undo")):
            break
    return oldest


def _has(view: View, revision: Revision, source: str) -> bool:
    """A deletion interrupts nothing: the note may have been restored."""
    if not revision.new:
        return True
    with suppress(GitmemError):
        return source in sources_of(Document.parse(filters.smudge(view.repo, revision.path, revision.new)))
    return False
