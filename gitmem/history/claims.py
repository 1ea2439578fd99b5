"""Works out from history's events which supersession claims hold at its tip. The latest event decides."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from gitmem.index.events import SupersessionEvent
from gitmem.markdown.supersession import Pair


@dataclass(eq=False)
class Claim:
    old: str
    new: str
    commit: str | None
    """The commit that made it; None while it is only on disk."""


def replay(events: Iterable[tuple[str, SupersessionEvent]]) -> list[Claim]:
    """The claims that hold, oldest first."""
    ledger = _Ledger()
    for commit, (kind, old, new) in events:
        if kind in ("claim", "copy"):
            ledger.begin(old, new, commit)
        elif kind == "move":
            ledger.move(old, new)
        elif kind == "uncopy":
            ledger.end(ledger.known_as((old, new)))
        else:
            ledger.end([claim for claim in ledger.by_path[old] if kind == "delete" or claim.old == old])
    return list(ledger.names)


class _Ledger:
    """The claims that hold so far in a replay, with the names that their notes have had."""

    def __init__(self) -> None:
        # A move by hand leaves the other note's copy as it was, so a claim answers to every name it has had.
        self.names: dict[Claim, tuple[set[str], set[str]]] = {}
        self.by_path: defaultdict[str, list[Claim]] = defaultdict(list)

    def begin(self, old: str, new: str, commit: str) -> None:
        if old != new and not any((claim.old, claim.new) == (old, new) for claim in self.by_path[old]):
            claim = Claim(old, new, commit)
            self.names[claim] = ({old}, {new})
            self.by_path[old].append(claim)
            self.by_path[new].append(claim)

    def move(self, source: str, target: str) -> None:
        for claim in self.by_path.pop(source, []):
            if claim.old == source:
                claim.old = target
            else:
                claim.new = target
            self.names[claim][0].add(claim.old)
            self.names[claim][1].add(claim.new)
            self.by_path[target].append(claim)

    def known_as(self, pair: Pair) -> list[Claim]:
        near = {*self.by_path[pair[0]], *self.by_path[pair[1]]}
        return [claim for claim in near if pair[0] in self.names[claim][0] and pair[1] in self.names[claim][1]]

    def end(self, claims: list[Claim]) -> None:
        for claim in dict.fromkeys(claims):
            del self.names[claim]
            self.by_path[claim.old].remove(claim)
            self.by_path[claim.new].remove(claim)
