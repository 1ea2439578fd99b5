"""A body as the merge sees it: lines, each with the blank lines above it and its place in the outline.

Blank lines are not lines here, so they never decide how two versions align.
"""

from dataclasses import dataclass, field, replace

from gitmem.markdown.blocks import Block, blocks
from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import Region

# A line's rank is its depth in the outline: it belongs to the nearest line above with a lower one.
# Headings have their level, and blocks and items BLOCK plus their nesting.
BLOCK = 10
CONTINUATION = 1000  # a paragraph's later lines
VERBATIM = 1001  # the later lines of code, of HTML, or of anything else that cannot be divided


@dataclass(slots=True)
class Line:
    text: str
    gap: str = ""
    rank: int = field(default=CONTINUATION, compare=False)
    kind: str = field(default="", compare=False)  # of the top-level block that it is in
    opens: bool = field(default=False, compare=False)  # whether that block starts here
    runs_on: bool = field(default=False, compare=False)  # whether it goes on after this line
    follows: str = field(default="", compare=False)  # the kind of the line above, which `gap` was written for
    parent: str = field(default="", compare=False)  # the text of the line that it belongs to
    last: bool = field(default=False, compare=False)
    is_entry: bool = field(default=False, compare=False)  # whether, if new, it is known to be nobody's rival

    def spaced_as(self, other: "Line") -> "Line":
        return replace(self, gap=other.gap, follows=other.follows)

    def in_place_of(self, removed: "Line") -> "Line":
        """This line, now opening the list or paragraph that a removed line opened."""
        inherits = removed.opens and not self.opens and removed.kind == self.kind
        return self.spaced_as(removed) if inherits else self


# A merged line, or a conflict.
Piece = Line | Region[list[Line]]


def read_lines(body: str, appended: bool = False) -> tuple[list[Line], str]:
    """The lines of a body, and the blank lines after the last."""
    every = [Line(text, is_entry=appended) for text in split_lines(body)]
    for block in blocks(body):
        _rank(every, block, BLOCK)
        kind = "numbered" if block.kind == "list" and block.markup in ".)" else block.kind
        for line in every[block.line : block.end_line]:
            line.kind, line.runs_on = kind, True
        every[block.end_line - 1].runs_on = False
        every[block.line].opens = True
        every[block.line].rank = block.level or BLOCK
    return _link(every)


def texts(lines: list[Line]) -> list[str]:
    return [line.text for line in lines]


def groups(lines: list[Line], rank: int) -> list[list[Line]]:
    """The lines cut before each one of `rank` or less. The first group, maybe empty, precedes them all."""
    found: list[list[Line]] = [[]]
    for line in lines:
        if line.rank <= rank:
            found.append([])
        found[-1].append(line)
    return found


def _rank(lines: list[Line], block: Block, rank: int) -> None:
    for child in block.children:
        _rank(lines, child, rank + (block.kind != "list"))
    if not block.children and block.kind != "paragraph":
        for line in lines[block.line + 1 : block.end_line]:
            line.rank = VERBATIM
    if block.kind == "table":
        lines[block.line + 1].rank = VERBATIM
    lines[block.line].rank = rank


def _link(every: list[Line]) -> tuple[list[Line], str]:
    """Fold blank lines into the next line's gap, and tell each line what is above it."""
    lines: list[Line] = []
    owners: list[Line] = []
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
