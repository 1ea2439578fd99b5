"""Line diffs by git's own algorithm (libgit2's xdiff, in memory), and git's line merge on top of them."""

from collections.abc import Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from gitmem.merge.result import Conflict, Part

T = TypeVar("T")


class Edit(NamedTuple):
    """`old[start:end]` became `new[new_start:new_end]`."""

    start: int
    end: int
    new_start: int
    new_end: int

    @property
    def inserts(self) -> bool:
        return self.start == self.end

    @property
    def deletes(self) -> bool:
        return self.new_start == self.new_end


class Region(NamedTuple, Generic[T]):
    """A stretch of the base, and what each side has in its place."""

    base: T
    ours: T
    theirs: T


def pick(base: T, ours: T, theirs: T) -> T:
    """The side that changed; ours if both did."""
    return theirs if ours == base else ours


def disputed(base: T, ours: T, theirs: T) -> bool:
    return ours != theirs and base != ours and base != theirs


def diff(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Edit]:
    if old == new:
        return []
    if not old or not new:
        return [Edit(0, len(old), 0, len(new))]
    import pygit2

    numbers: dict[Hashable, bytes] = {}
    before, after = (
        b"".join([numbers.setdefault(item, b"%x\n" % len(numbers)) for item in items]) for items in (old, new)
    )
    edits = []
    for hunk in pygit2.Patch.create_from(before, after, context_lines=0).hunks:
        # A hunk counts lines from 1, but names an empty range by the line before it.
        start = hunk.old_start - bool(hunk.old_lines)
        new_start = hunk.new_start - bool(hunk.new_lines)
        edits.append(Edit(start, start + hunk.old_lines, new_start, new_start + hunk.new_lines))
    return edits


def common_start(first: Sequence[T], second: Sequence[T]) -> int:
    """How many items two sequences share at their start."""
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def merge_lines(base: list[str], ours: list[str], theirs: list[str]) -> list[Part]:
    """Git's merge: changes that overlap or touch conflict, unless they come to the same text."""
    parts: list[Part] = []
    for region in _regions(base, ours, theirs):
        if disputed(*region):
            old, left, right = map("".join, region)
            parts.append(Conflict(old, left, right, left + right))
        else:
            parts.append("".join(pick(*region)))
    return parts


def _regions(base: list[str], ours: list[str], theirs: list[str]) -> Iterator[Region[list[str]]]:
    """The three versions cut into unchanged stretches and runs of touching edits."""
    edits = sorted((edit, side) for side, lines in enumerate((ours, theirs)) for edit in diff(base, lines))
    shift = [0, 0]
    done = at = 0
    while at < len(edits):
        start = end = edits[at][0].start
        ours_start, theirs_start = start + shift[0], start + shift[1]
        while at < len(edits) and edits[at][0].start <= end:
            edit, side = edits[at]
            end, shift[side] = max(end, edit.end), edit.new_end - edit.end
            at += 1
        same = base[done:start]
        yield Region(same, same, same)
        yield Region(base[start:end], ours[ours_start : end + shift[0]], theirs[theirs_start : end + shift[1]])
        done = end
    same = base[done:]
    yield Region(same, same, same)
