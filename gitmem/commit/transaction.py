"""THE write path: lock, read the base, draft the change, judge it, publish it.

A dry run stops after the policy, and a proposal is published to its own branch.
"""

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Generic, TypeVar

from gitmem.commit.publish import publish_draft, require_idle
from gitmem.commit.session import next_call, objections, transcript_for
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError, command
from gitmem.policy.rules import secret_in
from gitmem.store import trailers
from gitmem.store.commits import read_commit
from gitmem.store.proposals import PROPOSALS, proposal_base
from gitmem.store.refs import Raced
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Trailer
from gitmem.values import Actor, Change
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_ATTEMPTS = 20

R = TypeVar("R")


@dataclass(frozen=True)
class Request:
    """Who asks for a write, and on what terms."""

    op: str
    actor: Actor
    arguments: Mapping[str, Any] = field(default_factory=dict)
    message: str = ""
    dry_run: bool = False
    key: str | None = None
    proposal: str | None = None
    session: str | None = None
    exchange: int | None = None

    @property
    def proposal_ref(self) -> str | None:
        return None if self.proposal is None else PROPOSALS + self.proposal

    @property
    def keyed(self) -> str:
        """The key and a hash of the arguments."""
        call = json.dumps([self.op, self.arguments], sort_keys=True, default=str)
        return f"{self.key} {hashlib.sha256(call.encode()).hexdigest()[:16]}"

    def trailers(self) -> list[Trailer]:
        given = {
            trailers.SESSION: self.session,
            trailers.EXCHANGE: self.exchange,
            trailers.KEY: self.key and self.keyed,
        }
        return [(name, str(value)) for name, value in given.items() if value is not None]


@dataclass(frozen=True)
class Outcome(Generic[R]):
    draft: Draft
    value: R
    commit: str | None = None
    replayed: bool = False
    next: dict[str, Any] | None = None
    """In a session, the call that should follow."""


def write(workspace: Workspace, request: Request, change: Callable[[Draft], R]) -> Outcome[R]:
    """Run `change` on a draft and commit what it did. It runs again if git or an editor gets in between."""

    def attempt() -> Outcome[R]:
        draft = open_draft(workspace, request)
        if earlier := earlier_commit(draft, request):
            replayed = _replay(workspace, request, change, earlier)
            return replace(replayed, next=next_call(transcript_for(workspace, request)))
        following = admit(draft)
        value = change(draft)
        draft.review()
        draft.enforce(secret_in(Change("the message", None, request.message.encode("utf-8", "replace"))))
        if request.dry_run or not (draft.changes() or draft.needs_commit):
            return Outcome(draft, value, next=following)
        return Outcome(draft, value, publish_draft(draft), next=following)

    with nullcontext() if request.dry_run else workspace.locked():
        return despite_races(attempt)


def admit(draft: Draft) -> dict[str, Any] | None:
    """Hold a write to its session, and give it the current exchange if it names none. Returns the next call."""
    request = draft.request
    transcript = transcript_for(draft.workspace, request)
    draft.enforce(objections(draft, request, transcript))
    if transcript and not transcript.is_closed and request.exchange is None:
        draft.request = replace(request, exchange=transcript.due)
    return next_call(transcript)


def despite_races(attempt: Callable[[], R]) -> R:
    for _ in range(_ATTEMPTS):
        try:
            return attempt()
        except Raced:
            continue
    raise GitmemError("busy", "Another program keeps changing this vault, so nothing was written.", "Try again.")


def earlier_commit(view: View, request: Request) -> str | None:
    """The commit that the same author made with this request's key, if there is one."""
    if request.key is None:
        return None
    agent = request.actor.agent
    author = Identity.of_agent(agent) if agent else view.repo.settings.person("author")
    commit = view.history.with_key(request.key, author.name, author.email)
    if commit and read_commit(view.repo, commit).message.value(trailers.KEY) != request.keyed:
        raise GitmemError(
            "usage",
            f"The key {request.key!r} was used for another call, in commit {commit[:12]}.",
            f"Give each call its own key. To see that one: {command('diff', '--commit', commit[:12])}",
            commit=commit,
        )
    return commit


def open_draft(workspace: Workspace, request: Request) -> Draft:
    repo = workspace.repo
    if request.proposal is None:
        require_idle(workspace)
        return Draft(workspace, workspace.disk, Tree(repo, repo.tip()), request)
    base = Tree(repo, proposal_base(repo, request.proposal))
    return Draft(workspace, base, base, request)


def _replay(workspace: Workspace, request: Request, change: Callable[[Draft], R], commit: str) -> Outcome[R]:
    """The first result is not stored: the same call on the same base gives it again."""
    repo = workspace.repo
    first = read_commit(repo, commit)
    base, after = Tree(repo, next(iter(first.parents), None)), Tree(repo, commit)
    session = first.message.value(trailers.SESSION)  # `session open` makes one up.
    draft = Draft(workspace, base, base, replace(request, actor=Actor(force=True), session=session))
    value = change(draft)
    for path in list(draft.files.changed):  # A stamp would read differently now.
        draft.put(path, after.read(path))
    return Outcome(draft, value, commit, replayed=True)
