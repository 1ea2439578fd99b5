"""Tells which tool wrote a folder of notes, and the settings under which they work unchanged. It only reads."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import starmap
from pathlib import Path
from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.values import is_note, stem

_SAMPLE = 200
_HEAD_BYTES = 16_384
_LEAST_SHARE = 0.1  # Of the notes with frontmatter: one pasted note must not change how a large vault is edited.
_WEB_KEYS = {"layout", "publish", "dg-publish", "draft"}
_FIELD = re.compile(r"""^(\w+):[ \t]*["']?(.*?)["']?[ \t]*\r?$""", re.MULTILINE)

Head = Mapping[str, str]
"""The plain values of a note's frontmatter."""


@dataclass(frozen=True)
class Layout:
    """One tool's way of keeping notes, and the evidence by which it is known."""

    name: str
    effect: str
    """What that means here, for a person."""
    marks: Callable[[Path], bool] = lambda root: False
    """Whether something at the root gives the tool away."""
    wrote: Callable[[str, Head], bool] = lambda path, head: False
    """Whether a note has keys that only this tool writes together. One key is never enough: anyone may use it."""
    settings: Mapping[str, Any] = field(default_factory=dict)


def _by_maenifold(path: str, head: Head) -> bool:
    has_its_keys = head.get("type") == "memory" or {"title", "permalink", "modified"} <= head.keys()
    return head.get("status") == "saved" and has_its_keys


def _by_basic_memory(path: str, head: Head) -> bool:
    """Whether basic-memory wrote a note: it has a title, a type, and a permalink made from its name."""
    if not {"title", "type", "permalink"} <= head.keys() or _WEB_KEYS & head.keys() or _by_maenifold(path, head):
        return False
    last, *names = (re.sub(r"[\W_]", "", text.lower()) for text in (stem(head["permalink"]), stem(path), head["title"]))
    return bool(last) and last in names and not head["permalink"].startswith("/")


def _by_docmancer(path: str, head: Head) -> bool:
    return "memory_id" in head and not head.keys().isdisjoint(("schema_version", "authority", "curation_origin"))


def _by_dendron(path: str, head: Head) -> bool:
    return {"id", "desc"} <= head.keys() and head.get("updated", "").isdigit()


def _has_index_of_links(root: Path) -> bool:
    """Whether MEMORY.md lists the other notes as [[links]]. Many agents keep a MEMORY.md of another kind."""
    return bool(re.search(r"(?m)^\s*[-*+] .*\[\[", _start(root / "MEMORY.md").body))


def _is_logseq_graph(root: Path) -> bool:
    has_journal = any(root.glob("journals/[0-9][0-9][0-9][0-9]_[0-9][0-9]_[0-9][0-9].md"))
    return (root / "logseq" / "config.edn").is_file() or (has_journal and (root / "pages").is_dir())


_LAYOUTS = (
    Layout(
        "basic-memory",
        "permalinks are addresses, and `locked` keeps agents out",
        lambda root: (root / ".basic-memory").is_dir(),
        _by_basic_memory,
    ),
    Layout(
        "Maenifold",
        "`status: saved` is recalled, and edits stamp `modified`",
        wrote=_by_maenifold,
        settings={"stamp": "modified", "recall.statuses": ["active", "saved"]},
    ),
    Layout("docmancer", "docmancer:// addresses work, and `authority` counts", wrote=_by_docmancer),
    Layout("Agent Memory Repo", "MEMORY.md is in every recall, and [[path]] links resolve", _has_index_of_links),
    Layout(
        "Dendron",
        "links are read as [[alias|target]]",
        lambda root: (root / "dendron.yml").is_file(),
        _by_dendron,
        {"links.alias_first": True},
    ),
    Layout(
        "Logseq",
        "a [[page]] needs no file, and searches pass over its backups",
        _is_logseq_graph,
        settings={"exclude": ["logseq/**"], "links.concepts": True},
    ),
)


def recognise(root: Path, files: list[str]) -> list[Layout]:
    notes = sorted(filter(is_note, files))
    sample = notes[:: len(notes) // _SAMPLE + 1]
    heads = [(path, head) for path in sample if (head := dict(_FIELD.findall(_start(root / path).head)))]
    least = max(1, len(heads) * _LEAST_SHARE)
    return [layout for layout in _LAYOUTS if layout.marks(root) or sum(starmap(layout.wrote, heads)) >= least]


def _start(file: Path) -> Document:
    """The start of a note; an empty one if it cannot be read."""
    if not file.is_symlink() and file.is_file():
        with suppress(OSError, GitmemError), open(file, "rb") as stream:
            return Document.parse(stream.read(_HEAD_BYTES))
    return Document("")
