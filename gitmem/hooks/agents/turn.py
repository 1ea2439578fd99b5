"""The end of an agent's turn: notes that were changed as files are committed as that agent's.

Most turns change none, and then no git library is loaded.
"""

import json
import os
from dataclasses import replace
from pathlib import Path

from gitmem.discovery.locate import is_pinned, scope_of, vault_root
from gitmem.discovery.roots import global_root, is_vault
from gitmem.errors import GitmemError
from gitmem.hooks.agents import background
from gitmem.store.outside import status
from gitmem.values import is_note

_LOCK_SECONDS = 2.0


def end_turn(vault: str | None, start: Path, agent: str, *, transcript: object, sync: bool) -> list[str]:
    """Returns remarks for the person. What could not be committed now stays on disk for the next turn."""
    own = vault_root(vault, None, start)
    is_project = not is_pinned(vault) and scope_of(own, start) == "project"
    remarks = []
    for root in filter(is_vault, [own, global_root()] if is_project else [own]):
        try:
            paths = _uncommitted(root)
            if root != own:
                paths = _named_in(transcript, root, paths)
            found = _commit_edits(root, agent, paths) if paths else []
            remarks += found
            if sync:
                remarks += background.take_report(root)
                # A sync commits what is left: the person's edits, or the agent's that were refused and must be again.
                background.start_sync(root, agent if root == own or found else None)
        except GitmemError as error:
            remarks.append(f"Edits in {root} stay uncommitted. {error.message} {error.hint}")
    return remarks


def _named_in(transcript: object, root: Path, paths: list[str]) -> list[str]:
    """The global vault lies outside the project, so a file there is the agent's only if its conversation names it."""
    if not (paths and isinstance(transcript, str) and os.path.isfile(transcript)):
        return []
    text, home = Path(transcript).read_bytes(), Path.home().resolve()

    def is_named(file: Path) -> bool:
        names = [str(file), *([f"~/{file.relative_to(home).as_posix()}"] if file.is_relative_to(home) else [])]
        spellings = {json.dumps(name, ensure_ascii=escaped)[1:-1] for name in names for escaped in (True, False)}
        return any(os.fsencode(spelling) in text for spelling in spellings)

    return [path for path in paths if is_named(root / path)]


def _uncommitted(root: Path) -> list[str]:
    """The changed files that could be notes or settings."""
    return [path for path in status(root) if is_note(path) or path.startswith(".git")]


def _commit_edits(root: Path, agent: str, paths: list[str]) -> list[str]:
    from gitmem.commit.hand_edits import hand_edits, left_out
    from gitmem.commit.transaction import write
    from gitmem.dispatch.write import request_for
    from gitmem.store.repository import faults_as_errors
    from gitmem.workspace.workspace import Workspace

    with faults_as_errors():
        workspace = Workspace(root, agent=agent)
        with workspace.locked(_LOCK_SECONDS):
            request = replace(request_for(workspace, "capture", {}, {}), automatic=True)
            captured = write(workspace, request, lambda draft: draft.capture(hand_edits(workspace, paths))).published
    return [*workspace.take_notices(), *left_out(captured.refused)]
