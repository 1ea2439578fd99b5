"""The conditions of `--where`: `status != done`, `due < today`, `owner ~ plat`, `owner` and `!owner`."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gitmem.errors import GitmemError
from gitmem.hints import flag
from gitmem.index.labels import LabelTable
from gitmem.index.selection import Selection, scalars
from gitmem.query.scalars import Period, natural, number, period, relative_period
from gitmem.values import fold

_QUOTED = r"""(?:"[^"]*"|'[^']*')"""
_KEY = rf"""{_QUOTED}|[^\s!=<>~"'&|(),]+"""
_PRESENCE = rf"(!?)\s*({_KEY})"
_COMPARISON = rf"""(?s)({_QUOTED}|[^!=<>~"'&|(),]+?)\s*([!=<>~]+)\s*(.*)"""
_JOINED = r"(?i)(?:\s(?:and|or)\s|&&?|\|\|?|,)\s*[\w.-]+\s*(?:[!=<>]=|[<>~]|=(?=\s))|\s(?:and|or)\s+[\w.-]+=|\s&&\s"
# Where a value must stand to the wanted one: below it, the same, or above it.
_SIDES = {"=": (0,), "!=": (0,), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_FORMS = "'status != done', 'due < today', 'points >= 3', 'owner ~ plat' (contains), owner (has one) or '!owner'"
_DATES = "A date is 2026-03-01, 2026-03, 2026-03-01T14:30, today, tomorrow, yesterday, now, or today+7d."


@dataclass(frozen=True)
class Condition:
    """One `--where`. With `!=`, `!~` or `!`, no value of the key may fit; otherwise one must."""

    key: str
    operator: str
    value: str | None = None
    """Folded. None asks only whether the key has a value."""

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if found := re.fullmatch(_PRESENCE, text.strip()):
            return cls(fold(_unquoted(found[2])), found[1])
        found = re.fullmatch(_COMPARISON, text.strip())
        if not found or not found[1].strip() or re.search(r"(?i)(?:^|\s)(?:not|and|or|is)\s", found[1]):
            raise _refusal(f"{text!r} is not a condition.")
        key, operator, value = found[1], "=" if found[2] == "==" else found[2], found[3]
        if operator not in (*_SIDES, "~", "!~"):
            raise _refusal(f"{text!r} has no operator {operator}; there are = != < <= > >= ~ and !~.")
        if not value or value[0] in "=<>~":
            raise _refusal(f"{text!r} needs a value after {operator}.")
        if value == _unquoted(value) and re.search(_JOINED, value):
            raise _refusal(f"{text!r} holds several conditions. Give each by itself, and all must hold.")
        return cls(fold(_unquoted(key)), operator, fold(_unquoted(value)).strip())

    def narrow(self, selection: Selection, labels: LabelTable) -> Selection:
        """The part of a selection for which the condition holds."""
        fitting = None if self.value is None else self._fitting(self.value, labels.values(self.key))
        if self.operator.startswith("!"):
            return selection._replace(lacking=[*selection.lacking, (self.key, fitting)])
        return selection._replace(labels=[*selection.labels, (self.key, fitting)])

    def _fitting(self, wanted: str, values: list[str]) -> list[str]:
        if self.operator.endswith("~"):
            return [value for value in values if wanted in fold(value)]
        if self.operator[0] in "<>" and self._period is None and number(wanted) is None:
            self._require_text_key(wanted, values)
        return [value for value in values if self._side(fold(value), wanted) in _SIDES[self.operator]]

    def _require_text_key(self, wanted: str, values: list[str]) -> None:
        """Refuses text where the key holds dates or numbers. As text, every date is less than a misspelt `tomorow`."""
        measures = [_is_measure(fold(value)) for value in values if value]
        if re.match("[0-9]{4}[-/]", wanted) or (2 * sum(measures) > len(measures) and not _is_version(wanted)):
            raise GitmemError("usage", f"To compare {self.key}, give a number or a date, not {wanted!r}.", _DATES)

    @cached_property
    def _period(self) -> Period | None:
        return period(self.value or "") or relative_period(self.value or "")

    def _side(self, value: str, wanted: str) -> int | None:
        """Whether a value is below the wanted one, the same, or above it. None if they are of different kinds."""
        if value == wanted:
            return 0
        size, wanted_size = number(value), number(wanted)
        if size is not None and wanted_size is not None:
            return (size > wanted_size) - (size < wanted_size)
        if self._period and (time := period(value)):
            return -1 if time.start < self._period.start else int(time.start >= self._period.end)
        if not value or self._period or (wanted_size is not None and not _is_version(value)):
            return None
        return -1 if natural(value) < natural(wanted) else 1


def refuse_comparisons(metadata: Mapping[str, Any]) -> None:
    """Refuses a comparison in `--meta`. `status!=done` would ask for a key named `status!`, and find nothing."""
    for key, text in (pair for name, value in metadata.items() for pair in scalars(name, value)):
        compares = re.match(r"!?=|[<>~]=?\s*(?:[0-9]|today|now)|[<>] ", text)
        if compares or re.search(r"[!<>~]\s*$|[\w ][<>~]|^!|\.\$(?:eq|ne|[gl]te?|n?in)$", key):
            example = f"{key}={text}" if "$" not in key and not compares else "status != done"
            message = "--meta only asks for equal values. Comparisons go to --where."
            raise GitmemError("usage", message, "For example: " + flag("--where") + f" {example!r}")


def unknown_keys(keys: Iterable[str], tables: Iterable[LabelTable]) -> list[str]:
    """A warning for each key that no note has, since a misspelt `stauts != done` holds for every note."""
    if not (wanted := list(dict.fromkeys(keys))):
        return []
    from difflib import get_close_matches

    known, warnings = {key for table in tables for key in table.all_keys()}, []
    for key in wanted:
        if not any(f"{other}.".startswith(f"{fold(key)}.") for other in known):
            near = get_close_matches(fold(key), known, 1)
            warnings.append(f"No note has a value for {key!r}." + (f" Did you mean {near[0]!r}?" if near else ""))
    return warnings


def _is_measure(text: str) -> bool:
    return number(text) is not None or period(text) is not None


def _is_version(text: str) -> bool:
    return re.fullmatch(r"[0-9]+(?:\.[0-9]+)+", text) is not None


def _unquoted(text: str) -> str:
    return text[1:-1] if re.fullmatch(_QUOTED, text) else text


def _refusal(message: str) -> GitmemError:
    return GitmemError("usage", message, "Give " + flag("--where") + f" once for each condition, such as {_FORMS}.")
