"""`proposals`, `accept` and `reject`: a person's say over what was proposed."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any, Concatenate, ParamSpec, Unpack

from gitmem.commit.hand_edits import commit_trailers
from gitmem.dispatch.hints import find_proposal, proposals_in
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result, Written
from gitmem.dispatch.write import CommitOptions, Write, request_for
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.commits import CommitFilter
from gitmem.ops.result_parts import Proposal, describe_proposal
from gitmem.policy.rules import secret_in_text
from gitmem.proposals import Pending, draft_acceptance, pending
from gitmem.store import trailers
from gitmem.store.agent_names import is_same_agent
from gitmem.store.commits import read_commit
from gitmem.store.proposals import PROPOSALS, TRAILER, close, closing_message, own_commits
from gitmem.store.refs import set_ref
from gitmem.store.settings import Identity
from gitmem.store.trailers import Message
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

P = ParamSpec("P")
Name = Annotated[str, Argument("The proposal's name.")]
Reviewed = Annotated[
    str | None, Option("Go ahead only if the proposal is still at this commit, from `review`.", metavar="COMMIT")
]


@dataclass(frozen=True, kw_only=True)
class Proposals(Result):
    proposals: list[Proposal]


@dataclass(frozen=True, kw_only=True)
class Closed(Written):
    name: str
    tip: str | None = None
    """The proposal's last commit."""


@operation
def proposals(workspace: Workspace) -> Proposals:
    """List the proposals that wait for a person.

    Example:
        gitmem proposals
    """
    own = list(map(describe_proposal, pending(workspace.repo)))
    return Proposals(proposals=own, warnings=proposals_in(workspace.others))


class _Accepting(Write[P, Closed]):
    """The `accept` operation. It also deletes the proposal's branch, though the merge alone has closed the proposal."""

    def run(self, workspace: Workspace, arguments: dict[str, Any]) -> Closed:
        with workspace.locked():
            if earlier := _accepted_before(workspace, arguments):
                return earlier
            result = super().run(workspace, arguments)
            if result.commit and workspace.repo.tip(PROPOSALS + result.name) == result.tip:
                # Where copies of its commits were merged, history does not close them.
                closing = closing_message(result.name, f"It was accepted in {result.commit}.")
                close(workspace.repo, result.name, own_commits(workspace.repo, result.tip or result.commit), closing)
                set_ref(workspace.repo, PROPOSALS + result.name, None)
        return result


def _accepted_before(workspace: Workspace, arguments: dict[str, Any]) -> Closed | None:
    """The result of an earlier `accept` with this key. The usual lookup is by author, and here that is the proposer."""
    given: dict[str, Any] = {name: arguments[name] for name in ("name", "expect") if name in arguments}
    request = request_for(workspace, "accept", arguments, given)
    for found in View.now(workspace).history.commits(CommitFilter(op="accept")) if request.key else ():
        commit = read_commit(workspace.repo, found)
        if commit.message.value(trailers.KEY) == request.keyed:
            paths, subject = commit.message.values(trailers.NOTE), commit.message.subject
            closed = Closed(name=given["name"], tip=commit.parents[-1], commit=found, paths=paths, subject=subject)
            return replace(closed, scope=workspace.scope, replayed=True)
    return None


def _accepting(function: Callable[Concatenate[Draft, P], Closed]) -> Write[P, Closed]:
    return _Accepting(function)


@_accepting
def accept(draft: Draft, name: Name, *, expect: Reviewed = None, **options: Unpack[CommitOptions]) -> Closed:
    """Merge a proposal into the vault, with whatever came since. For people only; its writers keep the credit.

    Example:
        gitmem accept tidy-rules
    """
    draft.subject = f"Accept proposal {name}"
    if draft.actor.agent:
        hint = "Ask a person to run: " + command("review", name)
        raise GitmemError("protected", "Agents cannot accept a proposal.", hint)
    found = _as_reviewed(find_proposal(draft.workspace, name), expect)
    paths = draft_acceptance(draft, found)
    return Closed(name=found.name, tip=found.tip, path=paths[0] if len(paths) == 1 else None)


@operation
def reject(workspace: Workspace, name: Name, *, expect: Reviewed = None, **options: Unpack[CommitOptions]) -> Closed:
    """Close a proposal without taking it, here and, after a sync, in every clone. An agent can withdraw its own.

    Example:
        gitmem reject tidy-rules -m "We keep the old wording"
    """
    repo, request = workspace.repo, request_for(workspace, "reject", options, {"name": name})
    agent = request.actor.agent
    for finding in secret_in_text(request.message):
        if not request.actor.overrides_rules:
            raise finding.error()
    with workspace.locked():
        found = _as_reviewed(find_proposal(workspace, name), expect)
        if agent and not all(is_same_agent(write.agent, agent) for write in found.writes):
            hint = "Ask a person to run: " + command("reject", name)
            raise GitmemError("protected", "An agent can withdraw only a proposal that is all its own.", hint)
        subject = f"Reject proposal {found.name}"
        result = Closed(name=found.name, tip=found.tip, subject=subject, scope=workspace.scope, dry_run=request.dry_run)
        if request.dry_run:
            return result
        block = (*commit_trailers("reject", [], agent, ()), (TRAILER, found.name), *request.trailers())
        author = Identity.of_agent(agent) if agent else None
        commit = close(repo, found.name, found.commits, Message(subject, request.message, block), author)
        set_ref(repo, PROPOSALS + found.name, None)
    return replace(result, commit=commit)


def _as_reviewed(found: Pending, expect: str | None) -> Pending:
    if expect is None or found.tip in found.repo.replayed.copies(expect):
        return found
    if not (len(expect) >= 7 and found.tip.startswith(expect.lower())):
        message = f"The proposal {found.name} is at {found.tip[:12]}, not at {expect}."
        raise GitmemError("stale", message, command("review", found.name), commit=found.tip)
    return found
