"""`session open`, `session log` and `session close`: the only commands that extend a transcript."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from typing import Annotated, Any, Concatenate, ParamSpec, Unpack

from gitmem.commit.session import log_command, next_call, out_of_order, unknown_session
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import Write, WriteOptions
from gitmem.draft.draft import Draft
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.commits import CommitFilter
from gitmem.markdown.document import Document
from gitmem.ops.options import Content, ContentFile, required
from gitmem.policy.rules import secret_in_text
from gitmem.store import trailers
from gitmem.store.commits import read_commit
from gitmem.workspace.transcript import Transcript, find_transcript, part_path, part_with, transcript_folder
from gitmem.workspace.workspace import Workspace

P = ParamSpec("P")

_LONGEST_SLUG = 40
_SESSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,99}")


@dataclass(frozen=True, kw_only=True)
class Recorded(Written):
    session: str
    exchanges: int
    """How many are logged."""
    closed: bool


class _Recording(Write[P, Recorded]):
    """A write to a transcript. It never goes to a proposal: it needs no review, and the next write must see it."""

    def request(self, workspace: Workspace, arguments: dict[str, Any]) -> Request:
        request = replace(super().request(workspace, arguments), proposal=None)
        call = {**request.arguments, "session": request.session, "exchange": request.exchange}
        if self.name == "session_open":  # GITMEM_SESSION may still hold the last conversation's.
            call["session"] = arguments.get("session")
            request = replace(request, session=call["session"] or _new_session(arguments["name"]))
        return replace(request, arguments=call)


def _recording(function: Callable[Concatenate[Draft, P], Recorded]) -> _Recording[P]:
    return _Recording(function)


@_recording
def session_open(
    draft: Draft,
    name: Annotated[str, Argument("What the conversation is about.")],
    **options: Unpack[WriteOptions],
) -> Recorded:
    """Begin the record of a conversation, and get the `session` that its writes carry.

    To choose that value yourself, give it as --session.

    Example:
        gitmem session open "Plan the release" --json
    """
    session, title = draft.request.session or "", " ".join(name.split())
    if not title:
        raise GitmemError("usage", "The session's name is blank.", command("session", "open", "Plan the release"))
    if not _SESSION.fullmatch(session):
        raise GitmemError("usage", f"{session!r} cannot name a session.", "Use up to 100 letters, digits and dashes.")
    if earlier := find_transcript(draft, session):
        message = f"The session {session} has been opened before."
        raise GitmemError("exists", message, command("read", earlier.path), path=earlier.path)
    transcript = Transcript.begin(session, draft.vacant(part_path(transcript_folder(draft), session)), title)
    return _record(draft, transcript, transcript.doc.encode(), f"Open session {session}")


@_recording
def session_log(
    draft: Draft, content: Content = None, *, file: ContentFile = None, **options: Unpack[WriteOptions]
) -> Recorded:
    """Append one exchange to a conversation's transcript. Repeating the same text is harmless.

    Needs --session and --exchange. Exchanges count from 1, and are logged in order.

    Example:
        gitmem session log --session 2026-03-02-plan-4f1c9a --exchange 1 --content "Agreed to ship on Friday."
    """
    transcript, exchange, text = _transcript(draft), draft.request.exchange, required(content)
    hint = log_command(transcript.session, transcript.due)
    if exchange is None or not text.strip():
        raise GitmemError("usage", "`session log` needs --exchange and some text.", hint)
    if part_with(draft, transcript, exchange).has_turn(exchange, text):
        return _result(transcript)
    for finding in out_of_order(transcript, exchange):
        raise finding.error()
    if exchange < transcript.due:
        message = f"Exchange {exchange} of {transcript.session} is already logged, with other text."
        raise GitmemError("session", message, "Put the correction in the next one: " + hint, path=transcript.path)
    # First on the text alone, so that the line number means something to its writer.
    draft.enforce(secret_in_text(text, "the exchange"))
    subject = f"Log exchange {exchange} of {transcript.session}"
    if transcript.is_full:
        path = part_path(transcript_folder(draft), transcript.session, transcript.part + 1)
        following = transcript.next_part(draft.vacant(path))
        _record(draft, transcript, transcript.continued_in(following), subject)
        transcript = following
    return _record(draft, transcript, transcript.with_turn(exchange, text), subject)


@_recording
def session_close(draft: Draft, **options: Unpack[WriteOptions]) -> Recorded:
    """End a conversation: it takes no more writes or exchanges. Safe to repeat.

    Example:
        gitmem session close --session 2026-03-02-plan-4f1c9a
    """
    transcript = _transcript(draft)
    if transcript.is_closed:
        return _result(transcript)
    for commit in draft.history.commits(CommitFilter(session=transcript.session), limit=1):
        if read_commit(draft.repo, commit).message.value(trailers.EXCHANGE) == str(transcript.due):
            draft.warnings.append(f"Exchange {transcript.due} changed notes, and was never logged.")
    return _record(draft, transcript, transcript.closed(), f"Close session {transcript.session}")


def _new_session(name: str) -> str:
    """A new session id. Its random part keeps apart the sessions that two clones open under one name."""
    words = re.findall(r"[a-z0-9]+", name[:_LONGEST_SLUG].lower())
    return "-".join([date.today().isoformat(), *words, os.urandom(3).hex()])


def _transcript(draft: Draft) -> Transcript:
    if (session := draft.request.session) is None:
        hint = "Pass --session, or set GITMEM_SESSION, to what `" + command("session", "open", "NAME") + "` returned."
        raise GitmemError("usage", "No session was named.", hint)
    if transcript := find_transcript(draft, session):
        return transcript
    raise unknown_session(draft, session)


def _record(draft: Draft, transcript: Transcript, data: bytes, subject: str) -> Recorded:
    path = transcript.path
    if draft.files.read(path) != draft.committed.read(path):
        message = f"{path} was changed by hand, and a transcript can only be extended by `session log`."
        hint = "See the change with `" + command("diff", path) + "`, then drop it with `git restore`."
        raise GitmemError("immutable", message, hint, path=path)
    draft.subject = subject
    draft.put(path, data)
    draft.waive(path, "immutable", "no_concept", "orphaned", "protected")
    return _result(replace(transcript, doc=Document.parse(data)))


def _result(transcript: Transcript) -> Recorded:
    return Recorded(
        path=transcript.path,
        session=transcript.session,
        exchanges=transcript.exchanges,
        closed=transcript.is_closed,
        next=next_call(transcript),
    )
