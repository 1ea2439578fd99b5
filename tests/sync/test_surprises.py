"""What a teammate, a clock or plain git did meanwhile, and what a sync must then keep safe or point out."""

from contextlib import suppress

import pytest

from gitmem import GitmemError
from tests.running import assert_clean, commit_by_hand, git, gitmem, put
from tests.support.team import PLAN, change, head, level, sync_by, text

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3
ALPHA, GAMMA = "# Alpha\n\n- first of alpha\n", "# Gamma\n\n- first of gamma\n"


@pytest.fixture(params=["the mover syncs first", "the writer syncs first"])
def pair(request, one, two):
    return (one, two) if request.param == "the mover syncs first" else (two, one)


def told(result):
    return "\n".join(result.warnings)


def test_the_result_names_what_arrived_and_from_whom(one, two):
    commit_by_hand(one, {"old.md": "Old\n", "gone.md": "Gone\n", "db.md": "Db\n"})
    level(one, two)
    one.edit("plan", "append", "- the agent's", agent="bot")
    one.edit("plan", "append", "- the person's")
    one.move("old", "new")
    one.revise("db", "Newer")
    one.write("brief", "Brief\n")
    for note in ("brief", "gone"):
        one.delete(note)
    one.sync()
    two.write("mine", "Mine\n")
    assert "edited     plan.md  bot (agent), Person one" in gitmem(two, "sync", "--dry-run").stdout.decode()
    assert [tuple(vars(note).values()) for note in two.sync().notes] == [
        ("db-v2.md", "added", None, ["Person one"], []),
        ("db.md", "superseded", None, ["Person one"], []),
        ("gone.md", "deleted", None, ["Person one"], []),
        ("new.md", "moved", "old.md", ["Person one"], []),
        ("plan.md", "edited", None, ["bot", "Person one"], ["bot"]),
    ]
    assert two.sync().notes == []


@pytest.mark.parametrize("committed_by", ["sync", "commit", "git"])
def test_a_left_out_hand_edit_does_not_reverse_a_teammates_change_later(one, two, committed_by):
    put(one, ".gitmem.toml", "format = 1\n[policy]\nrequire_concepts = true\n")
    put(one, "n.md", "About [[limits]].\n\nlimit: 5\n")
    level(one, two)
    change(one, "5", "10", "n")
    one.sync()
    put(two, "n.md", "About limits.\n\nlimit: 20\n")
    assert [found.path for found in two.sync().refused] == ["n.md"]
    one.write("other", "An [[unrelated]] note\n")
    one.sync()
    two.sync()
    put(two, "n.md", text(two, "n.md").replace("limits", "[[limits]]"))
    {"sync": lambda: None, "commit": two.commit, "git": lambda: commit_by_hand(two, {})}[committed_by]()
    result = two.sync()
    [conflict] = result.conflicts
    assert (conflict.current, conflict.other, result.exit_code) == ("limit: 10\n", "limit: 20\n", 4)
    assert (conflict.current_author, conflict.other_author) == ("Person one", "Person two")
    assert level(one, two).recorded == [] and text(one, "n.md").endswith("limit: 10\n")


@pytest.mark.parametrize("how", ["takes their line", "drops the edit"])
def test_a_clash_that_its_writer_settles_is_no_conflict(one, two, how):
    change(one, "5", "10")
    one.sync()
    put(two, "plan.md", PLAN.replace("5", "20") + f"- {SECRET}\n")
    two.sync()
    put(two, "plan.md", PLAN.replace("5", "10") + ("- mine\n" if how == "takes their line" else ""))
    two.sync()
    change(two, "10", "30")
    assert two.sync().conflicts == []


