"""`doctor`: whether everything around a vault works, and how to mend what does not. It needs no working vault."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

from gitmem.client import control
from gitmem.client.address import why_not_used
from gitmem.discovery.locate import is_pinned
from gitmem.discovery.project import uncloned, work_tree_at
from gitmem.discovery.roots import current_folder
from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.cache import despite_cache_resets
from gitmem.store.hook_folder import HookFolder
from gitmem.store.network import Deadline
from gitmem.store.repository import faults_as_errors
from gitmem.vaults import doctor as checks
from gitmem.vaults.doctor import Health
from gitmem.vaults.git_hooks import repository_at
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Diagnosis(Result):
    """The result of `doctor`."""

    ok: bool
    """Whether nothing is an error."""
    checks: list[Health]

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1


@standalone
def doctor(
    place: VaultChoice,
    *,
    timeout: Annotated[float, Option("How long to wait for the remote.", metavar="SECONDS")] = 5.0,
    stop_resident: Annotated[bool, Option("Stop the background process that makes commands quick.")] = False,
) -> Diagnosis:
    """Examine git, your identity, the hooks, the merge driver, the remote and the cache, and say how to mend each.

    Example:
        gitmem doctor
    """
    Deadline.of(timeout)
    resident = _stop_resident() if stop_resident else _resident()
    found = [_examined("git", checks.git_program)]
    if found[0].status != "error":
        found += _around(place, timeout)
        found.append(_examined("agents", lambda: checks.hosts(work_tree_at(current_folder()))))
    return Diagnosis(ok=all(check.status != "error" for check in found), checks=[*found, resident])


def _resident() -> Health:
    processes = ", ".join(map(str, sorted(control.running().values())))
    if reason := why_not_used():
        message = f"Not used: {reason}." + (f" Others use process {processes}." if processes else "")
    else:
        message = f"Running as process {processes}." if processes else "Not running; the next command starts it."
    return Health("ok", message, "To stop it: " + command("doctor", "--stop-resident") if processes else "", "resident")


def _stop_resident() -> Health:
    message = "Stopped." if control.stop_all() else "It was not running."
    return Health("ok", message, "Set GITMEM_RESIDENT=0 to keep it from starting.", "resident")


def _around(place: VaultChoice, timeout: float) -> Iterator[Health]:
    try:
        with faults_as_errors():
            repo = repository_at(place.vault, place.scope)
            is_server = HookFolder(repo).is_server
    except GitmemError as error:
        yield Health("error", error.message, error.hint, "vault")
        return
    if is_server:
        yield _examined("hooks", lambda: checks.hooks(repo))
    else:
        workspace = Workspace(repo.root)
        workspace.progress = place.progress
        yield _examined("vault", lambda: checks.vault(workspace))
        if not is_pinned(place.vault, place.scope) and (missing := uncloned(current_folder())):
            yield Health("warning", missing.message, missing.hint, "project")
        for part in (
            checks.identity,
            checks.signing,
            checks.hooks,
            checks.driver,
            checks.attributes,
        ):
            yield _examined(part.__name__, partial(part, repo))
        yield _examined("remote", lambda: checks.remote(repo, Deadline.of(timeout)))
        yield _examined("cache", lambda: checks.cache(workspace))
        yield _examined("copies", lambda: checks.conflict_copies(workspace))
        workspace.close()
    yield _examined("locks", lambda: checks.locks(repo))


def _examined(name: str, examine: Callable[[], Health]) -> Health:
    try:
        with faults_as_errors():
            health = despite_cache_resets(examine)
    except GitmemError as error:
        hint = "See what `git status` says there." if command("doctor") in error.hint else error.hint
        health = Health("error", error.message, hint)
    return replace(health, name=name)
