"""Narrows a long body to the stretch where its versions differ, so that the rest is not parsed."""

import re

from gitmem.markdown.blocks import VERBATIM_START, parse_blocks
from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import common_start

# Unchanged lines kept on each side of the stretch. A short note is parsed whole.
_MARGIN = 100
# Outside code and HTML, such a line always starts a top-level block or item.
_FRESH_START = re.compile(r"(?:#{1,6}|[-*+]) +\S")


def narrow(*bodies: str) -> tuple[str, list[str], str]:
    """The text before the stretch, the stretch in each version, and the text after it."""
    base, *sides = versions = [split_lines(body) for body in bodies]
    same_start = min(common_start(base, side) for side in sides)
    same_end = min(common_start(base[same_start:][::-1], side[same_start:][::-1]) for side in sides)
    start = _last_block_start(base[: max(0, same_start - _MARGIN)])
    rest = max(0, same_end - _MARGIN)
    stretches = ["".join(lines[start : len(lines) - rest]) for lines in versions]
    return "".join(base[:start]), stretches, "".join(base[len(base) - rest :])


def _last_block_start(lines: list[str]) -> int:
    """The last line from which parsing gives what parsing from the top would."""
    text = "".join(lines)
    if VERBATIM_START.search(text):
        return max((block.line for block in parse_blocks(text)), default=0)
    for at in reversed(range(1, len(lines))):
        if _FRESH_START.match(lines[at]) or (lines[at - 1] in ("\n", "\r\n") and lines[at][0].isalpha()):
            return at
    return 0
