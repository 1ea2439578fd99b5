"""The neighbourhood of a note or a concept. One step is a link either way, or a concept that two notes share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from gitmem.index.links import LinkTable, Mention
from gitmem.search.links import Resolver, backlinks
from gitmem.values import is_note, slug

Via = Literal["start", "link", "backlink", "concept"]


@dataclass(frozen=True)
class Edge:
    source: str
    target: str  # a note's path, or a concept's name
    kind: Literal["link", "concept"]
    relation: str | None


@dataclass(frozen=True)
class Reached:
    """How a note was first reached: from a note or a concept, `through`."""

    depth: int
    via: Via
    through: str | None


class Neighbourhood:
    """Collects the notes around a start.

    Nearer ones come first; then links, rare concepts and common concepts in turn.
    """

    def __init__(self, table: LinkTable, resolver: Resolver, limit: int) -> None:
        self._table = table
        self._resolver = resolver
        self._limit = limit
        self._start: str | None = None
        self._mentions: dict[str, list[Mention]] = {}
        self.notes: dict[str, Reached] = {}
        self.truncated = False

    def around_note(self, path: str, depth: int) -> None:
        self.notes[path] = Reached(0, "start", None)
        self._spread(1, depth)

    def around_concept(self, name: str, depth: int) -> None:
        self._start = name
        for mention in self.mentions(name):
            self._reach(mention.source, Reached(1, "concept", name))
        self._spread(2, depth)

    def mentions(self, concept: str) -> list[Mention]:
        if slug(concept) not in self._mentions:
            self._mentions[slug(concept)] = self._table.of_concept(concept)
        return self._mentions[slug(concept)]

    def edges(self) -> list[Edge]:
        """The links among the notes, and their concepts: those that were followed or that join two of them."""
        links, concepts = [], dict[str, list[Mention]]()
        for link in self._table.within(self.notes):
            target = self._resolver.resolve(link, link.source)
            if target is None and link.kind == "wiki":
                concepts.setdefault(slug(link.target), []).append(link)
            elif target in self.notes and target != link.source:
                links.append(Edge(link.source, target, "link", link.relation))

        def nearest(found: list[Mention]) -> int:
            return min(self.notes[link.source].depth for link in found)

        def is_start(key: str) -> bool:
            return self._start is not None and key == slug(self._start)

        shown = [
            (not is_start(key), nearest(found), -holders, key)
            for key, found in concepts.items()
            if (holders := len({link.source for link in found})) > 1
            or key in self._mentions
            or (self._start and nearest(found) == 1)
        ]
        self.truncated |= len(shown) > self._limit
        for *_, key in sorted(shown)[: self._limit]:
            name = self._start if self._start and is_start(key) else concepts[key][0].target
            links += (Edge(link.source, name, "concept", link.relation) for link in concepts[key])
        typed = {(edge.source, edge.target) for edge in links if edge.relation}
        return [edge for edge in dict.fromkeys(links) if edge.relation or (edge.source, edge.target) not in typed]

    def _spread(self, first: int, last: int) -> None:
        for depth in range(first, last + 1):
            frontier = [path for path, step in self.notes.items() if step.depth == depth - 1]
            for path, via, through in self._neighbours(frontier):
                self._reach(path, Reached(depth, via, through))
                if self.truncated:
                    return
            if not frontier:
                return

    def _neighbours(self, frontier: list[str]) -> Iterator[tuple[str, Via, str]]:
        concepts = []
        for link in self._table.within(frontier):
            target = self._resolver.resolve(link, link.source)
            if target is None and link.kind == "wiki":
                concepts.append(link.target)
            elif target and is_note(target):
                yield target, "link", link.source
        for path in frontier:
            yield from ((link.source, "backlink", path) for link in backlinks(self._table, self._resolver, path))
        for concept in sorted(dict.fromkeys(concepts), key=lambda name: len(self.mentions(name))):
            yield from ((link.source, "concept", concept) for link in self.mentions(concept))

    def _reach(self, path: str, step: Reached) -> None:
        if path not in self.notes:
            if len(self.notes) < self._limit:
                self.notes[path] = step
            else:
                self.truncated = True


def mermaid(titles: dict[str, str], edges: list[Edge], start: str) -> str:
    """A flowchart in which notes are boxes and concepts are rounded. No title can be taken for syntax."""
    concepts = dict.fromkeys(edge.target for edge in edges if edge.kind == "concept")
    ids = {("link", path): f"n{number}" for number, path in enumerate(titles)}
    ids |= {("concept", name): f"c{number}" for number, name in enumerate(concepts)}
    lines = [f'{ids["link", path]}["{_escaped(title)}"]' for path, title in titles.items()]
    lines += (f'{ids["concept", name]}(["{_escaped(name)}"])' for name in concepts)
    for edge in edges:
        arrow = ("-->" if edge.kind == "link" else "-.->") + (f'|"{_escaped(edge.relation)}"|' if edge.relation else "")
        lines.append(f"{ids['link', edge.source]} {arrow} {ids[edge.kind, edge.target]}")
    if centre := ids.get(("link", start)) or ids.get(("concept", start)):
        lines.append(f"style {centre} stroke-width:3px")
    return "flowchart LR\n" + "".join(f"    {line}\n" for line in lines)


def _escaped(text: str) -> str:
    return re.sub(r"""["#&<>`\\|%$;:\0-\x1f\x7f-\x9f]""", lambda sign: f"#{ord(sign[0])};", text) or " "
