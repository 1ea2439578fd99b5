"""Syncs proposals. A proposal's branch on the remote only grows, or is deleted once the proposal is closed."""

from collections.abc import Mapping
from functools import cache, partial

from gitmem.proposals import Pending, copy_writes
from gitmem.store import proposals
from gitmem.store.commits import read_commit
from gitmem.store.proposals import LEDGER, LEDGER_BRANCH, PROPOSALS, close, closing_message, is_listed, own_commits
from gitmem.store.refs import move_ref, set_ref
from gitmem.store.remote import Pushed, Remote
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.sync.integrate import combine
from gitmem.sync.last_seen import LastSeen
from gitmem.sync.upstream import Upstream, is_only_branch
from gitmem.values import PROJECT_BRANCH
from gitmem.workspace.workspace import Workspace


class ProposalSync:
    """The part of a sync that receives proposals, and sends those that the remote lacks."""

    def __init__(self, workspace: Workspace, upstream: Upstream, remote: Remote, last_seen: LastSeen) -> None:
        self._workspace, self._repo, self._upstream = workspace, workspace.repo, upstream
        self._remote, self._last_seen, self._prefix = remote, last_seen, upstream.proposals
        self.received: list[str] = []
        self.sent: list[str] = []

    def travels(self) -> bool:
        """Whether proposals are synced.

        They are compared with HEAD, so they are not while a side branch is checked out.
        """
        repo, branch = self._repo, self._upstream.branch
        if proposals.is_proposal(repo.head_ref()):
            return False
        default = self._remote.default_branch()
        return branch in (default, "main", "master", PROJECT_BRANCH) or is_only_branch(repo)

    def receive(self, dropped: set[str]) -> dict[str, str]:
        """Take in what was fetched, and return the tips that the remote should have. Call with the vault locked."""
        fetched = self._repo.refs(self._remote.tracking(self._prefix))
        theirs = {name: tip for name, tip in fetched.items() if "/" not in name}
        merge = ProposalMerge(self._repo, dropped)
        merge.take_ledger(self._repo.tip(self._remote.tracking(LEDGER_BRANCH)))
        wanted = merge.take(theirs, {name: tip for name, tip in self._last_seen.proposals.items() if "/" not in name})
        self._last_seen.note_proposals(theirs)
        self.received += merge.received
        self._workspace.notices += merge.warnings
        return wanted

    def send(self, wanted: dict[str, str]) -> Pushed:
        """Pushes the proposals. The ledger goes first, so that other clones can learn why a branch was deleted."""
        if (pushed := self._send_ledger()).refused or (pushed := self._delete_closed(wanted)).lost_race:
            return pushed
        new = {name: tip for name, tip in wanted.items() if self._last_seen.proposals.get(name) != tip}
        for name in [name for name in new if self._prefix + name in pushed.refused]:
            del new[name]
            self._workspace.notices.append(
                f"The proposal {name} was not pushed: the remote will not delete a closed one of that name."
                f" Give it another: git branch -m {proposals.PREFIX}{name} {proposals.PREFIX}NEW"
            )
        pushed = self._remote.push({self._prefix + name: tip for name, tip in new.items()})
        self.sent += self._note(new, pushed)
        return pushed

    def _send_ledger(self) -> Pushed:
        ledger, tracking = self._repo.tip(LEDGER), self._remote.tracking(LEDGER_BRANCH)
        pushed = self._remote.push({LEDGER_BRANCH: ledger} if ledger and ledger != self._repo.tip(tracking) else {})
        if not pushed.refused and ledger != self._repo.tip(tracking):
            with self._workspace.locked():
                set_ref(self._repo, tracking, ledger)
        return pushed

    def _delete_closed(self, wanted: dict[str, str]) -> Pushed:
        closed = {
            name: tip
            for name, tip in self._last_seen.proposals.items()
            if not (name in wanted and self._repo.contains(wanted[name], tip))
        }
        deleted = self._remote.delete({self._prefix + name: tip for name, tip in closed.items()})
        self._note(dict.fromkeys(closed), deleted)
        return deleted

    def _note(self, tips: Mapping[str, str | None], pushed: Pushed) -> list[str]:
        """Remembers the proposals that the remote accepted, and returns their names."""
        taken = {name: tip for name, tip in tips.items() if self._prefix + name not in pushed.refused}
        if not taken:
            return []
        with self._workspace.locked():
            for name, tip in taken.items():
                set_ref(self._repo, self._remote.tracking(self._prefix + name), tip)
            self._last_seen.note_proposals(
                {name: tip for name, tip in (self._last_seen.proposals | taken).items() if tip}
            )
        return list(taken)


