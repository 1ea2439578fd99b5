"""Turns a draft, or hand edits, into published commits. Everything here runs under the vault lock."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from gitmem.commit.hand_edits import Capture, Captured, commit_trailers
from gitmem.commit.hand_moves import other_ends
from gitmem.commit.normal_form import compose_names
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.policy.findings import Finding
from gitmem.policy.rules import new_conflict_markers
from gitmem.store import filters, proposals, trailers
from gitmem.store.checkout import mark_not_checked_out
from gitmem.store.commits import write_commit
from gitmem.store.journal import RefUpdate, finish_checkout, publish
from gitmem.store.refs import Raced, move_ref
from gitmem.store.repository import blob_id
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.store.staging import Staging
from gitmem.store.trailers import Message, claim_trailers
from gitmem.store.trees import FILE, Difference, Entry, build_tree
from gitmem.values import CONFLICTS_FOLDER, Change
from gitmem.workspace.workspace import Workspace


class Published(NamedTuple):
    commit: str | None
    """None if nothing changed, and in a dry run."""
    paths: list[str]
    """The files that changed, or that a dry run would change."""
    refused: Sequence[Finding] = ()
    """The hand edits that break a rule, and so stay uncommitted."""


def publish_draft(draft: Draft) -> Published:
    """Commit a draft to the branch or to its proposal, and bring the files along. Raises `Raced` to start again."""
    if draft.hand_edits is not None:
        return _publish_hand_edits(draft, draft.hand_edits)
    if draft.request.dry_run or not (draft.changes() or draft.needs_commit):
        return Published(None, draft.changed_paths())
    ref = draft.request.proposal_ref
    return Published(_publish_proposal(draft, ref) if ref else _publish_on_branch(draft), draft.changed_paths())


def require_idle(workspace: Workspace) -> None:
    if unfinished := workspace.repo.unfinished():
        raise GitmemError(
            "busy",
            f"A git {unfinished} is in progress in this vault, so nothing was written.",
            f"Finish it with `git {unfinished} --continue`, or drop it with `git {unfinished} --abort`.",
        )


def index_locked(workspace: Workspace) -> AbstractContextManager[Staging]:
    require_idle(workspace)
    workspace.notices += finish_checkout(workspace.repo, workspace.staging)  # A sync writes often under one lock.
    return workspace.staging.locked()


def advance(
    workspace: Workspace,
    old: str | None,
    new: str,
    reason: str,
    updates: list[Difference],
    contents: dict[str, bytes] | None = None,
) -> list[str]:
    """Move HEAD and the files to a stored commit; returns warnings. Call inside `index_locked`."""
    move = RefUpdate(workspace.repo.head_ref(), old, new, reason)
    warnings = publish(workspace.disk, workspace.staging, move, updates, contents)
    workspace.wrote([update.path for update in updates])
    if move.ref == "HEAD":
        warnings.append("HEAD is detached, so this commit is on no branch. To keep it: git switch -c NAME")
    return warnings


def publish_capture(capture: Capture, paths: Iterable[str]) -> Captured:
    """Commit hand edits to these paths. If none passes, the result's `changed` is empty."""
    workspace = capture.workspace
    with index_locked(workspace):
        old = workspace.repo.tip()
        captured = capture.run(paths)
        if captured.tip and captured.tip != old:
            updates = [Difference(path, entry, entry) for path, entry in captured.entries.items()]
            workspace.notices += advance(workspace, old, captured.tip, capture.subject or capture.op, updates)
            workspace.notices += captured.warnings
    return captured


def mark_absent_files(workspace: Workspace) -> None:
    """Keeps a person's `git commit -a` from deleting or mixing up the files that this machine cannot hold."""
    if workspace.disk.all_not_checked_out(unmarked=True):
        with index_locked(workspace) as staging:
            workspace.notices += mark_not_checked_out(workspace.disk, staging)


def _publish_hand_edits(draft: Draft, paths: list[str]) -> Published:
    workspace, request = draft.workspace, draft.request
    if not request.dry_run:
        mark_absent_files(workspace)
        paths = compose_names(workspace, paths)
    if not paths:
        return Published(None, [])
    capture = Capture(workspace, request.actor, reason=request.message, trailers=request.trailers())
    if request.op == "sync" and request.actor.agent:  # Otherwise undoing the agent's run would undo the person's edits.
        capture = Capture(workspace, request.actor, is_actors=False)
    if request.dry_run:
        with workspace.locked(), index_locked(workspace):
            captured = capture.run(paths, store=False)
        draft.warnings += captured.warnings
        return Published(None, captured.changed, captured.refused)
    captured = publish_capture(capture, paths)
    return Published(captured.tip if captured.changed else None, captured.changed, captured.refused)


