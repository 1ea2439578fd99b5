"""Merges a frontmatter list as a set: items that either side added come in, and items that either removed go.

The result is one side's text with the other's items spliced in, as they were written.
"""

import json
import re
from collections.abc import Hashable
from itertools import pairwise

from gitmem.markdown.lines import line_end, line_start, split_lines
from gitmem.merge.diff import ThreeWay, pick
from gitmem.merge.yaml_keys import YamlEntry, value_of

# Each item's value, and its text as it would stand between brackets.
Items = dict[Hashable, str]


def merge_lists(base: YamlEntry | None, ours: YamlEntry, theirs: YamlEntry, newline: str) -> str | None:
    """The key's merged lines, or None if the values are not lists that can merge."""
    old, left, right = (_items(field) if field else {} for field in (base, ours, theirs))
    lists = [field for field in (ours, theirs) if field.node.kind == "list"]
    if old is None or left is None or right is None or not lists or _edited_twice(ThreeWay(old, left, right)):
        return None
    kept = {
        value: pick(old.get(value), left.get(value), right.get(value)) or text
        for value, text in (left | right).items()
        if value not in old or (value in left and value in right)
    }
    model = next((field for field in lists if not field.node.flow), lists[0])
    if model.node.flow:
        return _flow(model, list(kept.values()))
    if not kept:
        return f"{model.source[model.start : model.key.end]}: []{newline}"
    return _block(model, kept, ThreeWay(base, ours, theirs), newline)


def _items(field: YamlEntry) -> Items | None:
    node = field.node
    if node.kind == "list":
        nodes = node.children
    elif node.kind == "scalar" and "," not in str(node.value):
        # A lone value is a list of one. `a, b` is a list only by convention, so it is not merged inside.
        nodes = [] if node.value in (None, "") else [node]
    else:
        return None
    items: Items = {}
    for item in nodes:
        text = field.written(item)
        needs_quotes = not node.flow and text[:1] not in "\"'" and re.search(r"^#|[,\[\]{}?\r\n]", text)
        items[value_of(item)] = json.dumps(item.value, ensure_ascii=False) if needs_quotes else text
    return items


def _edited_twice(items: ThreeWay[Items]) -> bool:
    """Whether both sides removed the same record, such as `- name: x`, and put different ones in its place."""
    old, left, right = ({value for value in found if isinstance(value, frozenset)} for found in items)
    return bool(old - left - right) and left - old != right - old


def _flow(model: YamlEntry, items: list[str]) -> str:
    """Writes items as a `[flow, list]`, spaced as the list in `model` is."""
    source, node = model.source, model.node
    if not node.children or not items:
        return f"{source[model.start : node.start]}[{', '.join(items)}]{source[node.end : model.end]}"
    gaps = (source[a.end : b.start] for a, b in pairwise(node.children))
    between = next((gap for gap in gaps if "#" not in gap), ", ")
    first, last = node.children[0], node.children[-1]
    return source[model.start : first.start] + between.join(items) + source[last.end : model.end]


def _block(model: YamlEntry, kept: Items, fields: ThreeWay[YamlEntry | None], newline: str) -> str:
    """Writes items as a block list, under the key and at the indentation of `model`."""
    indent = _indent(model)
    old, left, right = (_item_lines(field, indent) if field else {} for field in fields)
    lines = [model.source[model.start : _first_item(model)]]
    for value, text in kept.items():
        written = pick(old.get(value), left.get(value), right.get(value)) or left.get(value) or right.get(value)
        lines.append(written or f"{indent}- {text}{newline}")
    return "".join(lines)


def _first_item(field: YamlEntry) -> int:
    """Where the line after the key's starts: comments above the first item go with that item."""
    return line_end(field.source, field.key.end)


def _indent(field: YamlEntry) -> str:
    line = field.source[line_start(field.source, field.node.start) : field.node.start + 1]
    return line[: len(line) - len(line.lstrip(" "))]


def _item_lines(field: YamlEntry, indent: str) -> dict[Hashable, str]:
    """Each item of a block list, with the comments above it, moved to `indent`."""
    if field.node.kind != "list" or field.node.flow:
        return {}
    own, start = _indent(field), _first_item(field)
    found = {}
    for item in field.node.children:
        end = line_end(field.source, item.end)
        lines = split_lines(field.source[start:end])
        found[value_of(item)] = "".join(line if line.isspace() else indent + line.removeprefix(own) for line in lines)
        start = end
    return found
