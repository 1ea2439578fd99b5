import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, gitmem, gitmem_json, put, refusal
from tests.support.states import claims, head, text, trailer, tree


@pytest.mark.parametrize("item", ["- {}", "{}", "## {}\n\ntext"])
def test_an_append_is_taken_from_between_others(vault, item):
    for name, words in (("a", ("one", "two", "three")), ("expected", ("one", "three"))):
        vault.write(name, item.format("zero"))
        commits = [vault.edit(name, "append", item.format(word)).commit for word in words]
        if name == "a":
            result = vault.undo(commits[1])
            assert (result.path, trailer(vault, "Gitmem-Undoes")) == ("a.md", [commits[1]])
    assert text(vault, "a.md") == text(vault, "expected.md")


def test_hand_edits_and_later_moves_are_kept(vault):
    commit_by_hand(vault, {"a.md": "top\n\nlimit: 5 [[b]]\n\nend\n", "b.md": "b"})
    edit = vault.edit("a", "find_replace", "10", find="5", status="draft").commit
    vault.move("a", "d/a2")
    vault.move("b", "c")
    put(vault, "d/a2.md", text(vault, "d/a2.md") + "\nby hand\n")
    vault.undo(edit)
    assert text(vault, "d/a2.md") == "top\n\nlimit: 5 [[c]]\n\nend\n\nby hand\n"
    assert_clean(vault)


def test_a_conflict_is_named_and_changes_nothing(vault):
    written = vault.write("a", "limit: 5\n").commit
    edit = vault.edit("a", "find_replace", "10", find="5").commit
    last = vault.edit("a", "find_replace", "20", find="10").commit
    error = refusal("conflict", vault.undo, edit)
    assert (error.path, error.conflicts) == ("a.md", [{"current": "limit: 20\n", "other": "limit: 5\n"}])
    assert "edited since" in refusal("conflict", vault.undo, written).message
    assert head(vault) == last
    deleted = vault.delete("a").commit
    assert "restore" in refusal("conflict", vault.undo, last).hint
    vault.write("a", "a stranger\n")
    refusal("conflict", vault.undo, deleted)
    refusal("conflict", vault.undo, last)
    assert text(vault, "a.md") == "a stranger\n"


def test_supersession_is_undone_and_redone(vault):
    vault.write("db", "one\n")
    before = tree(vault)
    vault.revise("db", "two\n")
    after, held = tree(vault), claims(vault)
    vault.undo()
    assert (tree(vault), claims(vault), trailer(vault, "Reinstates")) == (before, set(), ["db.md"])
    for ending in (
        lambda: None,
        lambda: vault.reinstate("db"),
        lambda: vault.delete("db-v2"),
        lambda: vault.delete("db"),
    ):
        ending()
        vault.undo()
        assert (tree(vault), claims(vault), trailer(vault, "Superseded-By")) == (after, held, ["db-v2.md"])


def test_claims_that_only_trailers_record(vault):
    commit_by_hand(vault, {"a.md": "a", "b.md": "b", "c.md": "c"})
    for new in ("b.md", "c.md"):
        claim = commit_by_hand(vault, {}, "--trailer", "Supersedes: a.md", "--trailer", f"Superseded-By: {new}")
    vault.undo(claim)
    assert claims(vault) == {("a.md", "b.md")}
    ended = vault.reinstate("a").commit
    vault.move("b", "b2")
    vault.undo(ended)
    assert claims(vault) == {("a.md", "b2.md")} and text(vault, "a.md") == "a"


def test_a_claim_is_not_renewed_over_a_newer_one(vault):
    vault.write("db", "one")
    vault.revise("db", "two")
    ended = vault.reinstate("db").commit
    vault.revise("db", "three")
    refusal("conflict", vault.undo, ended)


