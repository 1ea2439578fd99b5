"""A few words around a place in a note, as plain text on one line, with the spans that matched."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gitmem.index.fulltext import Text
from gitmem.index.letters import spans, words
from gitmem.index.words import identifier_pieces
from gitmem.search.scoring import Findings, TermPosition, densest

_LENGTH, _LEAD = 240, 70  # characters in all, and before the first match
_HEADING = r"#{1,6} .*\n\s*(?=\S)"
_OPEN, _CLOSE = "\ud800", "\ud801"  # around a match; no indexed text holds a surrogate

Span = tuple[int, int]


class Snippet(NamedTuple):
    line: int | None  # in the file; None when the match is not in the body
    text: str
    highlights: list[Span]


def passage(text: Text, part: Findings, position: int | None = None) -> Snippet:
    """Where a part matches best. If its body does not match, `position` in it, or what matched elsewhere."""
    marks = located(text.body, part.body) if part.body else _identifiers(text, part)
    if marks:
        position = marks[part.body.index(_shown(text.body, part.body, marks))][0] if part.body else marks[0][0]
    if position is not None:
        return Snippet(text.line + text.body.count("\n", 0, position), *_around(text.body, position, marks))
    for column, found in ((text.labels, part.labels), (text.addresses, part.addresses)):
        if (marks := located(column, found)) and (not part.names or not text.body.strip()):
            return Snippet(None, *_around(column, marks[0][0], marks))
    return Snippet(None, *_around(text.body.lstrip(), 0, []))


def located(text: str, places: list[TermPosition]) -> list[Span]:
    """Places in a text's words, as spans of its characters. None, if another process has just changed the text."""
    numbers = {number for found in places for number in (found.start, found.end - 1)}
    each = spans(text, numbers)
    return [(each[found.start][0], each[found.end - 1][1]) for found in places] if len(each) == len(numbers) else []


def on_lines(text: Text, places: list[TermPosition]) -> Iterator[tuple[int, TermPosition]]:
    """Each place in a part's body, after the number of its line in the file."""
    line, position = text.line, 0
    for found, (start, _) in zip(places, located(text.body, places), strict=False):
        line, position = line + text.body.count("\n", position, start), start
        yield line, found


def _shown(body: str, places: list[TermPosition], marks: list[Span]) -> TermPosition:
    """The start of the best passage. A heading is shown as the section anyway, so a match in the text wins."""

    def is_heading(position: int) -> bool:
        return re.compile(r"#{1,6} ").match(body, body.rfind("\n", 0, position) + 1) is not None

    worth, best = densest(places)
    if is_heading(marks[places.index(best[0])][0]):
        in_text = [found for found, mark in zip(places, marks, strict=True) if not is_heading(mark[0])]
        rival_worth, rival = densest(in_text)
        below = [found for found in best if found in in_text]
        return (rival if rival and (rival_worth > worth - 1e-9 or not below) else below or best)[0]
    return best[0]


def _identifiers(text: Text, part: Findings) -> list[Span]:
    """Where the identifiers are that match by a piece, such as `getUser` for `user`."""
    if not part.pieces:
        return []
    names = identifier_pieces(f"{text.names}\n{text.labels}\n{text.body}")
    owners = [name.replace(" ", "") for name in names for _ in words(name)]
    wanted = {owner for found in part.pieces for owner in owners[found.start : found.start + 1]}
    return [found.span() for found in re.finditer("|".join(sorted(wanted)), text.body)] if wanted else []


def _around(text: str, position: int, marks: list[Span]) -> tuple[str, list[Span]]:
    start = text.rfind("\n", 0, position) + 1
    heading = re.compile(_HEADING).match(text, start)
    # A heading is shown as the section, so the words under it say more, unless they hide the only match.
    if heading and (not marks or any(heading.end() <= low < heading.end() + _LENGTH // 2 for low, _ in marks)):
        start = position = heading.end()
    elif heading:
        start = text.index(" ", start) + 1
    cut_before = position - start > _LEAD
    if cut_before:
        start = _boundary(text, position - _LEAD, position)
    end = start + _LENGTH
    following = re.compile(r"\n#{1,6} ").search(text, position, end)
    cut_after = not following and bool(text[end:].strip())
    if following:
        end = following.start()
    elif cut_after:
        space = max(text.rfind(sign, start, end) for sign in " \n")
        end = space if space > start + _LENGTH // 2 else end
    return _unmarked("…" * cut_before + " ".join(_marked(text, start, end, marks).split()) + "…" * cut_after)


def _boundary(text: str, start: int, end: int) -> int:
    """The start of a sentence in a span, or else of a word."""
    span = text[start:end]
    found = re.search(r"[.!?]\s+|。", span) or re.search(" ", span)
    return start + found.end() if found else start


def _marked(text: str, start: int, end: int, marks: list[Span]) -> str:
    marked, position = "", start
    for low, high in sorted(marks):
        low, high = max(low, position), min(high, end)
        if low < high:
            marked += text[position:low] + _OPEN + text[low:high].rstrip() + _CLOSE
            position = high
    return marked.replace(_CLOSE + _OPEN, "") + text[position:end]


def _unmarked(marked: str) -> tuple[str, list[Span]]:
    text, found = "", []
    for number, piece in enumerate(marked.split(_OPEN)):
        inside, _, after = piece.partition(_CLOSE)
        if number:
            found.append((len(text), len(text) + len(inside)))
        text += inside + after
    return text, found
