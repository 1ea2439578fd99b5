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
    """A block's whole lines, without trailing blank ones: `body[start:end]`, or `lines[line:end_line]`."""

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
    """The top-level blocks of a fragment, without caching them."""
    from gitmem.markdown.block_parser import block_tokens

    lines = split_lines(text)
    offsets = [0, *accumulate(map(len, lines))]
    top: list[Block] = []
    parents: list[tuple[int, Block]] = []
    for token in block_tokens(with_newline(text, "\n")):
        if token.type == "inline" and (owner := parents[-1][1]).kind == "heading":
            owner.text = " ".join(line.strip() for line in token.content.split("\n"))
        if token.type not in _KINDS or not token.map:
            continue
        first, last = token.map[0], min(token.map[1], len(lines))
        while last > first + 1 and not lines[last - 1].strip(" \t\r\n"):
            last -= 1
        block = Block(_KINDS[token.type], first, last, offsets[first], offsets[last], token.markup)
        if block.kind == "heading":
            block.level = int(token.tag[1])
        while parents and parents[-1][0] >= token.level:
            parents.pop()
        (parents[-1][1].children if parents else top).append(block)
        parents.append((token.level, block))
    return top
