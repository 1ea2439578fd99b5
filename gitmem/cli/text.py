"""The pieces from which printers make lines: styled text, local times, tables and diffs."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from gitmem.values import in_local_time

_CODES = {
    "bold": 1,
    "dim": 2,
    "reverse": 7,
    "red": 31,
    "green": 32,
    "yellow": 33,
    "blue": 34,
    "magenta": 35,
    "cyan": 36,
}
_DIFF_STYLES = {
    "file": ("", "bold"),
    "hunk": ("", "cyan"),
    "note": ("", "dim"),
    "context": (" ",),
    "removed": ("-", "red"),
    "added": ("+", "green"),
}
_WIDEST_COLUMN = 60


@dataclass(frozen=True)
class Styled:
    """A piece of text with terminal styles. As a string it is the plain text."""

    text: str
    codes: str

    def __str__(self) -> str:
        return self.text


Piece = str | Styled
Line = Piece | Sequence[Piece]


def styled(text: str, *styles: str) -> Styled:
    return Styled(text, ";".join(str(_CODES[style]) for style in styles))


def dim(text: str) -> Styled:
    return styled(text, "dim")


def short(sha: str | None) -> Styled:
    return styled((sha or "")[:10], "yellow")


def local_time(iso: str) -> str:
    try:
        return in_local_time(datetime.fromisoformat(iso)).strftime("%Y-%m-%d %H:%M")
    except (ValueError, OverflowError):
        return iso


def table(rows: Iterable[Sequence[Piece]], indent: str = "") -> Iterator[Line]:
    """Lines up the columns of rows. A very wide cell shifts only its own row."""
    cells = list(rows)
    widths = [max(min(_width(cell), _WIDEST_COLUMN) for cell in column) for column in zip(*cells, strict=True)]
    for row in cells:
        line: list[Piece] = [indent]
        for cell, width in zip(row, widths, strict=True):
            line += [cell, " " * (max(width - _width(cell), 0) + 2)]
        while line and not str(line[-1]).strip():
            line.pop()
        yield line


def diff_lines(diff: str) -> Iterator[Line]:
    """A unified diff in colour, with the changed words reversed."""
    from gitmem.history.words import marked_lines

    for kind, spans in marked_lines(diff):
        sign, *colour = _DIFF_STYLES[kind]
        yield [
            styled(sign, *colour),
            *(styled(text, *colour, *["reverse"] * changed) for text, changed in spans),
        ]


def _width(piece: Piece) -> int:
    text = str(piece)
    if text.isascii():
        return len(text)
    return sum(
        2 if unicodedata.east_asian_width(letter) in "WF" else not unicodedata.combining(letter) for letter in text
    )
