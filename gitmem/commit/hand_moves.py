"""Finds the other end of a move by hand, so that a write to one end commits the move and not half of it.

Half a move would be a copy in one commit and a deletion in another, which `log`, `blame` and merges cannot follow.
"""

import stat
from collections.abc import Collection

from gitmem.commit.hand_edits import Capture
from gitmem.store.renames import alike
from gitmem.store.snapshot import Tree
from gitmem.values import Actor, is_note
from gitmem.workspace.workspace import Workspace


def other_ends(workspace: Workspace, actor: Actor, paths: Collection[str]) -> list[str]:
    """Where these notes were moved from or to, unless this actor could not have made those moves."""
    disk, head = workspace.disk, Tree(workspace.repo, workspace.repo.tip())
    if not (own := {path for path in paths if is_note(path) and head.exists(path) != disk.exists(path)}):
        return []
    notes = list(filter(is_note, disk.uncommitted()))
    gone = {path for path in notes if head.exists(path) and not disk.exists(path)}
    come = {path for path in notes if not head.exists(path) and stat.S_ISREG(disk.mode(path))}
    moves = alike(gone, come & own, head.read, disk.read) | alike(gone & own, come, head.read, disk.read)
    ends = {*moves, *moves.values()}
    return [] if not ends or Capture(workspace, actor).run(ends, store=False).refused else sorted(ends - {*paths})
