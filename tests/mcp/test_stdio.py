"""The real command, on real pipes."""

import json
import os
import signal
import subprocess
import sys

import anyio
import pytest

from tests.running import assert_clean, git, gitmem, put
from tests.support.mcp import HELLO, call, client, exchange, tool_call
from tests.support.platforms import posix_only


@pytest.mark.anyio
@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_the_official_client_reads_edits_revises_and_finds(vault, mode):
    vault.write("db", "# Database\n\n## Engine\nWe use [[Postgres]] 16.\n")
    async with client(vault, name="planner", mode=mode) as server:
        assert (server.protocol_version >= "2026") == (mode == "auto")
        assert "recall" in server.instructions
        note = await call(server, "read", note="Database")
        guarded = {"note": "db", "operation": "append", "expect": note["checksum"]}
        edited = await call(server, "edit", content="Backups are nightly.", **guarded)
        assert edited["commit"] == git(vault, "rev-parse", "HEAD")

        stale = (await call(server, "edit", content="Lost?", **guarded))["error"]
        assert (stale["code"], stale["checksum"]) == ("stale", edited["checksum"])
        assert "+Backups are nightly." in stale["diff"] and stale["hint"]

        revised = await call(server, "revise", note="db", content="# Database\n\nWe use [[Postgres]] 17.\n")
        assert (revised["path"], revised["supersedes"]) == ("db-v2.md", ["db.md"])
        found = (await call(server, "search", query="postgres"))["results"]
        assert [(hit["path"], hit["is_superseded"]) for hit in found] == [("db-v2.md", False), ("db.md", True)]
        recalled = await call(server, "recall", query="which postgres do we use")
        assert [each["path"] for each in recalled["notes"]] == ["db-v2.md"]

        assert (await call(server, "read", identifier="db", includeChecksum=False))["checksum"] is None
        misspelt = await call(server, "edit", note="db-v2", operation="append", content="x", expected_sha="0" * 40)
        assert misspelt["error"]["code"] == "usage"
    assert git(vault, "log", "-2", "--format=%an/%cn").split("\n") == ["planner/Test Person"] * 2
    assert_clean(vault)


@pytest.mark.anyio
async def test_eight_servers_append_to_one_note_and_lose_nothing(vault):
    vault.write("shared", "# Shared\n\n- start\n")
    ready, everyone = [], anyio.Event()

    async def append(number):
        async with client(vault, name=f"agent-{number}") as server:
            ready.append(number)
            if len(ready) == 8:
                everyone.set()
            await everyone.wait()
            for line in range(10):
                reply = await call(server, "edit", note="shared", operation="append", content=f"- {number}.{line}")
                assert reply.get("commit"), reply

    async with anyio.create_task_group() as tasks:
        for number in range(8):
            tasks.start_soon(append, number)
    lines = vault.read("shared").content.splitlines()[3:]
    assert sorted(lines) == [f"- {number}.{line}" for number in range(8) for line in range(10)]
    assert len(vault.log("shared", limit=0).entries) == 81
    assert_clean(vault)


def test_text_keeps_its_bytes_in_a_locale_that_is_not_utf8(vault):
    locale = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "PYTHONIOENCODING": "cp1252"}
    calls = tool_call("write", note="Привет", content="Привет 🌱\n"), tool_call("read", note="Привет")
    _, read = exchange(vault, *calls, options=["--json"], env=locale)
    assert (vault.root / "Привет.md").read_bytes() == "Привет 🌱\n".encode()
    assert read["result"]["structuredContent"]["content"] == "Привет 🌱\n"


def test_calls_sent_at_once_run_in_order_and_are_answered_after_the_input_ends(vault):
    vault.write("list", "- start\n")
    calls = [tool_call("edit", note="list", operation="append", content=f"- {number}") for number in range(20)]
    assert all(reply["result"]["structuredContent"]["commit"] for reply in exchange(vault, *calls))
    assert vault.read("list").content.splitlines()[1:] == [f"- {number}" for number in range(20)]


def test_the_tool_list_is_small_and_flat(home):
    (reply,) = exchange(home, ("tools/list", {}))
    tools = {tool["name"]: tool for tool in reply["result"]["tools"]}
    assert len(tools) == 16 and len(json.dumps(reply)) <= 16_000

    def require_flat(schema):
        assert schema.keys() <= {"type", "properties", "required", "items", "enum", "default", "description"}
        assert schema["type"] in ("object", "array", "string", "integer", "number", "boolean")
        assert (schema["type"] == "array") == ("items" in schema)
        assert set(schema.get("required", ())) <= schema.get("properties", {}).keys()
        assert "--" not in schema.get("description", "")
        for inner in (*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])):
            require_flat(inner)

    for tool in tools.values():
        assert tool["inputSchema"]["type"] == "object" and 20 < len(tool["description"]) < 2_000
        require_flat(tool["inputSchema"])
        if not tool["annotations"]["readOnlyHint"]:
            assert not {"agent", "force", "file"} & tool["inputSchema"]["properties"].keys()

    def hinted(hint):
        return {name for name, tool in tools.items() if tool["annotations"].get(hint)}

    assert hinted("readOnlyHint") == {"read", "search", "recall", "list", "context", "log", "stale"}
    assert hinted("destructiveHint") == {"write", "edit", "move", "delete", "undo", "apply"}
    assert not (home / ".gitmem").exists()


