"""An agent's turn: the notes that changed as files while it ran are committed at its end, as that agent's.

Most turns change none, and then no git library is loaded.
"""

import json
import os
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.discovery.locate import is_pinned, scope_of, vault_root
from gitmem.discovery.roots import global_root, is_vault
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.hooks.agents import background
from gitmem.hooks.agents.conversation import Conversation
from gitmem.hooks.agents.event import Event
from gitmem.store.outside import head_commit, status
from gitmem.values import is_note

if TYPE_CHECKING:
    from gitmem.draft.draft import Draft

_LOCK_SECONDS = 2.0

Stamps = dict[str, list[int]]
"""Uncommitted files, each with its size and time of change; [] for one that was deleted."""


@dataclass
class Edits:
    """Which uncommitted files were the person's and which the agent's, when a hook last looked."""

    persons: Stamps = field(default_factory=dict)
    agents: Stamps = field(default_factory=dict)
    """Those that an earlier turn could not commit."""
    tip: str | None = None
    """The commit that the person's edits were made on."""


class Turn:
    """Tells the agent's edits from the person's, in each vault that the agent can reach."""

    def __init__(self, event: Event, conversation: Conversation, vault: str | None) -> None:
        self._event = event
        self._conversation = conversation
        self._own = vault_root(vault, None, event.project)
        is_project = not is_pinned(vault) and scope_of(self._own, event.project) == "project"
        self._roots = list(filter(is_vault, [self._own, global_root()] if is_project else [self._own]))

    def begin(self, *, by_prompt: bool) -> None:
        """What is uncommitted now is the person's, except what the agent is known to have left."""
        # A prompt may be queued while the agent works, and an interrupted turn has no end.
        is_unfinished = self._conversation.turn == "running"
        for root in self._roots:
            with suppress(GitmemError):
                edits, now = self._edits(root), _uncommitted(root)
                agents = [path for path, stamp in now.items() if edits.agents.get(path) == stamp]
                if is_unfinished:
                    agents += self._named(root, [path for path in now if path not in edits.persons])
                self._remember(root, now, agents)
        self._conversation.turn = "running" if by_prompt else "not_begun"

    def end(self, agent: str, *, sync: bool) -> list[str]:
        """Returns remarks for the person. What cannot be committed now stays on disk for the next turn."""
        remarks = []
        for root in self._roots:
            try:
                found = self._commit_edits(root, agent)
                remarks += found
                if sync:
                    remarks += background.take_report(root)
                    # A sync commits what is left as the person's. With an agent's name, it holds that to the agents'
                    # rules, so what was refused just now is refused again.
                    background.start_sync(root, agent if root == self._own or found else None)
            except GitmemError as error:
                remarks.append(f"Edits in {root} stay uncommitted. {error.message} {error.hint}")
        self._conversation.turn = "ended"
        return remarks

    def _commit_edits(self, root: Path, agent: str) -> list[str]:
        edits, now = self._edits(root), _uncommitted(root)
        changed = [path for path, stamp in now.items() if edits.persons.get(path) != stamp]
        # The global vault is shared with other projects' agents. And without a hook at the prompt, the person may
        # have edited between two turns. In both cases only the transcript can tell.
        is_start_known = self._conversation.turn in ("not_begun", "running")
        if root != self._own or (self._event.transcript and not is_start_known):
            left = [path for path in changed if edits.agents.get(path) == now[path]]
            changed = list(dict.fromkeys([*left, *self._named(root, changed)]))
        # With no transcript, nothing shows whose the other files are.
        judged = (
            now if self._event.transcript else {path: now[path] for path in now.keys() & {*changed, *edits.persons}}
        )
        self._remember(root, judged, [path for path in changed if path not in edits.persons])
        return _capture(root, agent, changed, edits) if changed else []

    def _edits(self, root: Path) -> Edits:
        return Edits(**self._conversation.edits.get(str(root), {}))

    def _remember(self, root: Path, now: Stamps, agents: list[str]) -> None:
        own = {path: now[path] for path in agents}
        persons = {path: stamp for path, stamp in now.items() if path not in own}
        self._conversation.edits[str(root)] = vars(Edits(persons, own, head_commit(root) if persons else None))

    def _named(self, root: Path, paths: list[str]) -> list[str]:
        """The files that the transcript names. For one outside the project's vault, that takes its full path."""
        if not (paths and (transcript := self._event.transcript)):
            return []
        text, home = transcript.read_bytes(), Path.home().resolve()

        def is_named(file: Path) -> bool:
            names = [file.name] if root == self._own else [str(file), file.as_posix()]
            names += [f"~/{file.relative_to(home).as_posix()}"] if file.is_relative_to(home) else []
            spellings = {json.dumps(name, ensure_ascii=escaped)[1:-1] for name in names for escaped in (True, False)}
            return any(os.fsencode(spelling) in text for spelling in spellings)

        return [path for path in paths if is_named(root / path)]


def _uncommitted(root: Path) -> Stamps:
    """The changed files that could be notes or settings."""
    return {path: _stamp(root / path) for path in status(root) if is_note(path) or path.startswith(".git")}


def _stamp(file: Path) -> list[int]:
    try:
        found = file.lstat()
    except OSError:
        return []
    return [found.st_size, found.st_mtime_ns]


def _capture(root: Path, agent: str, paths: list[str], before: Edits) -> list[str]:
    """Commits the files as the agent's, except those that also hold an uncommitted edit of the person's."""
    from gitmem.commit.hand_edits import hand_edits, left_out
    from gitmem.commit.transaction import write
    from gitmem.dispatch.write import request_for
    from gitmem.store.repository import faults_as_errors
    from gitmem.store.snapshot import Tree
    from gitmem.vaults.registry import open_vault

    def capture(draft: "Draft") -> list[str]:
        then = Tree(draft.repo, before.tip)
        shared = [path for path in paths if path in before.persons and then.blob(path) == draft.committed.blob(path)]
        draft.capture(hand_edits(workspace, [path for path in paths if path not in shared]))
        return shared

    with faults_as_errors(), closing(open_vault(root, agent=agent)) as workspace:
        workspace.refresh()
        with workspace.locked(_LOCK_SECONDS):
            outcome = write(workspace, replace(request_for(workspace, "capture", {}, {}), automatic=True), capture)
        remarks = [*workspace.take_notices(), *left_out(outcome.published.refused)]
    return remarks + [
        f"{path} stays uncommitted: it had edits of yours before the agent's turn, and has changed since. "
        + command("-C", str(root), "commit", path)
        for path in outcome.value
    ]