@pytest.mark.parametrize("fate", ["moved", "deleted"])
def test_a_left_out_hand_edit_meets_its_notes_move_or_deletion(one, two, fate):
    one.move("plan", "q3") if fate == "moved" else one.delete("plan")
    one.sync()
    put(two, "plan.md", PLAN + f"- {SECRET}\n")
    two.sync()
    put(two, "plan.md", PLAN + "- mine\n")
    kinds = [conflict.kind for conflict in level(two, one).conflicts]
    [note] = one.list().results
    assert (note.path, kinds) == (("q3.md", []) if fate == "moved" else ("plan.md", ["deletion"]))
    assert text(one, note.path) == PLAN + "- mine\n"


def test_rules_that_are_switched_off_are_named_to_sender_and_receiver(one, two):
    put(one, ".gitmem.toml", 'format = 1\n[policy]\nprotected = ["rules/"]\n')
    assert told(level(one, two)) == ""
    commit_by_hand(one, {".gitmem.toml": ""})
    for vault in (one, two):
        assert ".gitmem.toml that switches off the protection of rules/" in told(vault.sync())
        assert told(vault.sync()) == ""


@pytest.mark.parametrize("pulled_first", [False, True])
def test_broken_rules_that_got_past_the_hooks_are_named_on_arrival(one, two, pulled_first):
    one.write("rule", "Never.\n", metadata={"locked": True})
    one.write("day", "It rained.\n", layer="episodic")
    level(one, two)
    edits = {path: text(one, path) + "Changed.\n" for path in ("rule.md", "day.md")}
    commit_by_hand(one, edits, "--trailer", "Gitmem-Agent: bot")
    git(one, "push", "-q")
    if pulled_first:
        git(two, "pull", "-q")
    said = told(two.sync())
    assert "rule.md is locked" in said and "day.md is episodic" in said and told(two.sync()) == ""
    one.edit("day", "append", "Allowed.", force=True)
    one.sync()
    assert told(two.sync()) == ""


@pytest.mark.parametrize("moves", ["a b, c a", "a t, c a, t c"])
def test_a_link_leads_to_the_note_that_its_writer_meant(one, two, pair, moves):
    commit_by_hand(one, {"a.md": ALPHA, "c.md": GAMMA, "both.md": "- [[a]] before\n"})
    level(one, two)
    for move in moves.split(", "):
        pair[0].move(*move.split())
    pair[0].edit("both", "append", "- [[a]] for gamma")
    pair[1].edit("both", "append", "- [[a]] for alpha")
    pair[1].write("l", "See [[a]].")
    level(one, two)
    alpha = moves[-1] if "t" in moves else "b"
    assert text(one, "l.md") == f"See [[{alpha}]].\n"
    assert {*text(one, "both.md").splitlines()} == {
        f"- [[{alpha}]] before",
        f"- [[{alpha}]] for alpha",
        "- [[a]] for gamma",
    }


@pytest.mark.parametrize(
    ("moves", "edit"), [("a b, c a", ""), ("a t, c a, t c", ""), ("a b, c a", "- by the mover\n")], ids=str
)
def test_notes_that_take_each_others_names_by_hand_keep_their_own_lines(one, two, pair, moves, edit):
    commit_by_hand(one, {"a.md": ALPHA, "c.md": GAMMA})
    level(one, two)
    for move in moves.split(", "):
        git(pair[0], "mv", *(f"{name}.md" for name in move.split()))
    put(pair[0], "a.md", GAMMA + edit)
    git(pair[0], "add", "a.md")
    pair[1].edit("a", "append", "- more alpha")
    pair[1].edit("c", "append", "- more gamma")
    assert level(one, two).conflicts == []
    alpha, gamma = text(one, "c.md" if "t" in moves else "b.md"), text(one, "a.md")
    assert alpha == ALPHA + "- more alpha\n" and gamma.replace(edit, "") == GAMMA + "- more gamma\n"
    assert len(one.list().results) == 3


