"""Renames a tag where a note writes it: in frontmatter, in properties and in the text. Nothing else changes."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.labels import inline_tag_spans, split_tags, tag_values, tags
from gitmem.markdown.links import head_texts
from gitmem.markdown.properties import property_lines
from gitmem.markdown.yaml_writer import inline as inline_yaml
from gitmem.values import fold

# One tag in a value such as `a, b`, `"#a #b"` or `[[a b]]`, without the marks around it.
_IN_VALUE = r"""[^\s,#"'\[\]](?:(?!\s#|\s\[\[)[^,"\[\]\r\n])*(?<![\s'])"""


def renamed(tag: str, old: str, new: str) -> str:
    """The tag's name once `old` is called `new`. Tags below `old`, such as `old/part`, move with it."""
    steps, depth = tag.split("/"), old.count("/") + 1
    return "/".join([new, *steps[depth:]]) if fold("/".join(steps[:depth])) == fold(old) else tag


def rename_tag(doc: Document, old: str, new: str) -> Document | None:
    """The note with the tag renamed; None if it cannot be written so. Raises if the frontmatter cannot be changed."""
    wanted = {fold(renamed(tag, old, new)) for tag in tags(doc)}
    declared, offset = set(_declared_spans(doc)), len(doc.head)
    inline = {(offset + start, offset + end) for start, end in inline_tag_spans(doc.body)} - declared
    edited = _spliced(doc, declared | inline, old, new)
    is_right = _declared(edited) == [renamed(tag, old, new) for tag in _declared(doc)]
    needs_quotes = doc.head and not doc.problem and inline_yaml(new) != new
    if needs_quotes or not is_right or _other_values(edited) != _other_values(doc):
        edited = _spliced(doc, inline, old, new)
        edited = _with_lists(edited, lambda names: [renamed(name, old, new) for name in names])
    if not edited.problem and len({*map(fold, _declared(edited))}) < len({*map(fold, _declared(doc))}):
        edited = _with_lists(edited, lambda names: list({fold(name): name for name in names}.values()))
    return edited if set(map(fold, tags(edited))) == wanted else None


def _declared(doc: Document) -> list[str]:
    return [tag for value in tag_values(doc).values() for tag in split_tags(value)]


def _other_values(doc: Document) -> tuple[bool, dict[str, Any]]:
    """All that a rename must leave as it is: whether the frontmatter is valid, and its other values."""
    values = dict(doc.metadata)
    for key, *inner in tag_values(doc):
        values[key] = values[key] | {inner[0]: None} if inner else None
    return doc.problem is None, values


def _declared_spans(doc: Document) -> Iterator[tuple[int, int]]:
    keys = {key for path in tag_values(doc) for key in path}
    values = [(start, end) for key, start, end in head_texts(doc) if key in keys] if doc.head and keys else []
    if doc.problem:  # These spans are whole entries.
        values = [(doc.text.find(":", start, end) + 1 or start, end) for start, end in values]
    lines = (line.span(2) for line in property_lines(doc.body) if line[1] in keys and line[2])
    for start, end in [*values, *((len(doc.head) + start, len(doc.head) + end) for start, end in lines)]:
        for found in re.compile(rf"-\s+|({_IN_VALUE})").finditer(doc.text, start, end):
            yield from [found.span(1)] if found[1] else []


def _spliced(doc: Document, spans: set[tuple[int, int]], old: str, new: str) -> Document:
    pieces, position = [], 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [doc.text[position:start], renamed(doc.text[start:end], old, new)]
            position = end
    return doc.with_text("".join(pieces) + doc.text[position:])


def _with_lists(doc: Document, change: Callable[[list[str]], list[str]]) -> Document:
    """The note with each list of tags changed. One that was written as text, such as `a, b`, stays text."""
    values: dict[str, Any] = {}
    for (key, *inner), value in tag_values(doc).items():
        if (names := change(split_tags(value))) != split_tags(value):
            written = names if isinstance(value, list) else ", ".join(names)
            values[key] = doc.metadata[key] | {inner[0]: written} if inner else written
    return set_metadata(doc, values)
