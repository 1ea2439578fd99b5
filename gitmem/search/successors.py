"""Finds the notes that a status of `Superseded by …` names."""

import posixpath
from functools import cache

from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection
from gitmem.search.links import Resolver
from gitmem.values import is_note, stem


def stated_successors(index: NoteIndex) -> dict[str, str]:
    """Maps each note whose status names another note as its successor to that note."""
    stated = index.links.successors()
    if not stated:
        return {}
    from gitmem.markdown.status import Successor, record_number

    resolver = Resolver(index.links.named, stated.__contains__, index.prefix)

    @cache
    def by_number(folder: str) -> dict[int | None, list[str]]:
        found: dict[int | None, list[str]] = {}
        for path in index.checksums(Selection(folders=[folder] if folder else ())):
            if posixpath.dirname(path) == folder:
                found.setdefault(record_number(stem(path)), []).append(path)
        return found

    def resolve(named: Successor, source: str) -> str | None:
        if named.kind != "text":
            return resolver.resolve(named, source)
        number = record_number(named.target)
        records = by_number(posixpath.dirname(source)).get(number, []) if number is not None else []
        return resolver.find(named.target, source) or (records[0] if len(records) == 1 else None)

    pairs = ((path, resolve(Successor(*named), path)) for path, named in stated.items())
    return {old: new for old, new in pairs if new and new != old and is_note(new)}
