"""Brings this clone's proposals and the remote's into agreement. It runs under the vault lock, and uses no network."""

from dataclasses import dataclass, field, replace

from gitmem.proposals import Pending
from gitmem.store import proposals
from gitmem.store.commits import read_commit, write_commit
from gitmem.store.proposals import LEDGER, PROPOSALS, close, closing_message, open_commits, own_commits
from gitmem.store.refs import move_ref, set_ref
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.sync.integrate import join
from gitmem.treemerge.trees import Point, merge_trees


@dataclass
class Sharing:
    repo: Repository
    dropped: set[str] = field(default_factory=set)
    """Commits that were purged from the remote. No proposal may bring them back."""
    received: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def take_ledger(self, theirs: str | None) -> None:
        ours = self.repo.tip(LEDGER)
        if theirs and (tip := join(self.repo, ours, theirs, "Merge closed proposals").commit) != ours:
            move_ref(self.repo, LEDGER, ours, tip, "sync")

    def take(self, remote: dict[str, str], before: dict[str, str]) -> dict[str, str]:
        """Take in the remote's tips, given those that it had before. Returns the tips that it should have."""
        for name, was in before.items():
            if name not in remote or not self.repo.contains(remote[name], was):
                kept = own_commits(self.repo, remote[name]) if name in remote else []
                gone = [commit for commit in own_commits(self.repo, was) if commit not in kept]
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
        tips = [tip for tip in (ours, theirs) if tip and open_commits(repo, tip) and not self._is_purged(tip)]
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
        joined = join(self.repo, tips[0], tips[-1], f"Merge two proposals named {name}")
        self.warnings += [
            f"Two proposals named {name} disagree about {path}. It holds both versions, as a conflict to resolve."
            for path in joined.conflicted
        ]
        return joined.commit

    def _without_closed(self, name: str, tip: str) -> str:
        """Writes that were added to a proposal after someone else closed it start a new one, as copies."""
        repo, late = self.repo, open_commits(self.repo, tip)
        if len(late) == len(own_commits(repo, tip)):
            return tip
        head = repo.tip() or tip
        copy, clean = self._copied(late, head)
        if not clean:  # On its old base, it overwrites nothing unseen: `accept` will name the conflict.
            copy, _ = self._copied(late, repo.merge_base(head, tip) or head)
        close(repo, name, late, closing_message(name, "Its later writes were carried to a new proposal."))
        self.warnings.append(f"The proposal {name} was closed elsewhere. The writes added since are a new {name}.")
        return copy

    def _copied(self, commits: list[str], tip: str) -> tuple[str, bool]:
        repo, clean = self.repo, True
        for commit in (read_commit(repo, each) for each in commits):
            if len(commit.parents) == 1:
                base, onto, write = (Point.at(repo, each) for each in (commit.parents[0], tip, commit.id))
                merged = merge_trees(repo, base, onto, write, "other")
                block = (*commit.message.trailers, (proposals.REPEATS, commit.id))
                tip = write_commit(repo, merged.tree, [tip], replace(commit.message, trailers=block), commit.author)
                clean &= not merged.clashes
        return tip, clean

    def _is_purged(self, tip: str | None) -> bool:
        return bool(tip and self.dropped and self.dropped.intersection(own_commits(self.repo, tip)))
