"""The block structure of a body, parsed once and shared. Blocks are spans of the text as written."""

from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Literal

from gitmem.markdown.lines import split_lines, with_newline

Kind = Literal[
    "heading",
    "paragraph",
    "list",
    "item",
    "quote",
    "table",
    "row",
    "fence",
    "code",
    "html",
    "rule",
    "definition",
]

_KINDS: dict[str, Kind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "list_item_open": "item",
    "blockquote_open": "quote",
    "table_open": "table",
    "tr_open": "row",
    "fence": "fence",
    "code_block": "code",
    "html_block": "html",
    "hr": "rule",
    "definition": "definition",
}


@dataclass(slots=True)
class Block:
    """Whole lines of a body, less trailing blank ones: `body[start:end]`, or `lines[line:end_line]`."""

    kind: Kind
    line: int
    end_line: int
    start: int
    end: int
    markup: str = ""  # a list's marker, or a fence's opening
    level: int = 0  # of a heading
    text: str = ""  # of a heading, on one line
    children: list["Block"] = field(default_factory=list)


@lru_cache(maxsize=4)
def blocks(body: str) -> list[Block]:
    """The top-level blocks of a body. The result is shared, so callers must not change it."""
    return parse_blocks(body)


def parse_blocks(text: str) -> list[Block]:
    """As `blocks`, for a fragment that is not worth keeping."""
    from gitmem.markdown.block_parser import marks

    lines = split_lines(text)
    offsets = [0, *accumulate(map(len, lines))]
    top: list[Block] = []
    parents: list[tuple[int, Block]] = []
    for mark in marks(with_newline(text, "\n"), _KINDS):
        first, last = mark.map[0], min(mark.map[1], len(lines))
        while last > first + 1 and not lines[last - 1].strip(" \t\r\n"):
            last -= 1
        block = Block(_KINDS[mark.type], first, last, offsets[first], offsets[last], mark.markup)
        if mark.inline:
            block.level = int(mark.tag[1])
            block.text = " ".join(line.strip() for line in mark.inline.content.split("\n"))
        while parents and parents[-1][0] >= mark.level:
            parents.pop()
        (parents[-1][1].children if parents else top).append(block)
        parents.append((mark.level, block))
    return top
