"""Reads the blocks that make up most notes, in forms that leave no doubt, without the cost of the full parser.

tests/fuzz/markdown.py checks that the two agree.
"""

import re
from typing import Any

# After the marks of its quotes and items, a line that starts so is no heading, underline, rule, fence, HTML or comment.
_TEXT_START = r"[^-\s#=*_`~<%$\\{:!?]|!\[|[*_]{1,3}+[^\s*_]|`[^`\n]"
# Such lines, up to one where a top-level block or item is sure to start.
_PLAIN_LINES = (
    rf"(?:(?:[ \t>]|(?:[-*+]|[0-9]++[.)])[ \t])*+(?:{_TEXT_START}).*+\n(?:[ \t>]*+\n)*+){{1,1000}}"
    r"(?:\Z|(?<=\n\n)(?=\S)|(?=#{1,6} |```[^`\n]*+\n|[-*+] +\w))"
)
# A heading or a fence with a `|` could start a table.
_SIMPLE_BLOCK = re.compile(
    r"(?P<heading>(?P<marks>#{1,6}) ++(?P<text>[^\s#|][^#|\n]*+)\n)\n*+"
    r"|(?P<fence>```[^`|\n]*+\n(?:(?![ \t]*+```).*+\n)*+```\n)\n*+"
    rf"|(?P<skipped>{_PLAIN_LINES})|\n++"
)


def simple_blocks(text: str, position: int = 0, line: int = 0) -> tuple[list[tuple[Any, ...]], int, int]:
    """The run of simple blocks at a position in a text with LF endings, and the position and line after it.

    Each is the fields of a `Block`. A run of plain text, in lists, quotes or tables too, is one `skipped` block.
    """
    found: list[tuple[Any, ...]] = []
    while block := _SIMPLE_BLOCK.match(text, position):
        start, position = block.span()
        first, line = line, line + text.count("\n", start, position)
        if (kind := block.lastgroup) == "heading":
            marks = block["marks"]
            found.append((kind, first, first + 1, start, block.end(kind), marks, len(marks), block["text"].strip()))
        elif kind:
            end = start + len(block[0].rstrip("\n")) + 1
            found.append((kind, first, line - (position - end), start, end, "```" if kind == "fence" else ""))
    return found, position, line
