"""The Python API: one method for each command, with parameters named as its flags."""

import os
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from types import TracebackType
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from gitmem.ops import catalog, commit, diff, edit, log, read, revise, status, write
from gitmem.ops.init import init
from gitmem.ops.operation import Operation, Place, faults_as_errors
from gitmem.ops.results import Result
from gitmem.workspace.locate import open_vault
from gitmem.workspace.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R", bound=Result)
Folder = str | os.PathLike[str]


def _method(operation: Operation[P, R]) -> Callable[Concatenate["Vault", P], R]:
    @wraps(operation.function)
    def method(self: "Vault", /, *positional: P.args, **named: P.kwargs) -> R:
        return operation(self.workspace, *positional, **named)

    return method


class Vault:
    """An open vault. Threads may share one; it sees every change made by others, with nothing to refresh."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace

    @classmethod
    def init(cls, dir: Folder = ".", *, require_concepts: bool = False, agent: str | None = None) -> Self:
        """Create a vault, or adopt a folder or repository as it is."""
        made = init(Place(), Path(dir), require_concepts=require_concepts, agent=agent)
        return cls.open(made.root, agent)

    @classmethod
    def open(cls, dir: Folder | None = None, agent: str | None = None, *, scope: str | None = None) -> Self:
        """Open a vault by folder or name; with neither, look for one as the command does."""
        with faults_as_errors():
            workspace = open_vault(dir, scope=scope, agent=agent)
            workspace.view()  # Refuses a newer format now, not at the first use.
        return cls(workspace)

    @property
    def root(self) -> Path:
        return self.workspace.root

    def close(self) -> None:
        """Let go of open files. Optional: nothing is ever left to write."""
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Vault({str(self.root)!r})"

    def __getattr__(self, name: str) -> Any:  # TEMPORARY: until every operation has its line below.
        names = {catalog.function_name(each): each for each in catalog.MODULES} | {"list": "list"}
        if name not in names:
            raise AttributeError(name)
        return partial(catalog.load(names[name]), self.workspace)  # type: ignore[operator, misc]

    write = _method(write.write)
    read = _method(read.read)
    edit = _method(edit.edit)
    supersede = _method(revise.supersede)
    reinstate = _method(revise.reinstate)
    revise = _method(revise.revise)
    commit = _method(commit.commit)
    status = _method(status.status)
    log = _method(log.log)
    diff = _method(diff.diff)
