"""Runs a tool call and returns its JSON. Every write is made as the client's agent, under the server's options."""

import sys
import traceback
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from gitmem.dispatch.addresses import routed
from gitmem.dispatch.json_calls import PLACE_ARGUMENTS, call_arguments, offered
from gitmem.dispatch.operation import Definition, Operation
from gitmem.dispatch.parameters import REQUIRED
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError, unexpected
from gitmem.hints import Hint
from gitmem.host_table import HOSTS
from gitmem.mcp.compact import without_empty
from gitmem.mcp.fitting import FEWER_BYTES, MOST_BYTES, bundle_of, fitted, markdown_of, page_of
from gitmem.mcp.schemas import STEP_ARGUMENTS
from gitmem.mcp.tools import TOOLS, Tool
from gitmem.mcp.vaults import NAMELESS, ServedVaults
from gitmem.ops import catalog
from gitmem.store.agent_names import one_name
from gitmem.store.proposals import proposal_base
from gitmem.store.repository import faults_as_errors
from gitmem.workspace.workspace import Workspace

_LONGEST_NAME = 100
_TAKE_SHORTER_REPLIES = [host.name for host in HOSTS.values() if host.takes_short_replies]
# What a writer needs to see its own proposal. Nothing is recalled or found before a person has accepted it.
_SEE_THE_PROPOSAL = ("read", "list")


class Dispatcher:
    """Runs the tools, one call at a time, within the limits that the server was started with."""

    def __init__(
        self, vaults: ServedVaults, *, read_only: bool = False, proposal: str | None = None, compact: bool = False
    ) -> None:
        self.vaults = vaults
        self.read_only = read_only
        self.proposal = proposal
        self.is_compact = compact
        self.tools = {tool.name: tool for tool in TOOLS if not (read_only and tool.is_write)}
        if proposal is None:
            return
        workspace = vaults.open() if vaults.exists() else None
        if workspace:
            proposal_base(workspace.repo, proposal)  # Refuses a bad name now, not at the first write.
        # A transcript never goes to a proposal, so it is a way round the review: open only where writes need one.
        if not (workspace and workspace.config.require_session):
            self.tools.pop("session", None)

    def call(self, name: str, arguments: dict[str, Any], client: str | None) -> dict[str, Any]:
        """The result or the error, small enough for any host."""
        agent = agent_name(client)
        most = FEWER_BYTES if self.is_compact or agent in _TAKE_SHORTER_REPLIES else MOST_BYTES
        try:
            with faults_as_errors():
                return self._answer(self._tool(name), arguments, agent, most)
        except GitmemError as error:
            return fitted(error.to_json(), most)
        except Exception as failure:
            traceback.print_exc(file=sys.stderr)
            return fitted(unexpected(failure, "Ask a person to run: gitmem doctor").to_json(), most)

    def look(self, operation: Operation[..., Any], workspace: Workspace, arguments: dict[str, Any]) -> Result:
        """Runs an operation that only reads.

        A server that proposes reads from its proposal, so that checksums match.
        """
        run: Callable[..., Result] = partial(operation, workspace, **arguments)
        if self.proposal is None or operation.name not in _SEE_THE_PROPOSAL or "at" in arguments:
            return run()
        base = proposal_base(routed(workspace, arguments, create=False)[0].repo, self.proposal)
        try:
            return run(at=base)
        except GitmemError as error:
            if error.code != "not_found":
                raise
        result = run()
        warning = f"This note is not in the proposal {self.proposal}: it is newer, deleted there, or in another vault."
        return replace(result, warnings=[*result.warnings, warning])

    def _tool(self, name: str) -> Tool:
        if name in self.tools:
            return self.tools[name]
        hint = f"The tools are: {', '.join(self.tools)}."
        if any(tool.name == name for tool in TOOLS):
            terms = "is read-only" if self.read_only else "only proposes"
            raise GitmemError("protected", f"This server {terms}, so it has no `{name}`.", hint)
        raise GitmemError("usage", f"There is no tool {name!r}.", hint, candidates=list(self.tools))

    def _answer(self, tool: Tool, call: dict[str, Any], agent: str, most: int) -> dict[str, Any]:
        operation, call = tool.choose(_as_meant(tool, call) if self.is_compact else call)
        arguments = tool.defaults | call_arguments(operation, call)
        place = [arguments.pop(name, None) for name in PLACE_ARGUMENTS]
        try:
            arguments = operation.arguments((), arguments)  # First, so that a malformed call creates no vault.
            if operation.is_write:
                return fitted(self._write(operation, place, arguments, agent), most)
            return self._read(operation, place, arguments, most)
        except GitmemError as error:
            raise _with_usable_hint(error, operation) from None

    def _read(
        self, operation: Operation[..., Any], place: list[Any], arguments: dict[str, Any], most: int
    ) -> dict[str, Any]:
        def look(given: dict[str, Any]) -> Any:
            if absence := self.vaults.absence(*place):
                from gitmem.mcp.empty import empty_result

                if empty := empty_result(operation.name, given):
                    return replace(empty, warnings=[f"{absence.message} {absence.hint}"])
            return self.look(operation, self.vaults.open(*place), given)

        if operation.name == "recall":
            asked = arguments.get("budget", operation.parameters["budget"].default)
            if self.is_compact:
                return markdown_of(lambda budget: look(arguments | {"budget": budget}), asked, most)
            return bundle_of(lambda budget: look(arguments | {"budget": budget}).to_json(), asked, most)
        if operation.name == "read":
            whole = {name: value for name, value in arguments.items() if name in ("note", "at")} | {"raw": True}
            return page_of(look(arguments).to_json(), lambda: look(whole).content, most)
        return fitted(look(arguments).to_json(), most, offset=arguments.get("offset", 0))

    def _write(
        self, operation: Operation[..., Any], place: list[Any], arguments: dict[str, Any], agent: str
    ) -> dict[str, Any]:
        if self.proposal is not None and arguments.setdefault("propose", self.proposal) != self.proposal:
            message = f"This server writes only to the proposal {self.proposal}."
            raise GitmemError("protected", message, "Leave `propose` out.")
        for step in arguments.get("calls", ()):  # `apply` lets a step repeat these two, as a file of calls may.
            for name in sorted(step.keys() & {"agent", "force"}):
                raise GitmemError("usage", f"A step has no argument {name!r}.", "Take it out.")
        workspace = self.vaults.open(*place, create=not arguments.get("dry_run"))
        reply: dict[str, Any] = operation(workspace, **arguments, agent=agent).to_json()
        if following := reply.get("next"):
            tool, _, part = following["op"].partition("_")
            reply["next"] = following | {"op": tool, "operation": part}
        return reply