def test_an_edited_note_does_not_land_in_the_one_that_replaced_it(one, two, pair):
    commit_by_hand(one, {"a.md": ALPHA, "c.md": GAMMA})
    level(one, two)
    git(pair[0], "mv", "-f", "c.md", "a.md")
    pair[1].edit("a", "append", "- more alpha")
    pair[1].edit("c", "append", "- more gamma")
    pair[1].write("l", "[[a]] and [[c]]\n")
    assert [(conflict.path, conflict.kind) for conflict in level(one, two).conflicts] == [("a-2.md", "deletion")]
    assert (text(one, "a-2.md"), text(one, "a.md")) == (ALPHA + "- more alpha\n", GAMMA + "- more gamma\n")
    assert text(one, "l.md") == "[[a-2]] and [[a]]\n"


@pytest.mark.parametrize("how", ["moved", "moved by hand", "moved on"])
def test_notes_that_a_merge_joined_are_not_doubled_by_late_changes(team, one, two, how):
    commit_by_hand(one, {"c.md": GAMMA})
    level(one, two)
    one.write("a", ALPHA)
    one.sync()
    three = team.clone("three")
    git(two, "mv", "c.md", "a.md") if how == "moved by hand" else two.move("c", "a")
    two.sync()
    if how == "moved on":
        two.move("a", "d")
        two.sync()
    three.edit("c", "append", "- more gamma")
    three.edit("a", "append", "- more alpha")
    three.move("a", "b")
    level(three, one, two)
    assert sorted(git(one, "grep", "-h", "^- .* ").splitlines()) == [
        "- first of alpha",
        "- first of gamma",
        "- more alpha",
        "- more gamma",
    ]


def test_links_keep_their_targets_in_two_notes_that_a_merge_joins(one, two, pair):
    commit_by_hand(one, {"a.md": ALPHA})
    level(one, two)
    pair[0].move("a", "sub/b")
    pair[1].edit("a", "append", "- [from alpha](plan.md)")
    pair[1].write("sub/b", "[from the new one](../plan.md)\n")
    level(one, two)
    assert text(one, "sub/b.md").count("](../plan.md)") == 2


@pytest.mark.parametrize("written", ["q3", "plan"])
def test_a_write_to_one_end_of_a_move_by_hand_commits_the_move(one, two, written):
    (one.root / "plan.md").rename(one.root / "q3.md")
    put(one, "unrelated.md", "Mine\n")
    one.edit("q3", "append", "- mine", agent="bot") if written == "q3" else one.write("plan", "New\n", agent="bot")
    assert git(one, "status", "--porcelain") == "?? unrelated.md"
    two.edit("plan", "append", "- theirs")
    assert level(one, two).conflicts == [] and text(one, "q3.md").endswith("- theirs\n")
    assert one.log("q3").entries[-1].op == "write"


def test_an_agents_write_does_not_commit_a_move_that_it_may_not_make(one):
    one.write("rule", "Never.\n", metadata={"locked": True})
    put(one, "free.md", text(one, "rule.md").replace("Never", "Always").replace("true", "false") + "Never.\n")
    (one.root / "rule.md").unlink()
    one.edit("free", "append", "More", agent="bot")
    assert git(one, "status", "--porcelain") == " D rule.md"


def test_a_checkout_that_failed_is_finished_before_the_same_sync_writes_again(team, one, two, monkeypatch):
    def fail(*_):
        raise OSError("The disk is full")

    one.write("news", "News\n")
    one.sync()
    put(two, "plan.md", PLAN + "- mine\n")
    with monkeypatch.context() as patch:
        patch.setattr("gitmem.store.staging.Staging.update", fail)
        with suppress(GitmemError):
            two.sync()
    two.status()
    assert_clean(two)


