"""What a call may say, and what it gets back."""

import json
import random

import pytest

from gitmem.dispatch.json_calls import offered
from gitmem.mcp.fitting import MOST_BYTES, as_text, fitted
from gitmem.mcp.instructions import instructions
from gitmem.mcp.schemas import listing
from gitmem.mcp.tools import TOOLS
from tests.running import assert_clean, commit_by_hand, git, put


def test_every_tool_does_its_work(vault, serve):
    server = serve(vault)
    server("write", note="a", content="See [[b]].", tags=["x"])
    server("apply", calls=[{"op": "write", "note": "b", "content": "B"}, {"op": "copy", "note": "b", "to": "c"}])
    assert [note["path"] for note in server("context", note="b")["notes"]] == ["b.md", "a.md"]
    assert server("move", note="b", to="d")["relinked"] == {"a.md": 1}
    deleted = server("delete", note="c")
    assert server("undo", commit=deleted["commit"])["undone"] == [deleted["commit"]]
    assert [note["path"] for note in server("list")["results"]] == ["a.md", "c.md", "d.md"]
    ops = [entry["op"] for entry in server("log", agent="tester")["entries"]]
    assert ops == ["undo", "delete", "move", "apply", "write"]
    assert_clean(vault)


def test_a_conversation_is_recorded_by_following_next(vault, serve):
    server = serve(vault)
    session = server("session", operation="open", name="Planning")["session"]
    following = server("write", note="a", content="A", session_id=session)["next"]
    assert following == {"op": "session", "operation": "log", "session": session, "exchange": 1}
    assert server("session", **following, content="Wrote it down.")["exchanges"] == 1
    assert server("session", action="close", session=session)["closed"]
    server.refuses("session", "write", note="b", content="B", session=session)
    assert server.refuses("usage", "session", operation="end")["candidates"] == ["open", "log", "close"]


def test_the_names_of_other_tools_work(vault, serve):
    server = serve(vault)
    first = server("write", relative_path="a", text="# A\n\nx x\n\n## B\nb\n", memory_type="rule", curation_origin="o")
    replace = {"command": "find_replace", "findText": "x", "text": "y", "expectedCount": 2, "output_format": "json"}
    server("edit", identifier="a", checksum=first["checksum"], **replace)
    server.refuses("stale", "edit", target_id="a", expected_checksum=first["checksum"], **replace)
    server("edit", path="a", operation="replace_section", sectionName="A", content="z", replace_subsections="false")
    note = vault.read("a")
    assert (note.content, note.metadata) == ("# A\n\nz\n\n## B\nb\n", {"type": "rule", "curation_origin": "o"})
    server.refuses("usage", "read", note="a", identifier="b")


def test_lists_objects_and_truth_values_may_come_as_json_text(vault, serve):
    server = serve(vault)
    server("write", note="a", content='["text"]', tags='["x", "y"]', metadata='{"n": 2}', sources="[[1]]")
    assert vault.read("a").metadata == {"tags": ["x", "y"], "sources": ["[[1]]"], "n": 2}
    assert vault.read("a").content == '["text"]\n'
    assert server("delete", note="a", dry_run="true")["commit"] is None


def test_errors_carry_their_details_and_a_hint_for_a_client(vault, serve):
    commit_by_hand(vault, {"a/plan.md": "# One\n", "b/plan.md": "# Two\n"})
    server = serve(vault)
    assert server.refuses("ambiguous", "read", note="plan")["candidates"] == ["a/plan.md", "b/plan.md"]
    assert "append" in server.refuses("usage", "edit", note="One", operation="add")["candidates"]
    assert "section" in server.refuses("usage", "read")["hint"]
    assert "file" not in server.refuses("usage", "write", note="c")["hint"]
    assert "search" in server.refuses("usage", "find")["candidates"]


def test_no_arguments_cause_an_unexpected_failure(vault, serve):
    vault.write("a", "# A\n")
    server, chance = serve(vault), random.Random(1)
    values = ["a", "", "\0", "../x", "log", "append", -1, 2, 10**30, 1.5, True, [], [{}], {"a": []}, None]
    for _ in range(600):
        tool = chance.choice(TOOLS)
        schema = listing(tool, is_pinned=False)["inputSchema"]
        names = chance.sample([*schema["properties"], *tool.unlisted.split(), "scope"], 2)
        sound = {"note": "a", "query": "a", "to": "b", "operation": "log" if tool.parts else "append", "calls": []}
        call = {name: sound[name] for name in schema.get("required", ())} | {n: chance.choice(values) for n in names}
        reply = server.dispatcher.call(tool.name, call, "tester")
        assert "Unexpected failure" not in as_text(reply), (tool.name, call)
    assert_clean(vault)


def test_the_tool_table_names_only_real_arguments():
    for tool in TOOLS:
        real = {name for operation in tool.operations.values() for name in offered(operation)}
        assert {*tool.unlisted.split(), *tool.defaults} <= real, tool.name


def test_the_instructions_are_not_cut_by_any_host():
    assert len(instructions(read_only=False, proposal="p" * 300, is_pinned=False).encode()) < 2_000


