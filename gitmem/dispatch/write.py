"""What all writes share: their options, and running their function through the write path."""

import os
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Concatenate, ParamSpec, TypedDict, TypeVar

from gitmem.commit.transaction import Outcome, write
from gitmem.dispatch.operation import Operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Written
from gitmem.draft.draft import Draft
from gitmem.draft.lost_names import lost_name_warnings
from gitmem.draft.request import Request
from gitmem.draft.warnings import likely_mistakes
from gitmem.errors import GitmemError
from gitmem.hints import flag
from gitmem.history.patch import patch
from gitmem.markdown.document import Document
from gitmem.values import MAX_NOTE_BYTES, Actor, uri
from gitmem.workspace.workspace import Workspace

P = ParamSpec("P")
W = TypeVar("W", bound=Written)

_LONGEST_NAME = 500


class CommitOptions(TypedDict, total=False):
    """The options of anything that commits."""

    message: Annotated[str | None, Option("Why: the body of the commit message.", short="-m", metavar="TEXT")]
    dry_run: Annotated[bool, Option("Show the diff and change nothing.")]
    agent: Annotated[str | None, Option("Write as this agent (or set GITMEM_AGENT).", metavar="NAME", local=True)]
    key: Annotated[str | None, Option("Makes a retry safe: the same call with this key commits once.", metavar="KEY")]
    force: Annotated[bool, Option("Override a rule; for people only, and recorded in the commit.", local=True)]
    session: Annotated[str | None, Option("The conversation (or set GITMEM_SESSION).", metavar="SESSION")]
    exchange: Annotated[int | None, Option("The turn of that conversation.", metavar="N")]


class WriteOptions(CommitOptions, total=False):
    propose: Annotated[str | None, Option("Commit to this proposal, and leave the files alone.", metavar="NAME")]


class Write(Operation[P, W]):
    """An operation whose function changes a draft, which is then committed."""

    is_write = True
    _advise: Callable[[Draft, W], W] | None = None

    def advised_by(self, function: Callable[[Draft, W], W]) -> None:
        """Let a function add to the result, once the commit is made and the lock is free. A batch skips it."""
        self._advise = function

    def arguments(self, positional: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
        arguments = super().arguments(positional, named)
        if "content" in self.parameters and (file := arguments.pop("file", None)):
            if "content" in arguments:
                raise GitmemError("usage", "Both --content and --file were given.", "Give only one.")
            arguments["content"] = read_text(file)
        return arguments

    def run(self, workspace: Workspace, arguments: dict[str, Any]) -> W:
        own, request = _own(arguments), self.request(workspace, arguments)

        def verb(draft: Draft) -> W:
            value = self.function(draft, **own)
            draft.warnings += lost_name_warnings(draft)
            return value

        outcome = write(workspace, request, verb)
        result = _completed(outcome)
        return self._advise(outcome.draft, result) if self._advise else result

    def request(self, workspace: Workspace, arguments: dict[str, Any]) -> Request:
        given = {name: value for name, value in _own(arguments).items() if value != self.parameters[name].default}
        return request_for(workspace, self.name, arguments, given)


def writes(function: Callable[Concatenate[Draft, P], W]) -> Write[P, W]:
    """Marks a function as an operation that drafts one commit. Its `WriteOptions` reach it as `draft.request`."""
    return Write(function)


def request_for(workspace: Workspace, op: str, options: Mapping[str, Any], arguments: Mapping[str, Any]) -> Request:
    agent = options.get("agent") or workspace.agent or os.environ.get("GITMEM_AGENT") or None
    session = options.get("session") or os.environ.get("GITMEM_SESSION") or None
    for option, name in (("--agent", agent), ("--key", options.get("key")), ("--session", session)):
        if name is not None and not 0 < len(name.strip()) <= _LONGEST_NAME:
            raise GitmemError("usage", f"{option} is blank or too long.", f"Give 1 to {_LONGEST_NAME} characters.")
    if (exchange := options.get("exchange")) is not None and exchange < 1:
        raise GitmemError("usage", "Exchanges count from 1.", "Give --exchange 1 for the first.")
    if exchange and not session:
        hint = "Add " + flag("--session") + ", or set GITMEM_SESSION."
        raise GitmemError("session", "--exchange was given without a session.", hint)
    return Request(
        op=op,
        actor=Actor(agent, options.get("force", False)),
        arguments=arguments,
        message=options.get("message") or "",
        dry_run=options.get("dry_run", False),
        key=options.get("key"),
        proposal=options.get("propose"),
        session=session,
        exchange=exchange,
    )


def read_text(file: Path) -> str:
    """A file's text, in any encoding that a note may have."""
    try:
        with open(file, "rb") as stream:
            return Document.parse(stream.read(MAX_NOTE_BYTES + 1)).text
    except OSError as error:
        raise GitmemError("usage", f"{file} cannot be read: {error.strerror}.", "Check the path.") from None


def with_address(draft: Draft, result: W) -> W:
    """The result with the address and checksum that its note has in the draft."""
    if result.path is None:
        return result
    data = draft.files.read(result.path)
    checksum = None if data is None else draft.files.checksum(result.path, data)
    return replace(result, uri=uri(result.path), checksum=checksum)


def _own(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name not in WriteOptions.__annotations__}


def _completed(outcome: Outcome[W]) -> W:
    draft, request = outcome.draft, outcome.draft.request
    return replace(
        with_address(draft, outcome.value),
        commit=outcome.published.commit,
        paths=outcome.published.paths,
        subject=draft.subject,
        scope=draft.workspace.scope,
        dry_run=request.dry_run,
        diff=patch(draft.changes()) if request.dry_run else None,
        replayed=outcome.replayed,
        proposal=request.proposal,
        next=outcome.value.next or outcome.next,
        warnings=list(
            dict.fromkeys([*outcome.value.warnings, *draft.warnings, *likely_mistakes(draft, outcome.published.commit)])
        ),
    )
