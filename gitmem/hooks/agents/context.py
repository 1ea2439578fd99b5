"""Gathers a hook's context within a time limit. A vault that needs longer is indexed in the background."""

from collections.abc import Callable
from contextlib import closing
from typing import TypeVar

from gitmem.hooks.agents import background
from gitmem.hooks.agents.brief import WHOLE_ROOM, brief, brief_without_caches
from gitmem.hooks.agents.conversation import Conversation
from gitmem.hooks.agents.event import Event
from gitmem.hooks.agents.reminders import reminders
from gitmem.index.cache import CacheNotReady, despite_cache_resets, time_limit
from gitmem.store.repository import faults_as_errors
from gitmem.vaults.registry import open_vault
from gitmem.workspace.workspace import Workspace

T = TypeVar("T")

# The hooks' entries ask each host for 30 seconds. The person waits too, though.
BRIEF_SECONDS, REMINDER_SECONDS = 5.0, 2.0


def gather(
    event: Event, conversation: Conversation, vault: str | None, *, with_brief: bool, prompt: str, files: list[str]
) -> tuple[str, list[str]]:
    """Opens the vault, and returns the context for the agent and remarks for the person."""
    with faults_as_errors(), closing(open_vault(vault, start=event.project)) as workspace:
        workspace.start = event.working_folder  # It may be in a linked worktree of the project.
        workspace.refresh()
        notes = ""
        if prompt or files:
            found = _in_time(
                workspace, REMINDER_SECONDS, lambda: reminders(workspace, conversation, prompt=prompt, files=files)
            )
            notes = found or ""
        if not with_brief:
            return notes, []
        room = WHOLE_ROOM.less(notes)
        opening = _in_time(workspace, BRIEF_SECONDS, lambda: brief(workspace, room)) or brief_without_caches(
            workspace, room
        )
        conversation.record(opening.notes)
        return "\n".join(filter(None, [opening.text, notes])), opening.remarks


def _in_time(workspace: Workspace, seconds: float, work: Callable[[], T]) -> T | None:
    """Runs `work` and returns its result, or None if the caches cannot catch up in that time."""
    if background.is_indexing(workspace.root):
        seconds = 0
    try:
        with time_limit(seconds) as workspace.progress:
            return despite_cache_resets(work)
    except CacheNotReady:
        background.start_indexing([workspace.root, *(other.root for other in workspace.companions)])
        return None
