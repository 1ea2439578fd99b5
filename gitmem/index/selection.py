"""Which notes are wanted, as a condition on the `notes` table, and what the index knows of each."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from gitmem.index.tables import listed, restored, stored
from gitmem.values import fold

COLUMNS = "notes.path, checksum, title, type, status, authority, layer, valid_until, tags, problem"
DEFAULTED: tuple[str, ...] = ("type", "status", "authority", "layer")
BUILT_IN = (*DEFAULTED, "title", "path")
"""The keys for which every note has a value, whatever its frontmatter."""

Label = tuple[str, Sequence[str] | None]
"""A key, and the values of which a note has one; None for any value."""

_HAS_LABEL = "notes.id IN (SELECT file FROM labels AS given WHERE {})"
_AT_OR_BELOW = "({0} = ? OR ({0} > ? AND {0} < ?))"


class Summary(NamedTuple):
    """What the index knows about a note without reading it: its checksum, title and labels."""

    path: str
    checksum: str
    title: str
    type: str
    status: str
    authority: str
    layer: str
    valid_until: str | None
    tags: list[str]
    problem: str | None  # why it cannot be read

    @classmethod
    def of(cls, row: Sequence[Any]) -> "Summary":
        path, checksum, title, kind, status, authority, layer, until, tags, problem = row
        tags = [] if tags == "[]" else json.loads(tags)
        return cls(restored(path), checksum, title, kind, status, authority, layer, until, tags, problem)


class Selection(NamedTuple):
    """Conditions that choose notes. All must hold, and labels are compared ignoring letter case."""

    folders: Sequence[str] = ()  # any of them, at any depth
    tags: Sequence[str] = ()  # all of them; `a` includes `a/b`
    labels: Sequence[Label] = ()  # all of them
    only: Collection[str] | None = None
    exclude: Sequence[str] = ()  # path patterns
    lacking: Sequence[Label] = ()  # none of them

    def among(self, paths: Collection[str]) -> "Selection":
        return self._replace(only=paths if self.only is None else set(paths).intersection(self.only))

    def is_filtered(self) -> bool:
        """Whether the caller narrowed it; `exclude` comes from the config."""
        return bool(self.folders or self.tags or self.labels or self.lacking) or self.only is not None

    def condition(self) -> tuple[str, list[str]]:
        clauses = ["1"]
        values: list[str] = []

        def require(clause: str, *given: str) -> None:
            clauses.append(f"({clause})")
            values.extend(map(stored, given))

        if self.folders:
            inside = "SELECT 1 FROM json_each(?) WHERE notes.path BETWEEN value || '/' AND value || '0'"
            require(f"EXISTS ({inside} AND notes.path < value || '0')", listed(self.folders))
        for tag in map(fold, self.tags):
            require(_HAS_LABEL.format(f"key = 'tags' AND {_AT_OR_BELOW.format('value')}"), tag, tag + "/", tag + "0")
        for label in self.labels:
            require(*_having(*label))
        for clause, *given in (_having(*label) for label in self.lacking):
            require(f"NOT ({clause})", *given)
        if self.only is not None:
            require("notes.path IN (SELECT value FROM json_each(?))", listed(self.only))
        for pattern in self.exclude:
            require("NOT path_matches(?, notes.path)", pattern)
        return " AND ".join(clauses), values


def _having(key: str, allowed: Sequence[str] | None) -> tuple[str, ...]:
    """The clause for one label, and then its values."""
    key = fold(key)
    if allowed is None:
        return _HAS_LABEL.format(f"{_AT_OR_BELOW.format('key')} AND value != ''"), key, key + ".", key + "/"
    clause = _HAS_LABEL.format("key = ? AND given.value IN (SELECT value FROM json_each(?))")
    if key not in BUILT_IN:
        return clause, key, listed(map(fold, allowed))
    in_column = f"lower(notes.{key}) IN (SELECT lower(value) FROM json_each(?))"
    return f"{clause} OR {in_column}", key, listed(map(fold, allowed)), listed(allowed)


def scalars(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Flattens a frontmatter value into pairs of a dotted key and a text, as filters compare them."""
    waiting = [(key, value)]
    while waiting:
        key, value = waiting.pop()
        if isinstance(value, dict):
            waiting += ((f"{key}.{inner}", item) for inner, item in reversed(value.items()))
        elif isinstance(value, list | tuple):
            waiting += ((key, item) for item in reversed(value))
        elif value is None or isinstance(value, bool):
            yield str(key), "" if value is None else json.dumps(value)
        else:
            yield str(key), str(value).strip()
