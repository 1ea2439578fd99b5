"""Resolves a recorded conflict in a note that may have been edited since. Only the passages in conflict change."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Literal

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.lines import split_lines, terminated, with_newline
from gitmem.merge.diff import Hunk, diff
from gitmem.merge.note import merge
from gitmem.merge.result import Conflict, FileFormat, Merged, joined


@dataclass(frozen=True)
class Replacement:
    """Text to put in place of the passages in conflict: one text for each, in order."""

    texts: tuple[str, ...]


def settle(
    note: bytes,
    base: bytes,
    current: bytes,
    other: bytes,
    keep: Literal["current", "other", "both"] | Replacement,
    *,
    appended: bool = False,
) -> bytes | None:
    """Decides the conflicts in `note`, which was once saved as `merge(base, current, other).render("ours")`.

    Returns None if that cannot be done safely: a passage has changed since, or the file is not text.
    """
    return settle_merged(note, merge(base, current, other, appended=appended), keep)


def settle_merged(note: bytes, merged: Merged, keep: Literal["current", "other", "both"] | Replacement) -> bytes | None:
    """As `settle`, for a merge that has been made already."""
    from gitmem.merge.frontmatter import is_valid

    if keep == "current" or merged.clean:
        return note
    if merged.files:
        return merged.render("theirs") if keep == "other" and note in merged.files else None
    try:
        document = Document.parse(note)
    except GitmemError:
        return None
    wanted = [with_newline(text, document.newline) for text in _wanted(merged, keep)]
    lines = split_lines(terminated(document.text, document.newline))
    spans = list(_locate(merged, _bare(lines)))
    if not all(is_unchanged for _, is_unchanged in spans):
        return None
    for (span, _), text in reversed(list(zip(spans, wanted, strict=True))):
        lines[span] = [text]
    text = "".join(lines)
    if is_valid(document.head) and not is_valid(Document(text).head):
        return None
    return FileFormat(document.encoding, document.bom, document.newline, document.text[-1:] in "\r\n").encode(text)


def _wanted(merged: Merged, keep: Literal["other", "both"] | Replacement) -> list[str]:
    conflicts = merged.conflicts
    if not isinstance(keep, Replacement):
        return [conflict.theirs if keep == "other" else conflict.both for conflict in conflicts]
    if len(keep.texts) != len(conflicts):
        message = f"The note has {len(conflicts)} passages in conflict, but {len(keep.texts)} texts were given."
        raise GitmemError("usage", message, "Give one text for each passage, or the whole note.")
    return [_spaced_as(conflict, terminated(text, "\n")) for conflict, text in zip(conflicts, keep.texts, strict=True)]


def _spaced_as(conflict: Conflict, text: str) -> str:
    """Puts the blank line that opens a conflict's passage in front of its replacement text."""
    first = split_lines(conflict.both)[0]
    return first + text if text and first.isspace() else text


def _bare(lines: list[str]) -> list[str]:
    return [line.rstrip("\r\n") for line in lines]


def places_today(merged: Merged, lines: list[str]) -> list[slice]:
    """The lines that each passage has in today's note; for one that was edited, those that took its place."""
    return [place for place, _ in _locate(merged, _bare(lines))]


def _locate(merged: Merged, today: list[str]) -> Iterator[tuple[slice, bool]]:
    """The lines that each passage has in today's note, and whether it is unchanged."""
    stored = _bare(split_lines(joined(merged.parts)))
    hunks = diff(stored, today)
    ends = accumulate(len(split_lines(joined([part]))) for part in merged.parts)
    for part, end in zip(merged.parts, ends, strict=True):
        if isinstance(part, Conflict):
            start = end - len(split_lines(part.ours))
            found = _follow(start, end, hunks) or _search(start, end, stored, today)
            yield (found, True) if found else (_edited(start, end, hunks), False)


def _edited(start: int, end: int, hunks: list[Hunk]) -> slice:
    """Where a range of lines is after the hunks, with the whole of each hunk that changes it."""
    first, *rest = (hunk for hunk in hunks if hunk.start < end and start < hunk.end)
    last = rest[-1] if rest else first
    return slice(first.new_start - max(0, first.start - start), last.new_end + max(0, end - last.end))


def _follow(start: int, end: int, hunks: list[Hunk]) -> slice | None:
    """Where a range of lines is after the hunks, unless one changes it. An empty range stays above insertions."""
    passed = bisect_right(hunks, start, key=lambda hunk: hunk.end + (start == end and hunk.inserts))
    if passed < len(hunks) and hunks[passed].start < end:
        return None
    shift = hunks[passed - 1].new_end - hunks[passed - 1].end if passed else 0
    return slice(start + shift, end + shift)


def _search(start: int, end: int, stored: list[str], today: list[str]) -> slice | None:
    """Where a passage was moved to, if it stood once in the note and still does."""
    passage, then, now = ("\n" + "\n".join(lines) + "\n" for lines in (stored[start:end], stored, today))
    if not passage.strip() or any(text.find(passage) != text.rfind(passage) for text in (then, now)):
        return None
    if (at := now.find(passage)) < 0:
        return None
    first = now.count("\n", 0, at)
    return slice(first, first + end - start)
