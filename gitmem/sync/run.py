"""One sync: fetch, merge, push, and again if someone else pushed first. Each step leaves a whole, usable vault."""

import random
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial

from gitmem.commit.checkout import check_out
from gitmem.commit.hand_edits import Capture, hand_edits, left_out
from gitmem.commit.publish import Published, index_locked
from gitmem.commit.transaction import despite_races, write
from gitmem.draft.draft import Draft
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.cache import despite_cache_resets
from gitmem.refactor.after_merge import follow_moves
from gitmem.store.ancestry import commits_between
from gitmem.store.file_lock import exclusive
from gitmem.store.locks import VAULT_WAIT_SECONDS
from gitmem.store.network import Deadline
from gitmem.store.proposals import LEDGER_BRANCH
from gitmem.store.refs import set_ref
from gitmem.store.remote import Pushed, Remote
from gitmem.store.snapshot import Tree
from gitmem.sync import integrate
from gitmem.sync.integrate import Integrated
from gitmem.sync.last_seen import LastSeen
from gitmem.sync.proposals import ProposalSync
from gitmem.sync.upstream import Upstream, save, url_of
from gitmem.treemerge.trees import FollowUps
from gitmem.values import CONFIG_FILE, PROJECT_BRANCH, Actor
from gitmem.workspace.view import View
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
    reason: str = ""


@dataclass
class SyncOutcome:
    pulled: int = 0
    pushed: int = 0
    conflicted: list[str] = field(default_factory=list)


class Sync:
    """Warnings go to the workspace's notices, so that they outlive a push that fails."""

    def __init__(self, workspace: Workspace, upstream: Upstream, options: SyncOptions) -> None:
        self.workspace, self.repo, self.upstream, self.options = workspace, workspace.repo, upstream, options
        self.remote = Remote(self.repo, upstream.remote, upstream.url or upstream.remote, options.deadline)
        self.last_seen = LastSeen(self.repo, upstream)
        self.proposals = ProposalSync(workspace, upstream, self.remote, self.last_seen)
        self.outcome = SyncOutcome()

    def run(self) -> str | None:
        """Returns the commit that both sides have."""
        tips: Counter[str | None] = Counter()
        while True:
            started = time.monotonic()
            tips[theirs := self._fetch()] += 1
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
        self.last_seen.note_branch(repo.tip(self.upstream.tracking), set())
        with locked(self.workspace, Deadline()):
            self.proposals.receive(set())

    def preview(self, local: str | None) -> str | None:
        """Fetch, fill in the outcome as if `local` were HEAD, and return the commit that the vault would come to."""
        theirs = self._fetch()
        integrated = self._integrated(local, theirs, self.last_seen.dropped(theirs))
        self._count(local, theirs, integrated)
        tip = integrated.commit if integrated else local
        self.outcome.pushed = len(commits_between(self.repo, [tip], [theirs]))
        return tip

    def _fetch(self) -> str | None:
        return self.remote.fetch(self.upstream.branch, self.upstream.proposals + "*", LEDGER_BRANCH + "*")

    def _round(self, theirs: str | None) -> Pushed:
        dropped = self.last_seen.dropped(theirs)
        with locked(self.workspace, self.options.deadline):
            tip = despite_races(lambda: self._merge(theirs, dropped))
            save(self.repo, self.upstream)
            self.last_seen.note_branch(theirs, dropped)
            wanted = despite_races(lambda: self.proposals.receive(dropped)) if self.proposals.travels() else None
        if tip and tip != theirs:
            if (pushed := self.remote.push({self.upstream.branch: tip})).refused:
                return pushed
            self.outcome.pushed += len(commits_between(self.repo, [tip], [theirs]))
            self.last_seen.note_branch(tip, set())
        return Pushed({}, "") if wanted is None else self.proposals.send(wanted)

    def _merge(self, theirs: str | None, dropped: set[str]) -> str | None:
        local = self.repo.tip()
        integrated = self._integrated(local, theirs, dropped)
        if integrated and integrated.commit != local:
            if local and not self.repo.contains(integrated.commit, local):
                set_ref(self.repo, f"refs/heads/{_backup(local)}", local)
                self.workspace.notices.append(
                    f"The old history is on a branch here. Never push it; to drop it: git branch -D {_backup(local)}"
                )
            self.workspace.notices += check_out(self.workspace, local, integrated.commit, f"sync with {self.upstream}")
        self._count(local, theirs, integrated)
        if integrated and (follow_ups := integrated.follow_ups).unaware:
            relinked = write(self.workspace, Request("sync", Actor(), automatic=True), partial(_relink, follow_ups))
            self.workspace.notices += relinked.draft.warnings
            return self.repo.tip()
        return integrated.commit if integrated else local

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
            integrated = integrate.merge_tips(repo, local, theirs, f"Merge {self.upstream}", self.options.reason)
        if Tree(repo, integrated.commit).entry(CONFIG_FILE) != Tree(repo, local).entry(CONFIG_FILE):
            integrate.require_usable(repo, integrated.commit)
        return integrated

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

    def _count(self, local: str | None, theirs: str | None, integrated: Integrated | None) -> None:
        self.outcome.pulled += len(commits_between(self.repo, [theirs], [local]))
        if integrated:
            self.outcome.conflicted += integrated.conflicted
            self.workspace.notices += integrated.warnings


def commit_hand_edits(workspace: Workspace, request: Request) -> tuple[Published, str | None]:
    """The first step of a sync. Also returns the commit to sync from. Call with the vault locked."""
    edits = hand_edits(workspace)
    captured = write(workspace, replace(request, automatic=True), lambda draft: draft.capture(edits)).published
    workspace.notices += left_out(captured.refused)
    if not request.dry_run:
        despite_races(lambda: despite_cache_resets(lambda: _move_records(workspace)))
    elif captured.paths:  # The commits are stored but not published, so that the merge can be tried.
        with index_locked(workspace):
            return captured, Capture(workspace, request.actor).run(edits).tip
    return captured, workspace.repo.tip()


def _move_records(workspace: Workspace) -> None:
    view = View.now(workspace)
    if commit := integrate.with_records_moved(view):
        workspace.notices += check_out(workspace, view.committed.commit, commit, "move conflict records")


def _relink(follow_ups: FollowUps, draft: Draft) -> None:
    draft.subject = "Point links at the notes that were moved meanwhile"
    follow_moves(draft, follow_ups)


def locked(workspace: Workspace, deadline: Deadline) -> AbstractContextManager[None]:
    return workspace.locked(deadline.left(VAULT_WAIT_SECONDS))


@contextmanager
def only_sync(workspace: Workspace, deadline: Deadline) -> Iterator[None]:
    """Syncs of one repository take turns, since they share its tracking refs. Writers do not take this lock."""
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
