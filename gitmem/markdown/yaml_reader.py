"""Frontmatter as JSON values, and as a tree that knows where each value is written.

A scalar is typed only where that loses nothing, so `NO`, `01234` and `1.10` stay text. The tree is built
from the parser's events, which lets the limits apply before anything is nested or expanded.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from gitmem.errors import GitmemError
from gitmem.markdown.head import apparent_entries
from gitmem.markdown.lines import count_line_ends, line_end
from gitmem.markdown.yaml_writer import float_text, too_deep
from gitmem.values import MAX_FRONTMATTER_BYTES, MAX_NESTING

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"true": True, "false": False, "null": None, "~": None, "": None}
_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,3999}")
_DECIMAL = re.compile(r"-?[0-9]+\.[0-9]+(?:e[-+][0-9]+)?")
_WIKILINK = re.compile(r"\[\[[^\[\]\r\n\"'][^\[\]\r\n]*\]\]")
_HASH_TEXT = re.compile(r"[ \t]+(#\w\S*(?:[ \t]+(?!#\s)\S+)*)")
# libyaml takes U+0085 for a line ending, and a byte order mark that starts a line shifts its positions.
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\ufeff(?<![^\r\n]\ufeff)")
# What Obsidian, Hugo, Dendron and Templater fill in when they use a template.
_PLACEHOLDER = re.compile(r"\{\{[^{}\r\n]*+\}\}|<%(?:[^%<]++|%(?!>)|<(?!%))*+%>")
_MASK = {ord(mark): 0xF0000 + ord(mark) for mark in "{}[]<>%:,#'\"\\|&*!?-"}  # to characters for private use
_UNMASK = {masked: mark for mark, masked in _MASK.items()}
_SALVAGED_ENTRIES = 1000
_SALVAGED_SIZE = 2**14


@dataclass(slots=True)
class Node:
    """A value and its span in the YAML. A mapping's children are its keys and values in turn."""

    kind: Literal["scalar", "alias", "list", "mapping"]
    value: Any
    start: int
    end: int
    flow: bool = False
    children: list["Node"] = field(default_factory=list)
    height: int = 0

    @property
    def pairs(self) -> list[tuple["Node", "Node"]]:
        return list(zip(self.children[::2], self.children[1::2], strict=True))


def salvage_yaml(head: str) -> dict[str, Any]:
    """The entries of a broken head that can be read on their own."""
    entries = apparent_entries(head)
    del entries[_SALVAGED_ENTRIES:-_SALVAGED_ENTRIES]
    values: dict[str, Any] = {}
    for entry in entries:
        # A stray line below `locked: true` must not unlock the note.
        for end in dict.fromkeys([entry.end, line_end(head, entry.start)]):
            with suppress(GitmemError):
                source = head[entry.start : end]
                found = compose(source, limit=min(2 * len(source), _SALVAGED_SIZE)).value
                values |= {key: value for key, value in found.items() if value is not None or end == entry.end}
                break
    return values


def compose(source: str, limit: int = MAX_FRONTMATTER_BYTES) -> Node:
    """The tree of the YAML between a head's fences; its root is a mapping."""
    size = len(source.encode(errors="replace"))
    if size > limit:
        raise too_large()
    if control := _CONTROL.search(source):
        raise _invalid(source, control.start(), f"it holds the invisible character U+{ord(control[0]):04X}")
    try:
        return _compose(source, source, limit - size)
    except GitmemError:
        if not _PLACEHOLDER.search(source):
            raise
    return _compose(source, _PLACEHOLDER.sub(_masked, source), limit - size)


def _masked(placeholder: re.Match[str]) -> str:
    """Text of the same length that YAML takes for a word, or for a comment if it is a line of its own."""
    source, (start, end) = placeholder.string, placeholder.span()
    if source[start - 1 : start] in "\r\n" and source[end : end + 1] in "\r\n":
        return re.sub(r"[^\r\n]", "#", placeholder[0])
    return placeholder[0].translate(_MASK)


def _compose(source: str, masked: str, allowance: int) -> Node:
    try:
        return _Composer(source, masked, allowance).root()
    except yaml.MarkedYAMLError as error:
        if "nesting" in (error.problem or ""):  # libyaml's own limit, met while it looks ahead
            raise too_deep() from None
        # For something left open, the line to mend is the one where it was opened.
        left_open = any(word in (error.context or "") for word in ("simple key", "quoted", "flow"))
        mark = error.context_mark if left_open else error.problem_mark
        raise _invalid(source, mark.index if mark else 0, error.problem or "it cannot be parsed") from None
    except (yaml.YAMLError, ValueError):
        raise _invalid(source, 0, "it cannot be parsed") from None


