"""Reads a body into the lines that the merge works on, each with its place in the outline.

Blank lines are stored with the line below them, so they never decide how two versions align.
"""

from dataclasses import dataclass, field, replace

from gitmem.markdown.blocks import Block, blocks
from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import ThreeWay

# A line's rank is its depth in the outline: it belongs to the nearest line above with a lower one.
# Headings have their level, and blocks and items BLOCK plus their nesting.
BLOCK = 10
CONTINUATION = 1000  # a paragraph's later lines
VERBATIM = 1001  # the later lines of code, of HTML, or of anything else that cannot be divided


@dataclass(slots=True)
class BodyLine:
    """A line that is not blank. Two are equal if their text and the blank lines above them are."""

    text: str
    gap: str = ""  # the blank lines above it
    rank: int = field(default=CONTINUATION, compare=False)
    kind: str = field(default="", compare=False)  # of the top-level block that it is in
    opens: bool = field(default=False, compare=False)  # whether that block starts here
    continues: bool = field(default=False, compare=False)  # whether it goes on after this line
    follows: str = field(default="", compare=False)  # the kind of the line above, which `gap` was written for
    parent: str = field(default="", compare=False)  # the text of the line that it belongs to
    last: bool = field(default=False, compare=False)
    is_entry: bool = field(default=False, compare=False)  # whether it is known to be a log entry, and so no draft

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
    for block in blocks(body):
        _rank(every, block, BLOCK)
        kind = "numbered" if block.kind == "list" and block.markup in ".)" else block.kind
        for line in every[block.line : block.end_line]:
            line.kind, line.continues = kind, True
        every[block.end_line - 1].continues = False
        every[block.line].opens = True
        every[block.line].rank = block.level or BLOCK
    return _link(every)


def texts(lines: Lines) -> list[str]:
    return [line.text for line in lines]


def groups(lines: Lines, rank: int) -> list[Lines]:
    """The lines cut before each one of `rank` or less. The first group, maybe empty, precedes them all."""
    found: list[Lines] = [[]]
    for line in lines:
        if line.rank <= rank:
            found.append([])
        found[-1].append(line)
    return found


def _rank(lines: Lines, block: Block, rank: int) -> None:
    for child in block.children:
        _rank(lines, child, rank + (block.kind != "list"))
    if not block.children and block.kind != "paragraph":
        for line in lines[block.line + 1 : block.end_line]:
            line.rank = VERBATIM
    if block.kind == "table":
        lines[block.line + 1].rank = VERBATIM
    lines[block.line].rank = rank


def _link(every: Lines) -> tuple[Lines, str]:
    """Moves blank lines into the next line's `gap`, and fills in `parent`, `follows` and `last`."""
    lines: Lines = []
    owners: Lines = []
    blanks: list[str] = []
    for line in every:
        if line.rank != VERBATIM and not line.text.strip(" \t\r\n"):
            blanks.append(line.text)
            continue
        while owners and owners[-1].rank >= line.rank:
            owners.pop()
        line.gap = "".join(blanks)
        line.parent = owners[-1].text if owners else ""
        line.follows = lines[-1].kind if lines else ""
        blanks.clear()
        owners.append(line)
        lines.append(line)
    if lines:
        lines[-1].last = True
    return lines, "".join(blanks)
