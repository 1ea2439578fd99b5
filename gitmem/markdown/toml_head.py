"""TOML frontmatter, as Hugo and Zola write it: read by tomllib, and changed by tomlkit, which keeps its layout."""

import json
import math
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from datetime import date, time
from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown.lines import count_line_ends, split_lines, with_newline
from gitmem.markdown.yaml_writer import fingerprint, too_deep
from gitmem.values import MAX_NESTING

_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[Tt ]\d\d:\d\d:\d\d(?:\.\d+)?(?:[Zz]|[-+]\d\d:\d\d)?)?")
_PLACEHOLDER_VALUE = re.compile(r"""(?m)^([ \t]*+[\w.-]++[ \t]*+=[ \t]*+)(["']?)(\{\{.*\}\})\2[ \t]*$""")
_SALVAGED_LINES = 1000


def read_toml(source: str) -> dict[str, Any]:
    """The values as JSON has them. Dates, and a template's `{{ placeholders }}`, are text as written."""
    source = with_newline(source, "\n")
    try:
        values = tomllib.loads(_PLACEHOLDER_VALUE.sub(lambda line: line[1] + _quoted(line[3]), source))
    except RecursionError:
        raise too_deep() from None
    except ValueError as error:
        reason, _, place = str(error).partition(" (at ")
        number = re.search(r"\d+", place)
        line = 1 + (int(number[0]) if number else count_line_ends(source))
        message = f"The frontmatter is not valid TOML at line {line}: {reason[:1].lower()}{reason[1:]}."
        hint = f"Mend line {line} in an editor. Text needs quotes."
        raise GitmemError("invalid_frontmatter", message, hint, line=line) from None
    moments = {str(moment): text for text in _MOMENT.findall(source) if (moment := _moment(text))}
    return {key: _as_written(value, moments, 1) for key, value in values.items()}


def salvage_toml(head: str) -> dict[str, Any]:
    """The top-level keys of a broken head whose lines can be read on their own."""
    values: dict[str, Any] = {}
    for line in split_lines(head)[:_SALVAGED_LINES]:
        if line.startswith("["):
            break
        with suppress(GitmemError):
            values |= read_toml(line[: 2**14])
    return values


def splice_toml(source: str, values: dict[str, Any], unset: Collection[str], newline: str) -> str | None:
    """The TOML with keys set and removed; None if tomlkit cannot keep the rest as it is."""
    import tomlkit

    plain = with_newline(source, "\n")
    try:
        document = tomlkit.parse(plain)
        if document.as_string() != plain:
            return None
        old = read_toml(source)
        _update(document, old, {key: value for key, value in values.items() if key in old}, unset)
    except tomlkit.exceptions.TOMLKitError:
        return None
    # tomlkit would add a blank line with a new key, if a table follows.
    added = "".join(f"{tomlkit.key(key).as_string()} = {_inline(values[key])}\n" for key in values if key not in old)
    text = document.as_string()
    at = _top_level_end(text)
    return _with_old_endings(text[:at] + added + text[at:], source, newline)


def _update(table: Any, old: dict[str, Any], values: dict[str, Any], unset: Collection[str]) -> None:
    import tomlkit

    for key in old.keys() & unset:
        del table[key]
    for key, new in values.items():
        was = old.get(key)
        if key in old and fingerprint(new) == fingerprint(was):
            continue
        if isinstance(was, dict) and isinstance(new, dict) and new:
            _update(table[key], was, new, was.keys() - new.keys())
        elif isinstance(table.get(key), tomlkit.items.Array) and isinstance(was, list) and isinstance(new, list):
            _update_list(table[key], was, new)
        elif isinstance(table.get(key), date) and _MOMENT.fullmatch(str(new)) and _moment(new):
            table[key] = tomlkit.value(new)  # Hugo and Zola want a date to stay one.
        else:
            table[key] = tomlkit.value(_inline(new))


def _update_list(array: Any, old: list[Any], new: list[Any]) -> None:
    """Changes only the items that differ, so that the others keep their quotes and comments."""
    from difflib import SequenceMatcher

    import tomlkit

    changes = SequenceMatcher(None, [*map(fingerprint, old)], [*map(fingerprint, new)]).get_opcodes()
    for _, start, end, low, high in reversed([change for change in changes if change[0] != "equal"]):
        items = [tomlkit.value(_inline(item)) for item in new[low:high]]
        for at in reversed(range(start + len(items), end)):
            del array[at]
        for at, item in enumerate(items, start):
            if at < end:
                array[at] = item
            else:
                array.insert(at, item)


def _top_level_end(text: str) -> int:
    """Where a new top-level key goes: above the first table, and the blank lines and comments that lead to it."""
    for table in re.finditer(r"(?m)^(?:[ \t]*+(?:#.*+)?\n){0,50}+[ \t]*+\[", text):
        with suppress(GitmemError):
            read_toml(text[: table.start()])  # It fails if the bracket is inside a list or a text.
            return table.start()
    return len(text)


def _with_old_endings(text: str, source: str, newline: str) -> str:
    """The text with `newline`, except that the lines it shares with `source` end as they do there."""
    old = {line.rstrip("\r\n"): line for line in split_lines(source)}
    return "".join(old.get(line[:-1], line[:-1] + newline) for line in split_lines(text))


def _inline(value: Any) -> str:
    if value is None:
        raise GitmemError("usage", "TOML frontmatter cannot hold null.", "Remove the key with --unset KEY.")
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_quoted(key)} = {_inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_inline, value)) + "]"
    return _quoted(value) if isinstance(value, str) else json.dumps(value)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _moment(text: str) -> Any:
    with suppress(ValueError):
        return tomllib.loads(f"moment = {text}")["moment"]


def _as_written(value: Any, moments: dict[str, str], depth: int) -> Any:
    if isinstance(value, dict | list) and depth > MAX_NESTING:
        raise too_deep()
    if isinstance(value, dict):
        return {key: _as_written(item, moments, depth + 1) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_written(item, moments, depth + 1) for item in value]
    if isinstance(value, date | time):
        return moments.get(str(value)) or value.isoformat()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value
