"""`mcp` and `web`: the two commands that run a server. Each imports its server only when it runs."""

import os
import sys
from contextlib import closing, suppress
from threading import Thread
from typing import Annotated

import typer

from gitmem.cli import output
from gitmem.cli.show.agents import Serving
from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.vaults.registry import open_vault
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@standalone
def mcp(
    place: VaultChoice,
    *,
    read_only: Annotated[bool, Option("Offer only the tools that read.")] = False,
    propose: Annotated[str | None, Option("Send every write to this proposal, for review.", metavar="NAME")] = None,
    compact: Annotated[bool, Option("Answer in short Markdown, not JSON; take empty arguments as not given.")] = False,
) -> Result:
    """Serve the vault to an agent over MCP, on standard input and output.

    With -C, only that vault. Every write is the client's, as an agent. `gitmem setup` adds the server to a host.

    Example:
        gitmem mcp
        gitmem mcp -C team-memory --propose from-agents
    """
    try:
        _serve(place, read_only, propose, compact)
    finally:
        sys.stdout = sys.stderr  # For the result or the error, which --json would put on the wire.
    return Result()


def _serve(place: VaultChoice, read_only: bool, proposal: str | None, compact: bool) -> None:
    from gitmem.mcp.server import Server
    from gitmem.mcp.stdio import serve
    from gitmem.mcp.vaults import ServedVaults

    if read_only and proposal is not None:
        raise GitmemError("usage", "A read-only server has nothing to propose.", "Give --read-only or --propose.")
    server = Server(ServedVaults(place.vault, place.scope), read_only=read_only, proposal=proposal, compact=compact)
    if proposal is not None:
        _ = server.dispatcher  # It refuses a bad name, before any client is greeted.
    serve(server)


@standalone
def web(
    place: VaultChoice,
    *,
    port: Annotated[int | None, Option("The port; 0 for any. By default 7411, if it is free.", metavar="N")] = None,
    no_open: Annotated[bool, Option("Do not open a browser.")] = False,
) -> Serving:
    """Read notes and review changes in a browser, on a read-only site for this machine alone.

    Example:
        gitmem web
        gitmem web --port 0 --no-open --json
    """
    from gitmem.web.server import listen, server_for

    found = open_vault(place.vault, scope=place.scope)
    View.now(found)  # Refuses a newer format now, not on every page.
    # A workspace of its own reaches no other vault, so no address can.
    workspace = Workspace(found.root, scope=found.scope)
    workspace.start = found.start
    with suppress(KeyboardInterrupt), listen(port) as listener, closing(workspace):
        host, port = listener.getsockname()
        serving = Serving(url=f"http://{host}:{port}/", port=port, root=str(workspace.root))
        output.print_result("web", serving, as_json="--json" in sys.argv)
        if not no_open and _has_screen():
            from webbrowser import open as open_browser

            Thread(target=open_browser, args=[serving.url], daemon=True).start()
        server_for(workspace).run([listener])
    raise typer.Exit  # The result is printed already.


def _has_screen() -> bool:
    """Whether there is a graphical desktop. Without one, Python would start a text browser in this terminal."""
    return sys.platform in ("darwin", "win32") or any(map(os.environ.get, ("BROWSER", "DISPLAY", "WAYLAND_DISPLAY")))
