"""The lines of keys and values that open a note without fences. They stay in the body, and give labels.

Logseq and Dataview write `key:: value`. Pelican and MultiMarkdown write `Key: value`, which counts only as a paragraph
of several such lines that opens with `Title:`.
"""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any

from gitmem.markdown.lines import terminated

_KEY = r"[^\W\d][\w.?/-]{0,99}+"
_VALUE = r"(?:[ \t]++([^\r\n]*+))?(?:\r\n?+|\n|\Z)"
_LINE = rf"({_KEY})::{_VALUE}"
_HEADER = rf"\A(?=[Tt]itle: )(?:{_KEY}:{_VALUE}){{2,}}+(?![^\r\n])"
# Logseq also takes them from a first bullet that holds nothing else.
_BLOCK = re.compile(rf"{_HEADER}|[\r\n]*+(?:(?:{_LINE})++|- {_LINE}(?:  {_LINE})*+(?![ \t]|- {_LINE}))")
_PAGE = r"#?\[\[([^\[\]]++)\]\]"
_ITEM = rf'{_PAGE}|"([^"]++)"|([^,\s](?:(?!\s#|\s\[\[)[^,])*+)'
_LIST_KEYS = ("tags", "alias", "aliases", "sources", "supersedes", "corrects")
_PAGE_KEYS = ("title", "type", "status")


def properties_end(text: str, start: int = 0) -> int:
    """Where the properties at `start` end; `start` if there are none."""
    found = _BLOCK.match(text, start)
    return found.end() if found else start


def property_lines(body: str) -> list[re.Match[str]]:
    """A match for each leading property, whose groups are its key and its value as written."""
    end = properties_end(body)
    return list(re.compile(rf"({_KEY})::?{_VALUE}").finditer(body, 0, end)) if end else []


def read_properties(body: str) -> dict[str, Any]:
    return {line[1]: _value(line[1], line[2] or "") for line in property_lines(body)}


def can_hold(key: str, value: Any) -> bool:
    """Whether a property would read back as this value."""
    found = read_properties(f"{key}:: {_written(value, '')}\n")
    return json.dumps(found) in (json.dumps({key: value}), json.dumps({key: [value]}))


def set_properties(body: str, values: Mapping[str, Any], unset: Collection[str], newline: str) -> str:
    """The body with its properties set and removed. New ones go last."""
    lines = property_lines(body)
    mark = "::" if body.startswith("::", lines[0].end(1)) else ":"
    texts = []
    for line in lines:
        key, old = line[1], (line[2] or "").rstrip()
        if key in values and json.dumps(values[key]) != json.dumps(_value(key, old)):
            texts.append(f"{key}{mark} {_written(values[key], old)}{line[0][len(line[0].rstrip()) :]}")
        elif key not in unset:
            texts.append(line[0])
    present = {line[1] for line in lines}
    texts += [f"{key}{mark} {_written(value, '')}{newline}" for key, value in values.items() if key not in present]
    above, rest = body[: lines[0].start()], body[lines[-1].end() :]
    if not texts:
        return rest.lstrip("\r\n")
    indent = "  " if above.endswith("- ") else ""
    return above + indent.join([*(terminated(text, newline) for text in texts[:-1]), texts[-1]]) + rest


def _value(key: str, text: str) -> Any:
    text = text.strip()
    if key.lower() in _LIST_KEYS or (key.lower() in _PAGE_KEYS and re.fullmatch(rf"(?:{_PAGE}[, ]*+)++", text)):
        items = ["".join(item).strip() for item in re.findall(_ITEM, text)]
        return items if key.lower() in _LIST_KEYS or len(items) > 1 else items[0]
    return json.loads(text) if re.fullmatch(r"true|false|0|-?[1-9][0-9]{0,17}", text) else text


def _written(value: Any, old: str) -> str:
    """The value as text. An item that `old` has as a `[[page]]` stays one."""
    items = value if isinstance(value, list) else [value]
    texts = (item if isinstance(item, str) else json.dumps(item) for item in items)
    return ", ".join(f"[[{text}]]" if f"[[{text}]]" in old else text for text in texts)
