"""Line diffs, and git's line merge built on them. This is the only module that reads libgit2's hunks."""

from collections.abc import Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from gitmem.merge.result import Conflict, TextOrConflict

T = TypeVar("T")


class Hunk(NamedTuple):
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

    @property
    def replaces_one_line(self) -> bool:
        return self.end - self.start == 1 == self.new_end - self.new_start


class ThreeWay(NamedTuple, Generic[T]):
    """The base version of something, and each side's version of it."""

    base: T
    ours: T
    theirs: T


def pick(base: T, ours: T, theirs: T) -> T:
    """Returns the side that changed, or ours if both did."""
    return theirs if ours == base else ours


def disputed(base: T, ours: T, theirs: T) -> bool:
    """Whether both sides changed it, in different ways."""
    return ours != theirs and base != ours and base != theirs


def diff(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[Hunk]:
    if old == new:
        return []
    if not old or not new:
        return [Hunk(0, len(old), 0, len(new))]
    numbers: dict[Hashable, bytes] = {}
    before, after = ([numbers.setdefault(item, b"%x\n" % len(numbers)) for item in items] for items in (old, new))
    return _hunks(b"".join(before), b"".join(after))


def _hunks(old: bytes, new: bytes) -> list[Hunk]:
    import pygit2

    hunks = []
    for hunk in pygit2.Patch.create_from(old, new, context_lines=0).hunks:
        # libgit2 counts lines from 1, but names an empty range by the line before it.
        start, new_start = hunk.old_start - bool(hunk.old_lines), hunk.new_start - bool(hunk.new_lines)
        hunks.append(Hunk(start, start + hunk.old_lines, new_start, new_start + hunk.new_lines))
    return hunks


def unified(old: bytes, new: bytes) -> str:
    """The hunks of a unified diff, without the header that names the files."""
    import pygit2

    _, marker, hunks = pygit2.Patch.create_from(old, new).data.decode("utf-8", "replace").partition("\n@@")
    return marker[1:] + hunks


def kept_lines(old: bytes, new: bytes) -> list[tuple[int, int, int]]:
    """The runs of lines that `new` has from `old`: start, end, and what to add for their numbers in `old`.

    Lines count from 0, and each must end with a line feed.
    """
    if new.startswith(old):
        return [(0, old.count(b"\n"), 0)] if old else []
    runs, start, offset = [], 0, 0
    for hunk in _hunks(old, new):
        runs.append((start, hunk.new_start, offset))
        start, offset = hunk.new_end, hunk.end - hunk.new_end
    return [run for run in (*runs, (start, new.count(b"\n"), offset)) if run[0] < run[1]]


def common_start(first: Sequence[T], second: Sequence[T]) -> int:
    """How many items two sequences share at their start."""
    differences = (at for at, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differences, min(len(first), len(second)))


def merge_lines(base: list[str], ours: list[str], theirs: list[str]) -> list[TextOrConflict]:
    """Merges lines as git does: changes that overlap or touch conflict, unless they give the same text."""
    parts: list[TextOrConflict] = []
    hunks = sorted((hunk, side) for side, lines in enumerate((ours, theirs)) for hunk in diff(base, lines))
    shift = [0, 0]
    done = at = 0
    while at < len(hunks):
        start = end = hunks[at][0].start
        ours_start, theirs_start = start + shift[0], start + shift[1]
        while at < len(hunks) and hunks[at][0].start <= end:
            hunk, side = hunks[at]
            end, shift[side] = max(end, hunk.end), hunk.new_end - hunk.end
            at += 1
        old = "".join(base[start:end])
        left, right = "".join(ours[ours_start : end + shift[0]]), "".join(theirs[theirs_start : end + shift[1]])
        parts.append("".join(base[done:start]))
        parts.append(Conflict(old, left, right, left + right) if disputed(old, left, right) else pick(old, left, right))
        done = end
    return [*parts, "".join(base[done:])]