def test_undoing_a_move_takes_later_links_and_edits_along(vault):
    commit_by_hand(vault, {"d/old.md": "[a](../a.md)\n", "a.md": "see [[d/old]]\n", "idle.md": "[[new]]"})
    moved = vault.move("d/old", "new").commit
    vault.edit("a", "find_replace", "look at", find="see")
    vault.edit("new", "append", "[again](a.md)")
    vault.write("later", "[x](new.md)\n")
    assert vault.undo(moved).path == "d/old.md"
    assert text(vault, "d/old.md") == "[a](../a.md)\n\n[again](../a.md)\n"
    assert [text(vault, name) for name in ("a.md", "later.md", "idle.md")] == [
        "look at [[old]]\n",
        "[x](d/old.md)\n",
        "[[new]]",
    ]
    assert vault.read("new").path == "d/old.md"


def test_plain_commits_undos_and_the_first_commit(vault):
    assert "first commit" in refusal("usage", vault.undo).message
    refusal("not_found", vault.undo, "nonsense")
    put(vault, "run.sh", "x").chmod(0o755)
    commit_by_hand(vault, {"a.md": "one\ntwo\nthree\n", "p.png": b"\0\1"})
    before = tree(vault)
    plain = commit_by_hand(vault, {"a.md": None, "b.md": "one\ntwo\nthree\n4\n", "p.png": b"\0\2", "run.sh": None})
    after = tree(vault)
    vault.undo()
    assert tree(vault) == before
    again = vault.undo(plain)
    assert again.commit is None and again.skipped[0].reason == "already undone"
    vault.undo()
    assert tree(vault) == after
    vault.undo(plain)
    assert tree(vault) == before
    assert_clean(vault)


def test_a_merge_is_undone_only_by_name(vault):
    git(vault, "switch", "-qc", "side")
    side = vault.write("theirs", "x").commit
    git(vault, "switch", "-q", "main")
    refusal("not_found", vault.undo, side)
    vault.write("ours", "x")
    before = tree(vault)
    git(vault, "merge", "-q", "--no-edit", "side")
    refusal("usage", vault.undo)
    assert vault.undo("HEAD").warnings and tree(vault) == before


def test_an_edit_is_found_after_a_move_on_another_branch(vault):
    vault.write("a", "one\n\ntwo\n\nthree\n\nfour\n")
    git(vault, "switch", "-qc", "side")
    vault.move("a", "b")
    git(vault, "switch", "-q", "main")
    vault.write("filler", "x")
    edit = vault.edit("a", "append", "five").commit
    git(vault, "merge", "-q", "--no-edit", "side")
    vault.undo(edit)
    assert text(vault, "b.md") == "one\n\ntwo\n\nthree\n\nfour\n"


def test_an_accepted_proposal_is_undone_whole(vault):
    commit_by_hand(vault, {"db.md": "one\n", "old.md": "x\n", "gone.md": "g\n", "a.md": "[[old]]\n"})
    by = {"agent": "bot", "propose": "tidy"}
    vault.revise("db", "two\n", **by)
    vault.move("old", "mid", **by)
    vault.move("mid", "new", **by)
    vault.edit("new", "append", "more", **by)
    vault.delete("gone", **by)
    vault.write("meanwhile", "x")
    before = tree(vault)
    vault.accept("tidy")
    after = tree(vault)
    vault.undo()
    assert (tree(vault), claims(vault)) == (before, set())
    assert vault.undo(by="bot", since="1h").commit is None
    vault.undo()
    assert (tree(vault), claims(vault)) == (after, {("db.md", "db-v2.md")})


def test_immutable_notes_need_a_persons_force(vault):
    before = tree(vault)
    vault.write("log", "x", layer="episodic")
    refusal("immutable", vault.undo)
    refusal("immutable", vault.undo, force=True, agent="bot")
    vault.undo(force=True)
    assert (tree(vault), trailer(vault, "Gitmem-Override")) == (before, ["immutable"])


