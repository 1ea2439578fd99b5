"""Anthropic's memory tool, through the SDK's own dispatch."""

import json
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from anthropic import Anthropic
from anthropic.tools import ToolError
from anthropic.tools.memory import BetaLocalFilesystemMemoryTool

from gitmem.adapters.memory_tool import AsyncMemoryTool, MemoryTool
from tests.running import assert_clean, commit_by_hand, git, put


def run(tool, command, path=None, **arguments):
    return tool.call({"command": command, **({} if path is None else {"path": path}), **arguments})


def refused(tool, command, path=None, **arguments):
    before = git(tool.vault, "rev-parse", "HEAD")
    with pytest.raises(ToolError) as caught:
        run(tool, command, path, **arguments)
    assert git(tool.vault, "rev-parse", "HEAD") == before
    return str(caught.value)


def names(tool, path="/memories"):
    return [line.split("\t")[1] for line in run(tool, "view", path).splitlines()[2:]]


@pytest.fixture
def tool(vault):
    return MemoryTool(vault)


def test_each_change_is_one_commit_by_an_agent(vault, tool):
    assert tool.to_dict() == {"type": "memory_20250818", "name": "memory"}
    run(tool, "create", "/memories/work/plan.md", file_text="one\ntwo\n")
    run(tool, "str_replace", "/memories/work/plan.md", old_str="two", new_str="three")
    run(tool, "insert", "/memories/work/plan.md", insert_line=1, insert_text="two")
    run(tool, "view", "/memories/work/plan.md")
    run(tool, "rename", old_path="/memories/work/plan.md", new_path="/memories/done/plan.md")
    assert (vault.root / "done/plan.md").read_text() == "one\ntwo\nthree\n"
    run(tool, "delete", "/memories/done")
    made = [(entry.op, entry.agent) for entry in vault.log().entries[:-1]]
    assert made == [(op, "claude") for op in ("delete", "move", "edit", "edit", "write")]
    vault.undo()
    assert names(tool) == ["/memories/done/", "/memories/done/plan.md"]
    assert_clean(vault)


def test_str_replace_without_new_text_deletes(vault, tool):
    run(tool, "create", "/memories/a.md", file_text="Keep this. Drop this.\n")
    run(tool, "str_replace", "/memories/a.md", old_str=" Drop this.")
    assert vault.read("a").content == "Keep this.\n"


def test_a_long_view_is_cut_and_says_how_to_reach_the_rest(vault, tool):
    lines = [f"Line {number} of a long file." for number in range(1500)]
    put(vault, "long.md", "\n".join(lines))
    seen, wanted = [], None
    while len(seen) < len(lines):
        page = run(tool, "view", "/memories/long.md", view_range=wanted)
        assert len(page) <= 16_000
        seen += re.findall(r"\d\t(.*)", page)
        wanted = json.loads(rest[1]) if (rest := re.search(r"view_range (\[.*?\])", page)) else None
    assert seen == lines
    put(vault, "wide.md", "x" * 20_000)
    assert "give view_range [1, 1]" in run(tool, "view", "/memories/wide.md")[:16_000]
    assert "x" * 20_000 in run(tool, "view", "/memories/wide.md", view_range=[1, 1])


def test_the_tool_runner_drives_it(vault, tool):
    create = {"command": "create", "path": "/memories/a.txt", "file_text": "Refunds need a ticket."}
    use = {"type": "tool_use", "id": "one", "name": "memory", "input": create}
    turns, sent = [([use], "tool_use"), ([use], "tool_use"), ([{"type": "text", "text": "Saved."}], "end_turn")], []

    def model(request):
        sent.append(json.loads(request.content)["messages"][-1]["content"])
        content, reason = turns.pop(0)
        message = {"id": "m", "type": "message", "role": "assistant", "content": content, "stop_reason": reason}
        return httpx2.Response(200, json=message | {"model": "m", "usage": {"input_tokens": 1, "output_tokens": 1}})

    api = Anthropic(api_key="unused", http_client=httpx2.Client(transport=httpx2.MockTransport(model), trust_env=False))
    messages = [{"role": "user", "content": "Remember this."}]
    api.beta.messages.tool_runner(model="m", max_tokens=10, tools=[tool], messages=messages).until_done()
    assert [(results[0]["content"], results[0].get("is_error", False)) for results in sent[1:]] == [
        ("File created successfully at: /memories/a.txt", False),
        ("File /memories/a.txt already exists", True),
    ]
    assert vault.read("a.txt").content == "Refunds need a ticket."


