"""`commit`: records what a person changed in an editor."""

import stat
from dataclasses import dataclass, field, replace
from typing import Annotated, Unpack

from gitmem.commit.hand_edits import Capture, Captured, hand_edits
from gitmem.commit.publish import index_locked, publish_capture
from gitmem.commit.session import next_call, transcript_for
from gitmem.commit.transaction import Request, admit, despite_races, earlier_commit, open_draft
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import CommitOptions, request_for
from gitmem.history.changes import changes_between, parent_of
from gitmem.history.patch import patch
from gitmem.paths import inside
from gitmem.policy.rules import Finding, secret_in
from gitmem.store.snapshot import Tree
from gitmem.values import Change, uri, with_suffix
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Committed(Written):
    refused: list[Finding] = field(default_factory=list)
    """The files that break a rule, and so stay uncommitted."""


@operation
def commit(
    workspace: Workspace,
    paths: Annotated[list[str] | None, Argument("Only these notes, files or folders; by default every note.")] = None,
    **options: Unpack[CommitOptions],
) -> Committed:
    """Commit hand edits to notes. A file that breaks a rule stays uncommitted, and is reported.

    Attachments and other files are committed only when you name them.

    Example:
        gitmem commit -m "Tidied the plans"
        gitmem commit images/
    """
    request = request_for(workspace, "capture", options, {"paths": paths})
    with workspace.locked():
        if earlier := earlier_commit(workspace.view(), request):
            changes = changes_between(workspace.repo, parent_of(workspace.repo, earlier), earlier)
            captured = Captured(earlier, changed=[change.path for change in changes])
            result = _result(workspace, captured, request, replayed=True)
            return replace(result, next=next_call(transcript_for(workspace, request)))
        draft = open_draft(workspace, request)
        following = admit(draft)
        captured = capture_edits(workspace, draft.request, _chosen(workspace, paths))
        result = _result(workspace, captured, request, replayed=False)
        return replace(result, next=following, warnings=[*draft.warnings, *result.warnings])


def capture_edits(workspace: Workspace, request: Request, paths: list[str]) -> Captured:
    """Commit hand edits as the request's actor. Call with the vault locked; no session is asked for."""
    for finding in secret_in(Change("the message", None, request.message.encode("utf-8", "replace"))):
        if request.actor.agent or not request.actor.force:
            raise finding.error()
    if not paths:
        return Captured(workspace.repo.tip())
    capture = Capture(workspace, request.actor, reason=request.message, trailers=request.trailers())
    if request.op == "sync" and request.actor.agent:  # Else taking back the agent's run would take the person's words.
        capture = Capture(workspace, request.actor, is_actors=False)
    if not request.dry_run:
        return despite_races(lambda: publish_capture(capture, paths))
    with index_locked(workspace):
        return capture.run(paths, store=False)


def left_out(captured: Captured) -> list[str]:
    return [f"{found.path} stays uncommitted. {found.message} {found.hint}" for found in captured.refused]


def _chosen(workspace: Workspace, names: list[str] | None) -> list[str]:
    if not names:
        return hand_edits(workspace)
    disk, chosen = workspace.disk, []
    uncommitted = [path for path in disk.uncommitted() if not stat.S_ISLNK(disk.mode(path))]
    for name in names:
        given = inside(workspace.root, name)
        found = [
            path
            for path in uncommitted
            if path in (given, with_suffix(given)) or f"/{path}".startswith(f"/{given}".rstrip("/") + "/")
        ]
        chosen += found or ([] if not given or disk.mode(given) else [workspace.view().find(name)])
    return list(dict.fromkeys(chosen))


def _result(workspace: Workspace, captured: Captured, request: Request, *, replayed: bool) -> Committed:
    changed, tree = captured.changed, Tree(workspace.repo, captured.tip)
    path = changed[0] if changed else None
    dry = request.dry_run and not replayed
    return Committed(
        path=path,
        uri=path and uri(path),
        checksum=tree.blob(path) if path and not dry else None,
        commit=captured.tip if changed and not dry else None,
        paths=changed,
        subject=f"Capture hand edits to {path if len(changed) == 1 else f'{len(changed)} files'}",
        scope=workspace.scope,
        dry_run=request.dry_run,
        diff=patch(Change(each, tree.read(each), workspace.disk.read(each)) for each in changed) if dry else None,
        replayed=replayed,
        refused=captured.refused,
        warnings=left_out(captured),
    )
