"""A note's text, split into head and body. Whatever is parsed encodes to the same bytes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown import encoding as encodings
from gitmem.markdown.head import empty_head, head_of
from gitmem.markdown.lines import count_line_ends, split_lines, terminated, usual_newline

__all__ = ["Document", "split_lines"]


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
        """The same head over another body, which is never taken for frontmatter."""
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
        """The frontmatter's values; if it is broken, those that can still be read."""
        if isinstance(self._reading, dict):
            return self._reading
        from gitmem.markdown.yaml_reader import salvage_metadata

        return salvage_metadata(self.head)

    @property
    def problem(self) -> GitmemError | None:
        """Why the frontmatter cannot be edited, if it cannot."""
        return None if isinstance(self._reading, dict) else self._reading

    @property
    def warnings(self) -> list[str]:
        found = [self.problem.message] if self.problem else []
        if self.encoding == encodings.WINDOWS_1252:
            found.insert(0, "The note is not UTF-8; it was read as Windows-1252.")
        return found

    @cached_property
    def _reading(self) -> dict[str, Any] | GitmemError:
        if not self.head:
            return {}
        from gitmem.markdown.yaml_reader import read_metadata

        try:
            return read_metadata(self.head)
        except GitmemError as error:
            return error
