"""Edits to a note's frontmatter. Each is spliced into the text as written, then read back as a check."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.head import KeyLines, apparent_entries, empty_head, format_of, head_of, source_span, split_head
from gitmem.markdown.lines import count_line_ends, split_lines, trim_start
from gitmem.markdown.properties import can_hold, set_properties
from gitmem.markdown.yaml_writer import as_json, fingerprint

_MOST_INVALID_LINES = 50


def entries(doc: Document) -> list[KeyLines]:
    """The top-level keys in order, repeats included. In TOML, JSON or a `{flow: mapping}` they share all lines."""
    if not doc.head:
        return []
    if format_of(doc.head) != "yaml":
        return [KeyLines(key, *source_span(doc.head)) for key in doc.frontmatter]
    if doc.problem:
        return apparent_entries(doc.head)
    from gitmem.markdown.yaml_reader import compose
    from gitmem.markdown.yaml_splice import entry_span

    offset, end = source_span(doc.head)
    source = doc.head[offset:end]
    root = compose(source)
    if root.flow:
        return [KeyLines(key.value, offset, end) for key, _ in root.pairs]
    spans = ((key.value, *entry_span(source, key, value)) for key, value in root.pairs)
    return [KeyLines(key, offset + start, offset + end) for key, start, end in spans]


def set_metadata(doc: Document, values: Mapping[str, Any], unset: Iterable[str] = ()) -> Document:
    """Set keys (new ones go last) and remove others. A head is made when needed, and goes when emptied.

    A key is changed where the note has it, and as the note spells it. A note with only properties gets more of them.
    """
    values, unset = as_json(values), set(unset)
    if not values and not unset:
        return doc
    if doc.problem:
        raise doc.problem
    if both := sorted(unset & values.keys()):
        raise GitmemError("usage", f"The key {both[0]!r} is both set and unset.", "Give it only once.")
    values, unset = _as_spelt(doc, values, unset)
    if doc.properties:
        here = {key for key in values if key not in doc.frontmatter and (key in doc.properties or not doc.head)}
        held = {key: value for key, value in values.items() if key in here and can_hold(key, value)}
        values = {key: value for key, value in values.items() if key not in held}
        doc = doc.with_body(set_properties(doc.body, held, unset | (here - held.keys()), doc.newline))
    return _set_frontmatter(doc, values, unset)


def with_invalid_lines_as_comments(doc: Document) -> tuple[Document, list[str]]:
    """The note with valid frontmatter, and the lines that were made comments for that.

    Raises the note's problem if this would lose a value that can be read, or does not mend it.
    """
    mended, lines, invalid = doc, split_lines(doc.head), list[str]()
    while mended.problem and len(invalid) < _MOST_INVALID_LINES:
        at = mended.problem.details.get("line", 0) - 1
        if not 0 < at < len(lines) - 1:
            break
        invalid.append(lines[at].strip())
        lines[at] = f"# {lines[at]}"
        mended = doc.with_text("".join(lines) + doc.body)
    if doc.problem and (
        mended.problem or mended.body != doc.body or doc.frontmatter.keys() - mended.frontmatter.keys()
    ):
        raise doc.problem
    return mended, invalid


def _as_spelt(doc: Document, values: dict[str, Any], unset: set[str]) -> tuple[dict[str, Any], set[str]]:
    """The same change in the note's own keys. A label that is set keeps one spelling, and loses the others."""
    spelt: dict[str, Any] = {}
    gone = {found for key in unset for found in doc.spellings(key)}
    for key, value in values.items():
        first, *others = [found for found in doc.spellings(key) if found == key or found not in values] or [key]
        spelt[key if first in unset else first] = value
        gone.update(others)
    taxonomies = spelt.get("taxonomies", doc.frontmatter.get("taxonomies"))
    if isinstance(taxonomies, dict) and "tags" in taxonomies and not doc.spellings("tags"):  # as Zola has them
        if "tags" in spelt:
            spelt["taxonomies"] = taxonomies | {"tags": spelt.pop("tags")}
        elif "tags" in unset:
            spelt["taxonomies"] = taxonomies | {"tags": []}
    return spelt, gone - spelt.keys()


def _set_frontmatter(doc: Document, values: dict[str, Any], unset: set[str]) -> Document:
    wanted = fingerprint({key: value for key, value in (doc.frontmatter | values).items() if key not in unset})
    if wanted == fingerprint(doc.frontmatter):
        return doc
    for head in _spliced_heads(doc, values, unset):
        edited = doc.with_text(head + doc.body)
        if edited.problem and edited.problem.code == "too_large":
            raise edited.problem
        if edited.head == head and not edited.problem and fingerprint(edited.frontmatter) == wanted:
            return edited
    raise _shared_value_error(doc, values.keys() | unset)


def _spliced_heads(doc: Document, values: dict[str, Any], unset: set[str]) -> Iterator[str]:
    """Yields candidates for the new frontmatter, starting with the one that changes least."""
    from gitmem.markdown.yaml_reader import compose
    from gitmem.markdown.yaml_splice import Splicer

    # A CR before a body that starts with LF would read as one line ending.
    newline = "\n" if doc.newline == "\r" and doc.body.startswith("\n") else doc.newline
    opening, source, closing = split_head(doc.head or empty_head(newline))
    if format_of(doc.head) == "toml":
        from gitmem.markdown.toml_head import splice_toml

        if (spliced := splice_toml(source, values, unset, newline)) is not None:
            yield opening + spliced + closing
        return
    root = compose(source)
    for whole_entries in (False, True):
        spliced = Splicer(source, newline, whole_entries, format_of(doc.head) == "json").apply(root, values, unset)
        if spliced.strip() in ("", "{}") and not doc.body.startswith("\ufeff"):
            yield ""
        yield opening + spliced + closing
        if not head_of(opening + spliced + closing):  # what is left would pass for prose between rules
            yield opening + spliced[trim_start(spliced, 0, len(spliced)) :] + closing
            yield opening + spliced + "{}" + newline + closing


def _shared_value_error(doc: Document, keys: set[str]) -> GitmemError:
    start = next((entry.start for entry in entries(doc) if entry.key in keys), 0)
    line = 1 + count_line_ends(doc.head, 0, start)
    example = ", as when keys share a value through a YAML anchor" if format_of(doc.head) == "yaml" else ""
    return GitmemError(
        "invalid_frontmatter",
        f"The frontmatter at line {line} cannot be changed without changing other values{example}.",
        f"Change line {line} in an editor.",
        line=line,
    )
