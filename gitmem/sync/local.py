"""What a sync commits in this clone before it merges. Call these with the vault locked."""

from dataclasses import replace

from gitmem.commit.checkout import check_out
from gitmem.commit.hand_edits import Capture, left_out, with_attachments
from gitmem.commit.publish import Published, index_locked
from gitmem.commit.transaction import despite_races, write
from gitmem.draft.request import Request
from gitmem.index.cache import despite_cache_resets
from gitmem.store.commits import write_commit
from gitmem.store.ignoring import kept_private
from gitmem.store.trailers import Message
from gitmem.store.trees import Entry, build_tree
from gitmem.sync.integrate import SYNC
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


def commit_hand_edits(workspace: Workspace, request: Request) -> Published:
    edits = despite_cache_resets(lambda: with_attachments(workspace))
    if not (edits := sorted({*edits} - kept_private(workspace.repo))):
        return Published(None, [])
    captured = write(workspace, replace(request, automatic=True), lambda draft: draft.capture(edits)).published
    workspace.notices += left_out(captured.refused)
    return captured


def preview_hand_edits(workspace: Workspace, request: Request) -> tuple[Published, str | None]:
    """What committing hand edits would do, and the commits' tip.

    They are stored, so that a dry run can try the merge.
    """
    captured = commit_hand_edits(workspace, request)
    if not captured.paths:
        return captured, workspace.repo.tip()
    with index_locked(workspace):
        return captured, Capture(workspace, request.actor).run(captured.paths).tip


def move_records(workspace: Workspace) -> None:
    """Bring conflict records after the notes that were moved without them."""
    despite_races(lambda: despite_cache_resets(lambda: _move_records(View.now(workspace))))


def _move_records(view: View) -> None:
    entries: dict[str, Entry | None] = {}
    for path, record in view.conflicts():
        if path != record.path:
            entries |= dict.fromkeys(record.entries()) | record.entries(path)
    if entries and (head := view.committed.commit):
        message = Message("Move conflict records after their notes", "", (SYNC,))
        commit = write_commit(view.repo, build_tree(view.repo, view.committed.id, entries), [head], message)
        view.workspace.notices += check_out(view.workspace, head, commit, "move conflict records")
