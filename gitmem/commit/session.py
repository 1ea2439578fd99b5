"""The rules of sessions: a conversation's writes come in order, and none comes after it is closed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from gitmem.discovery.roots import current_folder, global_root, is_vault, nearest_root
from gitmem.draft.draft import Draft
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command, flag
from gitmem.policy.findings import Finding
from gitmem.values import stem
from gitmem.workspace.transcript import Transcript, find_transcript, transcript_folder
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

RECORDING = ("session_open", "session_log", "session_close")
"""The operations that write the transcript, and so keep their own order."""

_OPEN_ONE = (
    "Open one with `" + command("session", "open", "NAME") + "`, and pass what it returns as " + flag("--session") + "."
)
_MOST_CANDIDATES = 5


def check_session(draft: Draft) -> dict[str, Any] | None:
    """Enforces the session's rules, and fills in the current exchange if the write names none.

    Returns the next call due.
    """
    request = draft.request
    transcript = transcript_for(draft.workspace, request)
    draft.enforce(_objections(draft, request, transcript))
    if transcript and not transcript.is_closed and request.exchange is None:
        draft.request = replace(request, exchange=transcript.due)
    return next_call(transcript)


def transcript_for(workspace: Workspace, request: Request) -> Transcript | None:
    """The transcript of a request's session.

    It may be in another vault, as when a project's session writes globally.
    """
    if request.session is None or request.op in RECORDING:
        return None
    if found := find_transcript(View.now(workspace), request.session):
        return found
    for root in (nearest_root(current_folder()), global_root()) if workspace.scope != "vault" else ():
        if root is None or root == workspace.root or not is_vault(root):
            continue
        # Opened anew: waiting for a shared one's turn while holding this vault's could deadlock.
        apart = Workspace(root)
        try:
            if found := find_transcript(View.now(apart), request.session):
                return found
        finally:
            apart.close()
    return None


def _objections(view: View, request: Request, transcript: Transcript | None) -> Iterator[Finding]:
    """The session rules that a write breaks.

    Where sessions are not required, one that was never opened is only a label.
    """
    if request.op in RECORDING:
        return
    required = bool(request.actor.agent) and view.config.require_session
    if request.session is None:
        if required:
            yield Finding("session", "", "This vault takes an agent's writes only in a session.", _OPEN_ONE)
    elif transcript is None:
        if required or request.exchange is not None:
            raise unknown_session(view, request.session)
        if request.op != "undo":
            message = f"No session {request.session!r} was opened, so the name only labels this commit."
            yield Finding("session", "", message, _OPEN_ONE, severity="warning")
    elif request.op != "undo":  # Its --session selects what to undo, most often once that is over.
        yield from out_of_order(transcript, request.exchange or transcript.due)


def out_of_order(transcript: Transcript, exchange: int) -> Iterator[Finding]:
    session, due = transcript.session, transcript.due
    if transcript.is_closed:
        yield Finding("session", transcript.path, f"The session {session} is closed.", _OPEN_ONE)
    elif exchange > due:
        message = f"Exchange {exchange} must wait, because exchange {due} of {session} is not logged."
        yield Finding("session", transcript.path, message, log_command(session, due))


def unknown_session(view: View, session: str) -> GitmemError:
    names = sorted(map(stem, view.committed.children(transcript_folder(view))), reverse=True)
    found = (find_transcript(view, name) for name in names[: 10 * _MOST_CANDIDATES])
    candidates = [each.session for each in found if each and not each.is_closed][:_MOST_CANDIDATES]
    message = f"There is no session {session!r}." + (f" Open now: {', '.join(candidates)}." if candidates else "")
    return GitmemError("session", message, _OPEN_ONE, candidates=candidates)


def next_call(transcript: Transcript | None) -> dict[str, Any] | None:
    if transcript is None or transcript.is_closed:
        return None
    return {"op": "session_log", "session": transcript.session, "exchange": transcript.due}


def log_command(session: str, exchange: int) -> str:
    return command("session", "log", "--session", session, "--exchange", str(exchange), "--content", "TEXT")
