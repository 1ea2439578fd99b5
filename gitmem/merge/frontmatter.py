"""Merge frontmatter by key. A key's text is taken from a side as written, comments and quoting too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import get_args

from gitmem.markdown.lines import line_start, split_lines
from gitmem.merge.diff import Region, disputed, merge_lines, pick
from gitmem.merge.result import Conflict, Keep, Part, is_clean, joined
from gitmem.merge.yaml_keys import Field, read_mapping, value_of
from gitmem.merge.yaml_lists import merge_sets

_TIMESTAMP_KEY = re.compile(
    r"(date|last)?(modified|updated?|edited|changed|accessed|reviewed|seen|mod)(at|on|date|time)?"
    r"|modification(date|time)|mtime"
)


def merge_head(heads: Region[str], newline: str) -> list[Part]:
    """Each head is frontmatter with its fences, or empty."""
    if not disputed(*heads):
        return [pick(*heads)]
    lines = Region(*map(split_lines, heads))
    insides = Region(*("".join(found[1:-1]) for found in lines))
    parts = _merge_mapping(insides, newline)
    if parts is None or not _always_valid(parts):
        parts = _merge_as_lines(insides)
    if not all(heads[1:]) and is_clean(parts) and not joined(parts).strip():
        return []
    fenced = lines.ours or lines.theirs
    return [fenced[0], *parts, fenced[-1]]


def is_valid(head: str) -> bool:
    """Whether frontmatter can be read by key, with no key twice."""
    return read_mapping("".join(split_lines(head)[1:-1])) is not None


def _always_valid(parts: list[Part]) -> bool:
    return all(map(read_mapping, {joined(parts, keep) for keep in get_args(Keep)}))


def _merge_as_lines(insides: Region[str]) -> list[Part]:
    parts = merge_lines(*map(split_lines, insides))
    if not _always_valid(parts) and all(map(read_mapping, insides[1:])):
        return [_conflict(*insides)]
    return [part if isinstance(part, str) else _conflict(part.base, part.ours, part.theirs) for part in parts]


def _conflict(base: str, ours: str, theirs: str, *, key: str | None = None) -> Conflict:
    # A key holds one value, so keeping both keeps the second as a comment.
    remark = "".join(f"# {line}" for line in split_lines(theirs)) if ours else theirs
    return Conflict(base, ours, theirs, ours + remark, key)


def _merge_mapping(texts: Region[str], newline: str, prefix: str = "") -> list[Part] | None:
    read = list(filter(None, map(read_mapping, texts)))
    if len(read) < len(texts):
        return None
    mappings = Region(*(mapping.fields for mapping in read))
    # A comment goes with the key below it, and each side may have put a different key there.
    unspent = Counter(split_lines(texts.ours)) | Counter(split_lines(texts.theirs))
    parts: list[Part] = []
    for key in _key_order(mappings):
        fields = Region(*(mapping.get(key) for mapping in mappings))
        parts.append(_merge_comments(Region(*(field.above if field else "" for field in fields)), unspent))
        parts += _merge_field(fields, prefix + key, newline)
    return [*parts, _merge_comments(Region(*(mapping.tail for mapping in read)), unspent)]


def _key_order(mappings: Region[dict[str, Field]]) -> Iterator[str]:
    """The order of the side that reordered, with the other's keys before the key that they preceded."""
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


def _merge_comments(texts: Region[str], unspent: Counter[str]) -> str:
    base, ours, theirs = map(split_lines, texts)
    lines = pick(base, ours, theirs)
    if disputed(*texts):
        removed = set(base) - (set(ours) & set(theirs))
        lines = [line for line in dict.fromkeys(ours + theirs) if line not in removed]
    kept = [line for line in lines if unspent[line] > 0]
    unspent.subtract(kept)
    return "".join(kept)


def _merge_field(fields: Region[Field | None], key: str, newline: str) -> list[Part]:
    texts = Region(*(field.text if field else "" for field in fields))
    if not disputed(*texts):
        return [pick(*texts)]
    if nested := _merge_nested(fields, key, newline):
        return nested
    for text in _candidates(fields, key, newline):
        if _keeps_comments(text, fields):
            return [text]
    return [_conflict(*texts, key=key)]


def _merge_nested(fields: Region[Field | None], key: str, newline: str) -> list[Part] | None:
    """Merge a mapping under a key by its own keys, if the sides indent it alike."""
    present = list(filter(None, fields))
    if not all(fields[1:]) or any(field.node.kind != "mapping" or field.node.flow for field in present):
        return None
    if len({field.node.start - line_start(field.source, field.node.start) for field in present}) > 1:
        return None
    lines = [split_lines(field.text) if field else [""] for field in fields]
    titles = Region(*(found[0] for found in lines))
    parts = _merge_mapping(Region(*("".join(found[1:]) for found in lines)), newline, f"{key}.")
    return None if parts is None or disputed(*titles) else [pick(*titles), *parts]


def _candidates(fields: Region[Field | None], key: str, newline: str) -> Iterator[str]:
    """Texts that hold the right value for a key whose text both sides changed."""
    values = Region(*(value_of(field.node) if field else None for field in fields))
    base, ours, theirs = fields
    if not disputed(*values):
        # At least one side changed only the spelling: quotes, indentation or a comment.
        for field, value in zip(fields[1:], values[1:], strict=True):
            if value == pick(*values):
                yield field.text if field else ""
    if ours and theirs:
        if later := _later(key, ours, theirs):
            yield later.text
        elif (merged := merge_sets(base, ours, theirs, newline)) is not None:
            yield merged


def _keeps_comments(text: str, fields: Region[Field | None]) -> bool:
    base, *sides = (field.comments if field else set() for field in fields)
    return all(comment in text for side in sides for comment in side - base)


def _later(key: str, ours: Field, theirs: Field) -> Field | None:
    if not _TIMESTAMP_KEY.fullmatch(re.sub(r"[-_ ]", "", key.rpartition(".")[2].lower())):
        return None
    left, right = _moment(str(ours.node.value)), _moment(str(theirs.node.value))
    if left is None or right is None:
        return None
    return theirs if right > left else ours


def _moment(value: str) -> float | None:
    """Seconds since 1970, from an ISO date or a Unix time. A time with no zone counts as UTC."""
    if re.fullmatch(r"[0-9]{9,13}(\.[0-9]+)?", value):
        return float(value) / (1000 if float(value) > 1e11 else 1)
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=[-+Z])", "", value.replace("/", "-")))
    except ValueError:
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
