"""Numbers the items of merged lists. Each list goes on counting as its writers did: 1 2 3, 1 1 1, or with gaps."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from gitmem.merge.diff import ThreeWay
from gitmem.merge.lines import BodyLine, LineOrConflict, Ordinal


def renumber(pieces: Iterable[LineOrConflict]) -> Iterator[LineOrConflict]:
    counter = _Counter()
    for piece in pieces:
        if isinstance(piece, BodyLine):
            yield counter.numbered(piece)
        else:
            # Each side counts on from the text above. The text below counts on from ours, which the note keeps.
            other = _Counter(counter.latest, counter.indents)
            yield ThreeWay(piece.base, [*map(counter.numbered, piece.ours)], [*map(other.numbered, piece.theirs)])


class _Counter:
    """Follows the lists that are open at each depth: the last number, and the spaces that its item's text needs."""

    def __init__(self, latest: dict[int, int] | None = None, indents: dict[int, int] | None = None) -> None:
        self.latest, self.indents = latest or {}, indents or {}

    def numbered(self, line: BodyLine) -> BodyLine:
        if not self.latest and not line.ordinal:
            return line
        # A list's first item can share its line with the quote or item around it, and then has that one's rank.
        previous = self.latest.get(line.ordinal.rank) if line.ordinal and line.ordinal.rank == line.rank else None
        self.latest = {rank: number for rank, number in self.latest.items() if rank < line.rank}
        self.indents = {rank: spaces for rank, spaces in self.indents.items() if rank < line.rank}
        if (spaces := sum(self.indents.values())) and line.text.startswith(" "):
            line = replace(line, text=" " * spaces + line.text)
        if not (ordinal := line.ordinal):
            return line
        self.latest[ordinal.rank] = number = _next_number(previous, ordinal)
        written = str(number).zfill(len(ordinal.number) if ordinal.number[0] == "0" else 1)
        # From 9 to 10 the marker grows, and the lines under the item must follow to stay in it.
        self.indents[ordinal.rank] = max(0, len(written) - len(ordinal.number))
        return replace(line, ordinal=ordinal._replace(number=written))


def _next_number(previous: int | None, ordinal: Ordinal) -> int:
    own = int(ordinal.number)
    if previous is None:
        return ordinal.start
    starts_over, repeats, skips = ordinal.step < 0, ordinal.step == 0, ordinal.step > 1
    return own if starts_over or (repeats and own == previous) or (skips and own > previous) else previous + 1