def test_a_read_only_server_neither_lists_nor_runs_writes(vault):
    calls = ("tools/list", {}), tool_call("write", note="a", content="b")
    listed, refused = exchange(vault, *calls, options=["--read-only"])
    assert [tool["annotations"]["readOnlyHint"] for tool in listed["result"]["tools"]] == [True] * 7
    assert refused["result"]["isError"] and refused["result"]["structuredContent"]["error"]["code"] == "protected"
    assert vault.list().total == 0


def test_a_client_without_a_name_is_still_an_agent(vault):
    meta = {"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}}
    params = {"name": "write", "arguments": {"note": "a", "content": "b"}, "_meta": meta}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    gitmem(vault, "mcp", input=f"{request}\n", env={"GITMEM_AGENT": "other"})
    assert vault.log("a").entries[0].agent == "mcp-client"


@pytest.mark.parametrize(
    ("options", "code"),
    [(["-C", "missing"], 3), (["--propose", "a b"], 2), (["--read-only", "--propose", "a"], 2), (["--scope", "x"], 2)],
)
def test_a_mistake_at_start_up_goes_to_stderr(vault, options, code):
    done = gitmem(vault, "mcp", "--json", *options, code=code)
    assert done.stdout == b"" and b"hint" in done.stderr


def test_lines_that_are_no_json_rpc_do_not_stop_the_server(vault):
    hello = json.dumps({"jsonrpc": "2.0", "id": 7, "method": "initialize", "params": HELLO}).encode()
    printed = gitmem(vault, "mcp", input=b'\xff\xfe\n{\n[]\n\n{"id": 1.5, "method": "ping"}\n' + hello + b"\n").stdout
    replies = list(map(json.loads, printed.splitlines()))
    assert replies[0]["error"]["code"] == -32600
    assert replies[-1]["id"] == 7 and replies[-1]["result"]["serverInfo"]["name"] == "gitmem"


def test_a_client_that_stops_reading_causes_no_traceback(vault):
    server = subprocess.Popen([sys.executable, "-m", "gitmem", "mcp"], cwd=vault.root, stdin=-1, stdout=-1, stderr=-1)
    server.stdout.close()
    hello = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": HELLO}) + "\n"
    assert (server.communicate(hello.encode(), timeout=30)[1], server.returncode) == (b"", 0)


@posix_only("sends a signal")
def test_an_interrupt_ends_the_server_at_once(vault):
    with subprocess.Popen([sys.executable, "-m", "gitmem", "mcp"], cwd=vault.root, stdin=-1, stdout=-1) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=20) == -signal.SIGINT


def test_notes_are_resources(vault):
    for number in range(203):
        put(vault, f"many/{number:03}.md", "text\n")
    put(vault, "a b#é%41.md", "\ufeff---\ntitle: Odd\n---\r\nbody\r\n")
    (vault.root / os.fsdecode(b"z\xff.md")).write_text("A name that is not UTF-8.\n")
    templates, first, second, note, missing, outside, foreign, cursor, listed = exchange(
        vault,
        ("resources/templates/list", {}),
        ("resources/list", {}),
        ("resources/list", {"cursor": "200"}),
        ("resources/read", {"uri": "memory://a%20b%23%C3%A9%2541"}),
        ("resources/read", {"uri": "memory://nothing"}),
        ("resources/read", {"uri": "memory://../vault/many/000"}),
        ("resources/read", {"uri": f"file://{vault.root}/many/000.md"}),
        ("resources/list", {"cursor": "-1"}),
        tool_call("list", offset=200),
    )
    assert templates["result"]["resourceTemplates"][0]["uriTemplate"] == "memory://{+path}"
    assert first["result"]["resources"][0]["uri"] == "memory://a%20b%23%C3%A9%2541"
    assert first["result"]["nextCursor"] == "200" and "nextCursor" not in second["result"]
    assert len({each["uri"] for page in (first, second) for each in page["result"]["resources"]}) == 205
    assert note["result"]["contents"][0]["text"] == "---\ntitle: Odd\n---\r\nbody\r\n"
    codes = [reply["error"]["data"]["code"] for reply in (missing, outside, foreign, cursor)]
    assert codes == ["not_found", "invalid_path", "not_found", "usage"]
    assert not listed["result"]["isError"]
