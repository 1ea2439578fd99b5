"""`--where`, `--sort` and `--fields`."""

from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gitmem import GitmemError
from gitmem.query.scalars import sort_key
from gitmem.query.where import Condition
from tests.running import commit_by_hand, gitmem, gitmem_json, refusal
from tests.support.mcp import Served


def day(offset):
    return date.today() + timedelta(days=offset)


@pytest.fixture
def tasks(vault, put):
    put(
        {
            "a.md": f"---\nstatus: done\ndue: {day(-3)}\npoints: 10\nowner: Platform\nver: 1.2.10\n---\ntask",
            "b.md": f"---\nstatus: open\nDue: '[[{day(-1)}]]'\npoints: 3\nowner: [Émile, web]\nver: 1.2.9\n---\ntask",
            "c.md": f"---\nstatus: open\ndue: {day(0)}T09:30\npoints: 2.5\nowner: {{team: core}}\n---\n# Ärger\n\ntask",
            "d.md": f"+++\ndue = {day(5)}\npoints = 'many'\nowner = ''\n\"next step\" = 'call or write'\n+++\ntask #x",
            "e.md": "task",
        }
    )
    return vault


def names(result):
    return "".join(note.path[0] for note in result.results)


def test_each_condition_selects_its_notes(tasks):
    expected = {
        "status != done": "bcde",
        "status==OPEN": "bc",
        "status = active": "de",
        "due < today": "ab",
        "due <= today": "abc",
        "due = today": "c",
        "due > today": "d",
        "due >= yesterday": "bcd",
        "due < today + 1w": "abcd",
        f"due > {day(0)}T09:00": "cd",
        "due > 2001": "abcd",
        "due <= 2001-02": "",
        "points >= 3": "ab",
        "points = 3.0": "b",
        "points < '10'": "bc",
        "ver > 1.2.9": "a",
        "owner ~ plat": "a",
        "owner ~ ÉMI": "b",
        "owner !~ plat": "bcde",
        "owner != web": "acde",
        "owner.team = core": "c",
        "owner": "abc",
        "!owner": "de",
        "title ~ ärg": "c",
        "tags = x": "d",
        "next step = call or write": "d",
        '"next step"': "d",
        "owner = x' OR 1 --": "",
    }
    assert {condition: names(tasks.list(where=[condition])) for condition in expected} == expected


def test_conditions_add_up_on_every_surface(tasks):
    late = ["status != done", "due < today"]
    assert names(tasks.list(where=late)) == names(tasks.search("task", where=late)) == "b"
    assert [note.path for note in tasks.recall("task", where=late).notes] == ["b.md"]
    reply = Served(tasks)("list", where=late, sort="due", fields=["owner"])
    assert [note["fields"] for note in reply["results"]] == [{"owner": ["Émile", "web"]}]
    reply = gitmem_json(tasks, "list", "--where", "points", "--where", "points<5", "--fields", "points,status")
    assert [note["fields"]["points"] for note in reply["results"]] == [3, 2.5]


def test_a_bad_condition_is_refused_with_the_right_form(tasks):
    bad = ["", "= done", "status", "status done", "status is done", "a <> 1", "a => 1", "due <", "not a = 1"]
    for condition in [*bad[:2], *bad[3:], "a = 1 and b = 2", "a=1 && b", "a = 1, b < 2"]:
        assert "status != done" in refusal("usage", tasks.list, where=[condition]).hint
    for condition in ("due < tomorow", "due < 2026-13-45", "points > few"):
        assert "today+7d" in refusal("usage", tasks.list, where=[condition]).hint


def test_a_comparison_given_to_meta_names_where(tasks):
    for pair in ("status!=done", "points>=3", "due<today", "owner~plat", "status==done", "points=>3", "status != done"):
        assert "--where" in gitmem_json(tasks, "list", "--meta", pair, code=2)["error"]["message"]
    assert "--where" in refusal("usage", tasks.search, "task", metadata={"points": {"$gt": 3}}).message
    assert names(tasks.list(metadata={"owner": "<none>"})) == ""


def test_a_key_that_no_note_has_gets_a_warning(tasks):
    for options in ({"where": ["ownr != web"]}, {"sort": "ownr"}, {"fields": ["ownr"]}):
        assert tasks.list(**options).warnings == ["No note has a value for 'ownr'. Did you mean 'owner'?"]


def test_any_key_sorts_and_notes_without_it_come_last(tasks):
    expected = {"points": "cbade", "-points": "dabce", "-due": "dcbae", "ver": "bacde", "status": "deabc"}
    assert {key: names(tasks.list(sort=key)) for key in expected} == expected


def test_fields_are_shown_as_columns(tasks):
    fields = tasks.list("c", fields=["owner.team, status", "ver"]).results[0].fields
    assert fields == {"owner.team": "core", "status": "open", "ver": None}
    lines = gitmem(tasks, "list", "--where", "owner = web", "--fields", "points,owner").stdout.decode().splitlines()
    assert [line.split()[:3] for line in lines] == [["path", "points", "owner"], ["b.md", "3", "Émile,"]]


def test_deleted_notes_take_conditions_and_fields(vault):
    commit_by_hand(vault, {"a.md": "---\nn: 1\n---\n", "b.md": "---\nn: 2\n---\n"})
    commit_by_hand(vault, {"a.md": None, "b.md": None})
    assert [note.fields for note in vault.list(deleted=True, where=["n > 1"], fields=["n"]).results] == [{"n": 2}]


@settings(max_examples=200, derandomize=True)
@given(st.lists(st.text("019-.:te+ <=!~'a", max_size=8) | st.sampled_from(["9999-12-31", "0001-01-01t0:00z", "9999"])))
def test_any_text_is_a_condition_or_a_usage_error_and_sorts(texts):
    assert sorted(sorted(texts, key=sort_key)) == sorted(texts)
    try:
        assert Condition.parse("".join(texts)).operator in ("", "!", "=", "!=", "<", "<=", ">", ">=", "~", "!~")
    except GitmemError as error:
        assert error.code == "usage"
