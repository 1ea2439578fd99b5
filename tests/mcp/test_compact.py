"""`mcp --compact`: what a model reads, and what it may send."""

import json
import random
import re

import pytest

from gitmem import Vault
from gitmem.dispatch.json_calls import offered
from gitmem.mcp.schemas import listing
from gitmem.mcp.server import Server
from gitmem.mcp.tools import TOOLS
from gitmem.mcp.vaults import ServedVaults
from tests.running import git, put
from tests.support.mcp import client, exchange, tool_call


@pytest.fixture
def tools(vault, monkeypatch):
    """Calls a tool in the current folder's vault, and gives the reply's text."""
    monkeypatch.chdir(vault.root)
    started = []

    def call(tool, /, *, fails=False, **arguments):
        started[:] = started or [Server(ServedVaults(), compact=True)]
        params = {"name": tool, "arguments": arguments}
        result = started[0].answer({"id": 1, "method": "tools/call", "params": params})["result"]
        [part] = result["content"]
        assert "structuredContent" not in result and "Unexpected failure" not in part["text"]
        assert fails is None or result.get("isError", False) == fails, part["text"]
        return part["text"]

    yield call
    for each in started:
        each.vaults.close()


def checksum_in(text):
    return re.search(r"checksum (\w+)", text)[1]


def test_a_notes_text_is_most_of_what_read_sends(vault):
    text = ("Retries wait twice as long each time, and give up after five. " * 7)[:399] + "\n"
    vault.write("decisions/retries", text, tags=["network"])
    [reply] = exchange(vault, tool_call("read", note="retries"), options=["--compact"])
    assert reply["result"]["content"][0]["text"].endswith(f"\n\n{text}")
    assert len(text) / len(json.dumps(reply, separators=(",", ":"), ensure_ascii=False)) >= 0.7


@pytest.mark.anyio
async def test_the_official_client_takes_compact_replies(vault):
    async with client(vault, "--compact") as server:
        written = await server.call_tool("write", {"note": "a", "content": "Text."})
        assert "memory://a" in written.content[0].text and not written.is_error
        assert (await server.call_tool("read", {"note": "b"})).is_error


def test_the_short_checksums_guard_a_write(vault, tools):
    first = checksum_in(tools("write", note="plan", content="# Plan\n\n## Tasks\n- one\n"))
    assert checksum_in(tools("read", note="plan")) == first
    section = re.search(r"section checksum (\w+)", tools("read", note="plan", section="Tasks"))[1]
    edited = tools("edit", note="plan", operation="append", section="Tasks", content="- two", expect=section)
    refused = tools("edit", note="plan", operation="append", content="- three", expect=first, fails=True)
    assert refused.startswith("Error (stale)") and "+- two" in refused and checksum_in(edited) in refused
    tools("undo", commit=re.search(r"commit (\w+)", edited)[1])
    assert "two" not in vault.read("plan").content


def test_each_reply_names_its_notes_and_their_marks(vault, tools):
    tools("write", note="db", content="# Database\n\n## Engine\nPostgres 16, see [[ops]].\n", tags=["infra"])
    tools("write", note="ops", content="On call.", authority="mandatory")
    assert "supersedes: db.md" in tools("revise", note="db", content="# Database\n\nPostgres 17.\n", message="Upgrade")
    assert "**superseded by** memory://db-v2" in tools("read", note="db") and "tags: infra" in tools("read", note="db")
    assert "  - Engine (line" in tools("read", note="db", outline=True)
    found = tools("search", query="postgres").splitlines()
    assert found[0].startswith('- memory://db-v2 · "Database"') and "Postgres 17" in found[1]
    assert "section: Engine" in found[2] and "**superseded by**" in found[2]
    assert "**mandatory**" in tools("list") and "There are more (3 in all)" in tools("list", limit=1)
    assert "memory://ops" in tools("context", note="db") and "Upgrade" in tools("log", note="db-v2")
    assert tools("recall", query="postgres") == vault.recall("postgres").markdown.rstrip("\n")
    assert "+Paged." in tools("edit", note="ops", operation="append", content="Paged.", dry_run=True)
    steps = tools("apply", calls=[{"op": "move", "note": "ops", "to": "duty"}, {"op": "delete", "note": "db"}])
    assert "1. " in steps and "memory://duty" in steps and "2. " in steps
    assert tools("search", query="zeppelin").startswith("No note matches. The notes may say it in other words.")


