"""The write path: lock, begin a draft, let the verb change it, judge it, and publish it. `write` is the whole sequence.

A dry run stops after the policy, and a proposal is published to its own branch.
"""

from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from gitmem.commit.publish import Published, publish_draft, require_idle
from gitmem.commit.session import check_session, next_call, transcript_for
from gitmem.draft.draft import Draft
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.changes import changes_between
from gitmem.policy.rules import secret_in_text
from gitmem.store import trailers
from gitmem.store.agent_names import is_host, other_names
from gitmem.store.commits import read_commit
from gitmem.store.proposals import proposal_base
from gitmem.store.refs import Raced
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.values import Actor
from gitmem.workspace.workspace import Workspace

_ATTEMPTS = 20

R = TypeVar("R")


@dataclass(frozen=True)
class Outcome(Generic[R]):
    """A finished write: its draft, what the verb returned, and what was published."""

    draft: Draft
    value: R
    published: Published
    replayed: bool = False
    next: dict[str, Any] | None = None
    """In a session, the call that should follow."""


def write(workspace: Workspace, request: Request, verb: Callable[[Draft], R]) -> Outcome[R]:
    """Run a verb on a draft, and commit what it changed. If git or an editor gets in between, start again."""
    with nullcontext() if request.dry_run else workspace.locked():
        for _ in range(_ATTEMPTS):
            draft = _begin(workspace, request)
            if earlier := _commit_with_key(draft):
                return _replay(workspace, request, verb, earlier)
            following = None if request.automatic else check_session(draft)
            value = verb(draft)
            draft.review()
            draft.enforce(secret_in_text(request.message))
            with suppress(Raced):
                return Outcome(draft, value, publish_draft(draft), next=following)
    raise _busy()


def despite_races(attempt: Callable[[], R]) -> R:
    """Retry a step that publishes without a draft, such as checking out a fetched commit."""
    for _ in range(_ATTEMPTS):
        with suppress(Raced):
            return attempt()
    raise _busy()


def _busy() -> GitmemError:
    return GitmemError("busy", "Another program keeps changing this vault, so nothing was written.", "Try again.")


def _commit_with_key(draft: Draft) -> str | None:
    """The commit that the same author made with this request's key, if there is one."""
    request = draft.request
    if request.key is None or request.automatic:
        return None

    def used_by(author: Identity) -> str | None:
        return draft.history.with_key(request.key or "", author.name, author.email)

    def is_same_call(commit: str) -> bool:
        return read_commit(draft.repo, commit).message.value(trailers.KEY) == request.keyed

    agent = request.actor.agent
    author = Identity.of_agent(agent) if agent else draft.repo.settings.person("author")
    authors = [author, *map(Identity.of_agent, other_names(agent) if agent else ())]
    commit = next(filter(None, map(used_by, authors)), None)
    if commit is None and agent and is_host(agent):
        # Earlier releases credited a command in a host's shell to the person.
        theirs = used_by(draft.repo.settings.person("author"))
        return theirs if theirs and is_same_call(theirs) else None
    if commit and not is_same_call(commit):
        raise GitmemError(
            "usage",
            f"The key {request.key!r} was used for another call, in commit {commit[:12]}.",
            "Give each call its own key. To see that one: " + command("diff", "--commit", commit[:12]),
            commit=commit,
        )
    return commit


def _begin(workspace: Workspace, request: Request) -> Draft:
    repo = workspace.repo
    if request.proposal is None:
        require_idle(workspace)
        return Draft(workspace, workspace.disk, Tree(repo, repo.tip()), request)
    base = Tree(repo, proposal_base(repo, request.proposal))
    return Draft(workspace, base, base, request)


def _replay(workspace: Workspace, request: Request, verb: Callable[[Draft], R], commit: str) -> Outcome[R]:
    """The result of a call that was already committed under its key.

    It is computed by running the call on its old base.
    """
    repo = workspace.repo
    original = repo.replayed.original(commit)  # A sync may have put the commit on another base.
    first = read_commit(repo, original if repo.has(original) else commit)
    base, after = Tree(repo, next(iter(first.parents), None)), Tree(repo, first.id)
    session = first.message.value(trailers.SESSION)  # `session open` makes one up.
    draft = Draft(workspace, base, base, replace(request, actor=Actor(force=True), session=session, is_repeat=True))
    value = verb(draft)
    for path in list(draft.files.changed):  # A stamp would read differently now.
        draft.put(path, after.read(path))
    paths = draft.changed_paths()
    if draft.hand_edits is not None:
        paths = [change.path for change in changes_between(repo, base.commit, first.id)]
    following = next_call(transcript_for(workspace, request))
    return Outcome(draft, value, Published(commit, paths), replayed=True, next=following)
