"""Keeps a drafted note's pins in step with its sources."""

from collections.abc import Collection, Iterable

from gitmem.code.cited import CitedCode
from gitmem.draft.draft import Draft
from gitmem.markdown.code_refs import Citation, Pin, pins_of, sources_of
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.values import PINS
from gitmem.workspace.view import Note


def pinned(
    draft: Draft, doc: Document, old: Note | None, *, given: Collection[str] = (), verified: bool = False
) -> Document:
    """The note with a new pin for each source that is `given` or that `old` lacks, and none for a source that went.

    Every other source keeps its pin, so a stale one stays stale. If the note is `verified`, all are pinned again.
    """
    code = draft.code
    if not code.repo or doc.problem or (old and old.doc.head == doc.head and not given and not verified):
        return doc
    had, before = set(sources_of(old.doc) if old else ()), pins_of(doc)
    pins: list[Pin] = []
    for source in sources_of(doc):
        own = before.get(source, [])
        if source in given or (source not in had and not own):
            own = _renewed(draft, source, _earlier(code, old, source, own) if source in had else [], as_typed=True)
        elif verified:
            own = _renewed(draft, source, _earlier(code, old, source, own), as_typed=False)
        pins += own
    return _with_pins(doc, pins) if pins != [pin for own in before.values() for pin in own] else doc


def carried_over(draft: Draft, doc: Document, old: Note) -> Document:
    """Gives a new note the pins of the old one whose text it has. Without them its sources would never look stale."""
    if not draft.code.repo or doc.problem:
        return doc
    pins = pins_of(doc)
    earlier = (_earlier(draft.code, old, source, pins.get(source, [])) for source in sources_of(doc))
    return _with_pins(doc, (pin for own in earlier for pin in own))


def _earlier(code: CitedCode, old: Note | None, source: str, own: list[Pin]) -> list[Pin]:
    return own or (code.pins(old.path, Citation(source, source, ())) if old else [])


def _renewed(draft: Draft, source: str, earlier: list[Pin], *, as_typed: bool) -> list[Pin]:
    from gitmem.code.pins import pin_again, pin_given

    code = draft.code.tree
    pin, warning = pin_given(code, source) if as_typed or not earlier else (None, None)
    if earlier and not pin:
        pin, warning = pin_again(code, earlier)
    draft.warnings += filter(None, [warning])
    return [pin] if pin else []


def _with_pins(doc: Document, pins: Iterable[Pin]) -> Document:
    texts = list(map(str, pins))
    return set_metadata(doc, {PINS: texts}) if texts else set_metadata(doc, {}, [PINS])
