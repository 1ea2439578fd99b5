"""Code as a list of tokens, so that two texts compare alike when only their layout differs."""

import re
from collections.abc import Iterable, Iterator
from textwrap import dedent
from typing import TYPE_CHECKING, NamedTuple

from gitmem.code.grammars import Grammar

if TYPE_CHECKING:
    from tree_sitter import Node

_WORD = rb"[\w\x80-\xff]+|\+\+|--|(?!\\\n)\S"  # A backslash that continues a line is layout.
_WORDS = re.compile(_WORD)
_WORDS_AND_STRINGS = re.compile(rb""""(?:[^"\\\n]|\\.){0,999}+"|(?<!\w)'[^'\n]{0,999}+'(?!\w)|""" + _WORD)
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")

# Of the files that have no grammar: those that nest by brackets alone, and those whose quotes are not strings.
_FREE_FORM = ("json", "jsonc", "css", "scss", "less", "cs", "kt", "swift", "php", "dart", "sql", "proto", "tf", "toml")
_PROSE = ("md", "markdown", "mdx", "txt", "rst", "adoc")


class Token(NamedTuple):
    start: int
    text: bytes
    depth: int | None = None
    """How deeply it is nested, where indentation decides that."""


def normal_form(tokens: Iterable[Token], *, relative: bool = False) -> bytes:
    """The tokens, with a mark wherever their depth changes. If `relative`, depth counts from the first token's."""
    parts, depth, base = [], None, 0
    for token in tokens:
        if token.depth is not None and token.depth != depth:
            base = token.depth if relative and depth is None else base
            depth = token.depth
            parts.append(b"\n%d" % (depth - base))
        parts.append(token.text)
    return b" ".join(parts)


def plain_tokens(data: bytes, suffix: str) -> Iterator[Token]:
    """The tokens of a file with no grammar. Indentation and line ends count, since they may in YAML or a shell."""
    pattern = _WORDS if suffix in _PROSE else _WORDS_AND_STRINGS
    if suffix in _FREE_FORM:
        yield from _split(pattern, data, 0, len(data), None)
        return
    margins: list[int] = []
    brackets, is_continued = 0, False
    for line in _LINE.finditer(data):
        if not (text := line[0].expandtabs().rstrip()):
            continue
        margin = len(text) - len(text.lstrip())
        is_wrapped = brackets > 0 and (margin > margins[-1] or text.lstrip().startswith((b")", b"]")))
        if not (is_continued or is_wrapped):
            margins, brackets = [*(outer for outer in margins if outer < margin), margin], 0
            if suffix not in _PROSE:
                yield Token(line.start(), b";", len(margins))
        for token in _split(pattern, data, *line.span(), len(margins)):
            brackets += (token.text in (b"(", b"[")) - (token.text in (b")", b"]"))
            yield token
        is_continued = text.endswith(b"\\")


def parsed_tokens(data: bytes, root: "Node", grammar: Grammar, start: int, end: int) -> Iterator[Token]:
    """The tokens between two offsets."""
    waiting = [(root, 0, False)]
    while waiting:
        node, level, is_statement = waiting.pop()
        kind, first, last = node.type, node.start_byte, min(node.end_byte, end)
        if last <= start or first >= end:
            continue
        depth = level if grammar.blocks else None
        if is_statement and first >= start and not node.is_extra:
            yield Token(first, b";", depth)
        is_string, is_comment = kind in grammar.strings and node.is_named, kind.endswith("comment")
        if node.child_count and not is_string and not is_comment:
            is_block = kind in grammar.blocks
            waiting += ((child, level + is_block, is_block) for child in reversed(node.children))
            continue
        if start < first:  # Text that the parser gave to no node.
            yield from _split(_WORDS, data, start, first, depth)
        if is_string:
            yield from _string(node, data, grammar, depth)
        elif is_comment:
            yield from _split(_WORDS, data, first, last, None)
            yield Token(last - 1, b"\n")  # Else code that slid into a comment would look the same.
        elif not (kind == "," and _is_trailing(node)):
            yield from _split(_WORDS if kind == "jsx_text" else _WORDS_AND_STRINGS, data, first, last, depth)
        start = last


def _split(pattern: re.Pattern[bytes], data: bytes, start: int, end: int, depth: int | None) -> Iterator[Token]:
    return (Token(match.start(), match[0], depth) for match in pattern.finditer(data, start, end))


def _string(node: "Node", data: bytes, grammar: Grammar, depth: int | None) -> Iterator[Token]:
    """One token for each line, with its white space. A docstring's margin is the code's, and is left out."""
    lines = list(_LINE.finditer(data, node.start_byte, node.end_byte))
    text = data[node.start_byte : node.end_byte]
    if grammar.either_quote and (match := re.fullmatch(rb"(\w*)('''|')(.*)\2", text, re.DOTALL)):
        quotes = b'"' * len(match[2])
        text = match[1] + quotes + match[3] + quotes
    if grammar.blocks and node.parent and node.parent.type in ("expression_statement", *grammar.blocks):
        opening, newline, rest = text.partition(b"\n")
        text = opening + newline + dedent(rest.decode(errors="replace")).encode()
    return (Token(line.start(), part, depth) for line, part in zip(lines, _LINE.findall(text), strict=False))


def _is_trailing(comma: "Node") -> bool:
    """Whether it is the comma that a formatter adds when it wraps a list. In `(a,)` it makes a tuple."""
    after, parent = comma.next_sibling, comma.parent
    while after and after.is_extra:
        after = after.next_sibling
    if not parent or (after and after.type not in (")", "]", "}", ">")):
        return False
    if parent.type.startswith(("tuple", "subscript", "token_tree")) or not after:
        return sum(child.type == "," for child in parent.children) > 1
    return True
