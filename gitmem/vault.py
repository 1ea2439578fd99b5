"""The Python API: one method for each command, with parameters named as its flags."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from types import TracebackType
from typing import Concatenate, ParamSpec, Self, TypeVar

from gitmem.dispatch.operation import Operation, Standalone, VaultChoice
from gitmem.dispatch.results import Result
from gitmem.ops import (
    apply,
    blame,
    chain,
    check,
    clone,
    commit,
    conflicts,
    copy,
    delete,
    diff,
    doctor,
    edit,
    graph,
    hooks,
    import_notes,
    init,
    list_notes,
    log,
    move,
    proposals,
    read,
    recall,
    review,
    revise,
    search,
    semantic,
    session,
    stale,
    status,
    sync,
    tags,
    undo,
    vaults,
    write,
)
from gitmem.store.repository import faults_as_errors
from gitmem.vaults.registry import open_vault
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
Folder = str | os.PathLike[str]


def _method(operation: Operation[P, R] | Standalone[P, R]) -> Callable[Concatenate["Vault", P], R]:
    @wraps(operation.function)
    def method(self: "Vault", /, *positional: P.args, **named: P.kwargs) -> R:
        if isinstance(operation, Standalone):
            return operation(VaultChoice(str(self.root)), *positional, **named)
        return operation(self.workspace, *positional, **named)

    return method


class Vault:
    """An open vault. Threads may share one; it sees every change made by others, with nothing to refresh."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.warnings: Sequence[str] = []
        """What `init` or `clone` had to say, such as a note that was left uncommitted."""

    @classmethod
    def init(
        cls,
        dir: Folder = ".",
        *,
        project: bool = False,
        in_repo: bool = False,
        require_concepts: bool = False,
        message: str | None = None,
        agent: str | None = None,
    ) -> Self:
        """Create a vault, or adopt a folder or repository as it is."""
        made = init.init(
            VaultChoice(),
            Path(dir),
            project=project,
            in_repo=in_repo,
            require_concepts=require_concepts,
            message=message,
            agent=agent,
        )
        return cls._after(made.root, made.warnings, agent)

    @classmethod
    def clone(
        cls,
        url: Folder | None = None,
        dir: Folder | None = None,
        *,
        project: bool = False,
        timeout: float | None = None,
        agent: str | None = None,
    ) -> Self:
        """Get a team's vault, with the git hooks and merge driver installed."""
        remote, folder = None if url is None else os.fspath(url), None if dir is None else Path(dir)
        made = clone.clone(VaultChoice(), remote, folder, project=project, timeout=timeout)
        return cls._after(made.root, made.warnings, agent)

    @classmethod
    def open(cls, dir: Folder | None = None, agent: str | None = None, *, scope: str | None = None) -> Self:
        """Open a vault by folder or name; with neither, look for one as the command does."""
        with faults_as_errors():
            workspace = open_vault(dir, scope=scope, agent=agent)
            View.now(workspace)  # Refuses a newer format now, not at the first use.
        return cls(workspace)

    @classmethod
    def _after(cls, root: str, warnings: Sequence[str], agent: str | None) -> Self:
        vault = cls.open(root, agent)
        vault.warnings = warnings
        return vault

    @property
    def root(self) -> Path:
        return self.workspace.root

    def close(self) -> None:
        """Closes open files. Calling it is optional, since nothing is ever left to write."""
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Vault({str(self.root)!r})"

    # A method hides the module of the same name from the lines below it, so it comes last of that module's.
    write = _method(write.write)
    read = _method(read.read)
    list = _method(list_notes.list_notes)
    edit = _method(edit.edit)
    supersede = _method(revise.supersede)
    reinstate = _method(revise.reinstate)
    revise = _method(revise.revise)
    commit = _method(commit.commit)
    status = _method(status.status)

    search = _method(search.search)
    recall = _method(recall.recall)
    links = _method(graph.links)
    concepts = _method(graph.concepts)
    context = _method(graph.context)
    semantic = _method(semantic.semantic)

    verify = _method(stale.verify)
    stale = _method(stale.stale)

    move = _method(move.move)
    copy = _method(copy.copy)
    restore = _method(delete.restore)
    delete = _method(delete.delete)
    import_notes = _method(import_notes.import_notes)
    tags_rename = _method(tags.tags_rename)
    tags = _method(tags.tags)
    apply = _method(apply.apply)

    log = _method(log.log)
    diff = _method(diff.diff)
    blame = _method(blame.blame)
    chain = _method(chain.chain)
    undo = _method(undo.undo)

    review = _method(review.review)
    accept = _method(proposals.accept)
    reject = _method(proposals.reject)
    proposals = _method(proposals.proposals)

    sync = _method(sync.sync)
    resolve = _method(conflicts.resolve)
    conflicts = _method(conflicts.conflicts)
    check = _method(check.check)
    hooks_install = _method(hooks.hooks_install)
    hooks_uninstall = _method(hooks.hooks_uninstall)
    doctor = _method(doctor.doctor)

    session_open = _method(session.session_open)
    session_log = _method(session.session_log)
    session_close = _method(session.session_close)
    vaults = _method(vaults.vaults)
