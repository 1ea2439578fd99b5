"""The index of links and of files' names. Links are stored unresolved, so a change touches only its own file's rows."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple

from gitmem.index.cache import AMONG, Cache
from gitmem.index.names import Name, key
from gitmem.index.tables import listed, restored, stored
from gitmem.values import slug

_NAMES = "SELECT kind, name, path FROM names JOIN files ON id = file"


class Mention(NamedTuple):
    """A link, and the note that it is in."""

    source: str
    kind: Literal["wiki", "markdown"]
    target: str
    anchor: str | None
    alias: str | None
    embed: bool
    relation: str | None
    line: int


class ConceptCount(NamedTuple):
    name: str  # as it is most often written
    notes: int
    mentions: int


class LinkTable:
    """Queries the links, names and concepts in the index."""

    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def named(self, name: str) -> list[Name]:
        """The names that have the same lookup key as `name`."""
        return self._names(f"{_NAMES} WHERE key = ?", stored(key(name)))

    def names(self, paths: Iterable[str] | None = None) -> list[Name]:
        """The names of some files, or of all."""
        return self._names(_NAMES) if paths is None else self._names(f"{_NAMES} WHERE path {AMONG}", listed(paths))

    def files_ending(self, suffixes: Iterable[str]) -> list[str]:
        """The files, other than notes, whose names end so."""
        ends = "SELECT 1 FROM json_each(?) WHERE name LIKE '%' || value"
        query = f"{_NAMES} WHERE kind = 'file' AND EXISTS ({ends})"
        return [name.path for name in self._names(query, listed(suffixes))]

    def within(self, paths: Iterable[str] | None = None) -> list[Mention]:
        """The links in some notes, or in all."""
        return self._mentions("1") if paths is None else self._mentions(f"path {AMONG}", listed(paths))

    def most_linked(self, limit: int) -> dict[str, int]:
        """Notes, each with how many others link to one of its names. Notes that share a name share its links."""
        query = """
            SELECT path, sum(linking) FROM (
                SELECT key, count(DISTINCT file) AS linking FROM links GROUP BY key
            ) JOIN (SELECT DISTINCT key, file FROM names) USING (key) JOIN notes ON id = file
            GROUP BY file ORDER BY 2 DESC, path LIMIT ?
        """
        return {restored(path): count for path, count in self._cache.rows(query, (limit,))}

    def with_anchors(self) -> list[Mention]:
        """The links to a place within a file."""
        return self._mentions("anchor IS NOT NULL")

    def towards(self, names: Iterable[str]) -> list[Mention]:
        """The links that could lead to a file with one of these names."""
        return self._mentions(f"key {AMONG}", listed(set(map(key, names))))

    def of_concept(self, concept: str) -> list[Mention]:
        return self._mentions("key = ? AND concept = ?", stored(key(concept)), stored(slug(concept)))

    def successors(self) -> dict[str, tuple[Any, str]]:
        """For each note whose status says `Superseded by …`, the kind of link that follows and its target."""
        rows = self._cache.rows("SELECT path, kind, target FROM successors CROSS JOIN notes ON id = file")
        return {restored(path): (kind, restored(target)) for path, kind, target in rows}

    def concepts(self, path: str | None = None) -> list[ConceptCount]:
        """The concepts of the vault or of one note, the most widely used first."""
        inside = "AND file = (SELECT id FROM notes WHERE path = ?1)" if path is not None else ""
        query = f"""
            WITH used AS (SELECT file, concept, target FROM links WHERE concept IS NOT NULL {inside})
            SELECT concept, target, notes, mentions
            FROM (SELECT concept, target, count(*) AS times FROM used GROUP BY 1, 2)
            JOIN (SELECT concept, count(DISTINCT file) AS notes, count(*) AS mentions FROM used GROUP BY 1)
            USING (concept) ORDER BY notes DESC, mentions DESC, concept, times DESC, target
        """
        found: dict[str, ConceptCount] = {}
        for concept, *count in self._cache.rows(query, [] if path is None else [stored(path)]):
            found.setdefault(concept, ConceptCount(*count))
        return list(found.values())

    def _names(self, query: str, *values: str) -> list[Name]:
        rows = self._cache.rows(query, values)
        return [Name(kind, restored(text), restored(path)) for kind, text, path in rows]

    def _mentions(self, condition: str, *values: str) -> list[Mention]:
        query = f"""
            SELECT path, concept, target, anchor, alias, embed, relation, line FROM links JOIN notes ON id = file
            WHERE {condition} ORDER BY path, place
        """
        return [_mention(*row) for row in self._cache.rows(query, values)]


def _mention(path: str, concept: str | None, target: str, *rest: Any) -> Mention:
    anchor, alias, embed, relation, line = rest
    kind: Literal["wiki", "markdown"] = "markdown" if concept is None else "wiki"
    return Mention(restored(path), kind, restored(target), anchor, alias, bool(embed), relation, line)
