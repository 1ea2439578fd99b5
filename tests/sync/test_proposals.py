"""Reviewing proposals, and how they travel."""

import pytest

from tests.running import assert_clean, git, gitmem, put, refusal
from tests.support.team import PLAN, branches, change, head, level, text

IDEA = {"propose": "idea", "agent": "bot"}


def names(vault):
    return [each.name for each in vault.proposals().proposals]


def test_accepting_merges_with_what_came_since_and_keeps_the_credit(one):
    one.edit("plan", "append", content="- proposed", message="It is due", **IDEA)
    one.edit("plan", "append", content="- committed")
    put(one, "plan.md", text(one).replace("5", "6"))
    review = one.review("idea")
    assert (review.agents, review.paths, review.writes[0].message) == (["bot"], ["plan.md"], "It is due")
    assert "+- proposed" in review.diff and b"It is due" in gitmem(one, "review", "idea").stdout
    assert b"idea" in gitmem(one, "proposals").stdout
    refusal("protected", one.accept, "idea", agent="bot")
    refusal("stale", one.accept, "idea", expect=head(one))
    assert "+- proposed" in one.accept("idea", dry_run=True).diff and names(one) == ["idea"]
    commit = one.accept("idea", expect=review.commit, key="k").commit
    assert one.accept("idea", expect=review.commit, key="k").commit == commit
    assert text(one) == PLAN.replace("5", "6") + "- committed\n- proposed\n"
    said = git(one, "log", "-1", "--format=%an%n%(trailers)")
    assert said.startswith("bot\n") and "Gitmem-Accepted-By: Person one" in said
    assert "bot" in git(one, "blame", "plan.md").splitlines()[-1]
    assert b"bot" in gitmem(one, "blame", "plan").stdout
    assert branches(one) == ["main"]
    assert_clean(one)
    one.undo(by="bot", since="2000-01-01")
    assert text(one) == PLAN.replace("5", "6") + "- committed\n" and names(one) == []


@pytest.mark.parametrize("committed", [True, False])
def test_a_conflict_is_named_and_nothing_changes(one, committed):
    one.write("new", content="New\n", **IDEA)
    change(one, "limit: 5", "limit: 10", **IDEA)
    put(one, "plan.md", PLAN.replace("5", "20"))
    before = one.commit().commit if committed else head(one)
    assert refusal("conflict", one.accept, "idea").paths == ["plan.md"]
    assert head(one) == before and not (one.root / "new.md").exists() and "20" in text(one)
    assert one.review("idea").conflicts == ["plan.md"] * committed


def test_supersession_and_moves_in_a_proposal_hold_after_it(one):
    one.write("old", content="Old\n")
    one.revise("old", content="New\n", **IDEA)
    one.move("plan", "done/plan", **IDEA)
    one.edit("plan", "append", content="- since")
    assert not one.read("old.md").is_superseded
    one.accept("idea")
    assert one.read("old.md").superseded_by == "old-v2.md"
    assert one.read("plan.md").path == "done/plan.md" and "- since" in text(one, "done/plan.md")


def test_accepting_is_held_to_the_rules_of_today(one):
    change(one, "limit: 5", "limit: 10", **IDEA)
    one.edit("plan", "set_metadata", metadata={"layer": "episodic"})
    refusal("immutable", one.accept, "idea")
    assert one.accept("idea", force=True).commit


def test_an_agent_withdraws_only_its_own_and_the_same_write_can_be_proposed_again(one, monkeypatch):
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_DATE", "2030-01-01T00:00:00Z")
    before = head(one)
    for _ in range(3):
        one.write("new", content="New\n", **IDEA)
        refusal("protected", one.reject, "idea", agent="another")
        one.reject("idea", dry_run=True)
        one.reject("idea", agent="bot")
    assert refusal("not_found", one.review, "idea").candidates == [] and head(one) == before


def close(team, vault, how):
    if how in ("accept", "reject"):
        getattr(vault, how)("idea")
        vault.sync()
        return
    git(team.folder, "clone", "-q", team.remote, "host")
    host = team.folder / "host"
    if how != "closed":
        git(host, "merge", "-q", "--no-commit", "--no-ff" if how == "merged" else "--squash", "origin/proposals/idea")
        git(host, "commit", "-qm", "Pull request")
    git(host, "push", "-q", "origin", "main", *[":proposals/idea"] * (how not in ("merged", "squashed")))