def test_an_agents_run_goes_in_one_commit(vault):
    commit_by_hand(vault, {"list.md": "- one\n", "db.md": "one\n", "old.md": "o\n"})
    bot = Vault.open(vault.root, "bot")
    bot.edit("list", "append", "- bot")
    vault.edit("list", "append", "- person")
    bot.revise("db", "two\n")
    bot.move("db-v2", "now")
    log = bot.write("log", "seen\n", layer="episodic").commit
    slip = bot.write("slip", "x").commit
    vault.undo(slip)
    bot.delete("old")
    bot.undo()
    vault.write("other", "x", agent="another")
    last = head(vault)
    result = vault.undo(by="bot", since="1h")
    assert git(vault, "rev-parse", "HEAD^") == last and trailer(vault, "Gitmem-Undoes") == result.undone
    assert len(result.undone) == 3
    skipped = {(found.commit, found.path, found.reason) for found in result.skipped}
    assert {(log, "log.md", "immutable"), (slip, None, "already undone")} <= skipped
    assert [found.path for found in vault.list().results] == ["db.md", "list.md", "log.md", "old.md", "other.md"]
    assert (text(vault, "list.md"), text(vault, "db.md"), claims(vault)) == ("- one\n- person\n", "one\n", set())
    assert vault.undo(by="bot", since="1h").commit is None


def test_an_agent_that_takes_back_its_own_run_twice_does_not_redo_it(vault):
    vault.write("db", "one\n")
    before = tree(vault)
    bot = Vault.open(vault.root, "bot")
    revised = bot.revise("db", "two\n").commit
    bot.move("db-v2", "now")
    bot.undo(revised)
    bot.write("other", "x")
    assert bot.undo(by="bot", since="1h").commit
    assert bot.undo(by="bot", since="1h").commit is None
    assert (tree(vault), claims(vault)) == (before, set())


def test_a_folder_moves_back_without_what_was_deleted_from_it(vault):
    commit_by_hand(vault, {"d/a.md": "a", "d/b.md": "b"})
    moved = vault.move("d", "e").commit
    vault.delete("e/b")
    assert sorted(vault.undo(moved).paths) == ["d/a.md", "e/a.md"]


def test_one_conflict_stops_the_whole_run(vault):
    vault.write("shared", "x\n", agent="bot")
    vault.write("own", "x\n", agent="bot")
    last = vault.edit("shared", "append", "a person's work").commit
    assert refusal("conflict", vault.undo, by="bot", since="1h").path == "shared.md"
    assert head(vault) == last and (vault.root / "own.md").exists()


def test_a_session_is_taken_back_but_not_its_transcript(vault, monkeypatch):
    session = vault.session_open("work", agent="bot").session
    vault.write("first", "x", agent="bot", session=session)
    vault.session_log(session=session, exchange=1, content="Did it.", agent="bot")
    vault.write("second", "x", agent="bot", session=session)
    vault.write("third", "x", agent="bot", session=session)
    monkeypatch.setenv("GITMEM_SESSION", session)
    assert len(vault.undo().undone) == 1
    monkeypatch.delenv("GITMEM_SESSION")
    assert vault.undo(session=session, exchange=1).paths == ["first.md"]
    result = vault.undo(session=session)
    assert result.paths == ["second.md"] and trailer(vault, "Gitmem-Session") == []
    assert "immutable" in {found.reason for found in result.skipped}


@pytest.mark.parametrize("arguments", [{"by": "bot"}, {"since": "1h"}, {"commit": "HEAD", "by": "bot", "since": "1h"}])
def test_half_a_selection_is_refused(vault, arguments):
    vault.write("a", "x", agent="bot")
    refusal("usage", vault.undo, **arguments)


def test_the_command_dry_runs_proposes_and_replays(vault):
    last = vault.write("a", "text\n", agent="bot").commit
    assert b"-text" in gitmem(vault, "undo", "--by", "bot", "--since", "1h", "--dry-run").stdout
    vault.undo(propose="back")
    assert head(vault) == last and "a.md" not in git(vault, "ls-tree", "proposals/back")
    first, again = (gitmem_json(vault, "undo", "--key", "k") for _ in range(2))
    assert (again["commit"], again["undone"], again["replayed"]) == (first["commit"], [last], True)


def test_a_run_needs_a_start_and_the_hint_gives_one(vault):
    assert "--by bot --since" in refusal("usage", vault.undo, by="bot").hint
