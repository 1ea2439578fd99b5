"""Edits to a note's frontmatter. Each is spliced into the YAML as written, then read back as a check."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.head import KeyLines, apparent_entries, empty_head, head_of, split_head, yaml_span
from gitmem.markdown.lines import count_line_ends, trim_start
from gitmem.markdown.yaml_writer import as_json, fingerprint


def entries(doc: Document) -> list[KeyLines]:
    """The top-level keys in order, repeats included. Keys of a `{flow: mapping}` share all its lines."""
    if not doc.head:
        return []
    if doc.problem:
        return apparent_entries(doc.head)
    from gitmem.markdown.yaml_reader import compose
    from gitmem.markdown.yaml_splice import entry_span

    offset, end = yaml_span(doc.head)
    source = doc.head[offset:end]
    root = compose(source)
    if root.flow:
        return [KeyLines(key.value, offset, end) for key, _ in root.pairs]
    spans = ((key.value, *entry_span(source, key, value)) for key, value in root.pairs)
    return [KeyLines(key, offset + start, offset + end) for key, start, end in spans]


def set_metadata(doc: Document, values: Mapping[str, Any], unset: Iterable[str] = ()) -> Document:
    """Set keys (new ones go last) and remove others. A head is made when needed, and goes when emptied."""
    values, unset = as_json(values), set(unset)
    if not values and not unset:
        return doc
    if doc.problem:
        raise doc.problem
    if both := sorted(unset & values.keys()):
        raise GitmemError("usage", f"The key {both[0]!r} is both set and unset.", "Give it only once.")
    wanted = fingerprint({key: value for key, value in (doc.metadata | values).items() if key not in unset})
    if wanted == fingerprint(doc.metadata):
        return doc
    for head in _spliced_heads(doc, values, unset):
        edited = doc.with_text(head + doc.body)
        if edited.problem and edited.problem.code == "too_large":
            raise edited.problem
        if edited.head == head and not edited.problem and fingerprint(edited.metadata) == wanted:
            return edited
    raise _shared_value_error(doc, values.keys() | unset)


def _spliced_heads(doc: Document, values: dict[str, Any], unset: set[str]) -> Iterator[str]:
    """Ways to write the new head, the least change first."""
    from gitmem.markdown.yaml_reader import compose
    from gitmem.markdown.yaml_splice import Splicer

    # A CR before a body that starts with LF would read as one line ending.
    newline = "\n" if doc.newline == "\r" and doc.body.startswith("\n") else doc.newline
    opening, source, closing = split_head(doc.head or empty_head(newline))
    root = compose(source)
    for whole_entries in (False, True):
        spliced = Splicer(source, newline, whole_entries).apply(root, values, unset)
        if spliced.strip() in ("", "{}") and not doc.body.startswith("\ufeff"):
            yield ""
        yield opening + spliced + closing
        if not head_of(opening + spliced + closing):  # what is left would pass for prose between rules
            yield opening + spliced[trim_start(spliced, 0, len(spliced)) :] + closing
            yield opening + spliced + "{}" + newline + closing


def _shared_value_error(doc: Document, keys: set[str]) -> GitmemError:
    start = next((entry.start for entry in entries(doc) if entry.key in keys), 0)
    line = 1 + count_line_ends(doc.head, 0, start)
    return GitmemError(
        "invalid_frontmatter",
        f"The frontmatter at line {line} cannot be changed without changing other values, "
        "as when keys share a value through a YAML anchor.",
        f"Change line {line} in an editor.",
        line=line,
    )
