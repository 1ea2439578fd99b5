"""The block structure of a body, parsed once and shared. Blocks are spans of the text as written."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING, Literal

from gitmem.markdown.lines import split_lines, with_newline
from gitmem.values import MAX_NESTING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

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
_MAX_LEVEL = 2 * MAX_NESTING  # a list and its item are a level each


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
    lines = split_lines(text)
    offsets = [0, *accumulate(map(len, lines))]
    top: list[Block] = []
    parents: list[tuple[int, Block]] = []
    for token in _tokens(text):
        kind = _KINDS.get(token.type)
        if kind and token.map:
            first, last = token.map[0], min(token.map[1], len(lines))
            while last > first + 1 and not lines[last - 1].strip(" \t\r\n"):
                last -= 1
            block = Block(kind, first, last, offsets[first], offsets[last], token.markup)
            if kind == "heading":
                block.level = int(token.tag[1])
            while parents and parents[-1][0] >= token.level:
                parents.pop()
            (parents[-1][1].children if parents else top).append(block)
            parents.append((token.level, block))
        elif token.type == "inline" and parents[-1][1].level:
            parents[-1][1].text = " ".join(line.strip() for line in token.content.split("\n"))
    return top


def _tokens(text: str) -> list["Token"]:
    parser = _parser()
    tokens: list[Token] = []
    parser.block.parse(with_newline(text, "\n"), parser, {}, tokens)
    return tokens


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import list_block, paragraph

    outline_item = re.compile(r"\t+-[ \n]")

    def too_deep_or_outline(state: "StateBlock", line: int, end: int, silent: bool) -> bool:
        if state.level >= _MAX_LEVEL:  # markdown-it would drop the rest of the note
            return paragraph(state, line, end, silent)
        if state.level or not outline_item.match(state.src, state.bMarks[line]):
            return False
        # Outliners such as Logseq put tab-indented items under a heading, where CommonMark sees code.
        state.blkIndent = state.sCount[line]
        found = list_block(state, line, end, silent)
        state.blkIndent = 0
        return found

    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_LEVEL + 5, "inline_definitions": True})
    parser.enable("table").block.ruler.before("table", "too_deep_or_outline", too_deep_or_outline)
    return parser
