"""Which notes are wanted, as a condition on the `notes` table, and what the index knows of each."""

import json
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

from gitmem.index.tables import listed, restored, stored
from gitmem.values import fold

COLUMNS = "notes.path, checksum, title, type, status, authority, layer, valid_until, tags, problem"
DEFAULTED: tuple[str, ...] = ("type", "status", "authority", "layer")


class Summary(NamedTuple):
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
    """Every condition must hold. Labels compare without regard to case."""

    folders: Sequence[str] = ()  # any of them, at any depth
    tags: Sequence[str] = ()  # all of them; `a` includes `a/b`
    labels: Sequence[tuple[str, Sequence[str]]] = ()  # a key, and the values of which it must have one
    only: Collection[str] | None = None
    exclude: Sequence[str] = ()  # path patterns

    def among(self, paths: Collection[str]) -> "Selection":
        return self._replace(only=paths if self.only is None else set(paths).intersection(self.only))

    def condition(self) -> tuple[str, list[str]]:
        clauses = ["1"]
        values: list[str] = []

        def require(clause: str, *given: str) -> None:
            clauses.append(f"({clause})")
            values.extend(map(stored, given))

        has_label = "notes.id IN (SELECT file FROM labels AS given WHERE key = ? AND ({}))"
        if self.folders:
            inside = "SELECT 1 FROM json_each(?) WHERE notes.path BETWEEN value || '/' AND value || '0'"
            require(f"EXISTS ({inside} AND notes.path < value || '0')", listed(self.folders))
        for tag in map(fold, self.tags):
            require(has_label.format("value = ? OR (value > ? AND value < ?)"), "tags", tag, tag + "/", tag + "0")
        for key, allowed in self.labels:
            among, texts = "IN (SELECT value FROM json_each(?))", listed(map(fold, allowed))
            clause = has_label.format(f"given.value {among}")
            if key in DEFAULTED:
                require(f"lower(notes.{key}) {among} OR {clause}", texts, key, texts)
            else:
                require(clause, key, texts)
        if self.only is not None:
            require("notes.path IN (SELECT value FROM json_each(?))", listed(self.only))
        for pattern in self.exclude:
            require("NOT path_matches(?, notes.path)", pattern)
        return " AND ".join(clauses), values


def scalars(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """Each scalar in a frontmatter value as the text by which it is selected, under its dotted key."""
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
