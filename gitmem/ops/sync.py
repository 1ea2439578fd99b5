"""`sync`: one command that leaves this clone and its remote with the same history."""

from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem.commit.publish import require_idle
from gitmem.dispatch.addresses import uncloned_project
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import REFUSED_HAND_EDITS, Result
from gitmem.dispatch.write import CommitOptions, request_for
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.changes import changes_between
from gitmem.history.patch import patch
from gitmem.index.cache import despite_cache_resets
from gitmem.ops.options import Timeout
from gitmem.ops.result_parts import OpenConflict, open_conflicts
from gitmem.policy.findings import Finding
from gitmem.store.network import Deadline
from gitmem.sync.arrivals import ArrivedNote
from gitmem.sync.run import Sync, SyncOptions, only_sync
from gitmem.sync.upstream import choose, configured
from gitmem.treemerge.conflicts import is_record
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Synced(Result):
    """The result of `sync`."""

    upstream: str
    commit: str | None
    pulled: int
    pushed: int
    """Both count commits."""
    paths: list[str]
    """The files that changed here."""
    notes: list[ArrivedNote] = field(default_factory=list)
    """What arrived, and from whom."""
    captured: list[str]
    """The hand edits that were committed first."""
    refused: list[Finding] = field(metadata=REFUSED_HAND_EDITS)
    """The hand edits that break a rule, and so stay uncommitted."""
    conflicts: list[OpenConflict]
    """Every open conflict."""
    recorded: list[str]
    """The paths in which this sync found one."""
    proposals_pulled: list[str] = field(default_factory=list)
    proposals_pushed: list[str] = field(default_factory=list)
    dry_run: bool = False
    diff: str | None = None
    """What a dry run would change here."""

    @property
    def exit_code(self) -> int:
        return 4 if self.recorded and not self.dry_run else 0


@operation
def sync(
    workspace: Workspace,
    *,
    remote: Annotated[
        str | None, Option("Sync with this address or git remote, from now on.", metavar="URL|NAME", local=True)
    ] = None,
    join: Annotated[bool, Option("Merge with a vault that was created apart from this one.", local=True)] = False,
    restart: Annotated[
        bool, Option("If the remote's history was replaced, start from it and keep unpushed work.", local=True)
    ] = False,
    timeout: Timeout = None,
    **options: Unpack[CommitOptions],
) -> Synced:
    """Commit hand edits, then fetch, merge and push. Proposals travel too.

    A true conflict is recorded for anyone to resolve, everything else syncs, and the exit code is 4.

    Example:
        gitmem sync --remote git@example.com:team/memory.git
        gitmem sync
        gitmem sync --watch
    """
    if workspace.repo.in_repo:
        message = "These notes are in the code's repository and travel with its branches, so gitmem does not sync them."
        raise GitmemError("usage", message, "git push")
    request, deadline = request_for(workspace, "sync", options, {}), Deadline.of(timeout, workspace.progress)
    if restart and request.actor.agent:
        raise GitmemError(
            "protected", "Agents cannot restart a vault.", "Ask a person to run: " + command("sync", "--restart")
        )
    # The team's remote must not become that of a private vault which was never asked for.
    if (remote or not configured(workspace.repo)) and (missing := uncloned_project(workspace)):
        workspace.take_notices()
        raise GitmemError(missing.code, f"{missing.message} To sync the global one, add -C global.", missing.hint)
    return _sync_once(workspace, remote, SyncOptions(deadline, join, restart, request))


def _sync_once(workspace: Workspace, remote: str | None, options: SyncOptions) -> Synced:
    request, diff = options.request, None
    with only_sync(workspace, options.deadline):
        require_idle(workspace)
        syncing = Sync(workspace, upstream := choose(workspace, remote, options.deadline), options)
        if request.dry_run:
            local, tip = syncing.preview()
            diff = patch(changes_between(workspace.repo, local, tip, lambda path: not is_record(path)))
        else:
            tip = syncing.run()
    outcome = syncing.outcome
    workspace.notices = list(dict.fromkeys(workspace.notices))  # Each round repeats what still holds.
    return Synced(
        upstream=str(upstream),
        commit=None if request.dry_run else tip,
        pulled=outcome.pulled,
        pushed=outcome.pushed,
        paths=sorted(path for path in outcome.paths if not is_record(path)),
        notes=outcome.arrivals.notes(),
        captured=list(dict.fromkeys(outcome.captured)),
        refused=outcome.refused,
        conflicts=despite_cache_resets(lambda: open_conflicts(View.of(workspace, tip))),
        recorded=list(dict.fromkeys(outcome.conflicted)),
        proposals_pulled=sorted({*syncing.proposals.received}),
        proposals_pushed=sorted({*syncing.proposals.sent}),
        dry_run=request.dry_run,
        diff=diff,
    )
