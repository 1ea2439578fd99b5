"""A conflict that a release with other merge rules recorded still shows and resolves."""

import hashlib
import json

import pytest

from gitmem.values import conflict_folder
from tests.running import commit_by_hand, git, put

STEPS = ["1. build\n2. test\n", "1. plan\n2. build\n3. test\n", "1. build\n2. test twice\n"]
LIMITS = [f"limit: {limit}\n\n# Steps\n\n" for limit in (5, 10, 20)]


def record(vault, versions, stored=None):
    """The files that version 1 of the rules wrote. Unless `stored` is given, the note kept `current` as it was."""
    name = f"{conflict_folder('n.md')}/{hashlib.sha256(b'n').hexdigest()[:12]}"
    for suffix, text in zip(("base", "current", "other"), versions, strict=True):
        put(vault, f"{name}.{suffix}", text)
    put(vault, f"{name}.json", json.dumps({"kind": "passage"}))
    put(vault, "n.md", stored or versions[1] + "\nLater.\n")
    git(vault, "add", "-A")
    git(vault, "commit", "--no-verify", "-qm", "Merge")


@pytest.mark.parametrize(
    ("choice", "result"),
    [({"keep": "current"}, STEPS[1]), ({"keep": "other"}, STEPS[2]), ({"content": "1. ship"}, "1. ship\n")],
)
def test_a_conflict_that_would_now_merge_can_be_decided(vault, choice, result):
    record(vault, ["# Steps\n\n" + text for text in STEPS])
    [conflict] = vault.conflicts().conflicts
    assert (conflict.current, conflict.other) == (STEPS[1], STEPS[2])
    vault.resolve("n", **choice)
    assert (vault.root / "n.md").read_text() == f"# Steps\n\n{result}\nLater.\n"


def test_keeping_the_other_side_brings_in_a_passage_that_would_now_merge(vault):
    record(vault, [limit + steps for limit, steps in zip(LIMITS, STEPS, strict=True)])
    vault.resolve("n", keep="other")
    assert (vault.root / "n.md").read_text() == LIMITS[2] + "1. plan\n2. build\n3. test twice\n\nLater.\n"


def test_the_other_side_is_kept_in_a_note_that_other_rules_merged_differently(vault):
    board = "limit: {}\n\n## Todo\n\n{}- docs\n\n## Doing\n\n- search\n{}\n## Done\n\n- setup\n{}"
    card = "- login\n"
    versions = [board.format(5, card, "", ""), board.format(10, "", card, ""), board.format(20, "", "", "")]
    commit_by_hand(vault, {"n.md": versions[0]})
    git(vault, "switch", "-qc", "other")
    commit_by_hand(vault, {"n.md": versions[2]})
    git(vault, "switch", "-q", "main")
    commit_by_hand(vault, {"n.md": versions[1]})
    git(vault, "merge", "-q", "--no-commit", "-s", "ours", "other")
    record(vault, versions, stored=board.format(10, "", "", ""))
    vault.edit("n", "append", content="- later")
    vault.resolve("n", keep="other")
    assert (vault.root / "n.md").read_text() == versions[2] + "- later\n"
