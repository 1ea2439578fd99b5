"""Tells which tool wrote a folder of notes, and the settings under which they work unchanged. It only reads."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.values import is_note

_SAMPLE = 200
_HEAD_BYTES = 16_384
_LEAST_SHARE = 0.1  # Of the notes with frontmatter: one pasted note must not change how a large vault is edited.
_FIELD = re.compile(r"""^(\w+):[ \t]*["']?(.*?)["']?[ \t]*\r?$""", re.MULTILINE)

Head = Mapping[str, str]


@dataclass(frozen=True)
class Layout:
    name: str
    effect: str
    """What that means here, for a person."""
    marker: str | None = None
    """A file or folder at the root that gives the tool away."""
    wrote: Callable[[Head], bool] = lambda head: False
    settings: Mapping[str, Any] = field(default_factory=dict)


def _by_maenifold(head: Head) -> bool:
    return head.get("status") == "saved" and (head.get("type") == "memory" or "permalink" in head or "modified" in head)


def _by_basic_memory(head: Head) -> bool:
    is_web_page = "layout" in head or head.get("permalink", "").startswith("/")
    return "permalink" in head and not is_web_page and not _by_maenifold(head)


def _by_dendron(head: Head) -> bool:
    return {"id", "desc"} <= head.keys() and head.get("updated", "").isdigit()


_LAYOUTS = (
    Layout(
        "basic-memory", "permalinks are addresses, and `locked` keeps agents out", ".basic-memory", _by_basic_memory
    ),
    Layout(
        "Maenifold",
        "`status: saved` is recalled, and edits stamp `modified`",
        wrote=_by_maenifold,
        settings={"stamp": "modified", "recall.statuses": ["active", "saved"]},
    ),
    Layout("docmancer", "docmancer:// addresses work, and `authority` counts", wrote=lambda head: "memory_id" in head),
    Layout("Agent Memory Repo", "MEMORY.md is in every recall, and [[path]] links resolve", "MEMORY.md"),
    Layout("Dendron", "links are read as [[alias|target]]", "dendron.yml", _by_dendron, {"links.alias_first": True}),
)


def recognise(root: Path, files: list[str]) -> list[Layout]:
    notes = sorted(filter(is_note, files))
    heads = [head for path in notes[:: len(notes) // _SAMPLE + 1] if (head := _head(root / path))]
    names = {path.partition("/")[0] for path in files}
    least = max(1, len(heads) * _LEAST_SHARE)
    return [layout for layout in _LAYOUTS if layout.marker in names or sum(map(layout.wrote, heads)) >= least]


def _head(file: Path) -> Head:
    if file.is_symlink() or not file.is_file():
        return {}
    try:
        with open(file, "rb") as stream:
            return dict(_FIELD.findall(Document.parse(stream.read(_HEAD_BYTES)).head))
    except (OSError, GitmemError):
        return {}