WAYS = ["accept", "reject", "merged", "squashed", "squashed and deleted", "closed"]


@pytest.mark.parametrize("how", WAYS)
def test_a_closed_proposal_stays_closed_and_its_name_is_free(team, one, two, how):
    one.edit("plan", "append", content="- old idea", **IDEA)
    assert one.sync().proposals_pushed == two.sync().proposals_pulled == ["idea"]
    close(team, two, how)
    two.sync()
    git(one, "fetch", "-q", "--prune")
    level(one, two)
    assert names(one) == names(two) == [] and "proposals/idea" not in branches(team.remote)
    assert ("old idea" in text(one)) == (how not in ("reject", "closed"))
    one.write("fresh", content="Fresh\n", **IDEA)
    level(one, two)
    assert two.review("idea").paths == ["fresh.md"]


@pytest.mark.parametrize(("how", "pushed"), [("accept", True), ("reject", True), ("reject", False), (WAYS[4], False)])
def test_writes_added_unaware_are_not_lost(team, one, two, how, pushed):
    one.edit("plan", "append", content="- old idea", **IDEA)
    level(one, two)
    one.edit("plan", "append", content="- late", **IDEA)
    if pushed:
        one.sync()
    close(team, two, how)
    level(one, two)
    assert [write.agent for write in two.review("idea").writes] == ["bot"]
    two.accept("idea")
    level(two, one)
    assert text(one) == PLAN + "- old idea\n" * (how != "reject") + "- late\n" and names(one) == []


def test_a_clone_that_slept_through_a_rejection_takes_the_new_proposal_alone(team, one):
    one.write("old", content="Old\n", **IDEA)
    one.sync()
    sleeper = team.clone("sleeper")
    assert names(sleeper) == ["idea"]
    one.reject("idea")
    one.write("fresh", content="Fresh\n", **IDEA)
    level(one, sleeper)
    assert sleeper.review("idea").paths == one.review("idea").paths == ["fresh.md"]


def test_a_rejection_holds_on_a_remote_that_deletes_no_branch(team, one, two):
    git(team.remote, "config", "receive.denyDeletes", "true")
    one.write("old", content="Old\n", **IDEA)
    level(one, two)
    one.reject("idea")
    level(one, two)
    assert names(one) == names(two) == names(team.clone("three")) == []
    one.write("fresh", content="Fresh\n", **IDEA)
    assert "git branch -m" in one.sync().warnings[0] and names(one) == ["idea"]


def test_two_proposals_with_one_name_merge_and_lose_nothing(one, two):
    for vault, limit in ((one, 10), (two, 20)):
        vault.edit("plan", "append", content=f"- {limit}", **IDEA)
        change(vault, "limit: 5", f"limit: {limit}", **IDEA)
    assert "disagree about plan.md" in level(one, two).warnings[0]
    one.accept("idea")
    (found,) = one.conflicts().conflicts
    assert {found.current, found.other} == {"limit: 10\n", "limit: 20\n"}
    assert "- 10" in text(one) and "- 20" in text(one)


def test_checking_a_proposal_out_does_not_close_it(team, one):
    one.write("new", content="New\n", **IDEA)
    one.sync()
    git(one, "switch", "-q", "proposals/idea")
    refusal("usage", one.write, "more", content="More\n", **IDEA)
    one.sync()
    git(one, "switch", "-q", "main")
    one.sync()
    assert names(one) == ["idea"] and "proposals/idea" in branches(team.remote)


def test_protected_notes_change_by_proposal_past_the_server_hook(team, one, two):
    put(one, ".gitmem.toml", 'format = 1\n[policy]\nprotected = ["plan.md"]\n')
    one.sync()
    gitmem(team.folder, "hooks", "install", "-C", team.remote)
    one.edit("plan", "append", content="- proposed", **IDEA)
    one.edit("plan", "append", content="- unwanted", propose="other", agent="bot")
    level(one, two)
    two.accept("idea")
    two.reject("other")
    level(two, one)
    assert text(one) == PLAN + "- proposed\n" and branches(team.remote) == ["gitmem-closed", "main"]
