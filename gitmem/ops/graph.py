"""`links`, `concepts` and `context`: how notes are joined."""

from dataclasses import dataclass
from typing import Annotated

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.links import Mention
from gitmem.ops.options import At, require_counts
from gitmem.query.source import Source
from gitmem.search import graph
from gitmem.search.graph import Edge, Neighbourhood, Via
from gitmem.search.links import backlinks, other_file
from gitmem.values import CONFIG_FILE, is_note, slug, uri
from gitmem.workspace.lookup import find_path
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_REVERSED = (
    f"Some links seem to be written [[alias|target]]. If so, set `alias_first = true` under `[links]` in {CONFIG_FILE}."
)


@dataclass(frozen=True, kw_only=True)
class Reference:
    path: str | None
    """The file at the other end; None if there is none."""
    title: str | None
    is_superseded: bool
    target: str
    """As it is written."""
    kind: str
    anchor: str | None
    alias: str | None
    embed: bool
    relation: str | None
    line: int
    """In the note that holds the link."""


@dataclass(frozen=True, kw_only=True)
class Links(Result):
    path: str
    outgoing: list[Reference]
    backlinks: list[Reference]
    unresolved: list[Reference]


@dataclass(frozen=True, kw_only=True)
class Concept:
    name: str
    count: int
    """How often it is mentioned."""
    notes: int
    """In how many notes."""
    path: str | None
    """The note that it names, if any."""


@dataclass(frozen=True, kw_only=True)
class Concepts(Result):
    path: str | None
    concepts: list[Concept]
    total: int


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    path: str
    uri: str
    title: str
    depth: int
    via: Via
    through: str | None
    """The note or concept from which it was reached."""
    is_superseded: bool
    superseded_by: str | None


@dataclass(frozen=True, kw_only=True)
class Context(Result):
    path: str | None
    concept: str | None
    depth: int
    notes: list[Neighbour]
    concepts: list[str]
    edges: list[Edge]
    truncated: bool
    mermaid: str | None


@operation
def links(
    workspace: Workspace, note: Annotated[str, Argument("A path, id, title or name.")], *, at: At = None
) -> Links:
    """Show what a note links to, what links to it, and its links that lead nowhere.

    Example:
        gitmem links plans/q3
    """
    source = Source(View.at(workspace, at))
    path, table, resolver = find_path(source.view, note), source.index.links, source.standing.resolver
    own = [
        (link, resolver.resolve(link, path) or other_file(link, source.view.files) or source.view.code_file(link))
        for link in table.within([path])
    ]
    incoming = [(link, link.source) for link in backlinks(table, resolver, path) if link.source != path]
    notes = source.index.summaries(end for _, end in [*own, *incoming] if end)

    def reference(link: Mention, end: str | None) -> Reference:
        written = {name: value for name, value in link._asdict().items() if name != "source"}
        title, successor = notes[end].title if end in notes else None, end and source.standing.successor(end)
        return Reference(path=end, title=title, is_superseded=bool(successor), **written)

    is_reversed = not source.view.config.alias_first and any(
        link.kind == "wiki" and link.alias and not end and resolver.find(link.alias.rpartition("/")[2], path)
        for link, end in own
    )
    return Links(
        warnings=[_REVERSED] if is_reversed else [],
        path=path,
        outgoing=[reference(link, end) for link, end in own if end],
        backlinks=[reference(link, end) for link, end in incoming],
        unresolved=[reference(link, None) for link, end in own if not end],
    )


@operation
def concepts(
    workspace: Workspace,
    note: Annotated[str | None, Argument("Only this note's.")] = None,
    *,
    limit: Annotated[int, Option("At most this many; 0 for all.", short="-n", metavar="N")] = 0,
    at: At = None,
) -> Concepts:
    """Count the [[concepts]] of the vault or of a note, the most widely used first.

    Example:
        gitmem concepts --limit 20
        gitmem concepts plans/q3
    """
    require_counts("concepts", limit=limit)
    source = Source(View.at(workspace, at))
    path = None if note is None else find_path(source.view, note)
    counts, find = source.index.links.concepts(path), source.standing.resolver.find
    shown = [
        Concept(name=name, count=mentions, notes=notes, path=find(name, path or ""))
        for name, notes, mentions in counts[: limit or None]
    ]
    return Concepts(path=path, concepts=shown, total=len(counts))


@operation
def context(
    workspace: Workspace,
    note: Annotated[str, Argument("A note, or a concept.", metavar="NOTE|CONCEPT")],
    *,
    depth: Annotated[int, Option("How many steps to go.", metavar="N")] = 1,
    limit: Annotated[int, Option("At most this many notes; 0 for all.", short="-n", metavar="N")] = 50,
    mermaid: Annotated[bool, Option("As a Mermaid flowchart.")] = False,
    at: At = None,
) -> Context:
    """Show the notes around a note or a concept. A step is a link either way, or a shared concept.

    Example:
        gitmem context plans/q3 --depth 2
        gitmem context "rate limiting" --mermaid
    """
    require_counts("context", depth=depth, limit=limit)
    source = Source(View.at(workspace, at))
    around = Neighbourhood(source.index.links, source.standing.resolver, limit or 2**53)
    path, concept = _centre(source, around, note.strip().removeprefix("[[").removesuffix("]]"))
    if path:
        around.around_note(path, depth)
    elif concept and depth:
        around.around_concept(concept, depth)
    edges, known = around.edges(), source.index.summaries(around.notes)
    titles = {found: known[found].title if found in known else found for found in around.notes}
    notes = [
        Neighbour(
            path=found,
            uri=uri(found),
            title=titles[found],
            depth=step.depth,
            via=step.via,
            through=step.through,
            is_superseded=source.standing.successor(found) is not None,
            superseded_by=source.standing.successor(found),
        )
        for found, step in around.notes.items()
    ]
    return Context(
        path=path,
        concept=concept,
        depth=depth,
        notes=notes,
        concepts=list(dict.fromkeys(edge.target for edge in edges if edge.kind == "concept")),
        edges=edges,
        truncated=around.truncated,
        mermaid=graph.mermaid(titles, edges, path or concept or "") if mermaid else None,
    )


def _centre(source: Source, around: Neighbourhood, name: str) -> tuple[str | None, str | None]:
    """Resolves a name to a note's path or, failing that, to a concept. The other of the two is None."""
    try:
        return find_path(source.view, name), None
    except GitmemError as error:
        if error.code not in ("not_found", "invalid_path"):
            raise
        if (path := source.standing.resolver.find(name)) and is_note(path):
            return path, None
        if mentions := around.mentions(name):
            return None, mentions[0].target
        if error.code != "not_found":
            raise
        from difflib import get_close_matches

        known = {slug(found.name): found.name for found in source.index.links.concepts()}
        close = [
            *error.details.get("candidates", ()),
            *map(known.__getitem__, get_close_matches(slug(name)[:200], known)),
        ]
        message = f"There is no note or concept {name!r}." + (f" Close to it: {', '.join(close)}." if close else "")
        hint = command("context", close[0]) if close else command("concepts")
        raise GitmemError("not_found", message, hint, candidates=close) from None
