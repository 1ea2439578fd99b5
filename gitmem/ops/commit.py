"""`commit`: records what a person changed in an editor."""

import stat
from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem.commit.hand_edits import left_out, with_attachments
from gitmem.commit.transaction import write
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import REFUSED_HAND_EDITS, Written
from gitmem.dispatch.write import CommitOptions, request_for
from gitmem.history.patch import patch
from gitmem.paths import inside
from gitmem.policy.findings import Finding
from gitmem.store.ignoring import kept_private
from gitmem.store.snapshot import Tree
from gitmem.sync.private import keep_private_after_pull
from gitmem.values import Change, uri, with_suffix
from gitmem.workspace.lookup import find_path
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Committed(Written):
    refused: list[Finding] = field(default_factory=list, metadata=REFUSED_HAND_EDITS)
    """The files that break a rule, and so stay uncommitted."""


@operation
def commit(
    workspace: Workspace,
    paths: Annotated[list[str] | None, Argument("Only these notes, files or folders; by default every note.")] = None,
    **options: Unpack[CommitOptions],
) -> Committed:
    """Commit hand edits to notes. A file that breaks a rule stays uncommitted, and is reported.

    New attachments that the notes link to go along; other files only when you name them.

    Example:
        gitmem commit -m "Tidied the plans"
        gitmem commit images/
    """
    request = request_for(workspace, "capture", options, {"paths": paths})
    # A replay's draft stands on an old commit, where there is nothing to choose.
    outcome = write(workspace, request, lambda draft: draft.capture(_chosen(workspace, paths) if draft.on_disk else []))
    made, changed, refused = outcome.published
    tree, path = Tree(workspace.repo, made or workspace.repo.tip()), next(iter(changed), None)
    is_preview = request.dry_run and not outcome.replayed
    changes = (Change(each, tree.read(each), workspace.disk.read(each)) for each in changed)
    return Committed(
        path=path,
        uri=path and uri(path),
        checksum=tree.blob(path) if path and made else None,
        commit=made,
        paths=changed,
        subject=f"Capture hand edits to {path if len(changed) == 1 else f'{len(changed)} files'}",
        scope=workspace.scope,
        dry_run=request.dry_run,
        diff=patch(changes) if is_preview else None,
        replayed=outcome.replayed,
        next=outcome.next,
        refused=list(refused),
        warnings=[*([] if outcome.replayed else outcome.draft.warnings), *left_out(refused)],
    )


def _chosen(workspace: Workspace, names: list[str] | None) -> list[str]:
    if not names:
        workspace.notices += keep_private_after_pull(workspace.repo)
        return sorted({*with_attachments(workspace)} - kept_private(workspace.repo))
    disk, chosen = workspace.disk, []
    uncommitted = [path for path in disk.uncommitted() if not stat.S_ISLNK(disk.mode(path))]
    for name in names:
        given = inside(workspace.root, name)
        found = [
            path
            for path in uncommitted
            if path in (given, with_suffix(given)) or f"/{path}".startswith(f"/{given}".rstrip("/") + "/")
        ]
        chosen += found or ([] if not given or disk.mode(given) else [find_path(View.now(workspace), name)])
    return with_attachments(workspace, list(dict.fromkeys(chosen)))
