"""The block structure of a body, parsed once and shared. Blocks are spans of the text as written."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import accumulate, starmap
from typing import Literal

from gitmem.markdown.lines import split_lines, with_newline
from gitmem.markdown.simple_blocks import simple_blocks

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
    "footnote",
    "math",
    "comment",  # `%%` and the like; an HTML comment is `html`
    "shortcode",  # a pair of Hugo's, with the text between
    "skipped",  # only from `skim`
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
    "footnote_reference_open": "footnote",
    "comment": "comment",
}
# A fence, or the start of another block in which a line may look like the start of a block and not be one.
VERBATIM_START = re.compile(
    r"^( {0,3})(`{3,}(?=[^`\n]*$)|~{3,}|<|%%|\$\$|\\\[|\\begin|\{[{%:/]|#\+BEGIN|:LOGBOOK)", re.MULTILINE
)
_LONG = 2**16  # characters, which take about 50 ms to parse
_FRESH_START = re.compile(r"\n(?:\n(?=[^\W_]|\|)|(?=(?:-|#{1,6}) +\w))")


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


@lru_cache(maxsize=4)
def skim(body: str) -> list[Block]:
    """As `blocks`, but quicker: a run of plain paragraphs, lists, quotes and tables is one `skipped` block."""
    plain = with_newline(body, "\n")
    simple, end, lines = simple_blocks(plain)
    found = list(starmap(Block, simple))
    if end < len(plain):
        found += _shifted(parse_blocks(plain[end:], skim=True), end, lines)
    return found if "\r" not in body else _at_offsets(found, [0, *accumulate(map(len, split_lines(body)))])


def last_blocks(body: str, end: int | None = None) -> list[Block]:
    """The last few top-level blocks of `body[:end]`, from one that holds text, so that a long note need not be parsed.

    The first may be only the end of a list. Offsets are in the whole text, and line numbers are not.
    """
    text = body[:end]
    plain = with_newline(text, "\n")
    start = _late_block_start(plain)
    if "\r" in text:
        start = sum(map(len, split_lines(text)[: plain.count("\n", 0, start)]))
    if len(text) - start > _LONG:  # HTML or the like came early, and only a parser can tell where that ends.
        start = max(start, 0, *(block.start for block in skim(body) if block.level and block.end <= len(text)))
    return [replace(block, start=start + block.start, end=start + block.end) for block in blocks(text[start:])]


def parse_blocks(text: str, *, skim: bool = False) -> list[Block]:
    """The top-level blocks of a fragment, without caching them."""
    from gitmem.markdown.block_parser import block_tokens

    lines = split_lines(text)
    offsets = [0, *accumulate(map(len, lines))]
    top: list[Block] = []
    parents: list[tuple[int, Block]] = []
    for token in block_tokens(with_newline(text, "\n"), skim):
        if token.type == "simple_blocks":
            top += _at_offsets(list(starmap(Block, token.meta["blocks"])), offsets)
        if token.type == "inline" and (owner := parents[-1][1]).kind == "heading":
            owner.text = " ".join(line.strip() for line in token.content.split("\n"))
        if token.type not in _KINDS or not token.map:
            continue
        first, last = token.map[0], min(token.map[1], len(lines))
        while last > first + 1 and not lines[last - 1].strip(" \t\r\n"):
            last -= 1
        kind = token.meta.get("kind") or _KINDS[token.type]
        block = Block(kind, first, last, offsets[first], offsets[last], token.markup)
        if block.kind == "heading":
            block.level = int(token.tag[1])
        while parents and parents[-1][0] >= token.level:
            parents.pop()
        (parents[-1][1].children if parents else top).append(block)
        parents.append((token.level, block))
    return top


def _shifted(found: list[Block], offset: int, lines: int) -> list[Block]:
    """Moves the blocks of a fragment to its place in the whole text."""
    for block in found:
        block.line, block.end_line = block.line + lines, block.end_line + lines
        block.start, block.end = block.start + offset, block.end + offset
        _shifted(block.children, offset, lines)
    return found


def _at_offsets(found: list[Block], offsets: list[int]) -> list[Block]:
    """Sets the blocks' spans from their lines, given where each line starts in the text as written."""
    for block in found:
        block.start, block.end = offsets[block.line], offsets[block.end_line]
        _at_offsets(block.children, offsets)
    return found


def _late_block_start(text: str) -> int:
    """A late line where a top-level block or item is sure to start."""
    floor, position, ceiling = 0, 0, len(text)
    while mark := VERBATIM_START.search(text, position):
        if mark[1] or mark[2][0] not in "`~":  # only the parser can tell what these open
            ceiling = mark.start()
            break
        floor = mark.start()
        closing = re.compile(rf"\n {{0,3}}{mark[2][0]}{{{len(mark[2])},}}[ \t]*$", re.MULTILINE)
        if not (closed := closing.search(text, mark.end())):
            return floor
        position = closed.end()
    for reach in (2**8, 2**12, 2**16, ceiling):
        if starts := [at.end() for at in _FRESH_START.finditer(text, max(position, ceiling - reach), ceiling)]:
            return starts[-1]
    return floor
