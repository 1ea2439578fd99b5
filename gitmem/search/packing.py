"""Fitting notes into a budget, best first. A note is cut so that one long match does not crowd out the others."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from gitmem.search.budget import Cut, Sections, tokens
from gitmem.search.bundle import Omitted, Reason, Recalled, note_text

_LEAST_EXCERPT = 40  # tokens; less says nothing
_MOST_NAMED_SECTIONS = 20


@dataclass(frozen=True)
class Candidate:
    note: Recalled  # whole
    sections: Callable[[], Sections]


def pack(candidates: list[Candidate], room: int) -> tuple[list[Recalled], list[Omitted]]:
    """The notes whose Markdown together takes at most `room` tokens, and what was left out."""
    everything = room
    costs = [_cost(candidate.note, room) for candidate in candidates]
    waiting = sum(costs)
    kept: list[Recalled] = []
    omitted: list[Omitted] = []
    for candidate, cost in zip(candidates, costs, strict=True):
        waiting -= cost
        note, share = candidate.note, max(room // 2, room - waiting)
        cut = None if cost <= share else _cut(candidate, share, room, everything)
        if cut and (cut.dropped or cost > room or len(cut.content) < len(note.content) * 0.8):
            note = replace(note, content=cut.content, is_cut=True, sections=cut.kept)
            cost = tokens(note_text(note))
        if cost > room:
            size = len(candidate.note.content) // 4 + 1
            omitted.append(_omitted(note, "budget", f"It needs about {max(size, cost):,} tokens."))
            continue
        kept.append(note)
        room -= cost
        if cut and note.is_cut:
            missing = cut.dropped[:_MOST_NAMED_SECTIONS]
            omitted.append(replace(_omitted(note, "cut", "Only part of it is here."), sections=missing))
    return kept, omitted


def _cost(note: Recalled, room: int) -> int:
    """A note's tokens. For one that is plainly too long, just more than `room`, which saves counting."""
    return room + 1 if len(note.content) > 8 * room else tokens(note_text(note))


def _cut(candidate: Candidate, share: int, room: int, everything: int) -> Cut | None:
    header = tokens(note_text(replace(candidate.note, content="", is_cut=True))) + 2
    if room - header < 10:
        return None
    sections = candidate.sections()
    cut = sections.cut(share - header, room - header)
    if cut is None and share - header >= _LEAST_EXCERPT and not sections.best_fits(everything - header):
        return sections.excerpt(share - header)
    return cut


def _omitted(note: Recalled, reason: Reason, detail: str) -> Omitted:
    return Omitted(path=note.path, uri=note.uri, scope=note.scope, reason=reason, detail=detail)
