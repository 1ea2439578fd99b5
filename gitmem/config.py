"""A vault's `.gitmem.toml`. It arrives from teammates, so it never names a command or a path outside the vault."""

import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from gitmem.encoding import text_of
from gitmem.errors import GitmemError
from gitmem.values import CONFIG_FILE

FORMAT = 1
IN_REPO_FORMAT = 2
"""Of a vault in a code repository, so that a release which would sync the code with it refuses it."""
_IN_REPO = re.compile(r"""(?m)^[ \t]*["']?in_repo["']?[ \t]*=[ \t]*true\b""")
_RULES = ("protected", "require_concepts", "require_session")
SETTINGS = (
    "format",
    "in_repo",
    "stamp",
    "exclude",
    *(f"policy.{rule}" for rule in _RULES),
    "recall.statuses",
    "links.alias_first",
    "links.concepts",
    "sync.rebase",
)


@dataclass(frozen=True)
class Config:
    """The settings of a vault, with defaults for those that the file leaves out."""

    stamp: str | None = None
    exclude: tuple[str, ...] = ()
    """Patterns of the notes that `search`, `recall` and `check` pass over."""
    require_concepts: bool = False
    require_session: bool = False
    protected: tuple[str, ...] = ()
    recall_statuses: tuple[str, ...] | None = None  # None for every status that is in force
    alias_first: bool = False
    concepts: bool = False
    """Whether a `[[name]]` needs no note, so that `check` does not call it broken."""
    rebase: bool = False

    @classmethod
    @lru_cache(maxsize=16)  # An edit asks three times.
    def parse(cls, data: bytes | None) -> "Config":
        """Read the file's bytes; None gives the defaults."""
        if data is None:
            return cls()
        settings = _load(data)
        version = _setting(settings, "format", int, FORMAT)
        if version > (newest := IN_REPO_FORMAT if _setting(settings, "in_repo", bool, False) else FORMAT):
            raise GitmemError(
                "unsupported_repo",
                f"This vault has format {version}, and this gitmem reads formats up to {newest}.",
                "Upgrade gitmem from the place you installed it from.",
            )
        _refuse_unknown_rules(settings)
        recall = _setting(settings, "recall", dict, {})
        return cls(
            stamp=_setting(settings, "stamp", str, "") or None,
            exclude=_strings(settings, "exclude", []),
            require_concepts=_setting(settings, "policy.require_concepts", bool, False),
            require_session=_setting(settings, "policy.require_session", bool, False),
            protected=_strings(settings, "policy.protected", []),
            recall_statuses=_strings(settings, "recall.statuses", []) if "statuses" in recall else None,
            alias_first=_setting(settings, "links.alias_first", bool, False),
            concepts=_setting(settings, "links.concepts", bool, False),
            rebase=_setting(settings, "sync.rebase", bool, False),
        )


def says_in_repo(data: bytes | None) -> bool:
    """Whether a config sets `in_repo`.

    It need not be valid TOML: such a vault must still be found, and never synced.
    """
    return bool(data and _IN_REPO.search(text_of(data)))


def unknown_settings(data: bytes | None) -> list[str]:
    """The names of the settings that this version does not know.

    They are no error: a newer gitmem may have written them.
    """
    return _unknown(_load(data or b""))


def changed_settings(old: bytes | None, new: bytes | None) -> list[str]:
    """The names of those that differ between two versions. One that is not valid TOML has no settings."""
    before, after = dict[str, Any](), dict[str, Any]()
    for values, data in ((before, old), (after, new)):
        with suppress(GitmemError):
            values.update(_by_name(_load(data or b"")))
    return [name for name in before | after if before.get(name) != after.get(name)]


def _unknown(settings: dict[str, Any]) -> list[str]:
    return [name for name in _by_name(settings) if name not in SETTINGS]


def _by_name(settings: dict[str, Any]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in settings.items():
        values |= {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, dict) else {name: value}
    return values


def _load(data: bytes) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(data))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise _invalid(f"it is not valid TOML: {error}") from None


def _refuse_unknown_rules(settings: dict[str, Any]) -> None:
    # A misspelt or misplaced rule would be a guard that is silently off.
    for name in _unknown(settings):
        table, _, key = name.rpartition(".")
        if table == "policy":
            raise _invalid(f"`{name}` is not a rule; the rules are {', '.join(_RULES)}")
        if key in _RULES:
            raise _invalid(f"`{name}` has no effect; `{key}` belongs under [policy]")


def _setting(settings: dict[str, Any], name: str, kind: type, default: Any) -> Any:
    table, _, key = name.rpartition(".")
    value = (_setting(settings, table, dict, {}) if table else settings).get(key, default)
    if type(value) is not kind:
        kinds = {int: "a whole number", str: "text", bool: "true or false", list: "a list", dict: "a table"}
        raise _invalid(f"`{name}` must be {kinds[kind]}")
    return value


def _strings(settings: dict[str, Any], name: str, default: list[str]) -> tuple[str, ...]:
    values = _setting(settings, name, list, default)
    if not all(isinstance(value, str) for value in values):
        raise _invalid(f"`{name}` must be a list of text")
    return tuple(values)


def _invalid(reason: str) -> GitmemError:
    return GitmemError("usage", f"{CONFIG_FILE} cannot be used: {reason}.", f"Correct {CONFIG_FILE} in an editor.")
