"""Finds a note's head: its frontmatter, with the fences around it.

No YAML or TOML is parsed here, so a mistake in it never moves the border between head and body.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from gitmem.markdown.lines import line_end, line_start, split_lines

# Templates and pasted text often leave blank lines above the first fence.
_OPENING = re.compile(r"(?:[ \t\r\n]*[\r\n])?---[ \t]*(?:\r\n?|\n)")
_CLOSING = re.compile(r"[\r\n](?:---|\.\.\.)[ \t]*(?:\r\n?|\n|\Z)")
# The first line that is no comment must be a key, a table or the closing fence.
_TOML_OPENING = (
    r"(?:[ \t\r\n]*[\r\n])?\+\+\+[ \t]*+"
    r"""(?=[\r\n](?:\s++|#[^\r\n]*+)*+(?:\+\+\+|\[|[\w"'][^=\r\n]{0,200}=))"""
)
_TOML_CLOSING = r"[\r\n]\+\+\+[ \t]*(?:\r\n?|\n|\Z)"
# Eleventy and other users of gray-matter name the format in the first fence.
_NAMED_OPENING = re.compile(r"(?:[ \t\r\n]*[\r\n])?--- ?(ya?ml|toml|json)[ \t]*(?:\r\n?|\n)")
_JSON = r"(?s)\{[ \t]*+[\r\n].*?[\r\n]\}[ \t]*+(?:\r\n?|\n)"
_KEY = re.compile(
    r"""[ \t]*(?:"((?:[^"\\]|\\.)*+)"|'([^']*)'|(?![-*+>] |[\#\[{|])(\S.*?))(?<![ \t])[ \t]*:(?:\s|$)"""
    r"|([a-z_][\w-]*):(?!//)"  # the space after the colon was forgotten
)
_YAML_ONLY = re.compile(r"""\s*(?:\{\s*(?:\}|\#|$|["'\w][^:]*:)|\? |&\w|!!map)""")
_COMMENTED_KEY = re.compile(r"\s*# ?[a-z_][\w-]*:(?:\s|$)")
_SAMPLE = 2**16  # characters, enough to tell YAML from prose


@dataclass(frozen=True)
class KeyLines:
    """A top-level key, and the span of its whole lines in the note's text."""

    key: str
    start: int
    end: int


def head_of(text: str) -> str:
    """The frontmatter with its fences and any blank lines above it, or "" if there is none."""
    if text.startswith("{"):
        return _json_head(text)
    if "+++" in text[:_SAMPLE] and (opening := re.match(_TOML_OPENING, text)):
        closing = re.compile(_TOML_CLOSING).search(text, opening.end())
        return text[: closing.end()] if closing else ""
    if opening := _NAMED_OPENING.match(text):
        closing = _CLOSING.search(text, opening.end() - 1)
        return text[: closing.end()] if closing else ""
    opening = _OPENING.match(text)
    closing = opening and _CLOSING.search(text, opening.end() - 1)
    if not opening or not closing:
        return ""
    sample = text[opening.end() : min(closing.start() + 1, opening.end() + _SAMPLE)]
    return text[: closing.end()] if _looks_like_yaml(split_lines(sample)) else ""


def format_of(head: str) -> Literal["yaml", "toml", "json"]:
    named = _NAMED_OPENING.match(head)
    mark = named[1] if named else head.lstrip()[:1]
    return "toml" if mark in ("+", "toml") else "json" if mark in ("{", "json") else "yaml"


def source_span(head: str) -> tuple[int, int]:
    """The span of the lines between the fences. JSON's braces are part of its source."""
    if head.startswith("{"):
        return 0, len(head)
    return line_end(head, len(head) - len(head.lstrip())), line_start(head, len(head.rstrip("\r\n")))


def split_head(head: str) -> tuple[str, str, str]:
    """The opening fence with what is above it, the source, and the closing fence; all empty if the head is."""
    start, end = source_span(head)
    return head[:start], head[start:end], head[end:]


def empty_head(newline: str) -> str:
    return f"---{newline}---{newline}"


def apparent_entries(head: str) -> list[KeyLines]:
    """The entries of frontmatter that cannot be parsed: each unindented key, with the lines under it."""
    position, end = source_span(head)
    found: list[KeyLines] = []
    for line in split_lines(head[position:end]):
        start, position = position, position + len(line)
        key = None if line[0] in " \t" else _key_of(line)
        if key is not None:
            found.append(KeyLines(key, start, position))
        elif found and line[0] in " \t-" and line.strip():
            found[-1] = KeyLines(found[-1].key, found[-1].start, position)
    return found


def _json_head(text: str) -> str:
    """Hugo's JSON frontmatter, which has no fences.

    Without a title and text below, it is a note that holds some JSON.
    """
    if (found := re.match(_JSON, text)) and text[found.end() :].strip():
        with suppress(ValueError, RecursionError):
            return found[0] if "title" in map(str.lower, json.loads(found[0])) else ""
    return ""


def _key_of(line: str) -> str | None:
    found = _KEY.match(line[:1100])  # YAML ends a key within 1,024 characters
    return found[found.lastindex or 0] if found else None


def _looks_like_yaml(lines: list[str]) -> bool:
    """Whether the lines between two rows of dashes are frontmatter, or prose between two rules."""
    filled = [line for line in lines if line.strip()]
    data = [line for line in filled if not line.lstrip().startswith("#")]
    if not data:
        return not filled or any(_COMMENTED_KEY.match(line) for line in filled)
    if _YAML_ONLY.match(data[0][:1100]):
        return True
    keys = [_key_of(line) for line in [data[0], *(line for line in data[1:] if line[0] not in " \t-]}")]]
    words = [key for key in keys if key is not None and " " not in key]
    if not lines[0].strip() and not lines[-1].strip() and not any(word[:1].islower() for word in words):
        return False  # set off like a paragraph, as in "Note: mind the gap."
    if keys[0] in words and (lines[0].strip() or (keys[0] or "")[:1].islower()):
        return True
    return 2 * keys.count(None) < len(keys)
