"""`status`: where the vault is, and what in it needs attention."""

from dataclasses import dataclass

from gitmem.ops.operation import operation
from gitmem.ops.results import Result
from gitmem.values import is_note
from gitmem.workspace.capture import hand_edits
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


@operation
def status(workspace: Workspace) -> Status:
    """Show where the vault is, and what is not yet committed.

    Example:
        gitmem status
    """
    view, disk = workspace.view(), workspace.disk
    changed = disk.uncommitted()
    ours = dict.fromkeys(sorted(hand_edits(workspace, changed)))
    committed = {path for path in view.committed.scan() if is_note(path)}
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
    )
