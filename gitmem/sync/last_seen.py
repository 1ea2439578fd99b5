"""What this clone has seen on a remote, kept apart from the tracking refs, which any `git fetch` overwrites.

It tells history that was removed there from history that was never pushed, so that a sync cannot undo a purge.
Call the `note_` methods with the vault locked.
"""

import hashlib

from gitmem.store.ancestry import commits_between, former_tips
from gitmem.store.commits import read_commit
from gitmem.store.refs import set_ref
from gitmem.store.repository import Repository
from gitmem.sync.upstream import Upstream, url_of


class LastSeen:
    """Remembers where the remote's branches were at the last sync, in order to notice when history is rewritten."""

    def __init__(self, repo: Repository, upstream: Upstream) -> None:
        self._repo, self._upstream = repo, upstream
        self._seen = f"refs/gitmem/seen/{upstream}"
        self._shared = f"refs/gitmem/shared/{upstream.remote}/"
        self._address_key = f"remote.{upstream.remote}.gitmemaddress"
        self._dropped_key = f"branch.{repo.branch()}.gitmemdropped"
        self._address = hashlib.sha256(repr(upstream.url or url_of(repo, upstream.remote)).encode()).hexdigest()[:12]
        self.moved = bool(upstream.url) or repo.settings.get(self._address_key) not in ("", self._address)
        """Whether the remote has a new address. What is missing there was then never deleted."""
        tracked = repo.refs(f"refs/remotes/{upstream.remote}/{upstream.proposals}")
        self.proposals = {} if self.moved else tracked | repo.refs(self._shared)
        """The tips that proposals last had there."""

    @property
    def synced(self) -> str | None:
        """The branch's tip at the last sync, which this clone then had too."""
        return self._repo.tip(self._seen)

    def tips(self) -> list[str]:
        """Where the branch has been: at the last sync, and at each plain fetch or push since."""
        known = [*self.recent_tips(), *self._dropped_before()]
        return [tip for tip in dict.fromkeys(known) if self._repo.has(tip)]

    def recent_tips(self) -> list[str]:
        """Those of `tips` that are not known to be dropped."""
        return [*filter(None, [self.synced]), *former_tips(self._repo, self._upstream.tracking, self.synced)]

    def dropped(self, tip: str | None) -> set[str]:
        """The commits that the remote branch once had, and that this tip lacks."""
        return set() if tip is None and self.moved else set(commits_between(self._repo, self.tips(), [tip]))

    def note_branch(self, tip: str | None, dropped: set[str]) -> None:
        """Remembers the remote's tip.

        Of dropped history it keeps only the first ids, so that git can delete the rest.
        """
        repo = self._repo
        first = [commit for commit in dropped if dropped.isdisjoint(read_commit(repo, commit).parents)]
        wanted = {
            self._dropped_key: " ".join(sorted({*first, *self._dropped_before()})),
            self._address_key: self._address,
        }
        for key in [key for key, value in wanted.items() if repo.settings.get(key) != value]:
            repo.settings.set(key, wanted[key])
        for ref in (self._seen, self._upstream.tracking):
            set_ref(repo, ref, tip)
        self.moved = False

    def note_proposals(self, tips: dict[str, str]) -> None:
        for name in {*tips, *self._repo.refs(self._shared)}:
            set_ref(self._repo, self._shared + name, tips.get(name))
        self.proposals = dict(tips)

    def _dropped_before(self) -> list[str]:
        return self._repo.settings.get(self._dropped_key).split()
