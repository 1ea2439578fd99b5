"""What the hooks of one conversation remember between their runs. It is a cache file, and safe to delete."""

import hashlib
import json
import mmap
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from gitmem.discovery.names import user_cache_folder
from gitmem.errors import GitmemError
from gitmem.hooks.agents.event import Event
from gitmem.store.file_lock import exclusive

if TYPE_CHECKING:
    from gitmem.search.bundle import Recalled

_LOCK_SECONDS = 5.0
_KEPT_SECONDS = 30 * 24 * 3600


@dataclass
class Conversation:
    """One agent's context. A subagent has its own."""

    sent: dict[str, str] = field(default_factory=dict)
    """The notes that the agent has been given since the last compaction: each one's checksum by its address."""
    marked_stale: dict[str, list[str]] = field(default_factory=dict)
    """For each of those notes, the sources that the agent knows to be stale."""
    is_compacted: bool = False
    """True from a compaction until the brief is sent again."""
    summary_at: int = -1
    """Where the last summary that was seen starts in the transcript."""
    turn: Literal["unknown", "not_begun", "running", "ended"] = "unknown"
    edits: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By vault, whose its uncommitted files are: the fields of a `turn.Edits`."""

    def forget_notes(self) -> None:
        self.sent, self.marked_stale = {}, {}

    def has(self, note: "Recalled") -> bool:
        """Whether the agent was given this version of the note."""
        return self.sent.get(note.uri) == note.checksum

    def is_newly_stale(self, note: "Recalled") -> bool:
        """Whether one of the note's sources has gone stale since the agent last heard of it."""
        return not set(note.stale) <= set(self.marked_stale.get(note.uri, ()))

    def record(self, notes: "list[Recalled]") -> None:
        self.sent |= {note.uri: note.checksum for note in notes}
        self.marked_stale |= {note.uri: note.stale for note in notes}

    def compacted(self) -> None:
        self.forget_notes()
        self.is_compacted = True

    def look_for_compaction(self, event: Event) -> None:
        """Notices a compaction by the summary in the transcript, for a host that fires no event for it."""
        mark, transcript = event.host.summary_mark, event.transcript
        if not (mark and transcript and transcript.stat().st_size):
            return
        with open(transcript, "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
            place = text.rfind(mark)
        if place not in (-1, self.summary_at):
            self.summary_at = place
            self.compacted()


@contextmanager
def conversation_of(event: Event) -> Iterator[Conversation]:
    """Loads it, and saves it afterwards. Hosts run hooks in parallel, so those of one conversation take turns.

    With no id, or nowhere to save, each hook gets a new one.
    """
    if event.conversation is None:
        yield Conversation()
        return
    name = hashlib.sha256(ascii([event.sender.name, event.conversation, event.subagent]).encode()).hexdigest()[:32]
    file = _folder() / f"{name}.json"
    with ExitStack() as stack:
        saved, conversation = "", Conversation()
        with suppress(OSError, GitmemError, ValueError, TypeError):
            stack.enter_context(exclusive(file.with_suffix(".lock"), _LOCK_SECONDS, "Another hook is running."))
            conversation = Conversation(**json.loads(saved := file.read_text("ascii")))
        yield conversation
        if (text := json.dumps(vars(conversation))) != saved:
            with suppress(OSError):
                file.write_text(text, "ascii")


def delete_old_conversations() -> None:
    with suppress(OSError):
        for file in _folder().glob("*.json"):
            if file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
                file.with_suffix(".lock").unlink(missing_ok=True)


def _folder() -> Path:
    return user_cache_folder() / "conversations"
