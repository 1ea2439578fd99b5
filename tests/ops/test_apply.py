import json

import pytest

from tests.running import assert_clean, commit_by_hand, git, gitmem, gitmem_json, put, refusal
from tests.support.states import claims, head, text, trailer, tree

WRITE = {"op": "write", "note": "a", "content": "one\n"}
APPEND = {"op": "edit", "note": "a", "operation": "append", "content": "two"}


def test_steps_see_one_another_and_make_one_commit(vault):
    before, start = tree(vault), head(vault)
    result = vault.apply(
        [
            {"op": "write", "note": "d/plan", "content": "# Roadmap\n", "message": "First reason"},
            {"op": "write", "path": "index", "text": "[[plan]]\n"},
            {"op": "edit", "identifier": "Roadmap", "command": "append", "content": "more", "message": "Second"},
            {"op": "revise", "note": "plan", "content": "new\n"},
            {"op": "move", "note": "d", "to": "e"},
            {"op": "move", "note": "e/plan", "to": "e/first"},
            {"op": "copy", "note": "index", "to": "spare"},
            {"op": "delete", "note": "spare"},
        ],
        message="Overall",
    )
    assert git(vault, "rev-parse", "HEAD^") == start
    assert [step["path"] for step in result.results][2:6] == ["d/plan.md", "d/plan-v2.md", "e", "e/first.md"]
    assert result.results[1]["checksum"] and sorted(result.paths) == ["e/first.md", "e/plan-v2.md", "index.md"]
    assert text(vault, "index.md") == "[[first]]\n" and claims(vault) == {("e/first.md", "e/plan-v2.md")}
    assert vault.log(limit=1).entries[0].message == "Overall\n\nFirst reason\n\nSecond"
    assert_clean(vault)
    vault.undo()
    assert tree(vault) == before


def test_a_failing_step_among_a_thousand_changes_nothing_and_is_named(vault):
    before = commit_by_hand(vault, {"a.md": "one\n"})
    put(vault, "a.md", "by hand\n")
    calls = [APPEND, *({"op": "write", "note": f"n/{number}", "content": "x"} for number in range(999))]
    calls[776] = {"op": "edit", "note": "a", "operation": "find_replace", "find": "absent", "content": "y"}
    error = refusal("count_mismatch", vault.apply, calls)
    assert error.step == 777 and "Step 777 (edit)" in error.message
    assert head(vault) == before and git(vault, "status", "--porcelain") == " M a.md"


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ("text", "usage"),
        ({"note": "a"}, "usage"),
        ({"op": ["edit"]}, "usage"),
        ({"op": "read", "note": "a"}, "usage"),
        ({"op": "apply", "calls": []}, "usage"),
        ({"op": "undo"}, "usage"),
        (APPEND | {"expcet": "abcdef1"}, "usage"),
        (APPEND | {"expect": "abcdef1"}, "stale"),
        ({"op": "write", "note": "b", "file": "notes.txt"}, "usage"),
        *((APPEND | {name: "other"}, "usage") for name in ("agent", "propose", "key", "vault", "session")),
        *((APPEND | {name: True}, "usage") for name in ("force", "dry_run")),
        (APPEND | {"message": "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"}, "secret"),
        (WRITE, "exists"),
        (WRITE | {"note": "A"}, "invalid_path"),
    ],
)
def test_a_bad_step_is_named(vault, step, code):
    before = head(vault)
    assert refusal(code, vault.apply, [WRITE, step]).step == 2
    assert head(vault) == before


def test_each_step_meets_the_policy(vault):
    assert refusal("immutable", vault.apply, [WRITE | {"layer": "episodic"}, APPEND]).step == 2
    commit_by_hand(vault, {"a.md": "---\nlocked: true\n---\n"})
    unlock = {"op": "edit", "note": "a", "operation": "set_metadata", "unset": ["locked"]}
    assert refusal("locked", vault.apply, [unlock, APPEND], agent="bot").step == 1
    refusal("too_large", vault.apply, [APPEND] * 10_001)


def test_options_that_agree_pass_and_a_key_replays(vault):
    calls = [WRITE | {"agent": "bot", "dry_run": False, "vault": str(vault.root)}, APPEND]
    first, again = (vault.apply(calls, agent="bot", key="k") for _ in range(2))
    assert (again.commit, again.results) == (first.commit, first.results) and again.replayed
    assert trailer(vault, "Gitmem-Agent") == ["bot"] and first.path == "a.md"
    assert vault.apply([]).commit is None


def test_notes_can_swap_names_and_come_back(vault):
    commit_by_hand(vault, {"a.md": "A\n", "b.md": "B\n", "c.md": "[[a]] [[b]]\n", "d.md": "D\n"})
    before = tree(vault)
    moves = [{"op": "move", "note": old, "to": new} for old, new in ("at", "ba", "tb")]
    vault.apply([*moves, {"op": "delete", "note": "d"}, {"op": "restore", "note": "d"}])
    assert [text(vault, f"{name}.md") for name in "abcd"] == ["B\n", "A\n", "[[b]] [[a]]\n", "D\n"]
    vault.apply([{"op": "undo", "commit": "HEAD"}])
    assert tree(vault) == before


def test_the_command_takes_a_file_or_standard_input_in_any_shape(vault, tmp_path):
    file = tmp_path / "calls.json"
    file.write_bytes(json.dumps([WRITE, APPEND], indent=2).replace("\n", "\r\n").encode("utf-16"))
    lines = f"\ufeff{json.dumps(WRITE)}\n\n{json.dumps(APPEND)}"
    for arguments, piped in (([file], ""), (["--file", file], ""), ([], lines), (["-"], lines)):
        assert "+two" in gitmem_json(vault, "apply", *arguments, "--dry-run", input=piped)["diff"]
    assert b"Write a.md" in gitmem(vault, "apply", input=json.dumps(WRITE)).stdout
    for bad in ("", "{", "[1]", '{"op": "write", "op": "edit"}', "[" * 100_000):
        gitmem(vault, "apply", input=bad, code=2)
    assert gitmem_json(vault, "apply", file, code=4)["error"]["step"] == 1


def test_an_option_that_every_step_gives_holds_for_the_batch(vault):
    before = head(vault)
    assert "+one" in gitmem_json(vault, "apply", input=json.dumps(WRITE | {"dry_run": True}))["diff"]
    assert vault.apply([WRITE | {"propose": "idea"}]).proposal == "idea"
    refusal("usage", vault.apply, [WRITE | {"propose": "idea"}], propose="other")
    refusal("usage", vault.apply, [WRITE | {"key": ["k"]}])
    assert head(vault) == before
    calls = [WRITE | {"key": "k", "session_id": "talk"}, APPEND | {"key": "k", "session": "talk"}]
    first, again = (vault.apply(calls) for _ in range(2))
    assert again.replayed and again.commit == first.commit and trailer(vault, "Gitmem-Session") == ["talk"]
