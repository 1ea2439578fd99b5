"""Which notes cite which paths of the code."""

from collections.abc import Iterable

from gitmem.index.cache import AMONG, Cache
from gitmem.index.tables import listed, restored
from gitmem.markdown.code_refs import Citation

_SELECT = "SELECT notes.path, source, cited, pins FROM notes JOIN citations ON file = id"


class CitationTable:
    """Each answer gives citations by the path of their note, in the order of its `sources`."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def of_notes(self, paths: Iterable[str] | None = None) -> dict[str, list[Citation]]:
        """The citations of these notes, or of all."""
        return self._select("1") if paths is None else self._select(f"notes.path {AMONG}", listed(paths))

    def of_paths(self, cited: Iterable[str]) -> dict[str, list[Citation]]:
        return self._select(f"cited {AMONG}", listed(cited))

    def paths(self) -> list[str]:
        """Every file, folder and glob that some note cites."""
        return [restored(path) for (path,) in self._cache.rows("SELECT DISTINCT cited FROM citations")]

    def _select(self, condition: str, *values: str) -> dict[str, list[Citation]]:
        found: dict[str, list[Citation]] = {}
        for row in self._cache.rows(f"{_SELECT} WHERE {condition} ORDER BY notes.path, place", values):
            note, source, cited, pins = map(restored, row)
            found.setdefault(note, []).append(Citation(source, cited, tuple(pins.split("\n")) if pins else ()))
        return found
