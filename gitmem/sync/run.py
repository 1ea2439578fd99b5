"""One sync: fetch, commit hand edits, merge, push, and again if someone else pushed first.

Each step leaves a whole, usable vault.
"""

import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field

from gitmem.commit.checkout import check_out
from gitmem.commit.publish import Published
from gitmem.commit.transaction import despite_races
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.cache import despite_cache_resets
from gitmem.policy.findings import Finding
from gitmem.store.ancestry import commits_between
from gitmem.store.file_lock import exclusive
from gitmem.store.locks import VAULT_WAIT_SECONDS
from gitmem.store.network import Deadline
from gitmem.store.proposals import LEDGER_BRANCH
from gitmem.store.refs import set_ref
from gitmem.store.remote import Pushed, Remote
from gitmem.store.replay_journal import replaying
from gitmem.store.snapshot import Tree
from gitmem.store.trees import compare_commits
from gitmem.sync import integrate
from gitmem.sync.arrivals import Arrivals
from gitmem.sync.clashes import note_clashes, record_clashes
from gitmem.sync.integrate import Integrated, Merge
from gitmem.sync.last_seen import LastSeen
from gitmem.sync.local import commit_hand_edits, move_records, preview_hand_edits
from gitmem.sync.private import keep_private
from gitmem.sync.proposals import ProposalSync
from gitmem.sync.rebase import Rebased
from gitmem.sync.upstream import Upstream, save, url_of
from gitmem.sync.warnings import lifted_rules, returning_commits, review_incoming
from gitmem.values import CONFIG_FILE, PROJECT_BRANCH, Actor
from gitmem.workspace.workspace import Workspace

CLONED_EMPTY = "gitmem.clonedempty"
"""Set in the clone of an empty remote: whatever a teammate pushes there first is meant to be joined."""

# A lost race means that someone else got through, so it is worth many tries; a remote that stands still is not.
_ROUNDS, _ROUNDS_AT_ONE_TIP = 100, 8
_LONGEST_PAUSE_SECONDS = 2


@dataclass(frozen=True)
class SyncOptions:
    deadline: Deadline = field(default_factory=Deadline)
    join: bool = False
    restart: bool = False
    request: Request = field(default_factory=lambda: Request("sync", Actor()))


@dataclass
class SyncOutcome:
    """What all the rounds of a sync did together."""

    pulled: int = 0
    pushed: int = 0
    captured: list[str] = field(default_factory=list)
    refused: list[Finding] = field(default_factory=list)
    paths: set[str] = field(default_factory=set)
    """The files that the remote's commits changed here."""
    arrivals: Arrivals = field(default_factory=Arrivals)
    conflicted: list[str] = field(default_factory=list)


