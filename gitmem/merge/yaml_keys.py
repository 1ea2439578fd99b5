"""Cuts a YAML mapping into the source text of each key, so that a merge moves text and never rewrites it."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from gitmem.errors import GitmemError
from gitmem.markdown.yaml_reader import Node, compose
from gitmem.markdown.yaml_splice import entry_span

_COMMENT = re.compile(r"(?<!\S)#[^\r\n]*")


@dataclass(frozen=True)
class YamlEntry:
    """One key and its value. `above` is the comments and blank lines before it; positions are in `source`."""

    source: str
    above: str
    start: int
    end: int
    key: Node
    node: Node

    @property
    def text(self) -> str:
        return self.source[self.start : self.end]

    @property
    def comments(self) -> set[str]:
        leaves = [(leaf.start, leaf.end) for leaf in (self.key, *_leaves(self.node))]
        gaps = pairwise([*leaves, (self.end, self.end)])
        return {text.rstrip() for (_, a), (b, _) in gaps for text in _COMMENT.findall(self.source, a, b)}

    def written(self, node: Node) -> str:
        return self.source[node.start : node.end]


@dataclass(frozen=True)
class YamlMapping:
    """The keys in order, and the comments after the last."""

    fields: dict[str, YamlEntry]
    tail: str


def read_mapping(source: str) -> YamlMapping | None:
    """Splits YAML into its entries. None if it is invalid, repeats a key, or is a `{flow: mapping}`."""
    try:
        root = compose(source)
    except GitmemError:
        return None
    fields = {}
    done = 0
    for key, node in root.pairs:
        start, end = entry_span(source, key, node)
        fields[key.value] = YamlEntry(source, source[done:start], start, end, key, node)
        done = end
    return None if root.flow or len(fields) < len(root.pairs) else YamlMapping(fields, source[done:])


def value_of(node: Node) -> Hashable:
    """A value in a form that ignores quoting, indentation and comments."""
    if node.kind == "mapping":
        return frozenset((key.value, value_of(value)) for key, value in node.pairs)
    return tuple(map(value_of, node.children)) if node.kind == "list" else repr(node.value)


def _leaves(node: Node) -> Iterator[Node]:
    if node.kind in ("scalar", "alias"):
        yield node
    for child in node.children:
        yield from _leaves(child)