def _publish_on_branch(draft: Draft) -> str:
    # A conflict record that was deleted by hand is in the last commit still, until its note is resolved.
    records = (path for path in draft.files.changed if path.startswith(CONFLICTS_FOLDER + "/"))
    workspace, paths = draft.workspace, list(dict.fromkeys([*draft.changed_paths(), *records]))
    with index_locked(workspace):
        captured = _capture_first(draft, paths)
        moved = any(workspace.disk.read(path) != draft.files.original(path) for path in paths)
        if moved or draft.repo.tip() != draft.committed.commit:
            raise Raced
        commit, entries = store_draft(draft, Tree(draft.repo, captured.tip))
        updates = [Difference(path, was, entries.get(path, was)) for path, was in captured.entries.items()]
        contents = {path: data for path in paths if (data := draft.files.read(path)) is not None}
        draft.warnings += advance(workspace, draft.committed.commit, commit, draft.subject, updates, contents)
    return commit


def _publish_proposal(draft: Draft, ref: str) -> str:
    repo, name = draft.repo, ref.removeprefix(proposals.PROPOSALS)
    tip = repo.tip(ref)
    if proposals.proposal_base(repo, name) != draft.committed.commit:
        raise Raced
    draft.trailers.append((proposals.TRAILER, name))
    commit, _ = store_draft(draft, draft.committed)
    while proposals.is_listed(repo, commit):
        # The same write in the same second is the same commit, and that one was rejected.
        draft.trailers.append((proposals.REPEATS, commit))
        commit, _ = store_draft(draft, draft.committed)
    move_ref(repo, ref, tip, commit, draft.subject)
    return commit


def _capture_first(draft: Draft, paths: list[str]) -> Captured:
    """Commits hand edits to the files that the draft changes. One that breaks the policy refuses the whole write."""
    workspace, files = draft.workspace, draft.files
    for path in (path for path in paths if files.original(path) is not None and not workspace.staging.entry(path)):
        if workspace.disk.matches_ignore_rule(path):
            message = f"{path} is a file that git ignores, and this would replace or commit it."
            raise GitmemError("exists", message, "Move that file away first.", path=path)
    capture = Capture(workspace, draft.actor, is_actors=False)
    paths = [*paths, *other_ends(workspace, draft.actor, paths)]
    captured = capture.run(paths)
    marked = [finding.path for finding in captured.refused if finding.code == "conflict"]
    results = (Change(path, draft.committed.read(path), files.read(path)) for path in marked)
    if marked and not any(chain.from_iterable(map(new_conflict_markers, results))):  # This write removes the markers.
        capture.waived = ["conflict"]
        captured = capture.run(paths)
    draft.warnings += captured.warnings
    for finding in captured.refused:
        message = f"{finding.path} has a hand edit that cannot be committed. {finding.message}"
        hint = "See it with `" + command("diff", finding.path) + "`. " + finding.hint
        raise replace(finding, message=message, hint=hint).error()
    return captured


def store_draft(draft: Draft, parent: Tree) -> tuple[str, dict[str, Entry | None]]:
    """Store the draft's commit, and return it with the entries that it changes. No ref moves."""
    repo = draft.repo
    entries: dict[str, Entry | None] = {}
    blobs = []
    for path in draft.changed_paths():
        entries[path] = None
        if (data := draft.files.read(path)) is not None:
            was = parent.entry(draft.moves.get(path, path))
            blobs.append(filters.clean(repo, path, data, was.blob if was else None))
            entries[path] = Entry(blob_id(blobs[-1]), draft.modes.get(path) or (was.mode if was else FILE))
    repo.write_blobs(blobs)
    agent = draft.actor.agent
    author = draft.author or (Identity.of_agent(agent) if agent else None)
    parents = [*filter(None, [parent.commit]), *draft.merged]
    return write_commit(repo, build_tree(repo, parent.id, entries), parents, _message(draft), author), entries


def _message(draft: Draft) -> Message:
    request = draft.request
    block = [
        *commit_trailers(request.op, draft.changed_paths(), draft.actor.agent, draft.overrides),
        *request.trailers(),
        *dict.fromkeys(draft.trailers),
        *((trailers.RESTORED, path) for path in sorted(draft.restored)),
        *(pair for new, old in draft.moves.items() for pair in ((trailers.MOVED_FROM, old), (trailers.MOVED_TO, new))),
        *claim_trailers(draft.new_claims),
    ]
    return Message(draft.subject, request.message, tuple(block))
