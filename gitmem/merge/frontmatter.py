"""Merges frontmatter by key. A key's text is taken from a side as written, comments and quoting too."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import get_args

from gitmem.markdown.document import Document
from gitmem.markdown.head import format_of
from gitmem.markdown.lines import line_start, split_lines
from gitmem.merge.dates import later
from gitmem.merge.diff import ThreeWay, disputed, merge_lines, pick
from gitmem.merge.head_values import merge_by_value
from gitmem.merge.result import Conflict, Keep, TextOrConflict, is_clean, joined
from gitmem.merge.yaml_keys import YamlEntry, read_mapping, value_of
from gitmem.merge.yaml_lists import merge_lists


def merge_frontmatter(heads: ThreeWay[str], newline: str) -> list[TextOrConflict]:
    """Merges three versions of frontmatter. Each has its fences, or is empty."""
    if not disputed(*heads):
        return [pick(*heads)]
    if any(format_of(head) != "yaml" for head in heads if head):
        return merge_by_value(heads)
    lines = ThreeWay(*map(split_lines, heads))
    insides = ThreeWay(*("".join(found[1:-1]) for found in lines))
    parts = _merge_mapping(insides, newline)
    if parts is None or not _always_valid(parts):
        parts = _merge_as_lines(insides)
    if not all(heads[1:]) and is_clean(parts) and not joined(parts).strip():
        return []
    fenced = lines.ours or lines.theirs
    return [fenced[0], *parts, fenced[-1]]


def is_valid(head: str) -> bool:
    """Whether frontmatter can be read by key, with no key twice."""
    if head and format_of(head) != "yaml":
        return not Document(head + "Text").problem  # JSON is frontmatter only above a body
    return read_mapping("".join(split_lines(head)[1:-1])) is not None


def _always_valid(parts: list[TextOrConflict]) -> bool:
    return all(map(read_mapping, {joined(parts, keep) for keep in get_args(Keep)}))


def _merge_as_lines(insides: ThreeWay[str]) -> list[TextOrConflict]:
    parts = merge_lines(*map(split_lines, insides))
    if not _always_valid(parts) and all(map(read_mapping, insides[1:])):
        return [_conflict(*insides)]
    return [part if isinstance(part, str) else _conflict(part.base, part.ours, part.theirs) for part in parts]


def _conflict(base: str, ours: str, theirs: str, *, key: str | None = None) -> Conflict:
    # A key holds one value, so keeping both keeps the second as a comment.
    remark = "".join(f"# {line}" for line in split_lines(theirs)) if ours else theirs
    return Conflict(base, ours, theirs, ours + remark, key)


def _merge_mapping(texts: ThreeWay[str], newline: str, prefix: str = "") -> list[TextOrConflict] | None:
    read = list(filter(None, map(read_mapping, texts)))
    if len(read) < len(texts):
        return None
    mappings = ThreeWay(*(mapping.fields for mapping in read))
    # A comment goes with the key below it, and each side may have put a different key there.
    available = Counter(split_lines(texts.ours)) | Counter(split_lines(texts.theirs))
    parts: list[TextOrConflict] = []
    for key in _key_order(mappings):
        fields = ThreeWay(*(mapping.get(key) for mapping in mappings))
        parts.append(_merge_comments(ThreeWay(*(field.above if field else "" for field in fields)), available))
        parts += _merge_field(fields, prefix + key, newline)
    return [*parts, _merge_comments(ThreeWay(*(mapping.tail for mapping in read)), available)]


def _key_order(mappings: ThreeWay[dict[str, YamlEntry]]) -> Iterator[str]:
    """Follows the side that reordered its keys. A key that only the other side has stays before its next key."""
    base, ours, theirs = mappings
    shared = [[key for key in found if key in base and key in ours and key in theirs] for found in mappings]
    leader, other = (theirs, ours) if shared[0] == shared[1] != shared[2] else (ours, theirs)
    before: defaultdict[str, list[str]] = defaultdict(list)
    waiting: list[str] = []
    for key in other:
        if key in leader:
            before[key], waiting = waiting, []
        else:
            waiting.append(key)
    for key in leader:
        yield from (*before[key], key)
    yield from waiting


def _merge_comments(texts: ThreeWay[str], available: Counter[str]) -> str:
    base, ours, theirs = map(split_lines, texts)
    lines = pick(base, ours, theirs)
    if disputed(*texts):
        removed = set(base) - (set(ours) & set(theirs))
        lines = [line for line in dict.fromkeys(ours + theirs) if line not in removed]
    kept = [line for line in lines if available[line] > 0]
    available.subtract(kept)
    return "".join(kept)


def _merge_field(fields: ThreeWay[YamlEntry | None], key: str, newline: str) -> list[TextOrConflict]:
    texts = ThreeWay(*(field.text if field else "" for field in fields))
    if not disputed(*texts):
        return [pick(*texts)]
    if nested := _merge_nested(fields, key, newline):
        return nested
    for text in _candidates(fields, key, newline):
        if _keeps_comments(text, fields):
            return [text]
    return [_conflict(*texts, key=key)]


def _merge_nested(fields: ThreeWay[YamlEntry | None], key: str, newline: str) -> list[TextOrConflict] | None:
    """Merges a mapping under a key by its own keys, if the sides indent it alike."""
    present = list(filter(None, fields))
    if not all(fields[1:]) or any(field.node.kind != "mapping" or field.node.flow for field in present):
        return None
    if len({field.node.start - line_start(field.source, field.node.start) for field in present}) > 1:
        return None
    lines = [split_lines(field.text) if field else [""] for field in fields]
    titles = ThreeWay(*(found[0] for found in lines))
    parts = _merge_mapping(ThreeWay(*("".join(found[1:]) for found in lines)), newline, f"{key}.")
    return None if parts is None or disputed(*titles) else [pick(*titles), *parts]


def _candidates(fields: ThreeWay[YamlEntry | None], key: str, newline: str) -> Iterator[str]:
    """Yields the texts that would give the right value to a key whose text both sides changed."""
    values = ThreeWay(*(value_of(field.node) if field else None for field in fields))
    base, ours, theirs = fields
    if not disputed(*values):
        # At least one side changed only the spelling: quotes, indentation or a comment.
        for field, value in zip(fields[1:], values[1:], strict=True):
            if value == pick(*values):
                yield field.text if field else ""
    if ours and theirs:
        if (side := later(key, _scalar(ours), _scalar(theirs))) is not None:
            yield (ours, theirs)[side].text
        elif (merged := merge_lists(base, ours, theirs, newline)) is not None:
            yield merged


def _scalar(field: YamlEntry) -> str:
    """A value as text. An unquoted `[[2026-01-05]]` is a link to people, though YAML reads it as a list."""
    return field.written(field.node) if field.node.kind == "list" else str(field.node.value)


def _keeps_comments(text: str, fields: ThreeWay[YamlEntry | None]) -> bool:
    base, *sides = (field.comments if field else set() for field in fields)
    return all(comment in text for side in sides for comment in side - base)
