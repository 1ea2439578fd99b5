"""Compares a pin with the code: is the cited text still there, and if it is not, what became of it."""

import re
from itertools import starmap, zip_longest
from typing import Literal, NamedTuple

from gitmem.code.file import CodeFile, Excerpt
from gitmem.code.renames import present_path
from gitmem.code.tree import CodeTree
from gitmem.markdown.code_refs import CodeRef, Pin
from gitmem.merge.diff import diff, unified

State = Literal["holds", "changed", "missing"]

_VERSIONS_TRIED = 10


class Comparison(NamedTuple):
    state: State
    ref: CodeRef | None = None
    """Where the cited text, or what it became, is today. None if it is missing."""
    path: str | None = None
    """Its file's path today. None if that is missing too."""


def compare(code: CodeTree, pin: Pin) -> Comparison:
    if (ref := pin.ref) is None:
        return Comparison("holds")
    path = present_path(code, ref, pin)
    if not path or not (file := code.file(path)):
        return Comparison("missing")
    if file.is_blob(pin.blob) or (file.text is None and code.blob_of(path) == pin.blob):
        return Comparison("holds", ref._replace(path=path), path)
    if file.text is None:
        return Comparison("changed", CodeRef(path), path)
    now = _lines_now(code, file, pin, ref.lines) if ref.lines else _named_now(file, pin, ref)
    if now is None:
        return Comparison("missing", None, path)
    holds = now.checksum == pin.checksum or now.checksum == _as_pinned(code, pin, ref).checksum
    return Comparison("holds" if holds else "changed", now.ref, path)


def best_of(code: CodeTree, pins: list[Pin]) -> tuple[Pin, Comparison]:
    """Compares with the several pins that a merge may leave. One that holds is enough; otherwise the last counts."""
    return max(((pin, compare(code, pin)) for pin in reversed(pins)), key=lambda pair: pair[1].state == "holds")


def diff_since(code: CodeTree, pin: Pin, found: Comparison) -> str | None:
    """The cited text against what it became, with the files' own line numbers. None if the old text is out of reach."""
    pin = in_reach(code, pin)
    old, new = code.pinned_version(pin), code.file(found.ref.path) if found.ref else None
    before = old.cite(pin.ref.anchor) if old and pin.ref else None
    after = new.cite(found.ref.anchor) if new and found.ref else None
    if not old or not before or (new and (not after or code.is_ignored(new.path))):
        return None
    parts = zip_longest(old.passages(before), new.passages(after) if new and after else (), fillvalue=(1, b""))
    return f"--- a/{old.path}\n+++ {'b/' + new.path if new else '/dev/null'}\n" + "".join(starmap(_hunks, parts))


def in_reach(code: CodeTree, pin: Pin) -> Pin:
    """A file that was pinned in mid-edit was never committed just so. A version that was may have the same text."""
    if pin.ref is None or code.pinned_version(pin):
        return pin
    for blob in code.repo.versions(pin.ref.path, _VERSIONS_TRIED):
        if old := code.version(pin.ref.path, blob):
            found = old.copies(pin.checksum, pin.size) if pin.ref.lines else filter(None, [old.cite(pin.ref.anchor)])
            if same := next((excerpt for excerpt in found if excerpt.checksum == pin.checksum), None):
                return pin._replace(ref=same.ref, blob=blob)
    return pin


def _hunks(before: tuple[int, bytes], after: tuple[int, bytes]) -> str:
    def renumbered(header: re.Match[str]) -> str:
        return f"@@ -{int(header[1]) + before[0] - 1}{header[2]} +{int(header[3]) + after[0] - 1}{header[4]} @@"

    return re.sub(r"(?m)^@@ -(\d+)(\S*) \+(\d+)(\S*) @@.*", renumbered, unified(before[1], after[1]))


def _as_pinned(code: CodeTree, pin: Pin, ref: CodeRef) -> Pin:
    """The pin as this release would write it: a teammate's may have a grammar that splits the same text otherwise."""
    old = code.pinned_version(pin)
    then = old and old.cite(ref.anchor)
    return pin._replace(checksum=then.checksum, size=then.size) if then else pin


def _named_now(file: CodeFile, pin: Pin, ref: CodeRef) -> Excerpt | None:
    """What a pin's anchor names in the file today.

    A definition of the same name counts only if the source as typed means it and its text is the same.
    """
    now = file.cite(ref.anchor)
    if now and (now.ref.anchor == ref.anchor or not file.has_grammar):
        return now
    typed = CodeRef.of(pin.source)
    now = now or (file.cite(typed.anchor) if typed and typed.anchor else None)
    return now if now and now.checksum == pin.checksum else None


def _lines_now(code: CodeTree, file: CodeFile, pin: Pin, lines: tuple[int, int]) -> Excerpt | None:
    """The diff says where lines went. A copy elsewhere counts if they moved there, and not if it was there before."""
    old = code.pinned_version(pin)
    now = file.cite_lines(*(_mapped(old, file, *lines) if old else lines))
    if now and now.checksum == pin.checksum:
        return now
    copies = list(file.copies(pin.checksum, pin.size))
    if not copies or (old and len(copies) < len(list(old.copies(pin.checksum, pin.size)))):
        return now
    return min(copies, key=lambda copy: abs(copy.ranges[0][0] - lines[0]))


def _mapped(old: CodeFile, new: CodeFile, first: int, last: int) -> tuple[int, int]:
    """What a range of lines became. If it was deleted, the result ends before it starts."""
    start, end = first - 1, last
    for hunk in diff(*([b"".join(line.split()) for line in file.lines] for file in (old, new))):
        if hunk.end < first:
            start = first - 1 + hunk.new_end - hunk.end
        elif hunk.start < first:
            start = min(hunk.new_start + first - 1 - hunk.start, hunk.new_end)
        if hunk.start < last:
            is_inside = hunk.end <= last
            end = hunk.new_end + last - hunk.end if is_inside else min(hunk.new_start + last - hunk.start, hunk.new_end)
    return start + 1, end
