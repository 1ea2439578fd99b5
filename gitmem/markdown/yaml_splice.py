"""Changes to YAML text, made at the parser's positions so that all other characters stay."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from gitmem.markdown.lines import line_end, line_start, spliced
from gitmem.markdown.yaml_reader import Node
from gitmem.markdown.yaml_writer import entry_lines, fingerprint, inline, item_lines, value_lines

Patch = tuple[int, int, str]  # the text that takes the place of a span
Item = tuple[int | None, str]  # in a flow collection: its old position if it had one, and its text

_COLON = re.compile(r"[ \t]*:")
_COMMENT = re.compile(r"(?:[ \t]+[|>][-+0-9]*)?([ \t]+#[^\r\n]*)")
_COMMENT_LINES = re.compile(r"(?:[ \t]*(?:#[^\r\n]*)?(?:\r\n?|\n))*")


def entry_span(source: str, key: Node, value: Node) -> tuple[int, int]:
    """The whole lines of one entry."""
    # A key with no colon has its empty value wherever the next token is.
    bare = value.start == value.end and not source.endswith(":", key.end, value.end)
    return line_start(source, key.start), line_end(source, key.end if bare else value.end)


@dataclass(frozen=True)
class Splicer:
    """Sets and removes keys in one YAML text."""

    source: str
    newline: str
    whole_entries: bool = False  # write a changed entry afresh, for layouts too odd to patch
    is_json: bool = False  # JSON is a flow mapping in which all text must be quoted

    def apply(self, root: Node, values: dict[str, Any], unset: Collection[str]) -> str:
        patches = self._mapping(root, values, unset, len(self.source))
        return spliced(self.source, sorted(patches, key=lambda patch: patch[:2]))

    def _mapping(self, node: Node, values: dict[str, Any], unset: Collection[str], end: int) -> Iterator[Patch]:
        """Set and remove keys; new ones go at `end`. Of a repeated key, the last is the one that counts."""
        old = node.value
        changed = {k: v for k, v in values.items() if k not in old or fingerprint(v) != fingerprint(old[k])}
        if node.flow:
            yield self._flow_mapping(node, changed, unset)
            return
        indent = self._indent(node.children[0].start) if node.children else ""
        for key, value in reversed(node.pairs):
            if key.value in unset:
                yield *entry_span(self.source, key, value), ""
            elif key.value in changed:
                yield from self._entry(key, value, changed.pop(key.value), indent)
        yield end, end, "".join(self._join(entry_lines(key, new, indent)) for key, new in changed.items())

    def _entry(self, key: Node, old: Node, new: Any, indent: str) -> Iterator[Patch]:
        colon = _COLON.match(self.source, key.end)
        in_block = old.kind in ("list", "mapping") and not old.flow
        if self.whole_entries or not colon:
            yield *entry_span(self.source, key, old), self._join(entry_lines(key.value, new, indent))
        elif old.kind == "mapping" and isinstance(new, dict) and new:
            yield from self._mapping(old, new, old.value.keys() - new.keys(), line_end(self.source, old.end))
        elif old.kind == "list" and isinstance(new, list) and new:
            yield self._block_list(old, new) if in_block else self._flow_list(old, new)
        else:
            yield self._value(colon.end(), old, new, indent, in_block)

    def _value(self, colon: int, old: Node, new: Any, indent: str, in_block: bool) -> Patch:
        """Replace a whole value, keeping the comment on its line."""
        rest, *below = value_lines(new, indent)
        in_block = in_block or self.source[old.start : old.end].startswith(("|", ">"))
        if not below and not in_block and old.start < old.end:
            return old.start, old.end, inline(new, quote=self._quote(old))
        comment = _COMMENT.match(self.source, colon if in_block else old.end)
        first = rest + (comment[1] if comment else "")
        return colon, line_end(self.source, old.end), self._join([first, *below])

    def _block_list(self, old: Node, new: list[Any]) -> Patch:
        start = line_start(self.source, old.start)
        ends = [line_end(self.source, item.end) for item in old.children]
        places = _places(old, new)
        kept, texts, orphans = set(places), {}, ""
        for place, (first, last) in enumerate(zip([start, *ends], ends, strict=False)):
            if place in kept:
                texts[place], orphans = orphans + self.source[first:last], ""
            elif comments := _COMMENT_LINES.match(self.source, first, last):
                orphans += comments[0]
        indent, quote = self._indent(old.start), self._quote(old.children[-1])
        items = (
            self._join(item_lines(item, indent, quote)) if place is None else texts[place]
            for place, item in zip(places, new, strict=True)
        )
        return start, ends[-1], "".join(items) + orphans

    def _flow_list(self, old: Node, new: list[Any]) -> Patch:
        spans = [(item.start, item.end) for item in old.children]
        quote = self._quote(old.children[-1]) if spans else ""
        items = [
            (place, inline(item, in_flow=True, quote=quote) if place is None else self._text(*spans[place]))
            for place, item in zip(_places(old, new), new, strict=True)
        ]
        return self._flow(old, spans, items)

    def _flow_mapping(self, old: Node, changed: dict[str, Any], unset: Collection[str]) -> Patch:
        items: list[Item] = []
        for place, (key, value) in enumerate(old.pairs):
            if key.value in changed:
                new = self._in_flow(changed[key.value], self._quote(value))
                items.append((place, f"{self._text(key.start, key.end)}: {new}"))
            elif key.value not in unset:
                items.append((place, self._text(key.start, value.end)))
        written = {key.value for key, _ in old.pairs}
        items += [(None, f"{self._in_flow(k)}: {self._in_flow(v)}") for k, v in changed.items() if k not in written]
        return self._flow(old, [(key.start, value.end) for key, value in old.pairs], items)

    def _flow(self, old: Node, spans: list[tuple[int, int]], items: list[Item]) -> Patch:
        """Writes new items between a flow collection's brackets, keeping its line breaks and each item's comment."""
        if not spans or not items or self.whole_entries:
            filling = ", ".join(text for _, text in items)
            brackets = "[{}]" if old.kind == "list" else "{{{}}}"
            return old.start, old.end, brackets.format(f" {filling} " if filling[:1] == "[" else filling)
        starts = [start for start, _ in spans[1:]] + [old.end - 1]
        gaps = [self._text(end, start) for (_, end), start in zip(spans, starts, strict=True)]
        comments = [re.sub(r"^\s*,", "", gap).rstrip() if "#" in gap else "" for gap in gaps]
        own_line = self.newline + (self._indent(spans[-1][0]) or " ")
        stacked = not self._text(line_start(self.source, spans[-1][0]), spans[-1][0]).strip()
        pieces = []
        for place, text in items[:-1]:
            comment = "" if place is None else comments[place]
            fresh = "," + comment + (own_line if stacked or comment else " ")
            pieces += [text, gaps[place] if place is not None and place < len(gaps) - 1 else fresh]
        place, text = items[-1]
        comment = "" if place is None else comments[place]
        closing = gaps[-1][len(gaps[-1].rstrip()) :]
        comma = "," if gaps[-1].lstrip().startswith(",") else ""
        pieces += [text, comma, comment, own_line if comment and not closing.strip(" \t") else closing]
        return spans[0][0], old.end - 1, "".join(pieces)

    def _in_flow(self, value: Any, quote: str = "") -> str:
        return json.dumps(value, ensure_ascii=False) if self.is_json else inline(value, in_flow=True, quote=quote)

    def _text(self, start: int, end: int) -> str:
        return self.source[start:end]

    def _join(self, lines: list[str]) -> str:
        return "".join(line + self.newline for line in lines)

    def _indent(self, position: int) -> str:
        line = self._text(line_start(self.source, position), position)
        return line[: len(line) - len(line.lstrip(" \t" if self.is_json else " "))]

    def _quote(self, node: Node) -> str:
        """The quote mark around a value, unless it is only there because that text needs one."""
        mark = self.source[node.start : node.end][:1]
        chosen = mark == "'" or (mark == '"' and inline(node.value, in_flow=True)[0] != '"')
        return mark if chosen else ""


def _places(old: Node, new: list[Any]) -> list[int | None]:
    """For each item of a new list, where the old list has it."""
    unused: defaultdict[str, deque[int]] = defaultdict(deque)
    for place, item in enumerate(old.children):
        unused[fingerprint(item.value)].append(place)
    return [places.popleft() if (places := unused[fingerprint(item)]) else None for item in new]
