"""`chain`: every note that a note supersedes or is superseded by, however far."""

from dataclasses import dataclass

from gitmem.dispatch.operation import operation
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.supersession import Supersession
from gitmem.markdown.labels import Labels
from gitmem.ops.options import At, NoteName
from gitmem.ops.result_parts import Credit, credit_of
from gitmem.values import stem
from gitmem.workspace import lookup
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Member(Credit):
    """A note in a chain, with the commit in which it superseded another. The first has the one that created it."""

    path: str
    title: str
    is_superseded: bool
    superseded_by: list[str]
    supersedes: list[str]


@dataclass(frozen=True, kw_only=True)
class Chain(Result):
    path: str
    current: str
    chain: list[Member]
    """Oldest first: each note comes before those that supersede it."""
    forks: list[str]
    """The notes with more than one successor, which only a merge can leave."""


@operation
def chain(workspace: Workspace, note: NoteName, *, at: At = None) -> Chain:
    """Show a note's supersession chain, from the oldest note to the current one.

    Example:
        gitmem chain db
    """
    view = View.at(workspace, at)
    path = lookup.find_then(view, note).path
    members = [_member(view, found) for found in _in_order(view.stated_claims, path)]
    forks = [member for member in members if len(member.superseded_by) > 1]
    warnings = [
        f"The chain forks: {' and '.join(fork.superseded_by)} each supersede {fork.path}. To join them: "
        + command("supersede", "OLD", "NEW")
        for fork in forks
        if len({view.stated_claims.current(branch) for branch in fork.superseded_by}) > 1
    ]
    if all(member.is_superseded for member in members):
        warnings.append(
            "The chain is a circle, so none of its notes is live. To open it: " + command("reinstate", "NOTE")
        )
    current = view.stated_claims.current(path)
    return Chain(path=path, current=current, chain=members, forks=[fork.path for fork in forks], warnings=warnings)


def _in_order(claims: Supersession, start: str) -> list[str]:
    before, waiting = {}, [start]
    while waiting:
        if (path := waiting.pop()) not in before:
            before[path] = claims.predecessors(path)
            waiting += [*before[path], *claims.successors(path)]
    ordered: dict[str, None] = {}
    entered = set()
    stack = [(path, False) for path in sorted(before, reverse=True)]
    while stack:
        path, is_ready = stack.pop()
        if is_ready:
            ordered[path] = None
        elif path not in entered:
            entered.add(path)
            stack += [(path, True), *((older, False) for older in reversed(before[path]))]
    return list(ordered)


def _member(view: View, path: str) -> Member:
    claims = [claim for claim in view.stated_claims.around(path) if claim.new == path]
    origin = claims[-1] if claims else view.history.creation(path)
    try:
        title = Labels.of(view.load(path).doc, path).title
    except GitmemError:
        title = stem(path)
    successors = view.stated_claims.successors(path)
    return Member(
        path=path,
        title=title,
        is_superseded=bool(successors),
        superseded_by=successors,
        supersedes=[claim.old for claim in claims],
        **vars(credit_of(view, origin.commit if origin else None)),
    )