def test_a_hand_edit_shows_in_the_next_call(vault, serve):
    server = serve(vault)
    written = server("write", note="a", content="one")
    put(vault, "a.md", "two\n")
    assert server("read", note="a")["content"] == "two\n"
    server.refuses("stale", "write", note="a", content="three", expect=written["checksum"])
    assert git(vault, "rev-parse", "HEAD") == written["commit"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("part", [{}, {"section": "Long"}])
def test_a_long_note_is_read_in_pages_that_join_up(vault, serve, newline, part):
    lines = ["---", "title: T", "---", "# Long", *(f'Строка "{number}" 🌱' for number in range(9_000)), "# End", "x"]
    put(vault, "long.md", newline.join(lines))
    server = serve(vault)
    pages = [server("read", note="long", **part)]
    while following := pages[-1].get("next_lines"):
        assert pages[-1]["truncated"] and following in pages[-1]["warnings"][-1]
        pages.append(server("read", note="long", lines=following))
    assert len(pages) > 3 and all(len(as_text(page).encode()) <= MOST_BYTES for page in pages)
    assert "".join(page["content"] for page in pages) == vault.read("long", **part).content


def test_one_huge_line_is_cut_and_says_where_the_rest_is(vault, serve):
    put(vault, "wide.md", "x" * 200_000 + "\nlast\n")
    page = serve(vault)("read", note="wide")
    assert 40_000 < len(page["content"]) < MOST_BYTES and page["next_lines"] == "2-2"
    assert "memory://wide" in " ".join(page["warnings"])


def test_a_long_list_says_where_it_goes_on(vault, serve):
    for number in range(400):
        put(vault, f"{number:03}.md", "text\n")
    server = serve(vault)
    assert len(server("list")["results"]) == 50
    pages = [server("list", limit=0)]
    while pages[-1]["more"]:
        pages.append(server("list", limit=0, offset=pages[-1]["next_offset"]))
    assert len(pages) > 1
    assert [note["path"] for page in pages for note in page["results"]] == [f"{n:03}.md" for n in range(400)]


def test_a_huge_diff_leaves_the_error_and_its_checksum(vault, serve):
    old = vault.write("a", "one")
    new = vault.edit("a", "append", "a line of text\n" * 20_000)
    error = serve(vault).refuses("stale", "edit", note="a", operation="append", content="x", expect=old.checksum)
    assert error["checksum"] == new.checksum and error["truncated"] and len(json.dumps(error)) <= MOST_BYTES


def test_any_reply_is_made_to_fit():
    chance = random.Random(2)

    def value(depth):
        kind = chance.choice(["text", "list", "table", "record"] if depth else ["text"])
        if kind == "text":
            return chance.choice(['"', "я", "🌱", "\x01", "a"]) * chance.choice([3, 300, 60_000])
        if kind == "table":
            return {f"notes/{number}.md": number for number in range(chance.choice([2, 9_000]))}
        items = [value(depth - 1) for _ in range(3)]
        return items if kind == "list" else dict(zip("abc", items, strict=True))

    for _ in range(30):
        reply = {"commit": "f" * 40, "one": value(2), "two": value(2), "warnings": []}
        short = fitted(reply)
        assert len(as_text(short).encode()) <= MOST_BYTES and short["commit"] == reply["commit"]
        assert short == reply or (short["truncated"] and short["warnings"])


def test_the_server_outlives_a_broken_config_and_a_new_clone(vault, serve):
    vault.write("a", "Old words.")
    put(vault, ".gitmem.toml", "format = [")
    server = serve(vault)
    assert ".gitmem.toml" in server.dispatcher.call("read", {"note": "a"}, None)["error"]["message"]
    git(vault, "restore", ".gitmem.toml")
    assert server("search", query="words")["results"][0]["path"] == "a.md"

    aside = vault.root.rename(vault.root.with_name("aside"))
    server.refuses("not_found", "read", note="a")
    git(aside, "clone", ".", vault.root)
    commit_by_hand(vault, {"a.md": None, "b.md": "New words.\n"})
    assert [hit["path"] for hit in server("search", query="words")["results"]] == ["b.md"]
    server("edit", note="b", operation="append", content="More.")
    assert_clean(vault)


def test_recall_gives_mandatory_notes_whole_however_long(vault, serve):
    rule = "A rule of some length.\n" * 900
    for name in "abc":
        put(vault, f"{name}.md", "---\nauthority: mandatory\n---\n" + rule)
    put(vault, "advice.md", "Some advice.\n")
    recalled = serve(vault)("recall", query="advice", budget=100_000)
    assert [note["content"] for note in recalled["notes"]] == [rule] * 3
    assert [(note["path"], note["reason"]) for note in recalled["omitted"]] == [("advice.md", "budget")]


def test_recall_keeps_near_its_budget_and_within_a_reply(vault, serve):
    for number in range(25):
        put(vault, f"{number}.md", "Advice of some length.\n" * 200)
    server = serve(vault)
    small, large = (server("recall", query="advice", budget=budget) for budget in (500, 100_000))
    assert len(json.dumps(small)) < 4 * 1_000 and small["omitted_total"] > len(small["omitted"]) > 0
    assert len(json.dumps(large)) <= MOST_BYTES and large["truncated"] and "lowered" in large["warnings"][-1]
    assert len(large["notes"]) > 5 and large["tokens"] <= large["budget"] < 100_000