def test_new_links_that_lose_their_targets_without_a_move_are_named(one, two, pair):
    headed = "# Kept\n\n## Setup\n\n## Usage\n"
    commit_by_hand(one, {"gone.md": ALPHA, "far/twin.md": "Far\n", "titled.md": GAMMA, "kept.md": headed})
    level(one, two)
    pair[0].delete("gone")
    pair[0].write("near/twin", "Near\n")
    change(pair[0], "# Gamma", "# Delta", "titled")
    change(pair[0], "Setup", "Install", "kept")
    lost, sound = "[[gone]] [[twin]] [[Gamma]] [it](../kept.md#setup)", "[[titled]] [[kept#Usage]] [[a concept]]"
    pair[1].write("near/l", f"{lost}\n{sound}\n\n```\n[[gone#code]]\n```\n")
    one.sync()
    lead = "A new link in near/l.md was to {}.md, but after the other side's changes "
    assert two.sync().warnings == [
        lead.format("gone") + "'gone' leads nowhere.",
        lead.format("far/twin") + "'twin' leads to near/twin.md.",
        lead.format("titled") + "'Gamma' leads nowhere.",
        lead.format("kept") + "that note has no heading 'setup'.",
    ]


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_new_note_in_a_folder_that_moved_links_to_a_real_file(one, two, pair, by_hand):
    one.write("plans/a", ALPHA)
    level(one, two)
    git(pair[0], "mv", "plans", "archive") if by_hand else pair[0].move("plans", "archive")
    pair[1].write("plans/new", "See [alpha](a.md).")
    level(one, two)
    assert text(one, "plans/new.md") == "See [alpha](../archive/a.md).\n"


@pytest.mark.parametrize("method", ["merge", "rebase"])
@pytest.mark.parametrize("year", [2020, 2090])
def test_a_wrong_clock_is_not_taken_for_a_replaced_history(one, two, monkeypatch, method, year):
    sync_by(method, one, two)
    with monkeypatch.context() as patch:
        for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
            patch.setenv(name, f"{year}-01-01T00:00:00Z")
        for number in range(10):
            two.edit("plan", "append", f"- {number}")
        assert two.sync().pushed == 10
    one.write("mine", "Mine\n")
    result = one.sync()
    assert (result.pulled, result.warnings, two.sync().warnings) == (10, [], [])
    assert text(one) == text(two) == PLAN + "".join(f"- {number}\n" for number in range(10))


@pytest.mark.parametrize("drop", ["rebase -q --onto HEAD~2 HEAD~1", "reset -q --hard HEAD~2"])
@pytest.mark.parametrize("pushed_by", ["sync", "git"])
def test_a_pushed_commit_that_was_dropped_here_comes_back_with_a_warning(team, one, drop, pushed_by):
    one.write("wrong", "Wrong\n")
    tip = one.write("right", "Right\n").commit
    one.sync() if pushed_by == "sync" else git(one, "push", "-q")
    git(one, *drop.split())
    assert "wrong.md" in told(one.sync()) and told(one.sync()) == ""
    assert head(one) == head(team.remote, "main") == tip


@pytest.mark.parametrize(
    ("change", "pulled_first"),
    [
        ({".gitignore": "*.tmp\n"}, False),
        ({".gitignore": None}, True),
        ({".gitignore": ""}, "and committed"),
        ({".gitignore": "private/\n!private/\n"}, False),
        ({"private/.gitignore": "", ".gitignore": ""}, False),
    ],
    ids=str,
)
def test_a_teammates_ignore_rules_do_not_publish_private_notes(team, one, two, change, pulled_first):
    put(one, ".gitignore", "private/\n*.tmp\n")
    level(one, two)
    for name in ("pay.md", "[odd] name!.md"):
        put(two, f"private/{name}", "A raise\n")
    commit_by_hand(one, change)
    one.sync()
    if pulled_first:
        git(two, "pull", "-q")
    assert "private/pay.md" in told(two.commit() if pulled_first == "and committed" else two.sync())
    assert told(two.sync()) == "" and "raise" not in git(team.remote, "log", "-p", "main")
    put(two, ".git/info/exclude", text(two, ".git/info/exclude").replace("/private/pay.md\n", ""))
    assert two.sync().captured == ["private/pay.md"]


def test_dropping_ones_own_ignore_rule_shares_the_notes(one):
    put(one, ".gitignore", "drafts/\n")
    put(one, "drafts/idea.md", "Idea\n")
    one.sync()
    put(one, ".gitignore", "")
    assert one.sync().captured == [".gitignore", "drafts/idea.md"]
    assert_clean(one)
