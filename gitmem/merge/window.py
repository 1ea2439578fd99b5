"""Narrows a long body to the stretch where its versions differ, so that the rest is not parsed."""

import re
from bisect import bisect_right
from itertools import chain, pairwise

from gitmem.markdown.blocks import VERBATIM_START, parse_blocks
from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import Hunk, common_start, diff

# Unchanged lines kept on each side of the stretch. A short note is parsed whole.
_MARGIN = 100
# Outside code and HTML, such a line always starts a top-level block or item.
_FRESH_START = re.compile(r"(?:#{1,6}|[-*+]) +\S")


def narrow(*bodies: str) -> tuple[str, list[str], str]:
    """Leaves out what all versions share at the start and end.

    Returns that start, each version's middle, and that end.
    """
    base, *sides = versions = [split_lines(body) for body in bodies]
    same_start = min(common_start(base, side) for side in sides)
    same_end = min(common_start(base[same_start:][::-1], side[same_start:][::-1]) for side in sides)
    start = _last_block_start(base[: max(0, same_start - _MARGIN)])
    rest = max(0, same_end - _MARGIN)
    stretches = ["".join(lines[start : len(lines) - rest]) for lines in versions]
    return "".join(base[:start]), stretches, "".join(base[len(base) - rest :])


def near_changes(*bodies: str) -> list[str]:
    """The versions without the blocks that are far from every change, between changes too. The first is the base."""
    base, *others = versions = [split_lines(body) for body in narrow(*bodies)[1]]
    if len(base) <= 4 * _MARGIN:
        return list(map("".join, versions))
    changes = [diff(base, lines) for lines in others]
    is_near = bytearray(len(base))
    for hunk in chain(*changes):
        start, end = max(0, hunk.start - _MARGIN), min(len(base), hunk.end + _MARGIN)
        is_near[start:end] = b"\1" * (end - start)
    starts = [block.line for block in parse_blocks("".join(base), skim=True)]
    far = [(start, end) for start, end in pairwise(starts) if 1 not in is_near[start:end]]
    return [_without(lines, far, hunks) for lines, hunks in zip(versions, [[], *changes], strict=True)]


def _without(lines: list[str], ranges: list[tuple[int, int]], hunks: list[Hunk]) -> str:
    """A version's text without these ranges of the base's lines, which none of its hunks touch."""
    kept, position = [], 0
    for start, end in ranges:
        passed = bisect_right(hunks, start, key=lambda hunk: hunk.end)
        shift = hunks[passed - 1].new_end - hunks[passed - 1].end if passed else 0
        kept += lines[position : start + shift]
        position = end + shift
    return "".join(kept + lines[position:])


def _last_block_start(lines: list[str]) -> int:
    """The last line from which parsing gives what parsing from the top would."""
    text = "".join(lines)
    if VERBATIM_START.search(text):
        return max((block.line for block in parse_blocks(text, skim=True)), default=0)
    for at in reversed(range(1, len(lines))):
        if _FRESH_START.match(lines[at]) or (lines[at - 1] in ("\n", "\r\n") and lines[at][0].isalpha()):
            return at
    return 0
