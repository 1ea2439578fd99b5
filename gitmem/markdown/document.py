"""A note's text, split into its head (the frontmatter) and its body. Encoding it gives back the original bytes."""

import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gitmem import encoding as encodings
from gitmem.errors import GitmemError
from gitmem.markdown.head import empty_head, head_of
from gitmem.markdown.lines import count_line_ends, split_lines, terminated, usual_newline
from gitmem.markdown.properties import read_properties

__all__ = ["Document", "split_lines"]

LABEL_KEYS = frozenset(
    ("title", "tags", "tag", "aliases", "alias", "id", "memory_id", "permalink", "sources", "type", "status")
) | {"authority", "layer", "locked", "valid_until", "corrects"}


@dataclass(frozen=True)
class Document:
    """The whole file as text, without its byte order mark. Nothing is parsed until it is asked for."""

    text: str
    encoding: str = "utf-8"
    bom: bytes = b""

    @classmethod
    def parse(cls, data: bytes) -> "Document":
        return cls(*encodings.decode(data))

    def encode(self) -> bytes:
        return encodings.encode(self.text, self.encoding, self.bom)

    def with_text(self, text: str) -> "Document":
        return self if text == self.text else replace(self, text=text)

    def with_body(self, body: str) -> "Document":
        """The note with a new body.

        If the body would look like frontmatter, an empty frontmatter block goes above it.
        """
        if self.head:
            return self.with_text((terminated(self.head, self.newline) if body else self.head) + body)
        return self.with_text(empty_head(self.newline) + body if head_of(body) else body)

    @cached_property
    def head(self) -> str:
        """The frontmatter with its fences, or ""."""
        return head_of(self.text)

    @cached_property
    def body(self) -> str:
        return self.text[len(self.head) :]

    @cached_property
    def body_line(self) -> int:
        """How many lines come before the body."""
        return count_line_ends(terminated(self.head, "\n"))

    @cached_property
    def newline(self) -> str:
        return usual_newline(self.text)

    @cached_property
    def metadata(self) -> dict[str, Any]:
        """The values of the frontmatter, and of the `key:: value` properties that open the body."""
        return self.properties | self.frontmatter if self.properties else self.frontmatter

    @property
    def frontmatter(self) -> dict[str, Any]:
        """The head's values; if it is broken, those that can still be read."""
        return self._reading[0]

    @cached_property
    def properties(self) -> dict[str, Any]:
        return read_properties(self.body)

    @property
    def problem(self) -> GitmemError | None:
        """Why the frontmatter cannot be edited, if it cannot."""
        return self._reading[1]

    def spellings(self, key: str) -> list[str]:
        """The note's keys that stand for this one, its own spelling first. A label's key may be in any letter case."""
        if key.lower() not in LABEL_KEYS:
            return [key] if key in self.metadata else []
        return sorted(self._keys_by_lower_case.get(key.lower(), ()), key=key.__ne__)

    def value(self, key: str) -> Any:
        """The value of a key, however it is spelt; None if it is not there."""
        return next((self.metadata[found] for found in self.spellings(key)), None)

    @property
    def warnings(self) -> list[str]:
        found = [self.problem.message] if self.problem else []
        if self.encoding == encodings.WINDOWS_1252:
            found.insert(0, "The note is not UTF-8; it was read as Windows-1252.")
        return found

    @cached_property
    def _keys_by_lower_case(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for key in self.metadata:
            found.setdefault(key.lower(), []).append(key)
        return found

    @cached_property
    def _reading(self) -> tuple[dict[str, Any], GitmemError | None]:
        if not self.head:
            return {}, None
        from gitmem.markdown.handlers import read_head

        return read_head(self.head)


def text_list(value: Any) -> list[str]:
    """A frontmatter value as a list of text, without empty items."""
    if isinstance(value, list):
        return [text for item in value for text in text_list(item)]
    if value is None:
        return []
    text = value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return [text] if text else []