def test_it_answers_as_the_file_backend_does(tool, tmp_path):
    reference, chance = BetaLocalFilesystemMemoryTool(str(tmp_path / "reference")), random.Random(3)
    paths = [f"/memories/{name}" for name in ("a.md", "b.txt", "c.xml", "deep/d.md", "deep/er/e.json")]
    texts = ["alpha\n", "# B\n\nbeta\nbeta\n", "---\ntitle: T\n---\ngamma\n", "<a>\n  <b/>\n</a>\n", ""]
    for _ in range(250):
        path, text = chance.choice(paths), chance.choice(texts)
        call = chance.choice(
            [
                {"command": "create", "path": path, "file_text": text},
                {"command": "create", "path": path, "file_text": text},
                {"command": "view", "path": path},
                {"command": "view", "path": path, "view_range": [chance.randint(0, 4), chance.randint(-1, 6)]},
                {
                    "command": "str_replace",
                    "path": path,
                    "old_str": chance.choice(["beta", "pha", "T"]),
                    "new_str": "x",
                },
                {"command": "insert", "path": path, "insert_line": chance.randint(-1, 5), "insert_text": "new\n"},
                {"command": "rename", "old_path": path, "new_path": chance.choice(paths)},
                {"command": "delete", "path": path},
            ]
        )
        ours, theirs = (answer(backend, call) for backend in (tool, reference))
        # The file backend words these refusals in its own file system's terms.
        assert ours == theirs or (ours[0] == "refused" and theirs[1].startswith("memory: ")) or is_no_move(call), call
    assert_clean(tool.vault)


def answer(backend, call):
    try:
        return "done", backend.call(call).partition("\n\nWarning: ")[0]
    except ToolError as error:
        return "refused", str(error)


def is_no_move(call):
    return call["command"] == "rename" and call["old_path"] == call["new_path"]


def test_a_folder_is_listed_as_the_file_backend_lists_it(vault, tool, tmp_path):
    reference = BetaLocalFilesystemMemoryTool(str(tmp_path / "reference"))
    for backend in (tool, reference):
        for path, size in {"b.txt": 0, "a/c.md": 1536, "a/d/e.md": 5, "z.md": 2048}.items():
            run(backend, "create", f"/memories/{path}", file_text="x" * size)
    for path in ("/memories", "/memories/a"):
        ours, theirs = (re.sub(r"(?m)^\S+(\t[^.\n]*)$", r"\1", run(each, "view", path)) for each in (tool, reference))
        assert ours == theirs


def test_a_name_that_is_not_markdown_becomes_a_note_and_keeps_its_name(vault, tool):
    run(tool, "create", "/memories/customer.xml", file_text="<likes>espresso</likes>")
    assert (vault.root / "customer.xml.md").read_text() == "<likes>espresso</likes>"
    assert [hit.path for hit in vault.search("espresso").results] == ["customer.xml.md"]
    assert names(tool) == ["/memories/customer.xml"]
    assert "already exists" in refused(tool, "create", "/memories/customer.xml", file_text="")
    run(tool, "rename", old_path="/memories/customer.xml", new_path="/memories/todo")
    assert names(tool) == ["/memories/todo.md"] and "espresso" in run(tool, "view", "/memories/todo")


def test_the_files_of_the_file_backend_work_where_they_are(vault, tool):
    put(vault, "old.txt", "one\n")
    run(tool, "str_replace", "/memories/old.txt", old_str="one", new_str="two")
    run(tool, "rename", old_path="/memories/old.txt", new_path="/memories/new.txt")
    assert git(vault, "show", "HEAD:new.txt") == "two" and git(vault, "show", "HEAD~2:old.txt") == "one"
    assert_clean(vault)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_keeps_its_encoding_and_line_endings(vault, tool, encoding):
    commit_by_hand(vault, {"a.md": "---\r\ntitle: Café\r\n---\r\none\r\ntwo".encode(encoding)})
    assert run(tool, "view", "/memories/a.md", view_range=[4, -1]).endswith(":\n     4\tone\n     5\ttwo")
    run(tool, "str_replace", "/memories/a.md", old_str="Cafe\u0301\n---\none", new_str="Thé\n---\n1")
    run(tool, "insert", "/memories/a.md", insert_line=4, insert_text="a\nb")
    assert (vault.root / "a.md").read_bytes() == "---\r\ntitle: Thé\r\n---\r\n1\r\na\r\nb\r\ntwo".encode(encoding)


def test_rename_keeps_links_and_never_moves_into_what_exists(vault, tool):
    commit_by_hand(vault, {"plans/q3.md": "Q3\n", "index.md": "See [q3](plans/q3.md).\n", "old/x.md": "X\n"})
    assert "already exists" in refused(tool, "rename", old_path="/memories/plans", new_path="/memories/old")
    run(tool, "rename", old_path="/memories/plans", new_path="/memories/old/plans")
    assert vault.read("index").content == "See [q3](old/plans/q3.md).\n"
    assert "does not exist" in refused(tool, "view", "/memories/plans/q3.md")
    run(tool, "create", "/memories/plans/q3.md", file_text="Anew\n")


