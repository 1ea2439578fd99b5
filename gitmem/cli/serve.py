"""`mcp`: the MCP server as a command. Standard output carries JSON-RPC and nothing else."""

import sys
from typing import Annotated

from gitmem.dispatch.operation import Place, standalone
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError


@standalone
def mcp(
    place: Place,
    *,
    read_only: Annotated[bool, Option("Offer only the tools that read.")] = False,
    propose: Annotated[str | None, Option("Send every write to this proposal, for review.", metavar="NAME")] = None,
) -> Result:
    """Serve the vault to an agent over MCP, on standard input and output.

    With -C, only that vault. Every write is the client's, as an agent. `gitmem setup` adds the server to a host.

    Example:
        gitmem mcp
        gitmem mcp -C team-memory --propose from-agents
    """
    try:
        _serve(place, read_only, propose)
    finally:
        sys.stdout = sys.stderr  # For the result or the error, which --json would put on the wire.
    return Result()


def _serve(place: Place, read_only: bool, proposal: str | None) -> None:
    from gitmem.mcp.dispatch import Dispatcher
    from gitmem.mcp.vaults import Vaults

    if read_only and proposal is not None:
        raise GitmemError("usage", "A read-only server has nothing to propose.", "Give --read-only or --propose.")
    dispatcher = Dispatcher(Vaults(place), read_only=read_only, proposal=proposal)
    from gitmem.mcp.stdio import serve  # Last, so that a mistake is told without waiting for the SDK to load.

    serve(dispatcher)
