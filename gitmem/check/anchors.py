"""Finds links to a heading that is not there."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.links import Mention
from gitmem.markdown.anchors import Anchors
from gitmem.markdown.document import Document
from gitmem.markdown.links import links
from gitmem.policy.findings import Finding
from gitmem.search.links import Resolver
from gitmem.values import is_note
from gitmem.workspace.view import View


def missing_own_headings(path: str, doc: Document, alias_first: bool) -> Iterator[Finding]:
    """Finds a note's links to its own headings that are not there. The index does not hold such links."""
    if any(sign in doc.text for sign in ("[#", "(#", "|#", "<#", "]: #")):
        found = [link for link in links(doc, alias_first=alias_first, within_note=True) if not link.target]
        found = [link for link in found if link.kind == "wiki" or link.alias]  # An HTML `href` is often for a script.
        yield from _missing(path, doc, [(path, link.line, link.anchor or "") for link in found])


def missing_headings(view: View, mentions: Iterable[Mention], resolver: Resolver) -> Iterator[Finding]:
    """Finds links to missing headings in other notes. Each note that they lead to is parsed once."""
    wanted = defaultdict[str, list[tuple[str, int, str]]](list)
    for link in mentions:
        if link.anchor and (path := resolver.resolve(link, link.source)) and is_note(path):
            wanted[path].append((link.source, link.line, link.anchor))
    for path, anchors in wanted.items():
        try:
            yield from _missing(path, view.load(path).doc, anchors)
        except (GitmemError, OSError):  # That is a finding of its own.
            continue


def _missing(path: str, doc: Document, wanted: list[tuple[str, int, str]]) -> Iterator[Finding]:
    anchors = Anchors(doc.body) if wanted else None
    for source, line, anchor in wanted:
        if anchors and anchors.is_missing(anchor):
            message = f"{'This note' if source == path else path} has no heading {anchor!r}."
            hint = "Correct the link. To see the headings: " + command("read", path, "--outline")
            yield Finding("missing_heading", source, message, hint, "warning", line=line)
