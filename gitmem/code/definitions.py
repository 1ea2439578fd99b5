"""The functions, types and variables that a file defines, and which of them a name means."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gitmem.code.grammars import Grammar

if TYPE_CHECKING:
    from tree_sitter import Node

Name = tuple[str, ...]
"""A definition's own name, after those of the definitions around it."""

# `Pool.prototype.connect = ...` defines `Pool.connect`, and `exports.connect = ...` defines `connect`.
_IMPLIED = r"^(?:module\.)?exports\.|^this\.|\bprototype\."
_NAMELESS_PARTS = ("comment", "attribute_declaration", "lifetime", "mutable_specifier", "ms_call_modifier")


class CodeDefinition(NamedTuple):
    name: Name
    start: int
    end: int
    is_minor: bool


def name_of(text: str) -> Name:
    """One form for `Pool.connect`, `Pool<T>::connect()` and `(*Pool).connect`."""
    text, *operator = re.split(r"\b(?=operator\b(?!\.|::|$))", re.sub(_IMPLIED, "", text), maxsplit=1)
    changes = 1
    while changes:
        text, changes = re.subn(r"<[^<>]*>|(?<=\w)\[[^\[\]]*\]|(?<=\w)\([^()]*\)", "", text)
    return (*re.findall(r"[\w$~-]+", text), *("".join(name.split()) for name in operator))


def matching(found: Sequence[CodeDefinition], name: Name) -> list[CodeDefinition]:
    """The definitions that a name may mean. Overloads share one full name, so several full names are an ambiguity."""
    ending = [each for each in found if name and each.name[-len(name) :] == name]
    exact = [each for each in ending if each.name == name]
    best = [each for each in exact or ending if not each.is_minor] or exact or ending
    names = {each.name for each in best}
    return [each for each in best if each.name[:-1] not in names]  # A class, and not its constructor.


def definitions(root: "Node", grammar: Grammar) -> Iterator[CodeDefinition]:
    """A file's definitions, in order. A function's own variables are left out, but not the functions inside it."""
    fields = {**grammar.minor, **grammar.types, **grammar.functions}
    waiting: list[tuple[Node, Name, bool]] = [(root, (), False)]
    while waiting:
        node, scope, is_local = waiting.pop()
        kind = node.type
        if kind in fields:
            is_function = kind in grammar.functions or _holds_function(node, grammar)
            is_minor = not is_function and (kind in grammar.minor or _is_only_mentioned(node))
            own = [] if is_minor and is_local else _names(node, fields[kind])
            is_value = kind in grammar.lambdas or kind == "class"  # `send = function send() {}` defines one name.
            names = [scope + name for name in own if not (is_value and name == scope[-1:])]
            yield from (CodeDefinition(name, *_extent(node, grammar), is_minor) for name in names)
            scope, is_local = names[0] if names else scope, is_local or is_function
            if kind in grammar.types and not is_minor:
                is_local = False
        is_local = is_local or kind in grammar.lambdas
        waiting += ((child, scope, is_local) for child in reversed(node.named_children) if child.named_child_count)


def _holds_function(node: "Node", grammar: Grammar) -> bool:
    value = node.child_by_field_name("value") or node.child_by_field_name("right")
    return value is not None and value.type in grammar.lambdas


def _is_only_mentioned(node: "Node") -> bool:
    """Whether a node only names a type. C has one kind of node for `struct pool { ... }` and for `struct pool`."""
    return node.type.endswith("_specifier") and node.child_by_field_name("body") is None


def _names(node: "Node", field: str) -> Iterator[Name]:
    if _is_only_mentioned(node):
        return
    receiver = node.child_by_field_name("receiver")  # Go: the `(p *Pool)` of a method
    owner = receiver.named_children[0].child_by_field_name("type") if receiver and receiver.named_children else None
    for child in node.children_by_field_name(field):
        several = child.type in ("pattern_list", "tuple_pattern", "object_pattern", "array_pattern")
        for part in child.named_children if several else [child]:
            if name := name_of(_declared(part)):
                yield (*name_of(_declared(owner)), *name) if owner else name


def _declared(node: "Node") -> str:
    """The name inside the pointers, references, parameters and values that surround it."""
    while node.type.endswith(("declarator", "reference_type")):
        parts = (child for child in node.named_children if child.type not in _NAMELESS_PARTS)
        if not (inner := node.child_by_field_name("declarator") or next(parts, None)):
            break
        node = inner
    return (node.text or b"").decode(errors="replace")


def _extent(node: "Node", grammar: Grammar) -> tuple[int, int]:
    while (parent := node.parent) and parent.type in grammar.wrappers and _is_alone(node, parent):
        node = parent
    start, before = node.start_byte, node.prev_named_sibling
    while before and (before.type in grammar.prefixes or before.is_extra):
        start = start if before.is_extra else before.start_byte
        before = before.prev_named_sibling
    return start, _end(node)


def _is_alone(node: "Node", parent: "Node") -> bool:
    return sum(child.type == node.type for child in parent.named_children) == 1


def _end(node: "Node") -> int:
    """Where a definition ends: after its code, and any comment on that line.

    Python's grammar counts the comments below a block as part of it.
    """
    while last := next((child for child in reversed(node.children) if not child.is_extra), None):
        node = last
    outer = node
    while outer.next_sibling is None and outer.parent:
        outer = outer.parent
    after = outer.next_sibling
    is_remark = after and after.type.endswith("comment") and after.start_point.row == node.end_point.row
    return after.end_byte if after and is_remark and node.end_point.column else node.end_byte
