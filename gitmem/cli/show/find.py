"""Printers for search, recall and links."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.show.parts import address, marks
from gitmem.cli.text import Line, Piece, dim, local_time, short, styled, table
from gitmem.wording import counted

if TYPE_CHECKING:
    from gitmem.ops.graph import Concepts, Context, Links, Neighbour, Reference
    from gitmem.ops.recall import Bundle
    from gitmem.ops.search import SearchHit, SearchResults
    from gitmem.ops.semantic import Semantic
    from gitmem.ops.tags import Tags

_VIA = {"link": "linked from", "backlink": "links to", "concept": "mentions"}


def search(result: SearchResults) -> Iterator[Line]:
    if result.corrected:
        yield dim(f"Searched for: {result.corrected}")
    for found in result.results:
        line = dim(f":{found.line}" if found.line else "")
        section = dim(f" › {found.section}" if found.section not in (None, found.title) else "")
        stale = styled(f"  [stale: {', '.join(found.stale)}]" if found.stale else "", "yellow")
        removal = [dim("  removed in "), short(found.commit), dim(f" {local_time(found.modified or '')}")]
        title = styled(found.title, "bold")
        yield address(found), line, "  ", title, section, *marks(found), stale, *(removal if found.commit else ())
        if found.snippet:
            yield "    ", *_snippet(found)
    if not result.results:
        yield "No note matches.", dim(f" {result.hint}" if result.hint else "")
    if result.more:
        yield dim(f"There is more: give --offset {result.next_offset}.")


def _snippet(found: SearchHit) -> Iterator[Piece]:
    position = 0
    for start, end in found.highlights:
        yield found.snippet[position:start]
        yield styled(found.snippet[start:end], "bold", "red")
        position = end
    yield found.snippet[position:]


def recall(result: Bundle) -> Iterator[Line]:
    yield result.markdown.removesuffix("\n") or "Nothing to recall."
    if result.hint:
        yield dim(result.hint)


def links(result: Links) -> Iterator[Line]:
    groups = {"Outgoing": result.outgoing, "Backlinks": result.backlinks, "Unresolved": result.unresolved}
    for name, references in groups.items():
        if references:
            yield styled(name, "bold")
            yield from table(map(_reference, references), "  ")
    if not any(groups.values()):
        yield f"{result.path} has no links, and none leads to it."


def tags(result: Tags) -> Iterator[Line]:
    yield from table((found.tag, dim(counted(found.count, "note"))) for found in result.results)
    if not result.results:
        yield "No tags. Write one as #name in a note, or give --tag to a write."


def concepts(result: Concepts) -> Iterator[Line]:
    yield from table(
        (found.name, counted(found.count, "mention"), counted(found.notes, "note"), styled(found.path or "", "blue"))
        for found in result.concepts
    )
    if not result.total:
        yield "No concepts. Write one as [[name]] in a note."
    if len(result.concepts) < result.total:
        yield dim(f"{len(result.concepts):,} of {result.total:,}; for more, raise --limit.")


def context(result: Context) -> Iterator[Line]:
    if result.mermaid:
        yield result.mermaid.removesuffix("\n")
        return
    yield styled(result.path or f"[[{result.concept}]]", "bold")
    yield from table((_neighbour(note) for note in result.notes if note.depth), "  ")
    if result.concepts:
        yield dim("Concepts: "), ", ".join(result.concepts)
    elif not any(note.depth for note in result.notes):
        yield "No other note is joined to it."
    if result.truncated:
        yield dim("There is more: raise --limit, or give 0 for all.")


def _reference(link: Reference) -> tuple[Piece, ...]:
    remarks = [
        link.relation,
        link.anchor and f"#{link.anchor}",
        "embedded" * link.embed,
        "superseded" * link.is_superseded,
    ]
    name = styled(link.path, "blue") if link.path else styled(link.target, "yellow")
    return name, dim(f"line {link.line}"), ", ".join(filter(None, remarks))


def _neighbour(note: Neighbour) -> tuple[Piece, ...]:
    through = f"[[{note.through}]]" if note.via == "concept" else note.through
    title = note.title + (f" [superseded by {note.superseded_by}]" if note.superseded_by else "")
    return dim(str(note.depth)), styled(note.path, "blue"), title, dim(f"{_VIA[note.via]} {through}")


def semantic(result: Semantic) -> Iterator[Line]:
    if not result.enabled:
        yield "Search by meaning is off. ", dim("To switch it on: gitmem semantic on")
        return
    yield f"Search by meaning is on, with {result.model}."
    waiting = f"; the next search embeds {result.pending:,} more" if result.pending else ""
    yield dim(f"{counted(result.embedded, 'note')} embedded{waiting}.")
