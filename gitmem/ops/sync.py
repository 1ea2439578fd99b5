"""`sync`: one command that leaves this clone and its remote with the same history."""

from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem.commit.checkout import land
from gitmem.commit.hand_edits import Capture, Captured, hand_edits
from gitmem.commit.publish import index_locked, require_idle
from gitmem.commit.transaction import Request, despite_races
from gitmem.dispatch.addresses import uncloned_project
from gitmem.dispatch.operation import despite_cache_resets, operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Result
from gitmem.dispatch.write import CommitOptions, request_for
from gitmem.errors import GitmemError
from gitmem.history.changes import changes_between
from gitmem.history.patch import patch
from gitmem.ops.commit import capture_edits, left_out
from gitmem.ops.conflicts import OpenConflict, open_conflicts
from gitmem.policy.rules import Finding
from gitmem.store.network import Patience
from gitmem.store.trees import compare_commits
from gitmem.sync.integrate import with_records_moved
from gitmem.sync.run import Exchange, Terms, locked, only_sync
from gitmem.sync.upstream import choose, configured
from gitmem.treemerge.conflicts import is_record
from gitmem.workspace.workspace import Workspace

Timeout = Annotated[
    float | None, Option("Give up after this long; by default, after 30 seconds of silence.", metavar="SECONDS")
]


@dataclass(frozen=True, kw_only=True)
class Synced(Result):
    upstream: str
    commit: str | None
    pulled: int
    pushed: int
    """Both count commits."""
    paths: list[str]
    """The files that changed here."""
    captured: list[str]
    """The hand edits that were committed first."""
    refused: list[Finding]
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
    """
    request, patience = request_for(workspace, "sync", options, {}), Patience.of(timeout)
    if restart and request.actor.agent:
        raise GitmemError("protected", "Agents cannot restart a vault.", "Ask a person to run: gitmem sync --restart")
    # The team's remote must not become that of a private vault which was never asked for.
    if (remote or not configured(workspace.repo)) and (missing := uncloned_project(workspace)):
        workspace.take_notices()
        raise GitmemError(missing.code, f"{missing.message} To sync the global one, add -C global.", missing.hint)
    terms = Terms(patience, join, restart, request.message)
    with only_sync(workspace, patience):
        require_idle(workspace)
        upstream = choose(workspace, remote, patience)
        with locked(workspace, patience):
            captured = _capture(workspace, request)
        workspace.notices += left_out(captured)
        exchange = Exchange(workspace, upstream, terms)
        tip = exchange.preview(captured.tip) if request.dry_run else exchange.run()
    repo, outcome = workspace.repo, exchange.outcome
    incoming = changes_between(repo, captured.tip, tip, lambda path: not is_record(path))
    return Synced(
        upstream=str(upstream),
        commit=None if request.dry_run else tip,
        pulled=outcome.pulled,
        pushed=outcome.pushed,
        paths=[path for path, _, _ in compare_commits(repo, captured.tip, tip) if not is_record(path)],
        captured=captured.changed,
        refused=captured.refused,
        conflicts=despite_cache_resets(lambda: open_conflicts(workspace.view_of(tip))),
        recorded=list(dict.fromkeys(outcome.conflicted)),
        proposals_pulled=sorted({*exchange.courier.received}),
        proposals_pushed=sorted({*exchange.courier.sent}),
        dry_run=request.dry_run,
        diff=patch(incoming) if request.dry_run else None,
    )


def _capture(workspace: Workspace, request: Request) -> Captured:
    """In a dry run the commits are stored but not published, so that the merge can be tried."""
    edits = hand_edits(workspace)
    captured = capture_edits(workspace, request, edits)
    if not request.dry_run:
        despite_races(lambda: despite_cache_resets(lambda: _move_records(workspace)))
        captured.tip = workspace.repo.tip()
    elif captured.changed:
        with index_locked(workspace):
            return Capture(workspace, request.actor).run(edits)
    return captured


def _move_records(workspace: Workspace) -> None:
    view = workspace.view()
    if commit := with_records_moved(view):
        workspace.notices += land(workspace, view.committed.commit, commit, "move conflict records")
