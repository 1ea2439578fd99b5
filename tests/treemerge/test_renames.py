"""What hangs on a note's path follows it, whichever clone moves it."""

import pytest

from tests.running import git, gitmem, refusal
from tests.support.team import change, level


@pytest.fixture
def conflicted(one, two):
    change(one, "limit: 5", "limit: 6")
    change(two, "limit: 5", "limit: 7")
    level(one, two)
    return two


def test_an_undone_resolve_reopens_the_conflict_where_the_note_is_now(conflicted):
    resolved = conflicted.resolve("plan", keep="other").commit
    conflicted.move("plan", "g")
    conflicted.undo(resolved)
    assert git(conflicted, "ls-tree", "--name-only", "HEAD:.gitmem-conflicts") == "g.md"
    assert conflicted.read("g").conflicted
    conflicted.undo()
    assert not conflicted.read("g").conflicted and not conflicted.conflicts().conflicts


def test_a_note_that_git_moved_still_reads_as_conflicted(conflicted):
    git(conflicted, "mv", "plan.md", "g.md")
    git(conflicted, "commit", "-m", "Move")
    assert conflicted.read("g").conflicted and conflicted.list().results[0].conflicted


@pytest.mark.parametrize("years", [(2040, 2041), (2041, 2040)])
def test_the_name_that_lost_in_a_merge_is_an_old_address(one, two, years, monkeypatch):
    for vault, name, year in zip((one, two), ("ma", "mb"), years, strict=True):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        vault.move("plan", name)
    level(one, two)
    for vault in (one, two):
        assert vault.read("mb").path == vault.read("plan").path == "ma.md"
        assert refusal("not_found", vault.restore, "mb").moved_to == "ma.md"
    one.move("ma", "mc")
    assert one.read("mb").path == "mc.md"


def test_passages_are_told_apart_and_each_hint_is_one_command(one, two):
    one.edit("plan", "set_metadata", metadata={"owner": "nobody"})
    level(one, two)
    for vault, name in ((one, "ann"), (two, "bob")):
        change(vault, "limit: 5", f"limit: {name}", metadata={"owner": name})
    level(one, two)
    shown = gitmem(two, "conflicts").stdout.decode()
    assert "Passage 1 of 2, the key owner\n" in shown and "Passage 2 of 2\n" in shown
    assert "gitmem resolve plan.md --keep other\n" in shown and "|" not in shown
