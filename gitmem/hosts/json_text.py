"""Edits JSON as text, so that every byte around an edit stays. Removing what was added gives the old text again."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Keys = Sequence[str | int]

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*+"|//[^\r\n]*|/\*.*?\*/', re.DOTALL)
_SPACE = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()


class _Item(NamedTuple):
    """The offsets of an object's member or a list's element: its start, its value's start, and its end."""

    start: int
    value: int
    end: int


class JsonText:
    """A JSON document that is read and changed by key path, and keeps its layout and comments."""

    def __init__(self, text: str, *, comments: bool = False) -> None:
        """Raises ValueError if the text is not JSON."""
        self._comments = comments
        self._newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'^([ \t]+)"', text, re.MULTILINE)
        self._step = indented[1] if indented else "  "
        self._load(text)

    def get(self, keys: Keys) -> Any:
        """The value at a key path; None if there is none."""
        found = self.value
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else found and found[key]
        return found

    def set(self, keys: Keys, value: Any) -> None:
        """Sets the value at a key path, making missing objects on the way. An index past a list's end appends."""
        *above, key = keys
        if self.get(above) is None:
            return self.set(above, [value] if isinstance(key, int) else {key: value})
        container, items = self._open(above)
        if key not in items:
            self._append(container, list(items.values()), key, value)
        elif self.get(keys) != value:
            item = items[key]
            self._splice((item.value, item.end, self._rendered(value, self._indent_at(item.start))))
        return None

    def remove(self, keys: Keys) -> None:
        container, items = self._open(keys[:-1])
        item, inside = items[keys[-1]], (container.value + 1, container.end - 1)
        if len(items) == 1 and not (self.text[inside[0] : item.start] + self.text[item.end : inside[1]]).strip():
            return self._splice((*inside, ""))
        after = self._skip(item.end)
        is_first = not self._bare[inside[0] : item.start].strip()
        before = len(self.text[: item.start].rstrip())
        ends_comment = self._bare[before - 1] != self.text[before - 1]
        if ends_comment and self.text[item.end :].lstrip(" \t,")[:1] not in "\r\n":
            before = item.start  # The line end must stay, or the comment would swallow what follows.
        if self._bare[after] == ",":
            cuts = [(before, item.end, ""), (after, after + 1, "")]
        elif is_first:
            cuts = [(before, item.end, "")]
        else:
            comma = self._bare.rindex(",", 0, item.start)
            cuts = [(comma, comma + 1, ""), (before, item.end, "")]
        return self._splice(*cuts)

    def _append(self, container: _Item, items: list[_Item], key: str | int, value: Any) -> None:
        outer = self._indent_at(container.value)
        close = container.end - 1
        at = len(self.text[:close].rstrip())
        on_lines = not items or "\n" in self.text[container.value : close]
        indent = outer + self._step
        if items and "\n" in self.text[container.value : items[-1].start]:
            indent = self._indent_at(items[-1].start)
        label = "" if isinstance(key, int) else f"{json.dumps(key)}: "
        if on_lines:
            added = self._newline + indent + label + self._rendered(value, indent)
        else:
            added = f" {label}{json.dumps(value, ensure_ascii=False)}"
        if items:
            self._splice((items[-1].end, items[-1].end, ","), (at, at, added))
        elif at == container.value + 1:
            self._splice((at, close, added + self._newline + outer))
        else:
            self._splice((at, at, added))

    def _open(self, keys: Keys) -> tuple[_Item, dict[str | int, _Item]]:
        start = self._skip(0)
        container = _Item(start, start, len(self._bare.rstrip()))
        for key in keys:
            container = self._items(container)[key]
        return container, self._items(container)

    def _items(self, container: _Item) -> dict[str | int, _Item]:
        items: dict[str | int, _Item] = {}
        start = self._skip(container.value + 1)
        while start < container.end - 1:
            key, value = len(items), start
            if self._bare[container.value] == "{":
                key, colon = _DECODER.raw_decode(self._bare, start)
                value = self._skip(self._skip(colon) + 1)
            if key in items:
                raise ValueError(f"the key {key!r} is there twice")
            items[key] = _Item(start, value, _DECODER.raw_decode(self._bare, value)[1])
            start = self._skip(self._skip(items[key].end) + 1)
        return items

    def _rendered(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._step, ensure_ascii=False).replace("\n", self._newline + indent)

    def _indent_at(self, place: int) -> str:
        line = self.text[self.text.rfind("\n", 0, place) + 1 : place]
        return line[: len(line) - len(line.lstrip())]

    def _skip(self, place: int) -> int:
        space = _SPACE.match(self._bare, place)
        return space.end() if space else place

    def _splice(self, *edits: tuple[int, int, str]) -> None:
        text = self.text
        for start, end, new in reversed(edits):
            text = text[:start] + new + text[end:]
        self._load(text)

    def _load(self, text: str) -> None:
        self.text = text
        self._bare = _STRING_OR_COMMENT.sub(_blanked, text) if self._comments else text
        try:
            self.value: Any = json.loads(self._bare)
        except json.JSONDecodeError as error:
            if self._comments or not text.startswith(("//", "/*"), error.pos):
                raise
            raise ValueError(f"line {error.lineno} has a comment, and this host's JSON allows none") from None


def _blanked(found: re.Match[str]) -> str:
    return found[0] if found[0].startswith('"') else re.sub(r"[^\r\n]", " ", found[0])
