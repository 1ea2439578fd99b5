"""Proposals: those that wait for a person, with the commands that settle them, and what became of the others."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Literal

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.commits import CommitFilter
from gitmem.ops.proposals import proposals as open_proposals
from gitmem.proposals import find_pending
from gitmem.store.ancestry import brought_in
from gitmem.store.commits import Commit, read_commit
from gitmem.store.proposals import TRAILER, branches, closed_in, closings
from gitmem.values import Change
from gitmem.web import diffs
from gitmem.web.pages import activity
from gitmem.web.visit import Page, Visit
from gitmem.workspace.view import View

_PER_PAGE = 20
_CLOSED_LISTED = 10


@dataclass(frozen=True)
class ClosedProposal:
    name: str
    outcome: Literal["accepted", "rejected", "withdrawn", "closed"]
    by: str
    commit: Commit
    """The merge that accepted it, or the ledger's entry."""


def proposals(visit: Visit) -> Page:
    found, pager = visit.page_of(open_proposals(visit.workspace).proposals, _PER_PAGE)
    shown = []
    for each in found:
        tip, loaders = _proposed(visit, each.name)
        shown.append((each, tip, diffs.glance(loaders, lambda path: True)))
    closed = _latest_first(*(islice(kind, _CLOSED_LISTED) for kind in (_accepted(visit.view), _declined(visit.view))))
    undone = activity.undoers(visit.view, [each.commit.id for each in closed])
    values = {"proposals": shown, "pager": pager, "closed": closed[:_CLOSED_LISTED], "undone": undone}
    return Page("proposals", values)


def proposal(visit: Visit) -> Page:
    """Not from `review`, which makes the diff of every file at once. `?at=` picks an earlier one of the same name."""
    summary = next((each for each in open_proposals(visit.workspace).proposals if each.name == visit.rest), None)
    if summary is None or "at" in visit.query:
        return _closed_page(visit)
    tip, loaders = _proposed(visit, summary.name)
    return Page("proposal", {"proposal": summary, "tip": tip, "changes": diffs.paged(visit, loaders)})


def _closed_page(visit: Visit) -> Page:
    view, name = visit.view, visit.rest
    named = (each for each in _latest_first(_accepted(view), _declined(view)) if each.name == name)
    if closed := next((each for each in named if each.commit.id.startswith(visit.query.get("at", ""))), None):
        is_accepted = closed.outcome == "accepted"
        ids = brought_in(view.repo, closed.commit.parents) if is_accepted else closed_in(view.repo, closed.commit)
    elif tip := branches(view.repo).get(name):  # It was merged with git, which leaves the branch.
        is_accepted, ids = False, [tip]
    else:
        raise GitmemError("not_found", f"This clone knows of no proposal {name!r}.", command("proposals"))
    commits = (read_commit(view.repo, sha) for sha in ids)
    writes = sorted((each for each in commits if len(each.parents) < 2), key=lambda each: each.time)[-_PER_PAGE:]
    values = {
        "name": name,
        "closed": closed,
        "undone_by": closed and activity.undoers(view, [closed.commit.id]).get(closed.commit.id),
        # What was accepted is shown once, as it came into the vault.
        "writes": [(each, None if is_accepted else _glance(view, each)) for each in writes],
        "changes": diffs.paged(visit, diffs.of_commit(view, closed.commit)) if closed and is_accepted else None,
    }
    return Page("closed", values)


def _accepted(view: View) -> Iterator[ClosedProposal]:
    for commit in (read_commit(view.repo, sha) for sha in view.history.commits(CommitFilter(op="accept"))):
        if name := commit.message.value(TRAILER):
            yield ClosedProposal(name, "accepted", activity.accepter_of(commit) or commit.committer.name, commit)


def _declined(view: View) -> Iterator[ClosedProposal]:
    for commit in closings(view.repo):
        name = commit.message.value(TRAILER) or ""
        if commit.op == "reject":
            yield ClosedProposal(
                name, "withdrawn" if commit.agent else "rejected", commit.agent or commit.author.name, commit
            )
        else:
            yield ClosedProposal(name, "closed", f"a sync of {commit.author.name}", commit)


def _latest_first(*kinds: Iterator[ClosedProposal]) -> list[ClosedProposal]:
    return sorted((each for kind in kinds for each in kind), key=lambda each: each.commit.committed, reverse=True)


def _glance(view: View, commit: Commit) -> diffs.Changes:
    return diffs.glance(diffs.of_commit(view, commit), lambda path: True)


def _proposed(visit: Visit, name: str) -> tuple[str, diffs.Loaders]:
    """The tip comes with the changes, so that `accept --expect` takes exactly what was shown."""
    found = find_pending(visit.workspace.repo, name)
    return found.tip, {change.path: _given(change) for change in found.changes()}


def _given(change: Change) -> Callable[[], Change]:
    return lambda: change
