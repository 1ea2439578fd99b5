"""Which note supersedes which: history's claims, amended by whatever the files say that is not yet committed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from gitmem.history.claims import Claim
from gitmem.markdown.supersession import Copies, Pair
from gitmem.store.repository import blob_id
from gitmem.store.snapshot import Snapshot, Tree


class Supersession:
    """Answers questions about supersession. It reads only the notes concerned, so a large vault costs no more."""

    def __init__(self, recorded: Iterable[Claim], committed: Tree, files: Snapshot) -> None:
        self.recorded = list(recorded)
        """What history says, including claims whose notes are missing."""
        self.candidates = {claim.old for claim in self.recorded}
        """The notes that history says are superseded. Any other can be so only by its own `superseded_by`."""
        self.reinstated: set[str] = set()
        """The notes whose supersession a draft is ending."""
        self._committed = committed
        self._files = files
        self._near: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in self.recorded:
            self._near[claim.old].append(claim)
            self._near[claim.new].append(claim)

    def around(self, path: str) -> list[Claim]:
        """The claims that hold and name this note on either side, oldest first."""
        added, removed = self._uncommitted(path)
        claims = {
            (claim.old, claim.new): claim
            for claim in self._near.get(path, [])
            if claim.old not in self.reinstated
            and (claim.old, claim.new) not in removed | self._uncommitted(_partner(claim, path))[1]
        }
        for old, new in sorted(added - claims.keys()):
            claims[old, new] = Claim(old, new, None)
        exists = self._files.exists
        return [claim for (old, new), claim in claims.items() if old != new and exists(old) and exists(new)]

    def successors(self, path: str) -> list[str]:
        """The notes that directly supersede this one. Only a merge can give it more than one."""
        return [claim.new for claim in self.around(path) if claim.old == path]

    def successor(self, path: str) -> str | None:
        return next(reversed(self.successors(path)), None)

    def predecessors(self, path: str) -> list[str]:
        return [claim.old for claim in self.around(path) if claim.new == path]

    def onward(self, path: str) -> list[str]:
        """The note, then each successor in turn. A cycle, which only a merge can make, is followed once."""
        chain = {path: None}
        while (following := self.successor(path)) and following not in chain:
            chain[path := following] = None
        return list(chain)

    def current(self, path: str) -> str:
        """The newest note of a note's chain, which is not superseded."""
        return self.onward(path)[-1]

    def _uncommitted(self, path: str) -> tuple[set[Pair], set[Pair]]:
        """The claims that a note's frontmatter has gained, and those that it has lost, since it was committed."""
        data = self._files.read(path)
        if data is None or blob_id(data) == self._committed.blob(path):
            return set(), set()
        before, after = (Copies.of(version).pairs(path) for version in (self._committed.read(path), data))
        return after - before, before - after


def _partner(claim: Claim, path: str) -> str:
    return claim.new if claim.old == path else claim.old


class StatedSupersession(Supersession):
    """Supersession as a reader sees it: a note whose status names a successor counts too. Guards do not use this."""

    def __init__(self, recorded: Iterable[Claim], committed: Tree, files: Snapshot, stated: Mapping[str, str]) -> None:
        super().__init__(recorded, committed, files)
        self.candidates.update(stated)
        self._stated: defaultdict[str, list[Claim]] = defaultdict(list)
        for claim in (Claim(old, new, None) for old, new in stated.items()):
            self._stated[claim.old].append(claim)
            self._stated[claim.new].append(claim)

    def around(self, path: str) -> list[Claim]:
        recorded = super().around
        # What history records about a note wins over what its status says.
        stated = [
            claim
            for claim in self._stated.get(path, [])
            if not any(other.old in (claim.old, claim.new) for other in recorded(claim.old))
        ]
        return recorded(path) + stated


class DraftClaims(Supersession):
    """Supersession as it will be once a draft is committed."""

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
        """Updates the claims for moved notes. Returns whether any of those notes has had a claim."""
        moving = {targets[source]: self._near.pop(source) for source in targets if source in self._near}
        for claim in {claim for claims in moving.values() for claim in claims}:
            claim.old, claim.new = targets.get(claim.old, claim.old), targets.get(claim.new, claim.new)
            self.candidates.add(claim.old)
        for target, claims in moving.items():
            self._near[target] += claims
            self._ended.difference_update((claim.old, claim.new) for claim in claims)
        return bool(moving)
