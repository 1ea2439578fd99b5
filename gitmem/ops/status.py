"""`status`: where the vault is, and what in it needs attention."""

from dataclasses import dataclass

from gitmem.commit.hand_edits import hand_edits
from gitmem.dispatch.hints import proposals_in
from gitmem.dispatch.operation import operation
from gitmem.dispatch.results import Result
from gitmem.proposals import pending
from gitmem.review.commits import unseen
from gitmem.store.ancestry import commits_between
from gitmem.sync.upstream import configured
from gitmem.values import is_note
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True)
class HandEdit:
    path: str
    status: str
    """`added`, `modified` or `deleted`."""


@dataclass(frozen=True, kw_only=True)
class Status(Result):
    root: str
    scope: str
    branch: str | None
    commit: str | None
    notes: int
    clean: bool
    uncommitted: list[HandEdit]
    other_files: list[str]
    """Uncommitted files that are not notes; `commit` takes them only by name."""
    in_progress: str | None
    """The git command, such as `merge`, that must end before gitmem can write."""
    upstream: str | None
    ahead: int
    behind: int
    """Both count commits, as of the last sync or fetch."""
    conflicts: list[str]
    proposals: list[str]
    unseen: int
    """The notes that agents and teammates have changed since the last `review --done`."""


@operation
def status(workspace: Workspace) -> Status:
    """Show where the vault is, what is not yet committed or synced, and what waits for a decision.

    Example:
        gitmem status
    """
    view, disk = View.now(workspace), workspace.disk
    changed = disk.uncommitted()
    ours = dict.fromkeys(sorted(hand_edits(workspace, changed)))
    committed = {path for path in view.committed.scan() if is_note(path)}
    repo, upstream = view.repo, None if view.repo.in_repo else configured(view.repo)
    head, theirs = view.committed.commit, repo.tip(upstream.tracking) if upstream else None
    return Status(
        root=str(workspace.root),
        scope=workspace.scope,
        branch=view.repo.branch(),
        commit=view.committed.commit,
        notes=len(committed - ours.keys()) + sum(is_note(path) and disk.exists(path) for path in ours),
        clean=not ours,
        uncommitted=[
            HandEdit(
                path,
                "deleted" if not disk.exists(path) else "modified" if view.committed.exists(path) else "added",
            )
            for path in ours
        ],
        other_files=sorted(changed.keys() - ours.keys()),
        in_progress=view.repo.unfinished(),
        upstream=str(upstream) if upstream else None,
        ahead=len(commits_between(repo, [head], [theirs])) if upstream else 0,
        behind=len(commits_between(repo, [theirs], [head])),
        conflicts=list(dict.fromkeys(path for path, _ in view.conflicts())),
        proposals=[found.name for found in pending(repo)],
        unseen=len(unseen(view).notes),
        warnings=proposals_in(workspace.companions),
    )
