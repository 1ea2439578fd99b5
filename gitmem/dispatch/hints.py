"""Points to what a command would have found in another vault that can be reached from here."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.cache import despite_cache_resets
from gitmem.store.repository import faults_as_errors
from gitmem.wording import counted
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.proposals import Pending

Count = Callable[[Workspace], int]


class Pointer(NamedTuple):
    """A sentence about what another vault holds, with the command that shows it."""

    finding: str
    hint: str

    def __str__(self) -> str:
        return f"{self.finding}: " + self.hint


def pointers(vaults: Iterable[Workspace], count: Count, noun: str, *words: str) -> list[Pointer]:
    """A pointer for each vault in which `count` finds any of `noun`. Its hint is the command `words` for that vault."""
    return [
        Pointer(
            f"The {other.scope} vault has {counted(number, noun)}",
            command("-C", other.scope, *words),
        )
        for other in vaults
        if (number := _counted(other, count))
    ]


def commit_pointers(workspace: Workspace, count: Count, op: str, options: Mapping[str, Any]) -> list[Pointer]:
    """Pointers to other vaults with matching commits. An agent may write to several, and `log` and `undo` cover one."""
    words = [op]
    for name, value in options.items():
        for each in value if isinstance(value, list) else [value]:
            if each is not None and each is not False:
                words += [f"--{name.replace('_', '-')}", *([] if each is True else [str(each)])]
    found = pointers(workspace.others, count, "matching commit", *words)
    return [each._replace(finding=f"{each.finding}, which this leaves out") for each in found]


def proposals_in(vaults: Iterable[Workspace]) -> list[str]:
    from gitmem.proposals import pending  # It loads the merge, which `log` has no use for.

    return list(map(str, pointers(vaults, lambda other: len(pending(other.repo)), "open proposal", "proposals")))


def find_proposal(workspace: Workspace, name: str) -> "Pending":
    from gitmem.proposals import find_pending

    def count(other: Workspace) -> int:
        return bool(find_pending(other.repo, name))

    with pointing(lambda: pointers(workspace.others, count, "such proposal", "review", name)):
        return find_pending(workspace.repo, name)


@contextmanager
def pointing(look: Callable[[], list[Pointer]]) -> Iterator[None]:
    """Adds pointers to other vaults to a `not_found` error that is raised inside the block."""
    try:
        yield
    except GitmemError as error:
        if error.code != "not_found" or not (found := look()):
            raise
        message = " ".join([error.message, *(f"{each.finding}." for each in found)])
        raise GitmemError(error.code, message, "; ".join(each.hint for each in found), **error.details) from None


def _counted(other: Workspace, count: Count) -> int:
    """Counts in another vault. A fault there gives 0, since it must not fail a command that was meant for this one."""
    with suppress(GitmemError), faults_as_errors(), other.turn:
        return despite_cache_resets(lambda: count(other))
    return 0
