"""Supersession as a draft leaves it: history's claims, less those that it ends, with those that it makes."""

from collections.abc import Iterable, Mapping

from gitmem.history.claims import Claim
from gitmem.history.supersession import Supersession
from gitmem.index.events import Pair
from gitmem.store.snapshot import Snapshot, Tree


class DraftClaims(Supersession):
    def __init__(self, recorded: Iterable[Claim], committed: Tree, files: Snapshot) -> None:
        super().__init__(recorded, committed, files)
        self.made: dict[Claim, str | None] = {}
        """The draft's own claims, each with the old note's checksum."""
        self._ended: set[Pair] = set()

    def around(self, path: str) -> list[Claim]:
        found = {(claim.old, claim.new): claim for claim in super().around(path)}
        found |= {(claim.old, claim.new): claim for claim in self._near.get(path, []) if claim in self.made}
        return [claim for pair, claim in found.items() if pair not in self._ended]

    def begin(self, old: str, new: str, checksum: str | None) -> None:
        self.end(old, new)
        self._ended.remove((old, new))
        claim = Claim(old, new, None)
        self.made[claim] = checksum
        self.candidates.add(old)
        self._near[old].append(claim)
        self._near[new].append(claim)

    def end(self, old: str, new: str) -> None:
        self._ended.add((old, new))
        for claim in [claim for claim in self._near[old] if (claim.old, claim.new) == (old, new)]:
            self.made.pop(claim, None)
            self._near[old].remove(claim)
            self._near[new].remove(claim)

    def move(self, targets: Mapping[str, str]) -> bool:
        """Claims follow their notes. Says whether any of these notes has had one."""
        moving = {targets[source]: self._near.pop(source) for source in targets if source in self._near}
        for claim in {claim for claims in moving.values() for claim in claims}:
            claim.old, claim.new = targets.get(claim.old, claim.old), targets.get(claim.new, claim.new)
            self.candidates.add(claim.old)
        for target, claims in moving.items():
            self._near[target] += claims
            self._ended.difference_update((claim.old, claim.new) for claim in claims)
        return bool(moving)
