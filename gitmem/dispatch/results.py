"""What operations return. A result's fields are its JSON."""

from dataclasses import dataclass, field, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any

_SCALARS = {str, int, float, bool, type(None)}

NOT_IN_JSON = {"json": False}
"""The `metadata` of a field that only Python callers get."""
REFUSED_HAND_EDITS = {"keys": ("code", "path", "message", "hint", "blocks")}
CHECK_FINDINGS = {"keys": ("path", "line", "code", "severity", "message", "hint")}
"""The `metadata` of a list of findings: which of their attributes are its JSON."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """The base of every operation's result."""

    warnings: list[str] = field(default_factory=list)
    other_vault: str | None = field(default=None, metadata=NOT_IN_JSON, repr=False, compare=False)
    """The vault that answered, if it is not the one that was asked."""

    @property
    def elsewhere(self) -> str | None:
        """The released name of `other_vault`."""
        return self.other_vault

    @property
    def exit_code(self) -> int:
        return 0

    def to_json(self) -> dict[str, Any]:
        found: dict[str, Any] = as_json(self)
        found["warnings"] = found.pop("warnings")
        return found


@dataclass(frozen=True, kw_only=True)
class Written(Result):
    """The result of a write. The operation sets `path` and its own fields, and the write path fills in the rest."""

    path: str | None = None
    uri: str | None = None
    checksum: str | None = None
    commit: str | None = None
    """None if nothing changed, and in a dry run."""
    paths: list[str] = field(default_factory=list)
    subject: str = ""
    scope: str = "vault"
    dry_run: bool = False
    diff: str | None = None
    """What a dry run would change."""
    replayed: bool = False
    proposal: str | None = None
    next: dict[str, Any] | None = None
    """In a session, the call that should follow."""


def as_json(value: Any) -> Any:
    if type(value) in _SCALARS:
        return value
    if isinstance(value, dict):
        return {key: as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(item) for item in value]
    if is_dataclass(value):
        shown = _json_fields(value.__class__)
        return {key: _field_as_json(getattr(value, name), keys) for key, name, keys in shown}
    return str(value) if isinstance(value, Path) else value


@cache
def _json_fields(kind: Any) -> list[tuple[str, str, tuple[str, ...]]]:
    """For each field: its key in JSON, its name, and the `keys` of its metadata."""
    shown = (found for found in fields(kind) if found.metadata.get("json", True))
    return [(found.name.rstrip("_"), found.name, found.metadata.get("keys", ())) for found in shown]


def _field_as_json(value: Any, keys: tuple[str, ...]) -> Any:
    return [{key: getattr(item, key) for key in keys} for item in value] if keys else as_json(value)
