"""The server's side of MCP, held to the official SDK's schemas."""

import json
import subprocess
import sys

import pytest
from mcp_types import methods, version

from gitmem.mcp import server
from tests.support.mcp import HELLO

REQUESTS = {
    "tools/list": {},
    "tools/call": {"name": "read", "arguments": {"note": "a"}},
    "resources/list": {},
    "resources/templates/list": {},
    "resources/read": {"uri": "memory://a"},
}


def stateless(wanted):
    return {"_meta": {"io.modelcontextprotocol/protocolVersion": wanted}}


def listed_tools(served):
    return served.answer({"id": 1, "method": "tools/list"})["result"]["tools"]


def test_it_speaks_every_version_that_the_sdk_does():
    assert list(version.HANDSHAKE_PROTOCOL_VERSIONS) == server.HANDSHAKE_VERSIONS
    assert list(version.MODERN_PROTOCOL_VERSIONS) == server.STATELESS_VERSIONS


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("spoken", [*server.HANDSHAKE_VERSIONS, *server.STATELESS_VERSIONS])
def test_every_result_fits_its_versions_schema(vault, serve, spoken, compact):
    vault.write("a", "Text.")
    answer = serve(vault, compact=compact).server.answer
    is_stateless = spoken in server.STATELESS_VERSIONS
    opening = (
        {"server/discover": {}} if is_stateless else {"initialize": HELLO | {"protocolVersion": spoken}, "ping": {}}
    )
    for method, params in (opening | REQUESTS).items():
        result = answer({"id": 1, "method": method, "params": params | (stateless(spoken) if is_stateless else {})})
        methods.validate_server_result(method, spoken, result["result"])
        assert method != "initialize" or result["result"]["protocolVersion"] == spoken


@pytest.mark.parametrize(
    ("method", "params", "code"),
    [
        ("prompts/list", {}, -32601),
        ("server/discover", {}, -32601),
        ("tools/list", stateless("2099-01-01"), -32022),
        ("tools/list", [1], -32602),
        ("tools/call", {}, -32602),
        ("tools/call", {"name": "read", "arguments": []}, -32602),
        ("resources/read", {"uri": 5}, -32602),
        ("initialize", {}, -32602),
    ],
)
def test_a_malformed_request_gets_the_protocols_error(vault, serve, method, params, code):
    reply = serve(vault).server.answer({"id": "x", "method": method, "params": params})
    assert (reply["id"], reply["error"]["code"]) == ("x", code)


GREET_AND_LIST_IMPORTS = """
import sys
from gitmem.mcp.stdio import plain_server
server = plain_server(["--compact"])
server.answer({"id": 1, "method": "initialize", "params": {"protocolVersion": "2025-06-18"}})
print(len(server.answer({"id": 2, "method": "tools/list"})["result"]["tools"]), {"pygit2", "typer"} & set(sys.modules))
"""


def test_from_its_second_start_the_server_lists_its_tools_without_the_git_library(vault, serve):
    count = len(listed_tools(serve().server))
    printed = subprocess.check_output([sys.executable, "-c", GREET_AND_LIST_IMPORTS], cwd=vault.root, text=True)
    assert printed == f"{count} set()\n"


@pytest.mark.parametrize("saved", [b"", b"[1]", b'{"code": 0, "tools": [{"name": "of another release"}]}'])
def test_a_saved_tool_list_is_used_only_for_the_same_code_and_options(vault, serve, home, saved):
    whole = listed_tools(serve(vault).server)
    [file] = home.glob(".cache/gitmem/tools-*")
    assert serve(vault).server.can_answer_at_once("tools/list") and listed_tools(serve(vault).server) == whole
    assert len(listed_tools(serve(vault, read_only=True).server)) < len(whole)
    assert len(listed_tools(serve(vault, proposal="idea").server)) == len(whole) - 1
    assert listed_tools(serve().server) != whole
    file.write_bytes(saved)
    assert listed_tools(serve(vault).server) == whole


def test_while_a_call_waits_a_ping_is_answered_and_a_cancelled_call_never_runs(vault):
    def write(number, note):
        params = {"name": "write", "arguments": {"note": note, "content": "Text."}}
        return {"id": number, "method": "tools/call", "params": params}

    cancel = {"method": "notifications/cancelled", "params": {"requestId": 2}}
    messages = [write(1, "kept"), write(2, "cancelled"), cancel, {"id": 3, "method": "ping"}]
    with subprocess.Popen([sys.executable, "-m", "gitmem", "mcp"], cwd=vault.root, stdin=-1, stdout=-1) as process:
        with vault.workspace.locked():
            process.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in messages).encode())
            process.stdin.close()
            assert json.loads(process.stdout.readline())["id"] == 3
        assert [json.loads(line)["id"] for line in process.stdout] == [1]
    assert [note.path for note in vault.list().results] == ["kept.md"]