def test_a_stale_note_is_seen_and_verified(code, tools, monkeypatch):
    monkeypatch.chdir(code)
    Vault.init(code, project=True).close()
    tools("write", note="app", content="It prints a blank line.", sources=["src/app.py"])
    assert tools("stale") == "No note is stale."
    put(code, "src/app.py", "print(end='')\n")
    assert "**stale**" in tools("read", note="app") and "**stale**" in tools("search", query="blank")
    assert "src/app.py is changed" in tools("stale") and "+print(end='')" in tools("stale")
    tools("verify", note="app")
    assert not re.search("stale|pins", tools("read", note="app"))


def test_a_model_may_fill_in_every_field(vault, tools):
    def filled(name, /, **given):
        [schema] = (listing(tool, is_pinned=False)["inputSchema"] for tool in TOOLS if tool.name == name)
        empty = {"string": "", "array": [], "object": {}, "boolean": False}
        fields = {key: empty.get(field["type"]) for key, field in schema["properties"].items() if key != "expect"}
        return tools(name, **fields | given)

    vault.write("a", "# A\n\nOne. Two.\n\n## Later\nSoon.\n", tags=["kept"])
    filled("write", note="b", content="Text.")
    assert vault.read("b").metadata == {}
    filled("edit", note="a", operation="find_replace", find=" Two.")
    filled("edit", note="a", operation="replace_section", section="Later")
    filled("edit", note="a", operation="set_metadata", metadata={"owner": "ops"})
    note = vault.read("a")
    assert (note.content.split(), note.tags) == (["#", "A", "One.", "##", "Later"], ["kept"])
    step = {"op": "write", "note": "c", "content": "Step.", "operation": "", "section": "", "find": "", "to": ""}
    filled("apply", calls=[step])
    filled("revise", note="c", content="New.")
    filled("session", operation="open", name="Talk")
    assert "memory://c-v2" in filled("list") and "One." in filled("read", note="a") + filled("search", query="one")


def test_an_empty_guard_or_an_unknown_name_is_still_refused(vault, tools):
    vault.write("a", "One.")
    before = git(vault, "rev-parse", "HEAD")
    append = {"note": "a", "operation": "append", "content": "Two."}
    for guard in ("expect", "checksum"):
        assert "`expect` is empty" in tools("edit", **append, **{guard: ""}, fails=True)
        assert "`expect` is empty" in tools("apply", calls=[{"op": "edit", **append, guard: ""}], fails=True)
    assert "expected_sha" in tools("edit", **append, expected_sha="", fails=True)
    tools("write", note="a", content="", expect=vault.read("a").checksum, fails=True)
    assert git(vault, "rev-parse", "HEAD") == before


@pytest.mark.parametrize(("old", "new"), [("old_string", "new_string"), ("old_str", "new_str")])
def test_the_names_of_hosts_own_edit_tools_work(vault, tools, old, new):
    vault.write("a", "One. Two. Three.")
    tools("edit", note="a", operation="find_replace", **{old: "One", new: "1"})
    tools("edit", note="a", operation="find_replace", content="", **{old: " Two.", new: ""})
    tools("edit", note="a", operation="find_replace", content="", **{old: "Three", new: "3"})
    assert vault.read("a").content.strip() == "1. 3."


def test_no_reply_is_long_enough_for_gemini_to_cut(vault, tools, serve):
    put(vault, "long.md", "A line of a long note.\n" * 5_000)
    assert len(tools("read", note="long")) < 40_000 and "read again with lines" in tools("read", note="long")
    assert len(tools("recall", query="long note", budget=50_000)) < 40_000
    page = serve(vault, client="gemini-cli-mcp-client")("read", note="long")
    assert len(json.dumps(page, separators=(",", ":"))) < 40_000


def test_any_arguments_get_a_reply(vault, tools):
    vault.write("a", "# A\n\nText with a [[link]].\n")
    chance, values = random.Random(0), ["", "a", "A", "append", 0, 1, True, None, [], ["a"], {}, [{"op": "write"}]]
    for _ in range(300):
        tool = chance.choice(TOOLS)
        names = [name for operation in tool.operations.values() for name in offered(operation)]
        arguments = {name: chance.choice(values) for name in chance.sample(names, min(2, len(names)))}
        assert tools(tool.name, fails=None, **({"note": "a"} if "note" in names else {}) | arguments)


def test_a_write_names_a_similar_note_and_the_way_to_revise_it(tools):
    tools("write", note="pool", content="# Connection pool\n\nThe Postgres pool holds twenty connections.")
    reply = tools("write", note="pool-2", content="# Pool size\n\nThe Postgres pool holds forty connections.")
    _, similar, hint = reply.splitlines()
    assert similar == 'similar: memory://pool · "Connection pool"' and hint.startswith("Hint:") and "revise" in hint


def test_an_empty_recall_says_what_to_try(vault, tools):
    vault.write("garden", "The garden needs sand.")
    assert "none fits in 5 tokens" in tools("recall", query="garden", budget=5)
