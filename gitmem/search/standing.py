"""Whether a note still holds: what superseded it, what corrects it, and whether its time is up."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Protocol

from gitmem.index.notes import NoteIndex
from gitmem.search.links import Resolver


class Claims(Protocol):
    """What `Standing` needs to know about supersession."""

    candidates: set[str]

    def successors(self, path: str) -> list[str]: ...
    def predecessors(self, path: str) -> list[str]: ...


class Standing:
    """Tells whether notes are superseded or corrected, in one state of the vault. It reads only those that may be."""

    def __init__(self, index: NoteIndex, claims: Claims, moved_to: Callable[[str], str | None]) -> None:
        self._index = index
        self._claims = claims
        self._moved_to = moved_to
        self._doubtful = claims.candidates | {path for path, _ in index.labelled("superseded_by")}
        self._successors: dict[str, list[str]] = {}
        self.resolver = Resolver(index.links.named, self.successor, index.prefix)

    def successors(self, path: str) -> list[str]:
        if path in self._doubtful and path not in self._successors:
            self._successors[path] = self._claims.successors(path)
        return self._successors.get(path, [])

    def successor(self, path: str) -> str | None:
        return next(reversed(self.successors(path)), None)

    def predecessors(self, path: str) -> list[str]:
        return self._claims.predecessors(path)

    def live(self, path: str) -> list[str]:
        """The notes that a chain ends in: one, unless a merge forked it or closed it into a cycle."""
        return [found for found in self.newest_first([path]) if not self.successors(found)]

    def newest_first(self, paths: Iterable[str]) -> Iterator[str]:
        """Yields each note once, after the notes that supersede it. Those are added if they are not among `paths`."""
        seen: set[str] = set()
        for path in paths:
            waiting = [(path, False)]
            while waiting:
                found, is_ready = waiting.pop()
                if is_ready:
                    yield found
                elif found not in seen:
                    seen.add(found)
                    waiting += [(found, True), *((newer, False) for newer in self.successors(found))]

    def corrections(self, path: str) -> list[str]:
        """The live notes that name this one under `corrects`."""
        return self._corrections.get(path, [])

    @cached_property
    def _corrections(self) -> dict[str, list[str]]:
        found = defaultdict[str, dict[str, None]](dict)
        for source, value in self._index.labelled("corrects"):
            if self.successors(source):
                continue
            name = value.removeprefix("[[").removesuffix("]]").partition("|")[0]
            target = self.resolver.find(name, source) or self.resolver.find(name.partition("#")[0], source)
            if (target := target or self._moved_to(name)) and target != source:
                found[target][source] = None
        return {path: list(sources) for path, sources in found.items()}
