"""Shows a note's links, the counts of concepts, and a neighbourhood."""

from collections.abc import Iterator

from gitmem.cli.text import Line, Piece, counted, dim, styled, table
from gitmem.ops.graph import Concepts, Context, Links, Neighbour, Reference

_VIA = {"link": "linked from", "backlink": "links to", "concept": "mentions"}


def links(result: Links) -> Iterator[Line]:
    groups = {"Outgoing": result.outgoing, "Backlinks": result.backlinks, "Unresolved": result.unresolved}
    for name, references in groups.items():
        if references:
            yield styled(name, "bold")
            yield from table(map(_reference, references), "  ")
    if not any(groups.values()):
        yield f"{result.path} has no links, and none leads to it."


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
