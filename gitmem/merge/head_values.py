"""Merges TOML or JSON frontmatter, by making their changes to the values in our text."""

from typing import Any

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.lines import split_lines
from gitmem.merge.dates import later
from gitmem.merge.diff import ThreeWay, disputed, merge_lines, pick
from gitmem.merge.result import Conflict, TextOrConflict, is_clean, joined

_ABSENT = object()
_BODY = "Text"  # JSON is frontmatter only above a body


def merge_by_value(heads: ThreeWay[str]) -> list[TextOrConflict]:
    """Where a key was changed two ways, or a comment would be lost, the heads merge by line."""
    documents = base, ours, theirs = ThreeWay(*(Document(head + _BODY) for head in heads))
    by_line = merge_lines(*map(split_lines, heads))
    if is_clean(by_line):
        if not Document(joined(by_line) + _BODY).problem:
            return by_line
        by_line = [Conflict(*heads, both=heads.ours)]
    comments = {line for line in split_lines(theirs.head) if "#" in line} - set(split_lines(base.head))
    if any(document.problem for document in documents) or not ours.head:
        return by_line
    try:
        values = _merged("", ThreeWay(*(document.frontmatter for document in documents)))
        changed = {key: value for key, value in values.items() if value != ours.frontmatter.get(key, _ABSENT)}
        head = set_metadata(ours, changed, ours.frontmatter.keys() - values.keys()).head
    except GitmemError:
        return by_line
    return [head] if comments <= set(split_lines(head)) else by_line


def _merged(key: str, values: ThreeWay[Any]) -> Any:
    base, ours, theirs = values
    if not disputed(*values):
        return pick(*values)
    if isinstance(ours, dict) and isinstance(theirs, dict):
        tables = base if isinstance(base, dict) else {}, ours, theirs
        merged = {
            name: _merged(name, ThreeWay(*(each.get(name, _ABSENT) for each in tables))) for name in ours | theirs
        }
        return {name: value for name, value in merged.items() if value is not _ABSENT}
    if all(isinstance(side, list) and not any(isinstance(item, dict | list) for item in side) for side in values[1:]):
        old = base if isinstance(base, list) else []
        kept = [item for item in ours if item in theirs or item not in old]
        return kept + [item for item in theirs if item not in ours and item not in old]
    if (side := later(key, str(ours), str(theirs))) is not None:
        return values[1 + side]
    raise GitmemError("conflict", f"The key {key!r} was changed two ways.", "")
