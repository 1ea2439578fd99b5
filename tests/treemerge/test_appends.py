"""Appends never conflict, however alike; drafts of one passage still do."""

import pytest

from gitmem.merge import merge
from tests.running import git, put
from tests.support.team import change, level, text

ENTRY = (
    "Finished the nightly review of the {} service and all of the checks passed on staging, no alerts fired"
    " during the run, and nothing needs the attention of the person on call."
)
MINE, YOURS = ENTRY.format("billing"), ENTRY.format("search")


@pytest.fixture
def pair(one, two):
    assert not merge(b"", MINE.encode(), YOURS.encode()).clean  # By their wording alone, they are rivals.
    return one, two


@pytest.mark.parametrize(("operation", "lead", "section"), [("append", "", None), ("prepend", "- ", "Tasks")])
def test_similar_entries_are_all_kept(pair, operation, lead, section):
    for vault, entry in zip(pair, (MINE, YOURS), strict=True):
        vault.edit("plan", operation, content=lead + entry, section=section, agent="bot")
    assert level(*pair).conflicts == []
    assert [text(pair[0]).count(lead + entry) for entry in (MINE, YOURS)] == [1, 1]


def test_entries_are_known_in_another_encoding_after_a_move_and_in_a_batch(pair):
    one, two = pair
    (one.root / "plan.md").write_bytes("# Café\r\n".encode("utf-16"))
    level(one, two)
    one.edit("plan", "append", content=MINE)
    one.move("plan", "log")
    two.apply([{"op": "edit", "note": "plan", "operation": "append", "content": YOURS}])
    assert level(one, two).conflicts == []
    assert (one.root / "log.md").read_bytes().decode("utf-16") == f"# Café\r\n\r\n{MINE}\r\n\r\n{YOURS}\r\n"


def test_drafts_that_were_not_both_appended_are_rivals(pair):
    one, two = pair
    one.edit("plan", "append", content=MINE)
    two.edit("plan", "append", content="- second")
    put(two, "plan.md", f"{text(two)}\n{YOURS}\n")
    [conflict] = level(one, two).conflicts
    assert (conflict.current, conflict.other) == (MINE + "\n", YOURS + "\n")


@pytest.mark.parametrize("choice", [{"keep": "other"}, {"content": "limit: 20"}])
def test_entries_are_no_part_of_a_conflict_elsewhere_in_the_note(pair, choice):
    for vault, entry, limit in zip(pair, (MINE, YOURS), ("10", "20"), strict=True):
        vault.edit("plan", "append", content=entry)
        change(vault, "5", limit)
    [conflict] = level(*pair).conflicts
    assert (conflict.current, conflict.other) == ("limit: 10\n", "limit: 20\n")
    pair[0].resolve("plan", **choice)
    assert text(pair[0]) == f"# Plan\n\nlimit: 20\n\n## Tasks\n\n- first\n\n{MINE}\n\n{YOURS}\n"


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_plain_git_pull_keeps_similar_entries(pair, how):
    one, two = pair
    one.edit("plan", "append", content=MINE)
    one.sync()
    two.edit("plan", "append", content=YOURS)
    git(two, "pull", how, "--no-edit")
    assert MINE in text(two) and YOURS in text(two)


def test_a_proposed_entry_is_accepted_beside_a_similar_one(team):
    vault = team.first
    vault.edit("plan", "append", content=YOURS, propose="entry", agent="bot")
    vault.edit("plan", "append", content=MINE)
    vault.accept("entry")
    assert text(vault).endswith(f"{MINE}\n\n{YOURS}\n")
