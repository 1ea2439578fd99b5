"""A few words around a place in a note, as plain text on one line, with the spans that matched."""

import re
from typing import NamedTuple

from gitmem.index.fulltext import Part
from gitmem.index.words import CLOSE, GAP, OPEN, readable, respellings

_LENGTH, _LEAD = 240, 70  # characters in all, and before the first match
_HEADING = r"#{1,6} .*\n\s*(?=\S)"


class Passage(NamedTuple):
    line: int | None  # in the file; None when the match is not in the body
    text: str
    highlights: list[tuple[int, int]]


def passage(part: Part, position: int | None) -> Passage:
    """`position` is in the marked body. Without one, what matched elsewhere is shown, or the opening."""
    if position is None:
        position = _respelt(part)
    if position is not None:
        return Passage(part.line + part.body.count("\n", 0, position), *_around(part.body, position))
    if OPEN in part.labels and (OPEN not in part.names or not part.body.strip()):
        return Passage(None, *_around(part.labels, part.labels.index(OPEN)))
    return Passage(None, *_around(part.body.lstrip(), 0))


def _respelt(part: Part) -> int | None:
    """Where a word is that matched only in another spelling, such as `getUser` for `user`."""
    wanted = {readable(other).strip() for other in part.respellings.split(";") if OPEN in other}
    words = re.finditer(r"\S+", part.body) if wanted else ()
    return next((word.start() for word in words if wanted.intersection(respellings(word[0]))), None)


def _around(text: str, position: int) -> tuple[str, list[tuple[int, int]]]:
    start = text.rfind("\n", 0, position) + 1
    # A heading is shown as the section, so the words under it say more.
    if heading := re.compile(_HEADING).match(text, start):
        start = position = heading.end()
    cut_before = position - start > _LEAD
    if cut_before:
        start = _boundary(text, position - _LEAD, position)
    stretch = text[start : start + _LENGTH + text.count(GAP, start, start + _LENGTH)]
    following = re.search(r"\n#{1,6} ", stretch[position - start :])
    cut_after = not following and bool(text[start + len(stretch) :].strip())
    if following:
        stretch = stretch[: position - start + following.start()]
    elif cut_after:
        space = max(stretch.rfind(sign) for sign in (" ", "\n", GAP))
        stretch = stretch[:space] if space > _LENGTH // 2 else stretch
    return _unmarked("…" * cut_before + " ".join(stretch.replace(GAP, "").split()) + "…" * cut_after)


def _boundary(text: str, start: int, end: int) -> int:
    """The start of a sentence in a span, or else of a word."""
    span = text[start:end]
    found = re.search(r"[.!?。]\s+", span) or re.search(f"[ {GAP}]", span)
    return start + found.end() if found else start


def _unmarked(marked: str) -> tuple[str, list[tuple[int, int]]]:
    text, spans = "", []
    for number, piece in enumerate(marked.split(OPEN)):
        inside, _, after = piece.partition(CLOSE)
        if number:
            spans.append((len(text), len(text) + len(inside)))
        text += inside + after
    return text, spans
