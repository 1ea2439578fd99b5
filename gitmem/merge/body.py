"""Merges a note's body from the outside in: by section, then by block or item, then by line.

A heading or item that occurs once in all three versions is an anchor. An anchor and the text up to the next one form
a chunk. Each chunk merges by itself, wherever a side has moved it. The result is then audited, and lines whose
meaning it would change become conflicts.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from gitmem.merge.audit import doubtful_lines, has_doubled_addition
from gitmem.merge.diff import ThreeWay, disputed, pick
from gitmem.merge.lines import BLOCK, VERBATIM, BodyLine, LineOrConflict, Lines, groups, place, read_lines, texts
from gitmem.merge.passage import merge_passage, narrowed
from gitmem.merge.result import TextOrConflict, is_clean, joined
from gitmem.merge.similarity import alike, is_distinctive
from gitmem.merge.spacing import join_lines
from gitmem.merge.window import narrow, near_changes


@dataclass
class _Group:
    """A heading, block or item with the lines under it, and the number of the chunk that it merges in."""

    name: Hashable
    lines: Lines
    chunk: int = 0
    anchor: bool = False


def merge_body(bodies: ThreeWay[str], newline: str, appended: bool) -> list[TextOrConflict]:
    if not disputed(*bodies):
        return [pick(*bodies)]
    before, stretches, after = narrow(*bodies)
    read = [read_lines(text, appended) for text in stretches]
    versions = ThreeWay(*(lines for lines, _ in read))
    # The blank lines at either end belong to the note, whichever line ends up next to them.
    top = pick(*(lines[0].gap if lines else blank for lines, blank in read))
    bottom = pick(*(blank if lines else "" for lines, blank in read))

    return [before, *join_lines(_merge_keeping_meaning(versions, newline), top, newline), bottom, after]


def _merge_keeping_meaning(versions: ThreeWay[Lines], newline: str) -> Sequence[LineOrConflict]:
    """While the audit has doubts, contests more: the doubtful lines, then their sections, then all that differs."""
    for whole_sections in (False, True):
        pieces = _merge(versions, 0)
        if not (doubts := _doubts(versions, pieces, newline)):
            return pieces
        for line in _sections_of(doubts, versions) if whole_sections else doubts:
            line.contested = True
    pieces = _merge(versions, 0)
    is_wrong = all(isinstance(piece, BodyLine) for piece in pieces) and _doubts(versions, pieces, newline)
    return narrowed(versions) if is_wrong else pieces


def _sections_of(doubts: Lines, versions: ThreeWay[Lines]) -> Lines:
    """The text, in every version, under the same headings as these lines."""
    sections = [
        (found[0].text if found[0].rank < BLOCK else "", found)
        for lines in versions
        for found in groups(lines, BLOCK - 1)
        if found
    ]
    marked = set(map(id, doubts))
    headings = {heading for heading, lines in sections if not marked.isdisjoint(map(id, lines))}
    return [line for heading, lines in sections if heading in headings for line in lines if line.rank >= BLOCK]


def audit_body(bodies: ThreeWay[str], result: str) -> Literal["doubtful", "doubled"] | None:
    """What may be wrong with a body that was merged by line."""
    if not disputed(*bodies):
        return None
    *read, merged = (read_lines(text)[0] for text in near_changes(*bodies, result))
    versions = ThreeWay(*read)
    if doubtful_lines(versions, (merged, merged), merged):
        return "doubtful"
    return "doubled" if has_doubled_addition(versions, merged) else None


def _doubts(versions: ThreeWay[Lines], pieces: Sequence[LineOrConflict], newline: str) -> Lines:
    """The lines that would lose their meaning, whichever side is kept at the conflicts."""
    parts = list(join_lines(pieces, "", newline))
    ours = read_lines(joined(parts))[0]
    theirs = ours if is_clean(parts) else read_lines(joined(parts, "theirs"))[0]
    return doubtful_lines(versions, (ours, theirs), [piece for piece in pieces if isinstance(piece, BodyLine)])


def _merge(versions: ThreeWay[Lines], outer_rank: int) -> Sequence[LineOrConflict]:
    if not disputed(*versions) and not any(line.contested for lines in versions for line in lines):
        return pick(*versions)
    ranks = (line.rank for lines in versions for line in lines if line.rank > outer_rank)
    rank = min(ranks, default=VERBATIM)
    if rank == VERBATIM or not versions.base:
        return merge_passage(*versions)
    cut = _named_groups(versions, rank)
    for side in cut[1:]:
        _name_reworded_lead_ins(cut.base, side)
    counts = [Counter(group.name for group in found) for found in cut]
    shared = {name for name, count in counts[1].items() if count == 1 == counts[2][name] and name}
    shared -= {group.name for found in cut for group in found if group.lines and group.lines[0].contested}
    anchors = {name for name in shared if counts[0][name] == 1} - _moved_between_lists(cut)
    order = _order(*([group.name for group in found if group.name in anchors] for found in cut))
    numbers = {name: number for number, name in enumerate(order, 1)}
    for found in cut:
        _assign_chunks(found, numbers)
    _pair_additions(cut, {name for name in shared if not counts[0][name]}, versions)
    chunks = zip(*(_chunks(found, len(numbers) + 1) for found in cut), strict=True)
    return [piece for chunk in chunks for piece in _merge(ThreeWay(*chunk), rank)]


def _named_groups(versions: ThreeWay[Lines], rank: int) -> ThreeWay[list[_Group]]:
    """Cuts each version into groups. A group's name is its first line, with its parent or text if that repeats."""
    cut = [groups(lines, rank) for lines in versions]
    counts = [Counter(lines[0].text for lines in found[1:]) for found in cut]

    def name(lines: Lines) -> Hashable:
        first = lines[0]
        parent = first.parent and first.parent.text
        seen = [count[first.text] for count in counts]
        if first.kind in ("list", "numbered") and len(lines) == 1 and max(seen) > 1:
            return parent, first.lead_in_text, first.text
        if first.kind == "fence" or (first.rank >= BLOCK and max(seen) > 1):
            return parent, *texts(lines)
        return first.text if seen == [1, 1, 1] else (parent, first.text)

    return ThreeWay(*([_Group(None, lead), *(_Group(name(lines), lines) for lines in rest)] for lead, *rest in cut))


