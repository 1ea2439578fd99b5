"""What makes a function an operation: its arguments are checked, and whatever goes wrong is a `GitmemError`."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from gitmem.dispatch.addresses import readdressed, readdressed_error, require_no_global_folder, routed
from gitmem.dispatch.parameters import Parameter, checked, parameters_of
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.cache import despite_cache_resets
from gitmem.store.repository import faults_as_errors
from gitmem.values import Progress, no_progress
from gitmem.workspace.lookup import find_path, split_heading
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

P = ParamSpec("P")
R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class VaultChoice:
    """The vault that the caller named, if any, for an operation that does not start from an open vault."""

    vault: str | None = None
    scope: str | None = None
    progress: Progress = no_progress


class Definition(Generic[P, R]):
    """A docstring is a summary, more help, and last `Example:` with indented commands."""

    is_write = False

    def __init__(self, function: Callable[..., R]) -> None:
        self.function = function
        self.name = function.__name__.removesuffix("_notes")
        self.__doc__ = function.__doc__
        self.help, _, examples = inspect.cleandoc(function.__doc__ or "").partition("\n\nExample:\n")
        self.summary = self.help.partition("\n")[0]
        self.examples = inspect.cleandoc("\n" + examples).splitlines()

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return parameters_of(self.function)

    def arguments(self, positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        given = dict(zip(self.parameters, positional, strict=False))
        if len(given) < len(positional) or given.keys() & named.keys():
            raise TypeError(f"{self.name}() got too many arguments, or one of them twice")
        return checked(self.name.replace("_", " "), self.parameters, given | named)


class Standalone(Definition[P, R]):
    """An operation that needs no open vault, such as `init` or `doctor`."""

    def __call__(self, place: VaultChoice, /, *positional: P.args, **named: P.kwargs) -> R:
        with faults_as_errors():
            return despite_cache_resets(lambda: self.function(place, **self.arguments(positional, named)))


class Operation(Definition[P, R]):
    """An operation on an open vault. Calling it checks the arguments, picks the vault and runs the function."""

    def __call__(self, workspace: Workspace, /, *positional: P.args, **named: P.kwargs) -> R:
        with faults_as_errors():
            given = self.arguments(positional, named)
            with workspace.turn:
                if self.is_write:
                    require_no_global_folder(workspace, self.name, given)
                target, arguments = routed(
                    workspace, given, op=self.name, create=self.is_write and not given.get("dry_run")
                )
            if target is not workspace:
                return self._run_in_other(target, arguments)
            try:
                return self._run_in(workspace, arguments)
            except GitmemError as error:
                if error.code != "not_found" or arguments != given:
                    raise
                return self._look_further(workspace, arguments, error)

    def run(self, workspace: Workspace, arguments: dict[str, Any]) -> R:
        return self.function(workspace, **arguments)

    def _run_in(self, workspace: Workspace, arguments: dict[str, Any]) -> R:
        with workspace.turn:
            workspace.refresh()
            try:
                result = despite_cache_resets(lambda: self.run(workspace, arguments))
            finally:
                workspace.repo.sharing.share_all()
            notices = workspace.take_notices()
        return replace(result, warnings=[*notices, *result.warnings]) if notices else result

    def _run_in_other(self, other: Workspace, arguments: dict[str, Any]) -> R:
        try:
            return replace(readdressed(self._run_in(other, arguments), other.scope), other_vault=other.scope)
        except GitmemError as error:
            raise readdressed_error(error, other.scope) from None

    def _look_further(self, workspace: Workspace, arguments: dict[str, Any], error: GitmemError) -> R:
        """Handles a note that this vault lacks and the global one has.

        A read is run there; a write fails with a hint.
        """
        note = arguments.get("note")
        if not (workspace.companions and isinstance(note, str)) or "at" in arguments or _path_in(workspace, note):
            raise error
        other = workspace.companions[0]
        if not (path := _path_in(other, note)):
            raise error
        if not self.is_write:
            return self._run_in_other(other, arguments)
        hint = f"The {other.scope} vault has one: " + command("read", f"{other.scope}/{path}")
        raise GitmemError(error.code, error.message, hint, candidates=[f"{other.scope}/{path}"])


def operation(function: Callable[Concatenate[Workspace, P], R]) -> Operation[P, R]:
    """Marks a function as an operation on an open vault. One that drafts a commit is marked with `writes` instead."""
    return Operation(function)


def standalone(function: Callable[Concatenate[VaultChoice, P], R]) -> Standalone[P, R]:
    return Standalone(function)


def _path_in(workspace: Workspace, note: str) -> str | None:
    """The note that an identifier means in a vault; the first, if it fits several."""
    try:
        with workspace.turn:
            view = View.now(workspace)
            return despite_cache_resets(lambda: find_path(view, split_heading(view, note)[0]))
    except GitmemError as error:
        return error.candidates[0] if error.code == "ambiguous" else None
