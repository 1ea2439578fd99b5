"""`review`: what a proposal, a range of commits, or everyone else since your last look did to the notes."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any

from gitmem.dispatch.hints import find_proposal
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import NOT_IN_JSON, Result
from gitmem.dispatch.write import request_for
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.patch import patch
from gitmem.ops.result_parts import CUT_HISTORY, FileDiff, Proposal, describe_changes, describe_proposal
from gitmem.review.changes import ChangedNote, Reviewed, describe_notes, settings_changed
from gitmem.review.comment import comment
from gitmem.review.commits import of_range, unseen
from gitmem.review.outdated import Outdated, outdated_by
from gitmem.review.ranges import ranges_named, revision_named, split_range
from gitmem.store.reviewed import mark_seen
from gitmem.values import CONFIG_FILE, is_note
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Review(Result):
    notes: list[ChangedNote] = field(default_factory=list)
    """Those that touch a rule come first."""
    stale: list[Outdated] = field(default_factory=list)
    settings: list[str] = field(default_factory=list)
    """Those of the vault's config that changed."""
    other_files: list[str] = field(default_factory=list)
    base: str | None = None
    """Where a range parted from its start."""
    tip: str | None = None
    seen: int | None = None
    """With `done`, how many notes it marked as seen."""
    diff: str | None = None
    markdown: str | None = None
    following: str | None = field(default=None, metadata=NOT_IN_JSON)
    """The command that accepts the proposal, or marks these changes as seen."""


@dataclass(frozen=True, kw_only=True)
class ProposalReview(Review, Proposal):
    files: list[FileDiff]
    diff: str
    """What accepting would change. In a conflict, it shows the proposal's text."""
    accepting: str = field(metadata=NOT_IN_JSON)
    """The command that accepts it as it is now."""


@operation
def review(
    workspace: Workspace,
    name: Annotated[str | None, Argument("A proposal, or commits such as main..HEAD.", metavar="PROPOSAL|A..B")] = None,
    *,
    markdown: Annotated[bool, Option("Print it as a pull-request comment.")] = False,
    diff: Annotated[bool, Option("Show the changed text too.")] = False,
    done: Annotated[bool, Option("Mark what is new as seen, in this clone.")] = False,
    until: Annotated[str | None, Option("With --done: only up to this commit.", metavar="COMMIT")] = None,
) -> Review:
    """Show which notes and sections changed, who changed them, and what touches a rule.

    With no argument, it covers what agents and teammates changed since your last --done.

    Example:
        gitmem review
        gitmem review --done
        gitmem review main..HEAD --markdown
        gitmem review tidy-rules
    """
    if (done and name is not None) or (until is not None and not done):
        message = "--done takes no proposal or range, and --until goes only with --done."
        raise GitmemError("usage", message, command("review", "--done", "--until", "COMMIT"))
    if done:
        return _mark_seen(workspace, until)
    if name is None:
        result = _of_unseen(workspace, diff)
    elif ".." in name:
        result = _of_range(workspace, name, diff)
    else:
        result = _of_proposal(workspace, name)
    if not markdown:
        return result
    stale = [(each.path, each.source) for each in result.stale]
    return replace(result, markdown=comment(result.notes, result.settings, result.other_files, stale))


def _of_unseen(workspace: Workspace, diff: bool) -> Review:
    result = _described(workspace, reviewed := unseen(view := View.now(workspace)), diff)
    # Only in an in-repo vault does the last review mark a commit of the code too.
    stale = outdated_by(view, result.base, result.tip) if view.repo.in_repo and result.base and result.tip else []
    marking = command(*_place(workspace), "review", "--done", "--until", (result.tip or "")[:12])
    return replace(result, base=None, stale=stale, following=marking if reviewed.files or stale else None)


def _of_range(workspace: Workspace, name: str, diff: bool) -> Review:
    notes, code = ranges_named(workspace, *split_range(name))
    result = _described(workspace, of_range(workspace, notes.start, notes.end), diff) if notes else Review()
    if code is None:
        return result
    differs_from_disk = workspace.repo.in_repo and (code.end != workspace.repo.tip() or workspace.disk.uncommitted())
    view = View.of(workspace, code.end) if differs_from_disk else View.now(workspace)
    stale = outdated_by(view, code.fork, code.end)
    return replace(result, stale=stale, base=result.base or code.fork, tip=result.tip or code.end)


def _described(workspace: Workspace, reviewed: Reviewed, diff: bool) -> Review:
    changes = (net.texts(workspace.repo) for net in sorted(reviewed.files, key=lambda net: net.path))
    return Review(
        notes=describe_notes(reviewed, workspace.progress),
        settings=settings_changed(reviewed),
        other_files=sorted(net.path for net in reviewed.files if not is_note(net.path) and net.path != CONFIG_FILE),
        base=reviewed.before.commit,
        tip=reviewed.after.commit,
        diff=patch((each for each in changes if each.moved_from or each.old != each.new), headings=True)
        if diff
        else None,
        warnings=[CUT_HISTORY] if reviewed.is_cut else [],
    )


def _of_proposal(workspace: Workspace, name: str) -> ProposalReview:
    try:
        found = find_proposal(workspace, name)
    except GitmemError as error:
        if error.code == "not_found" and workspace.repo.find_commit(name):
            error.hint = "For the commits since that revision: " + command("review", f"{name}..")
        raise
    files, diff = describe_changes(found.changes())
    accepting = command(*_place(workspace), "accept", found.name, "--expect", found.tip[:12])
    start = next(reversed(found.made_on), found.head.commit or found.tip)
    by_note = _described(workspace, of_range(workspace, start, found.tip), diff=False)
    parts: dict[str, Any] = vars(by_note) | vars(describe_proposal(found)) | {"diff": diff, "following": accepting}
    return ProposalReview(**parts, files=files, accepting=accepting)


def _mark_seen(workspace: Workspace, until: str | None) -> Review:
    if request_for(workspace, "review", {}, {}).actor.agent:
        hint = "Ask a person to run: " + command("review")
        raise GitmemError("protected", "Agents cannot mark changes as seen.", hint)
    with workspace.locked():
        view = View.now(workspace)
        tip = revision_named(view.repo, until) if until is not None else view.committed.commit
        waiting = len(unseen(view).notes)
        if tip:
            mark_seen(view.repo, tip)
        left = len(unseen(view).notes)
    warnings = [f"{left:,} more came after that commit: " + command("review")] if left else []
    return Review(tip=tip, seen=max(waiting - left, 0), warnings=warnings)


def _place(workspace: Workspace) -> tuple[str, ...]:
    return () if workspace.scope in ("vault", "project") else ("-C", workspace.scope)
