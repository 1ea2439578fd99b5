"""Lays out a note's neighbourhood. Nodes stand in rows and the surplus is counted, so none ever covers another."""

import unicodedata
from dataclasses import dataclass
from typing import Literal, NamedTuple

Kind = Literal["centre", "note", "superseded", "stale", "concept", "more"]

_MOST_A_SIDE = 9
_ROW, _HEIGHT = 38, 28
_LETTER = 6.9  # The width of a Latin letter of a label, on the wide side.


class PictureNode(NamedTuple):
    label: str
    href: str | None
    kind: Kind


class Box(NamedTuple):
    node: PictureNode
    text: str
    x: int
    y: int
    width: int
    height: int = _HEIGHT


class Arrow(NamedTuple):
    path: str
    kind: Kind


@dataclass(frozen=True)
class Picture:
    width: int
    height: int
    boxes: list[Box]
    arrows: list[Arrow]


def capped(nodes: list[PictureNode], rest: str) -> list[PictureNode]:
    """One side's nodes; `rest` is where all of them are listed."""
    if len(nodes) <= _MOST_A_SIDE:
        return nodes
    return [*nodes[: _MOST_A_SIDE - 1], PictureNode(f"and {len(nodes) - _MOST_A_SIDE + 1:,} more", rest, "more")]


def wide(centre: PictureNode, incoming: list[PictureNode], outgoing: list[PictureNode]) -> Picture:
    """What links here is on the left, and what it links to on the right."""
    side, gap, core = 204, 62, 176
    height = max(len(incoming), len(outgoing), 1) * _ROW
    middle = _box(centre, 1 + (side + gap) * bool(incoming), (height - _HEIGHT) // 2, core)

    def column(nodes: list[PictureNode], x: int) -> list[Box]:
        top = (height - len(nodes) * _ROW + _ROW - _HEIGHT) // 2
        return [_box(node, x, top + place * _ROW, side) for place, node in enumerate(nodes)]

    left, right = column(incoming, 1), column(outgoing, middle.x + core + gap)
    arrows = [_across(box, middle, box.node.kind) for box in left]
    arrows += (_across(middle, box, box.node.kind) for box in right)
    width = middle.x + core + (side + gap) * bool(outgoing) + 1
    return Picture(width, height, [*left, middle, *right], arrows)


def narrow(centre: PictureNode, incoming: list[PictureNode], outgoing: list[PictureNode]) -> Picture:
    """For a phone: what links here is above, and what it links to below."""
    width, indent, stem, gap = 320, 52, 22, 12
    above = [_box(node, indent, 1 + place * _ROW, width - indent - 1) for place, node in enumerate(incoming)]
    middle = _box(centre, 1, 1 + len(above) * _ROW + gap * bool(above), width - indent - 1)
    top = middle.y + _ROW + gap
    below = [_box(node, indent, top + place * _ROW, width - indent - 1) for place, node in enumerate(outgoing)]
    arrows = [Arrow(f"M{indent} {_mid(box)}H{stem + 12}q-12 0 -12 12V{middle.y - 2}", box.node.kind) for box in above]
    arrows += (
        Arrow(f"M{stem} {middle.y + _HEIGHT}V{_mid(box) - 12}q0 12 12 12H{indent - 2}", box.node.kind) for box in below
    )
    return Picture(width, (below or [middle])[-1].y + _HEIGHT + 1, [*above, middle, *below], arrows)


def _across(start: Box, end: Box, kind: Kind) -> Arrow:
    left, right = start.x + start.width, end.x - 2
    bend = (left + right - 8) // 2
    return Arrow(f"M{left} {_mid(start)}C{bend} {_mid(start)} {bend} {_mid(end)} {right - 8} {_mid(end)}H{right}", kind)


def _mid(box: Box) -> int:
    return box.y + _HEIGHT // 2


def _box(node: PictureNode, x: int, y: int, width: int) -> Box:
    room = (width - 24) / _LETTER
    for length, letter in enumerate(node.label):
        is_wide = unicodedata.east_asian_width(letter) in "WF"
        room -= 1.9 if is_wide else 1.6 if letter in "MWmw@" else 1.25 if letter.isupper() else 0.95
        if room < 0:
            return Box(node, node.label[: length - 1].rstrip() + "…", x, y, width)
    return Box(node, node.label, x, y, width)
