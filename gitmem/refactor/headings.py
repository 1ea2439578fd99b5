"""Keeps the links to a note's headings on their targets after one heading was renamed."""

import re
from collections.abc import Iterator

from gitmem.draft.draft import Draft
from gitmem.encoding import WINDOWS_1252
from gitmem.errors import GitmemError
from gitmem.index.names import declared_names, path_names
from gitmem.markdown.anchors import Anchors
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.labels import Labels
from gitmem.markdown.lines import spliced
from gitmem.markdown.links import Link, links
from gitmem.refactor.link_style import escaped
from gitmem.refactor.relink import Target, resolver_of
from gitmem.refactor.rewrites import Rewrites
from gitmem.values import without_suffix


class HeadingRename:
    """One note before and after the rename. Make it before the draft has the new text."""

    def __init__(self, draft: Draft, path: str, old: Document, new: Document) -> None:
        self._draft, self._path, self._new = draft, path, new
        self._anchors_before, self._anchors_after = Anchors(old.body), Anchors(new.body)
        labels = Labels.of(new, path)
        self._title = labels.title
        self._before = resolver_of(draft)
        self._after = self._before.after({path: None}, path_names(path) + declared_names(path, new, labels))

    def follow(self) -> tuple[Document, dict[str, int]]:
        """Put the other notes' new text in the draft.

        Returns the note itself with its own links rewritten, and how many links were rewritten in each note.
        """
        draft, rewrites = self._draft, Rewrites(self._draft)
        own, changed, stuck = self._relink(self._new, self._path)
        for path in sorted(draft.names.mentioning(name.text for name in draft.names.of(self._path)) - {self._path}):
            if doc := draft.names.document(path):
                rewrites.add(path, doc, *self._relink(doc, path))
        if stuck:
            rewrites.leave(self._path)
        for path, doc in rewrites.finish("Links to the old heading").items():
            draft.put(path, doc.encode())
        return own, rewrites.changed | ({self._path: changed} if changed else {})

    def _relink(self, doc: Document, source: str) -> tuple[Document, int, int]:
        """The note with its links rewritten, how many were, and how many could not be."""
        found = self._links(doc)
        wanted = {link: self._wanted(link.kind, link.target, link.anchor, source) for link in found}
        edits = {link: new for link, new in wanted.items() if new and new != (link.target, link.anchor)}
        stuck = sum(new is None for new in wanted.values())
        expected = [edits.get(link, (link.target, link.anchor)) for link in found]
        patches = sorted(patch for link, new in edits.items() for patch in _patches(doc, link, *new))
        edited = doc.with_text(spliced(doc.text, patches))
        try:
            edited, corrections = self._with_corrections(edited, source)
            edited.encode()
        except GitmemError:
            return doc, 0, stuck + len(edits) + 1
        if edited is doc or (
            [(link.target, link.anchor) for link in self._links(edited)] == expected
            and (doc.problem or not edited.problem)
        ):
            return edited, len(edits) + corrections, stuck
        return doc, 0, stuck + len(edits)

    def _wanted(self, kind: str, target: str, anchor: str | None, source: str) -> tuple[str, str | None] | None:
        """A link's target and anchor as they must become; None if nothing would lead there."""
        if (self._before.resolve(Target(kind, target), source) if target else source) != self._path:
            return target, anchor
        if target and self._after.resolve(Target(kind, target), source) != self._path:  # It went by the old title.
            names = (name for name in (self._title, without_suffix(self._path)) if not re.search(r"[\[\]|#^]", name))
            if not (target := next((name for name in names if self._after.find(name, source) == self._path), "")):
                return None
        if not anchor:
            return target, anchor
        is_dendron = self._draft.config.alias_first
        new = self._anchors_before.respelt(anchor, self._anchors_after, in_wikilink=kind == "wiki", slugs=is_dendron)
        return (target, new) if new else None

    def _with_corrections(self, doc: Document, source: str) -> tuple[Document, int]:
        """Updates the headings that `corrects` names without brackets, as in `log#Monday`."""

        def renamed(value: object) -> object:
            if not isinstance(value, str) or "[[" in value:
                return value
            name, _, anchor = value.partition("#")
            new = self._wanted("wiki", name, anchor, source) if name else None
            return "#".join(filter(None, new)) if new else value

        old = doc.value("corrects")
        new = list(map(renamed, old)) if isinstance(old, list) else renamed(old)
        return (doc, 0) if new == old else (set_metadata(doc, {"corrects": new}), 1)

    def _links(self, doc: Document) -> list[Link]:
        return links(doc, alias_first=self._draft.config.alias_first, within_note=True)


def _patches(doc: Document, link: Link, target: str, anchor: str | None) -> Iterator[tuple[int, int, str]]:
    if target != link.target:
        yield link.start, link.end, _quoted(doc, link, target)
    if anchor and anchor != link.anchor:
        start, end = link.anchor_span
        if link.kind == "markdown" and link.is_url:
            is_bracketed, is_ascii = doc.text[link.start - 1] == "<", doc.encoding == WINDOWS_1252
            steps = anchor.split("#")
            anchor = "#".join(
                escaped(step, doc.text[start:end], bracketed=is_bracketed, ascii_only=is_ascii) for step in steps
            )
        yield start, end, _quoted(doc, link, anchor)


def _quoted(doc: Document, link: Link, text: str) -> str:
    """The text as it must be written inside a quoted frontmatter value."""
    if not link.in_frontmatter or doc.problem:
        return text
    spellings = (text, text.replace("'", "''"), text.replace('"', '\\"'))
    return next(
        (new for new in spellings if not Document(doc.head[: link.end] + new + doc.head[link.end :]).problem), text
    )