class ProposalMerge:
    """Merges the remote's proposals and ledger into this clone's. HEAD must not move meanwhile."""

    def __init__(self, repo: Repository, dropped: set[str]) -> None:
        """`dropped` has the commits that were purged from the remote. No proposal may bring them back."""
        self.repo, self.dropped = repo, dropped
        self.received: list[str] = []
        self.warnings: list[str] = []
        self._own = cache(partial(own_commits, repo))

    def take_ledger(self, theirs: str | None) -> None:
        ours = self.repo.tip(LEDGER)
        if theirs and (tip := combine(self.repo, ours, theirs, "Merge closed proposals").commit) != ours:
            move_ref(self.repo, LEDGER, ours, tip, "sync")

    def take(self, remote: dict[str, str], before: dict[str, str]) -> dict[str, str]:
        """Take in the remote's tips, given those that it had before. Returns the tips that it should have."""
        for name, was in before.items():
            if name not in remote or not self.repo.contains(remote[name], was):
                kept = self._own(remote[name]) if name in remote else []
                gone = [commit for commit in self._own(was) if commit not in kept]
                close(self.repo, name, gone, closing_message(name, "Its branch was deleted on the remote."))
        local = proposals.branches(self.repo)
        wanted = {}
        for name in sorted({*local, *remote}):
            if self._is_purged(remote.get(name)):
                self.warnings.append(f"The remote's proposal {name} still has the replaced history. Delete it there.")
                wanted[name] = remote[name]
            elif tip := self._agree(name, local.get(name), remote.get(name)):
                wanted[name] = tip
        return wanted

    def _agree(self, name: str, ours: str | None, theirs: str | None) -> str | None:
        repo = self.repo
        if ours and self._is_purged(ours):
            backup = f"before-restart-{name}-{ours[:7]}"
            set_ref(repo, f"refs/heads/{backup}", ours)
            self.warnings.append(f"The proposal {name} stood on the replaced history; it is now the branch {backup}.")
        tips = [tip for tip in (ours, theirs) if tip and self._open(tip) and not self._is_purged(tip)]
        tip = self._without_closed(name, self._merged(name, tips)) if tips else None
        if tip and not (found := Pending(repo, name, tip, Tree(repo, repo.tip()))).is_open:
            close(repo, name, found.commits, closing_message(name, "The vault has all that it proposed."))
            tip = None
        if tip is None:
            set_ref(repo, PROPOSALS + name, None)
        elif tip != ours:
            move_ref(repo, PROPOSALS + name, ours, tip, "sync")
            self.received += [name] if theirs in tips else []
        return tip

    def _merged(self, name: str, tips: list[str]) -> str:
        merged = combine(self.repo, tips[0], tips[-1], f"Merge two proposals named {name}")
        self.warnings += [
            f"Two proposals named {name} disagree about {path}. It holds both versions, as a conflict to resolve."
            for path in merged.conflicted
        ]
        return merged.commit

    def _without_closed(self, name: str, tip: str) -> str:
        """Copies the writes added after someone else closed a proposal into a new one, and returns its tip."""
        repo, late = self.repo, self._open(tip)
        if late == self._own(tip):
            return tip
        head = repo.tip() or tip
        copy, clean = copy_writes(repo, writes := [read_commit(repo, each) for each in late], head)
        if not clean:  # On its old base, it overwrites nothing unseen: `accept` will name the conflict.
            copy, _ = copy_writes(repo, writes, repo.merge_base(head, tip) or head)
        close(repo, name, late, closing_message(name, "Its later writes were carried to a new proposal."))
        self.warnings.append(f"The proposal {name} was closed elsewhere. The writes added since are a new {name}.")
        return copy

    def _is_purged(self, tip: str | None) -> bool:
        return bool(tip and self.dropped and self.dropped.intersection(self._own(tip)))

    def _open(self, tip: str) -> list[str]:
        return [commit for commit in self._own(tip) if not is_listed(self.repo, commit)]