def agent_name(client: str | None) -> str:
    words = "".join(letter if letter.isprintable() else " " for letter in (client or "")[:_LONGEST_NAME]).split()
    return one_name(" ".join(words) or NAMELESS)


def _as_meant(tool: Tool, call: dict[str, Any]) -> dict[str, Any]:
    """The call without its empty arguments, and without those of each of its steps."""
    call = without_empty(call, _optional(*tool.operations.values()))
    if isinstance(steps := call.get("calls"), list):
        call["calls"] = [_step_as_meant(step) if isinstance(step, dict) else step for step in steps]
    return call


def _step_as_meant(step: dict[str, Any]) -> dict[str, Any]:
    """A step without its empty arguments. The schema of a step lists some that not every operation has."""
    own = [catalog.load(op)] if isinstance(op := step.get("op"), str) and op in catalog.VERBS else []
    return without_empty(step, {*_optional(*own), *STEP_ARGUMENTS})


def _optional(*definitions: Definition[..., Any]) -> set[str]:
    """The optional arguments. With several operations in one tool, what one of them needs is optional too."""
    parameters = (parameter for definition in definitions for parameter in offered(definition).values())
    names = (each.name for each in parameters if each.default is not REQUIRED or len(definitions) > 1)
    return {*names, *PLACE_ARGUMENTS}


def _with_usable_hint(error: GitmemError, operation: Operation[..., Any]) -> GitmemError:
    """Replaces a hint that names `--help` or `--file`, which an MCP client cannot use, with the tool's arguments."""
    if not Hint(error.hint).names_flag("--help", "--file"):
        return error
    hint = f"Its arguments are: {', '.join(offered(operation))}."
    return GitmemError(error.code, error.message, hint, **error.details)
