"""JSON values as YAML text that gitmem, YAML 1.1 and YAML 1.2 readers all read as the same values."""

import json
import math
import re
from collections.abc import Mapping
from typing import Any

from gitmem.encoding import check_text
from gitmem.errors import GitmemError
from gitmem.values import MAX_NESTING

_RESERVED = frozenset(["y", "n", "yes", "no", "on", "off", "true", "false", "null"])
_NUMBER_LIKE = re.compile(r"[0-9][-+0-9a-fA-FoOxXtTzZ_.,: ]*")
_MAX_KEY = 1000  # YAML looks no further than 1,024 characters for a key's colon
_MAX_FLOW = 80  # a longer list reads better with one item a line


def too_deep() -> GitmemError:
    return GitmemError("too_large", f"The frontmatter is nested more than {MAX_NESTING} deep.", "Flatten the value.")


def as_json(value: Any, depth: int = 0) -> Any:
    """A caller's value as plain JSON: tuples become lists and dates text, and anything else is refused."""
    if isinstance(value, Mapping | list | tuple):
        if depth > MAX_NESTING:
            raise too_deep()
        if isinstance(value, Mapping):
            return {_as_key(key): as_json(item, depth + 1) for key, item in value.items()}
        return [as_json(item, depth + 1) for item in value]
    if isinstance(value, str):
        check_text(value.replace("\0", ""))  # NUL is written as an escape
        return str(value)
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if isinstance(value, int) and value.bit_length() < 10_000:
        return value
    if value is None or (isinstance(value, float) and math.isfinite(value)):
        return value
    raise GitmemError(
        "usage",
        f"Frontmatter cannot hold this {type(value).__name__} value.",
        "Give text, a finite number, true, false, null, a list or a mapping.",
    )


def _as_key(key: Any) -> str:
    key = as_json(key)
    text = key if isinstance(key, str) else json.dumps(key)
    if len(inline(text)) > _MAX_KEY:
        raise GitmemError("usage", f"A frontmatter key is over {_MAX_KEY:,} characters.", "Shorten it.")
    return text


def fingerprint(value: Any) -> str:
    """A text for comparing values. Unlike `==`, it tells 1 from 1.0 and from true."""
    return json.dumps(value, sort_keys=True)


def float_text(number: float) -> str:
    text = repr(number)
    return text if "." in text else text.replace("e", ".0e")  # YAML 1.1 needs the point


def inline(value: Any, *, in_flow: bool = False, quote: str = "") -> str:
    """A value on one line. Text takes `quote` where it can, and otherwise is quoted only if it must be."""
    if isinstance(value, str):
        return _text(value, in_flow, quote)
    if isinstance(value, dict):
        return "{" + ", ".join(flow_entry(key, item) for key, item in value.items()) + "}"
    if isinstance(value, list):
        items = ", ".join(inline(item, in_flow=True) for item in value)
        return f"[ {items} ]" if items.startswith("[") else f"[{items}]"  # `[[` would open a link
    return float_text(value) if isinstance(value, float) else json.dumps(value)


def flow_entry(key: str, value: Any) -> str:
    return f"{inline(key, in_flow=True)}: {inline(value, in_flow=True)}"


def entry_lines(key: str, value: Any, indent: str) -> list[str]:
    rest, *below = value_lines(value, indent)
    return [f"{indent}{inline(key)}:{rest}", *below]


def value_lines(value: Any, indent: str) -> list[str]:
    """What follows the colon of a key at `indent`: the rest of its line, then any lines below."""
    if isinstance(value, dict) and value:
        return ["", *(line for key, item in value.items() for line in entry_lines(key, item, indent + "  "))]
    if isinstance(value, list):
        nested = any(isinstance(item, list | dict) for item in value)
        if nested or len(inline(value)) > _MAX_FLOW:
            return ["", *(line for item in value for line in item_lines(item, indent + "  "))]
    return [" " + inline(value)]


def item_lines(value: Any, indent: str, quote: str = "") -> list[str]:
    if isinstance(value, dict) and value:
        first, *rest = value_lines(value, indent)[1:]
        return [f"{indent}- {first.lstrip(' ')}", *rest]
    return [f"{indent}- {inline(value, quote=quote)}"]


def _text(text: str, in_flow: bool, quote: str) -> str:
    if not quote and _can_be_plain(text, in_flow):
        return text
    if quote == "'" and text.isprintable():
        return "'" + text.replace("'", "''") + "'"
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    return re.sub("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda m: f"\\u{ord(m[0]):04x}", quoted)


def _can_be_plain(text: str, in_flow: bool) -> bool:
    return (
        text != ""
        and text.isprintable()
        and (text[0].isalnum() or text[0] in "/_" or not text[0].isascii())
        and text[-1] not in " :"
        and ": " not in text
        and " #" not in text
        and not (in_flow and any(mark in text for mark in ",[]{}?:"))
        and text.lower() not in _RESERVED
        and not _NUMBER_LIKE.fullmatch(text)
    )
