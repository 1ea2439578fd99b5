"""One side moves, revises or resolves a note while the other, unaware of it, links to it or edits it."""

import pytest

from tests.running import assert_clean, git, put, refusal
from tests.support.team import change, level, text

LINKS = "[the plan](plan.md), [[/plan]], its title [[Plan]] and [[nothing]]\n"
FOLLOWED = "[the plan](old/q3.md), [[/old/q3]], its title [[Plan]] and [[nothing]]\n"


@pytest.fixture(params=["the mover syncs first", "the writer syncs first"])
def pair(request, one, two):
    return (one, two) if request.param == "the mover syncs first" else (two, one)


def problems(vault):
    return [(each.path, each.code) for each in vault.check().findings if each.severity == "error"]


def test_new_links_follow_a_move(one, two, pair):
    pair[0].move("plan", "old/q3")
    pair[1].write("links", LINKS)
    level(one, two)
    assert text(one, "links.md") == FOLLOWED


def test_a_link_that_was_added_to_a_moved_note_keeps_its_target(one, two, pair):
    one.write("other", "x")
    one.edit("plan", "append", "- [old](other.md) [none](./none.md)")
    level(one, two)
    pair[0].move("plan", "old/q3")
    pair[1].edit("plan", "append", "- [new](./other.md)")
    level(one, two)
    assert text(one, "old/q3.md").endswith("- [old](../other.md) [none](../none.md)\n- [new](../other.md)\n")


def test_a_link_follows_though_its_name_was_taken_again_but_not_in_an_immutable_note(one, two):
    one.write("second", "x")
    level(one, two)
    one.move("plan", "q3")
    one.write("plan", "Another.", force=True)
    one.move("second", "third")
    two.write("links", "[[plan]]")
    two.write("day", "[[second]]", layer="episodic")
    one.sync()
    assert "left as they were in: day.md" in two.sync().warnings[0]
    assert [two.read(name).content for name in ("links", "day")] == ["[[q3]]\n", "[[second]]\n"]


@pytest.mark.parametrize("proposed", ["move", "links"])
def test_links_follow_when_a_proposal_is_accepted(one, proposed):
    steps = {"move": (one.move, "plan", "old/q3"), "links": (one.write, "links", LINKS)}
    call, *arguments = steps.pop(proposed)
    call(*arguments, propose="p", agent="bot")
    [(call, *arguments)] = steps.values()
    call(*arguments)
    one.accept("p")
    assert text(one, "links.md") == FOLLOWED
    assert_clean(one)


@pytest.mark.parametrize("order", [("move", "revise"), ("revise", "move")])
def test_a_revision_follows_a_move(one, two, pair, order):
    steps = {"move": lambda: pair[0].move("plan", "old/q3"), "revise": lambda: pair[1].revise("plan", "New.")}
    for name in order:
        steps[name]()
        # History orders events by the second, and never before a parent.
        later = {"GIT_COMMITTER_DATE": f"{2_000_000_000 + order.index(name)} +0000"}
        git(pair[name == "revise"], "commit", "--amend", "--no-edit", "--no-verify", env=later)
    level(one, two)
    assert one.read("old/q3").superseded_by == "plan-v2.md" and problems(one) == []
    assert one.read("plan-v2").metadata["supersedes"] == "old/q3.md"


def test_a_fork_is_seen_through_a_move_and_resolving_it_leaves_no_stale_copy(one, two):
    one.move("plan", "q3")
    one.revise("q3", "Mine.")
    two.revise("plan", "Yours.")
    level(one, two)
    assert ("q3.md", "forked_supersession") in problems(one)
    one.resolve("q3", keep="other")
    assert one.read("q3").superseded_by == "plan-v2.md" and problems(one) == []


def test_an_edit_to_a_note_that_was_revised_meanwhile(one, two):
    two.edit("plan", "append", "- late")
    one.edit("plan", "append", "- proposed", propose="p", agent="bot")
    one.revise("plan", "New.")
    assert refusal("superseded", one.accept, "p").details["current"] == "plan-v2.md"
    one.sync()
    assert two.sync().warnings == ["plan.md was edited while plan-v2.md superseded it; the edit is not in that."]
    one.accept("p", force=True)
    assert text(one).endswith("- proposed\n")


def test_two_resolutions_and_two_notes_of_one_name_are_pointed_out(one, two):
    change(one, "5", "10")
    change(two, "5", "20")
    one.write("a", "# A")
    level(one, two)
    one.resolve("plan", keep="current")
    two.resolve("plan", keep="other")
    one.move("a", "b")
    two.write("b", "# Another")
    one.sync()
    assert sorted(warning.split()[0] for warning in two.sync().warnings) == ["A", "Both"]


def test_an_agents_sync_leaves_hand_edits_in_the_persons_name_but_holds_them_to_its_rules(one):
    one.write("locked", "x", metadata={"locked": True})
    one.edit("plan", "append", "- the agent's", agent="bot")
    put(one, "plan.md", text(one) + "- by hand\n")
    put(one, "locked.md", text(one, "locked.md") + "more\n")
    assert [found.code for found in one.sync(agent="bot").refused] == ["locked"]
    one.undo(by="bot", since="1h")
    assert text(one).endswith("- first\n- by hand\n")


def test_links_to_either_name_follow_a_note_that_both_sides_moved(one, two):
    one.move("plan", "first")
    two.write("early", "[x](plan.md)")
    two.move("plan", "second")
    two.write("late", "[[second]]")
    level(one, two)
    assert [one.read(name).content for name in ("early", "late")] == ["[x](first.md)\n", "[[first]]\n"]


def test_a_superseded_note_that_both_sides_moved_stays_superseded(one, two):
    one.revise("plan", "New.")
    level(one, two)
    two.move("plan", "second")
    one.move("plan", "first")
    git(one, "commit", "--amend", "--no-edit", "--no-verify", env={"GIT_COMMITTER_DATE": "2000000000 +0000"})
    level(one, two)
    one.resolve("plan-v2", keep="current")
    assert one.read("first").superseded_by == "plan-v2.md" and problems(one) == []