class Sync:
    """One sync of a vault. Warnings go to the workspace's notices, so that they outlive a push that fails."""

    def __init__(self, workspace: Workspace, upstream: Upstream, options: SyncOptions) -> None:
        self.workspace, self.repo, self.upstream, self.options = workspace, workspace.repo, upstream, options
        self.remote = Remote(self.repo, upstream.remote, upstream.url or upstream.remote, options.deadline)
        self.last_seen = LastSeen(self.repo, upstream)
        self.proposals = ProposalSync(workspace, upstream, self.remote, self.last_seen)
        self.outcome = SyncOutcome()
        self._merged: Merge | None = None

    def run(self) -> str | None:
        """Fetches, integrates and pushes until the push succeeds. Returns the commit that both sides then have."""
        tips: Counter[str | None] = Counter()
        while True:
            started = time.monotonic()
            try:
                tips[theirs := self._fetch()] += 1
            except GitmemError:
                with locked(self.workspace, self.options.deadline):
                    self._commit_local(self.repo.tip(self.upstream.tracking))
                raise
            if not url_of(self.repo, self.upstream.remote):
                save(self.repo, self.upstream)  # A new address replaces an old one only once it has proved right.
            if not (pushed := self._round(theirs)).refused:
                return self.repo.tip(self.upstream.tracking)
            if not pushed.lost_race or tips.total() == _ROUNDS or tips[theirs] == _ROUNDS_AT_ONE_TIP:
                raise _refusal(pushed, self.upstream)
            # The losers of a race would otherwise all run the next one in step.
            pause = random.uniform(0, min(tips.total(), 3) * (time.monotonic() - started))
            time.sleep(min(pause, _LONGEST_PAUSE_SECONDS, self.options.deadline.left(pause)))

    def begin(self) -> None:
        """In a new clone: note where the remote is, and take its proposals."""
        repo = self.repo
        if self.upstream.branch == PROJECT_BRANCH:  # Only that branch was cloned.
            self._fetch()
        with locked(self.workspace, Deadline()):
            self.last_seen.note_branch(repo.tip(self.upstream.tracking), set())
            self.proposals.receive(set())

    def preview(self) -> tuple[str | None, str | None]:
        """Fetch, and fill in the outcome. Returns the commit with the hand edits, and the one that would follow it."""
        theirs = self._fetch()
        with locked(self.workspace, self.options.deadline):
            captured, local = preview_hand_edits(self.workspace, self.options.request)
        self._note_capture(captured)
        integrated = self._integrated(local, theirs, self.last_seen.dropped(theirs))
        self.workspace.notices += returning_commits(self.repo, local, theirs, self.last_seen.synced)
        self._note_incoming(local, theirs, integrated)
        tip = integrated.commit if integrated else local
        self.outcome.pushed = len(commits_between(self.repo, [tip], [theirs]))
        return local, tip

    def _fetch(self) -> str | None:
        return self.remote.fetch(self.upstream.branch, self.upstream.proposals + "*", LEDGER_BRANCH + "*")

    def _round(self, theirs: str | None) -> Pushed:
        dropped = self.last_seen.dropped(theirs)
        with locked(self.workspace, self.options.deadline):
            self._commit_local(theirs)  # After the fetch, so that what is saved during it is merged like the rest.
            tip = despite_races(lambda: self._merge(theirs, dropped))
            save(self.repo, self.upstream)
            self.last_seen.note_branch(theirs, dropped)
            wanted = despite_races(lambda: self.proposals.receive(dropped)) if self.proposals.travels() else None
        if tip and tip != theirs:
            if (pushed := self.remote.push({self.upstream.branch: tip})).refused:
                return pushed
            self.outcome.pushed += len(commits_between(self.repo, [tip], [theirs]))
            self.workspace.notices += lifted_rules(self.repo, theirs, tip, "This sync sent")
            with self.workspace.locked():
                self.last_seen.note_branch(tip, set())
        return Pushed({}, "") if wanted is None else self.proposals.send(wanted)

    def _commit_local(self, theirs: str | None) -> None:
        workspace, head = self.workspace, self.repo.tip()
        if head and theirs:
            before = [self.repo.merge_base(head, theirs) or head, *self.last_seen.recent_tips()]
            workspace.notices += keep_private(self.repo, before, theirs)
        self._note_capture(commit_hand_edits(workspace, self.options.request))
        self.outcome.conflicted += record_clashes(workspace)
        move_records(workspace)

    def _merge(self, theirs: str | None, dropped: set[str]) -> str | None:
        local = self.repo.tip()
        integrated = self._integrated(local, theirs, dropped)
        returning = list(returning_commits(self.repo, local, theirs, self.last_seen.synced))
        if integrated and integrated.commit != local:
            self._check_out(local, integrated)
        self.workspace.notices += returning
        self._note_incoming(local, theirs, integrated)
        return integrated.commit if integrated else local

    def _check_out(self, local: str | None, integrated: Integrated) -> None:
        workspace, repo, tip = self.workspace, self.repo, integrated.commit
        if local and not (integrated.rebased or repo.contains(tip, local)):
            set_ref(repo, f"refs/heads/{_backup(local)}", local)
            workspace.notices.append(
                f"The old history is on a branch here. Never push it; to drop it: git branch -D {_backup(local)}"
            )
        note_clashes(workspace, local, tip)
        rebased = integrated.rebased or Rebased(tip)
        with replaying(repo, tip, rebased.copies, rebased.proposals):
            workspace.notices += check_out(workspace, local, tip, f"sync with {self.upstream}")
        if self._merged and not repo.contains(tip, self._merged.tip):  # Its conflicts went with it.
            for path in self._merged.conflicted:
                self.outcome.conflicted.remove(path)
            self._merged = None
        self._merged = integrated.merge or self._merged

    def _integrated(self, local: str | None, theirs: str | None, dropped: set[str]) -> Integrated | None:
        repo = self.repo
        if local and dropped and dropped.intersection(commits_between(repo, [local], [theirs])):
            if not (self.options.restart and theirs):
                raise _replaced(self.upstream, self.repo.branch() or "HEAD", gone=theirs is None)
            integrated = integrate.restart(repo, local, theirs, self.last_seen.tips(), _backup(local))
        elif theirs is None:
            return None
        else:
            if local and not repo.merge_base(local, theirs):
                self._require_joining(theirs)
            integrated = despite_cache_resets(lambda: self._combined(local, theirs))
        if Tree(repo, integrated.commit).entry(CONFIG_FILE) != Tree(repo, local).entry(CONFIG_FILE):
            integrate.require_usable(repo, integrated.commit)
        return integrated

    def _combined(self, local: str | None, theirs: str) -> Integrated:
        workspace, repo = self.workspace, self.repo
        message = f"Merge local changes into {self.upstream}", self.options.request.message
        if (
            local
            and self._merged
            and (again := integrate.merge_again(workspace, self._merged, local, theirs, *message))
        ):
            return again
        no_ff = local is not None and integrate.ends_in_pull(repo, local, theirs)
        combined = integrate.combine(repo, local, theirs, *message, replay=workspace.config.rebase, no_ff=no_ff)
        return integrate.with_links_checked(workspace, combined)

    def _require_joining(self, theirs: str) -> None:
        if self.upstream.branch == PROJECT_BRANCH and not Tree(self.repo, theirs).exists(CONFIG_FILE):
            message = f"The remote's branch {PROJECT_BRANCH} is not a vault, so nothing was merged."
            raise GitmemError(
                "remote", message, "Rename that branch, or use another remote: " + command("sync", "--remote", "URL")
            )
        if self.repo.shallow_commits():
            message = f"This shallow clone has no commit in common with {self.upstream}."
            raise GitmemError("remote", message, "git fetch --unshallow && " + command("sync"))
        if not (self.options.join or (self.repo.settings.is_on(CLONED_EMPTY) and not self.last_seen.moved)):
            message = f"This vault and {self.upstream} were created apart, and have no history in common."
            again = () if self.upstream.url in (None, url_of(self.repo, self.upstream.remote)) else ("--remote", "URL")
            raise GitmemError(
                "remote",
                message,
                "To make them one vault, with the notes of both: " + command("sync", "--join", *again),
            )

    def _note_capture(self, captured: Published) -> None:
        self.outcome.captured += captured.paths
        self.outcome.refused = list(captured.refused)

    def _note_incoming(self, local: str | None, theirs: str | None, integrated: Integrated | None) -> None:
        if not (theirs and integrated):
            return
        repo, outcome, incoming = self.repo, self.outcome, commits_between(self.repo, [theirs], [local])
        outcome.pulled += len(incoming)
        outcome.paths.update(path for path, _, _ in compare_commits(repo, local, integrated.commit))
        outcome.arrivals.add(repo, incoming)
        outcome.conflicted += integrated.conflicted
        self.workspace.notices += [*integrated.warnings, *review_incoming(repo, local, theirs, self.last_seen.synced)]


