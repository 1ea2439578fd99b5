"""Ways to talk to the server: the official client, bare JSON-RPC, and its dispatcher without a transport."""

import json
import os
import sys

from mcp import Client, StdioServerParameters
from mcp.types import Implementation

from gitmem.mcp.server import Server
from gitmem.mcp.vaults import ServedVaults
from tests.running import gitmem

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bare", "version": "1"}}


def client(vault, *options, name="tester", mode="auto"):
    arguments = ["-m", "gitmem", "mcp", "-C", str(vault.root), *options]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    return Client(server, client_info=Implementation(name=name, version="1"), mode=mode)


async def call(connected, tool, **arguments):
    result = await connected.call_tool(tool, arguments)
    assert json.loads(result.content[0].text) == result.structured_content
    assert result.is_error == ("error" in result.structured_content)
    return result.structured_content


def exchange(place, *requests, options=(), env=None):
    """Send every request at once and close the input. Gives the replies after the handshake's, in order."""
    messages = [{"id": 0, "method": "initialize", "params": HELLO}, {"method": "notifications/initialized"}]
    messages += ({"id": n, "method": method, "params": params} for n, (method, params) in enumerate(requests, 1))
    lines = "".join(json.dumps({"jsonrpc": "2.0", **each}, ensure_ascii=False) + "\n" for each in messages)
    printed = gitmem(place, "mcp", *options, input=lines, env=env).stdout
    replies = sorted(map(json.loads, printed.splitlines()), key=lambda reply: reply["id"])
    assert [(reply["jsonrpc"], reply["id"]) for reply in replies] == [("2.0", n) for n in range(len(requests) + 1)]
    return replies[1:]


def tool_call(tool, **arguments):
    return "tools/call", {"name": tool, "arguments": arguments}


class Served:
    def __init__(self, vault=None, *, client="tester", **terms):
        self.server = Server(ServedVaults(vault and str(vault.root)), **terms)
        self.dispatcher = self.server.dispatcher
        self.client = client

    def __call__(self, tool, /, **arguments):
        reply = self.dispatcher.call(tool, arguments, self.client)
        assert "error" not in reply, reply
        return reply

    def refuses(self, code, tool, /, **arguments):
        error = self.dispatcher.call(tool, arguments, self.client).get("error")
        assert error and error["code"] == code and error["hint"], error
        assert "Unexpected failure" not in error["message"]
        return error