class _Composer:
    """Builds the tree of nodes from the YAML parser's events."""

    def __init__(self, source: str, masked: str, allowance: int) -> None:
        self.source = source
        self.next_event: Any = _LOADER(masked).get_event
        self.is_masked = masked is not source
        self.allowance = allowance  # how much more aliases may add
        self.anchors: dict[str, tuple[Node, int]] = {}

    def root(self) -> Node:
        self.next_event()
        if isinstance(self.next_event(), yaml.StreamEndEvent):
            return Node("mapping", {}, 0, 0)
        node = self.node(self.next_event(), 0)
        self.next_event()
        after = self.next_event()
        if not isinstance(after, yaml.StreamEndEvent):
            raise _invalid(self.source, after.start_mark.index, "a second YAML document starts here")
        if node.kind != "mapping":
            raise _invalid(self.source, node.start, "expected `key: value`")
        return node

    def node(self, event: Any, depth: int, is_key: bool = False) -> Node:
        if isinstance(event, yaml.AliasEvent):
            return self.alias(event, depth)
        before = self.allowance
        is_scalar = isinstance(event, yaml.ScalarEvent)
        node = self.scalar(event, is_key) if is_scalar else self.collection(event, depth)
        if event.anchor:
            self.anchors[event.anchor] = node, node.end - node.start + before - self.allowance
        return node

    def alias(self, event: Any, depth: int) -> Node:
        if event.anchor not in self.anchors:
            raise _invalid(self.source, event.start_mark.index, f"*{event.anchor} names no anchor")
        target, size = self.anchors[event.anchor]
        self.allowance -= size
        if self.allowance < 0:
            raise too_large()
        if depth + target.height > MAX_NESTING + 1:
            raise too_deep()
        return Node("alias", target.value, event.start_mark.index, event.end_mark.index, height=target.height)

    def scalar(self, event: Any, is_key: bool) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if event.style in ("|", ">"):
            end = start + len(self.source[start:end].rstrip(" \t\r\n"))
        value = event.value.translate(_UNMASK) if self.is_masked else event.value
        if is_key or event.style or event.tag in ("!", "tag:yaml.org,2002:str"):
            return Node("scalar", value, start, end)
        if start == end and (text := _HASH_TEXT.match(self.source, end)):
            return Node("scalar", text[1], *text.span(1))  # `tags: #a` is a tag, though YAML sees a comment
        return Node("scalar", _typed(value), start, end)

    def collection(self, event: Any, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise too_deep()
        is_mapping = isinstance(event, yaml.MappingStartEvent)
        start, flow = event.start_mark.index, bool(event.flow_style)
        children: list[Node] = []
        while not isinstance(inner := self.next_event(), yaml.CollectionEndEvent):
            children.append(self.node(inner, depth + 1, is_key=is_mapping and len(children) % 2 == 0))
        end = inner.end_mark.index if flow and inner.end_mark else children[-1].end
        if flow and _WIKILINK.fullmatch(self.source, start, end):
            return Node("scalar", self.source[start:end], start, end)
        height = 1 + max((child.height for child in children), default=0)
        node = Node("mapping" if is_mapping else "list", None, start, end, flow, children, height)
        node.value = self.mapping(node) if is_mapping else [child.value for child in children]
        return node

    def mapping(self, node: Node) -> dict[str, Any]:
        values: dict[str, Any] = {}
        for key, value in node.pairs:
            if not isinstance(key.value, str):
                raise _invalid(self.source, key.start, "a key must be text")
            merged = value.value if isinstance(value.value, list) else [value.value]
            if self.source[key.start : key.end] == "<<" and all(isinstance(one, dict) for one in merged):
                values |= {k: v for one in reversed(merged) for k, v in one.items() if k not in values}
            else:
                values[key.value] = value.value
        return values


def _typed(text: str) -> Any:
    word = text.lower()
    if word in _WORDS and text in (word, word.title(), word.upper()):
        return _WORDS[word]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _DECIMAL.fullmatch(text) and float_text(float(text)) == text:
        return float(text)
    return text


def _invalid(source: str, position: int, reason: str) -> GitmemError:
    line = 2 + count_line_ends(source, 0, min(position, len(source.rstrip())))
    return GitmemError(
        "invalid_frontmatter",
        f"The frontmatter is not valid YAML at line {line}: {reason}.",
        f"Mend line {line} in an editor. A value that holds `: ` or starts with punctuation needs quotes.",
        line=line,
    )


def too_large() -> GitmemError:
    return GitmemError(
        "too_large",
        f"The frontmatter is over {MAX_FRONTMATTER_BYTES >> 20} MiB, with its aliases expanded.",
        "Move the long values into the body.",
    )