def locked(workspace: Workspace, deadline: Deadline) -> AbstractContextManager[None]:
    return workspace.locked(deadline.left(VAULT_WAIT_SECONDS))


@contextmanager
def only_sync(workspace: Workspace, deadline: Deadline) -> Iterator[None]:
    """Lets one sync of a repository run at a time, since they share its tracking refs.

    Writers do not take this lock.
    """
    file, wait = workspace.repo.shared_state_dir / "sync", deadline.left(2 * VAULT_WAIT_SECONDS)
    with exclusive(file, wait, "Another sync of this vault is still running."):
        workspace.repo.settings.refresh()
        yield


def _backup(local: str) -> str:
    return f"before-restart-{local[:7]}"


def _replaced(upstream: Upstream, branch: str, *, gone: bool) -> GitmemError:
    put_back = f"git push {upstream.remote} {branch}:{upstream.branch}"
    if gone:
        message = f"{upstream} has been deleted, perhaps to purge something, so nothing was pushed."
        return GitmemError("remote", message, f"Ask the team. To put it back as this clone has it: {put_back}")
    if upstream.url:
        hint = (
            "If it is this vault after a purge, run the same command with --restart."
            " If it is another vault to join: git remote add team URL && "
            + command("sync", "--remote", "team", "--join")
        )
        return GitmemError("remote", f"That address lacks history that {upstream} had.", hint, replaced=True)
    return GitmemError(
        "remote",
        f"The history of {upstream} was replaced, perhaps to purge something; merging would bring the old one back.",
        "To start from the new history and keep your unpushed notes: " + command("sync", "--restart"),
        replaced=True,
    )


def _refusal(pushed: Pushed, upstream: Upstream) -> GitmemError:
    reasons = "; ".join(f"{branch} {reason}" for branch, reason in pushed.refused.items())
    message = f"The remote refused the push: {reasons}. All local work is kept." + (pushed.said and f"\n{pushed.said}")
    if pushed.lost_race:
        hint = "Others keep pushing first, or the remote has a stale lock. Try again: " + command("sync")
    elif all(branch.startswith(upstream.proposals) for branch in pushed.refused):
        hint = (
            "Everything else is synced. Correct that proposal or `"
            + command("reject")
            + "` it, then: "
            + command("sync")
        )
    else:
        hint = "Mend what the remote objects to, then: " + command("sync")
    return GitmemError("remote", message, hint, refused=list(pushed.refused))