def _name_reworded_lead_ins(base: list[_Group], side: list[_Group]) -> None:
    """Gives a reworded lead-in its old name. As an anchor, it stays with its list wherever a side moves that."""
    by_line = {id(group.lines[0]): group for group in base[1:] + side[1:]}
    lead_ins = {group.name: by_line.get(id(group.lines[0].lead_in)) for group in base[1:]}
    names = {group.name for group in side}
    for group in side[1:]:
        old, new = lead_ins.get(group.name), by_line.get(id(group.lines[0].lead_in))
        if not old or not new or old.name in names or new.name in lead_ins:
            continue
        if alike(old.lines[0].text, new.lines[0].text):
            new.name = old.name
            names.add(old.name)


def _moved_between_lists(cut: ThreeWay[list[_Group]]) -> set[Hashable]:
    """The items that a side moved below another lead-in. Like a move to another section, that is no reordering."""
    lead_ins = [{group.name: group.lines[0].lead_in_text for group in found[1:]} for found in cut]
    lasting = set.intersection(*({group.lines[0].text for group in found[1:]} for found in cut))
    in_use = set.intersection(*({*each.values()} for each in lead_ins)) - {""}
    found = {name: {each.get(name, "") for each in lead_ins} - {""} for name in lead_ins[0]}
    # The new lead-in may itself be new, if the old one still has its other items.
    return {
        name
        for name, seen in found.items()
        if len(seen & lasting) > 1 or (len(seen) > 1 and lead_ins[0][name] in in_use)
    }


def _order(base: list[Hashable], ours: list[Hashable], theirs: list[Hashable]) -> Iterator[Hashable]:
    """Merges three orders of the same anchors. Where both sides reordered the same stretch, our order wins."""
    positions = {name: at for at, name in enumerate(base)}
    start = reach = 0
    for at, names in enumerate(zip(ours, theirs, strict=True)):
        reach = max(reach, *(positions[name] for name in names))
        if reach == at:
            yield from pick(base[start : at + 1], ours[start : at + 1], theirs[start : at + 1])
            start = at + 1


def _assign_chunks(found: list[_Group], numbers: dict[Hashable, int]) -> None:
    """Puts each group that is no anchor in the last chunk whose anchor it follows.

    An item counts only the anchors of its own list and that list's lead-in, which may have moved together.
    """
    latest = latest_in_list = 0
    for group in found:
        group.anchor = group.name in numbers
        stays_attached = group.lines and (group.lines[0].lead_in or not group.lines[0].opens)
        group.chunk = numbers.get(group.name, latest_in_list if stays_attached else latest)
        latest = max(latest, group.chunk)
        latest_in_list = max(latest_in_list, group.chunk) if stays_attached else group.chunk


def _pair_additions(cut: ThreeWay[list[_Group]], added: set[Hashable], versions: ThreeWay[Lines]) -> None:
    """Where both sides added the same group to one list or section, moves theirs into our chunk so the two merge."""
    if not added:
        return
    ours = {group.name: group for group in cut.ours if group.name in added}
    old, new = Counter(texts(versions.base)), Counter(texts(versions.theirs))
    for group in cut.theirs:
        # A heading put above existing text stays with that text.
        is_new = group.name in added and all(new[line.text] > old[line.text] for line in group.lines)
        if is_new and _are_one_addition(ours[group.name].lines, group.lines):
            group.chunk = ours[group.name].chunk


def _are_one_addition(ours: Lines, theirs: Lines) -> bool:
    return is_distinctive(ours) and place(ours[0]) == place(theirs[0])


def _chunks(found: list[_Group], count: int) -> list[Lines]:
    chunks: list[Lines] = [[] for _ in range(count)]
    for group in sorted(found, key=lambda group: not group.anchor):
        chunks[group.chunk] += group.lines
    return chunks