@pytest.mark.needs("symlinks")
def test_paths_that_leave_the_memory_are_refused(vault, tool, tmp_path):
    outside = put(tmp_path, "outside/secret.md", "Outside.\n")
    (vault.root / "link").symlink_to(outside.parent)
    (vault.root / "link.md").symlink_to(outside)
    commit_by_hand(vault, {"a.md": "A\n", ".gitignore": "ignored.md\n", "ignored.md": "Ignored.\n"})
    ends = ["/../outside/secret.md", "2/a.md", "/.git/config", "/.gitmem.toml", "/link/secret.md", "/link.md"]
    for path in [str(outside), "a.md", "", *(f"/memories{end}" for end in [*ends, "/..\\a", "/ignored.md", "/a\0"])]:
        refused(tool, "view", path)
        refused(tool, "create", path, file_text="x")
        refused(tool, "insert", path, insert_line=0, insert_text="x")
        refused(tool, "delete", path)
        refused(tool, "rename", old_path="/memories/a.md", new_path=path)
    for path in ("/memories", "/memories/", "/memories/."):
        assert "itself" in refused(tool, "delete", path)
    assert names(tool) == ["/memories/a.md"] and outside.read_text() == "Outside.\n"


def test_a_folder_confines_it(vault):
    vault.write("team", "The team's.")
    tool = MemoryTool(vault.root, folder="agents/helper", agent="helper")
    assert names(tool) == []
    run(tool, "create", "/memories/a.txt", file_text="A")
    assert names(tool) == ["/memories/a.txt"] and vault.log("agents/helper/a.txt").entries[0].agent == "helper"
    refused(tool, "view", "/memories/team.md")
    assert tool.clear_all_memory() == "All memory cleared"
    assert [note.path for note in vault.list().results] == ["team.md"]


def test_the_rules_for_agents_hold(vault, tool):
    vault.write("rules/fixed", "Rule.", metadata={"locked": True})
    vault.write("db", "Postgres 16.")
    vault.revise("db", "Postgres 17.")
    assert "locked" in refused(tool, "str_replace", "/memories/rules/fixed.md", old_str="Rule", new_str="x")
    assert "locked" in refused(tool, "delete", "/memories/rules")
    assert "db-v2.md" in refused(tool, "insert", "/memories/db.md", insert_line=0, insert_text="x")
    assert "/memories/db-v2.md supersedes it" in run(tool, "view", "/memories/db.md")
    assert "looks like" in refused(tool, "create", "/memories/key.txt", file_text="ghp_" + "aB3dE6gH9jK2" * 3)


def test_a_malformed_command_is_a_tool_error(tool):
    run(tool, "create", "/memories/a.md", file_text="A\n")
    refused(tool, "append", "/memories/a.md")
    refused(tool, "create", "/memories/b.md")
    refused(tool, "create", "/memories/b/", file_text="B")
    refused(tool, "create", "/memories/b.md", file_text="\ud800")
    refused(tool, "view", 3)
    refused(tool, "view", "/memories/a.md", view_range="all")
    refused(tool, "insert", "/memories/a.md", insert_line="end", insert_text="x")
    refused(tool, "insert", "/memories", insert_line=0, insert_text="x")
    refused(tool, "str_replace", "/memories/a.md", old_str="", new_str="x")


def test_a_bad_field_is_named_as_the_model_knows_it(tool):
    assert refused(tool, "str_replace", "/memories/a.md", new_str="x") == "`str_replace` needs `old_str`."
    assert refused(tool, "create", "/memories/a.md", file_text=[]).startswith("`file_text` takes text")


def test_parallel_inserts_all_arrive(vault, tool):
    run(tool, "create", "/memories/a.txt", file_text="")

    def insert(number):
        run(MemoryTool(vault.root), "insert", "/memories/a.txt", insert_line=0, insert_text=str(number))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(insert, range(12)))
    assert sorted(map(int, vault.read("a.txt").content.split())) == list(range(12))


@pytest.mark.anyio
async def test_the_async_tool_has_the_same_commands(vault):
    tool = AsyncMemoryTool(vault, agent="helper")
    await run(tool, "create", "/memories/a.txt", file_text="one\n")
    await run(tool, "str_replace", "/memories/a.txt", old_str="one", new_str="two")
    await run(tool, "insert", "/memories/a.txt", insert_line=0, insert_text="one")
    await run(tool, "rename", old_path="/memories/a.txt", new_path="/memories/b.txt")
    assert "     2\ttwo" in await run(tool, "view", "/memories/b.txt")
    await run(tool, "delete", "/memories/b.txt")
    assert len(vault.log(agent="helper").entries) == 5


def test_a_missing_sdk_is_named():
    program = "import sys; sys.modules['anthropic'] = None; import gitmem.adapters.memory_tool"
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert 'pip install ".[anthropic]"' in done.stderr.splitlines()[-1]
