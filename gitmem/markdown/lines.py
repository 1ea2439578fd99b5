"""Lines as Markdown counts them: CRLF, CR and LF end one, and nothing else does."""

import re
from collections.abc import Iterable

LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def split_lines(text: str) -> list[str]:
    """The lines of a text, each with its ending."""
    return _LINE.findall(text)


def count_line_ends(text: str, start: int = 0, end: int | None = None) -> int:
    return text.count("\n", start, end) + text.count("\r", start, end) - text.count("\r\n", start, end)


def usual_newline(text: str) -> str:
    """The commonest line ending in a text; LF if there is none."""
    if "\r" not in text:
        return "\n"
    pairs = text.count("\r\n")
    counts = {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}
    return max(counts, key=counts.__getitem__)


def with_newline(text: str, newline: str) -> str:
    """The text with every line ending changed to `newline`."""
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", newline)


def terminated(text: str, newline: str) -> str:
    """The text with its last line ended."""
    return text + newline if text and text[-1] not in "\r\n" else text


def line_start(text: str, position: int) -> int:
    """Where the line that holds `position` starts."""
    # A growing window, since a search for an ending that the text never uses would run to its start.
    reach = 128
    while True:
        low = max(0, position - reach)
        found = max(text.rfind("\n", low, position), text.rfind("\r", low, position))
        if found >= 0 or low == 0:
            return found + 1
        reach *= 4


def line_end(text: str, position: int) -> int:
    """Where the line that holds `position` ends, its ending included."""
    found = LINE_END.search(text, position)
    return found.end() if found else len(text)


def trim_end(text: str, start: int, end: int) -> int:
    """Where the last line of `text[start:end]` that is not blank ends; `start` if all are blank."""
    filled = len(text[start:end].rstrip(" \t\r\n"))
    return min(end, line_end(text, start + filled)) if filled else start


def trim_start(text: str, start: int, end: int) -> int:
    """Where the first line of `text[start:end]` that is not blank starts; `end` if all are blank."""
    filled = len(text[start:end].lstrip(" \t\r\n"))
    return max(start, line_start(text, end - filled)) if filled else end


def spliced(text: str, patches: Iterable[tuple[int, int, str]]) -> str:
    """Replaces spans of a text. Each patch is a start, an end and the new text, in order and apart."""
    pieces, position = [], 0
    for start, end, new in patches:
        pieces += [text[position:start], new]
        position = end
    return "".join(pieces) + text[position:]
