"""Reads a body into the lines that the merge works on, each with its place in the outline.

Blank lines are stored with the line below them, so they never decide how two versions align.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from gitmem.markdown.blocks import Block, blocks
from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import ThreeWay

# A line's rank is its depth in the outline: it belongs to the nearest line above with a lower one.
# Headings have their level, and blocks and items BLOCK plus their nesting.
BLOCK = 10
CONTINUATION = 1000  # a paragraph's later lines
VERBATIM = 1001  # the later lines of code, of HTML, or of anything else that cannot be divided


ITEM_NUMBER = re.compile(r"[ \t>*+-]*+([0-9]{1,9})[.)]")
_LABEL = re.compile(r"(?s).*[:：][*_]*\s*|[ \t>]*(\*\*|__)[^\r\n]*\1\s*")


class Ordinal(NamedTuple):
    """A numbered item's number, how much higher that is than the one before, and its list's first number and rank."""

    number: str
    step: int
    start: int
    rank: int


@dataclass(slots=True)
class BodyLine:
    """A line that is not blank. Two are equal if their text, their number and the blank lines above them are."""

    text: str  # a numbered item is always number 1 here, so that renumbering it is no edit
    gap: str = ""  # the blank lines above it
    ordinal: Ordinal | None = None
    rank: int = field(default=CONTINUATION, compare=False)
    kind: str = field(default="", compare=False)  # of the top-level block that it is in
    opens: bool = field(default=False, compare=False)  # whether that block starts here
    continues: bool = field(default=False, compare=False)  # whether it goes on after this line
    opens_inner: bool = field(default=False, compare=False)  # whether a block inside a quote or item starts here
    follows: str = field(default="", compare=False)  # the kind of the line above, which `gap` was written for
    parent: "BodyLine | None" = field(default=None, compare=False, repr=False)  # the line that it belongs to
    block: "BodyLine | None" = field(default=None, compare=False, repr=False)  # its top-level block's first line
    lead_in: "BodyLine | None" = field(default=None, compare=False, repr=False)  # the paragraph that introduces it
    is_label: bool = field(default=False, compare=False)  # whether it opens a paragraph like `Allowed:` or `**Todo**`
    last: bool = field(default=False, compare=False)
    is_entry: bool = field(default=False, compare=False)  # whether it is known to be a log entry, and so no draft
    contested: bool = field(default=False, compare=False)  # whether a change to it must be a conflict

    @property
    def written(self) -> str:
        return _with_number(self.text, self.ordinal.number) if self.ordinal else self.text

    @property
    def lead_in_text(self) -> str:
        return self.lead_in.text if self.lead_in else ""

    @property
    def opens_paragraph(self) -> bool:
        return self.opens and self.kind == "paragraph"

    def spaced_as(self, other: "BodyLine") -> "BodyLine":
        return replace(self, gap=other.gap, follows=other.follows)

    def in_place_of(self, removed: "BodyLine") -> "BodyLine":
        """This line with the spacing of a removed line, if it now starts the list or paragraph that that one did."""
        inherits = removed.opens and not self.opens and removed.kind == self.kind
        return self.spaced_as(removed) if inherits else self


Lines = list[BodyLine]
LineOrConflict = BodyLine | ThreeWay[Lines]


def read_lines(body: str, appended: bool = False) -> tuple[Lines, str]:
    """The lines of a body, and the blank lines after the last."""
    every = [BodyLine(text, is_entry=appended) for text in split_lines(body)]
    found = blocks(body)
    for block in found:
        _rank(every, block, BLOCK)
        kind = "numbered" if block.kind == "list" and block.markup in ".)" else block.kind
        for line in every[block.line : block.end_line]:
            line.kind, line.block, line.continues = kind, every[block.line], True
        every[block.end_line - 1].continues = False
        first = every[block.line]
        first.opens, first.rank = True, block.level or BLOCK
    _find_lead_ins(every, found, body)
    return _link(every)


def texts(lines: Lines) -> list[str]:
    return [line.text for line in lines]


def place(line: BodyLine | None) -> tuple[str, ...]:
    """The text of each lead-in, item and heading above a line. Equal lines in different places are different lines."""
    found = []
    while line and (line := line.lead_in or line.parent):
        found.append(line.text)
    return tuple(found)


def groups(lines: Lines, rank: int) -> list[Lines]:
    """Splits lines into groups, each starting at a line of `rank` or less.

    The first group holds what precedes those.
    """
    found: list[Lines] = [[]]
    for line in lines:
        if line.rank <= rank:
            found.append([])
        found[-1].append(line)
    return found


def _find_lead_ins(lines: Lines, siblings: Sequence[Block], body: str, top: int = -1) -> None:
    """Any paragraph introduces a list, table or fence right below it. Only a label introduces more prose.

    `top` is the first line of the quote or item that holds these blocks. It is their parent, and so no lead-in.
    """
    paragraph: BodyLine | None = None
    for block in siblings:
        parts = block.children if block.kind == "list" else [block]
        for part in parts:
            if paragraph and not block.level and (block.kind != "paragraph" or paragraph.is_label):
                lines[part.line].lead_in = paragraph
            if part.kind != "table":
                _find_lead_ins(lines, part.children, body, part.line)
        paragraph = lines[block.line] if block.kind == "paragraph" and block.line != top else None
        if paragraph:
            paragraph.is_label = bool(_LABEL.fullmatch(body, block.start, block.end))
        lines[block.line].opens_inner |= 0 <= top < block.line


def _rank(lines: Lines, block: Block, rank: int) -> None:
    for child in block.children:
        _rank(lines, child, rank + (block.kind != "list"))
    if not block.children and block.kind != "paragraph":
        for line in lines[block.line + 1 : block.end_line]:
            line.rank = VERBATIM
    if block.kind == "table":
        lines[block.line + 1].rank = VERBATIM
    if block.kind == "list" and block.markup in ".)":
        _take_numbers([lines[item.line] for item in block.children], rank)
    lines[block.line].rank = rank


def _take_numbers(items: Lines, rank: int) -> None:
    """Moves each item's number from its text to its `ordinal`."""
    found = [(line, match[1]) for line in items if not line.ordinal and (match := ITEM_NUMBER.match(line.text))]
    numbers = [int(number) for _, number in found]
    steps = [after - before for before, after in pairwise(numbers)]
    for (line, number), step in zip(found, (steps[:1] or [1]) + steps, strict=False):
        line.text, line.ordinal = _with_number(line.text, "1"), Ordinal(number, step, numbers[0], rank)


def _with_number(text: str, number: str) -> str:
    return re.sub("[0-9]+", number, text, count=1)


def _link(every: Lines) -> tuple[Lines, str]:
    """Moves blank lines into the next line's `gap`, and fills in `parent`, `follows` and `last`."""
    lines: Lines = []
    owners: Lines = []
    blanks: list[str] = []
    for line in every:
        # Inside a quote, a line with only `>` is a blank one.
        signs = " \t\r\n>" if line.continues and line.rank == CONTINUATION else " \t\r\n"
        if line.rank != VERBATIM and not line.text.strip(signs):
            blanks.append(line.text)
            continue
        while owners and owners[-1].rank >= line.rank:
            owners.pop()
        line.gap = "".join(blanks)
        line.parent = owners[-1] if owners else None
        line.follows = lines[-1].kind if lines else ""
        blanks.clear()
        owners.append(line)
        lines.append(line)
    if lines:
        lines[-1].last = True
    return lines, "".join(blanks)
