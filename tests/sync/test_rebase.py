"""A sync replays unpushed commits on top of the remote's, and all that names a commit survives that."""

import shutil
import subprocess
import sys
from functools import partial
from itertools import count

import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, put, refusal
from tests.support.crashes import is_killed
from tests.support.team import PLAN, change, head, level, merges, sync_by, text

AUTHORSHIP = "--format=%an <%ae> %aI%n%B"


def prune(vault):
    git(vault, "reflog", "expire", "--expire=now", "--all")
    git(vault, "gc", "-q", "--prune=now")
    vault.close()
    shutil.rmtree(vault.root / ".git/gitmem")


def overtake(vault, line="- theirs"):
    """Push a commit, so that the other clone's cannot simply follow."""
    vault.edit("plan", "append", line)
    vault.sync()


def lose_races(vault, *rivals):
    """Run one function just before each of the vault's next pushes."""
    from gitmem.store.remote import Remote

    waiting, push = list(rivals), Remote.push

    def raced(remote, tips):
        if remote.repo is vault.workspace.repo and waiting and tips:
            waiting.pop(0)()
        return push(remote, tips)

    return raced


@pytest.fixture
def racing(monkeypatch):
    return lambda vault, *rivals: monkeypatch.setattr("gitmem.store.remote.Remote.push", lose_races(vault, *rivals))


def test_four_clones_that_append_in_turn_share_one_line_of_history(team, one, two):
    clones = [one, two, team.clone("three"), team.clone("four")]
    for turn in range(3):
        for vault in clones:
            vault.edit("plan", "append", f"- {vault.root.name} {turn}", agent=vault.root.name, key=str(turn))
        for vault in clones:
            vault.sync()
    level(*clones)
    log = git(team.remote, "log", "-12", "--format=%an %(trailers:key=Gitmem-Agent,valueonly,separator=%x20)")
    assert log.splitlines() == ["four four", "three three", "two two", "one one"] * 3
    assert merges(team.remote) == [] and text(one).count("\n- ") == 13


def test_a_copy_keeps_its_author_date_and_whole_message(one, two):
    message = "Subject\nover two lines\n\n\n    indented\n\n---\n\n# no comment\n\nReviewed-by: A <a@example.com>\n"
    by = ("--author=Renée <renee@example.com>", "--date=2021-02-03T04:05:06+05:30")
    commit_by_hand(two, {"mine.md": "Mine\n"}, *by)
    git(two, "commit", "-q", "--amend", "--no-verify", "--cleanup=verbatim", "-F-", input=message)
    two.edit("plan", "append", "- mine", agent="bot", message="Why", session="s")
    before = git(two, "log", "-2", AUTHORSHIP)
    overtake(one)
    two.sync()
    assert git(two, "log", "-2", AUTHORSHIP) == before and head(two, "HEAD~2") == head(one)


@pytest.mark.parametrize("pruned", [False, True])
def test_an_old_id_still_names_its_commit_after_two_replays(team, one, two, racing, pruned):
    old = two.write("mine", "Mine\n").commit
    overtake(one)
    racing(two, lambda: overtake(one, "- again"))
    new = two.sync().commit
    if pruned:
        prune(two)
        two = team.open("two")
    assert two.read("mine", at=old[:7]).content == "Mine\n" and "+Mine" in two.diff(commit=old).diff
    two.edit("mine", "append", "More", expect=old)
    two.undo()
    assert two.undo(old[:10]).undone == [new] and not (two.root / "mine.md").exists()


@pytest.mark.parametrize("pruned", [False, True])
def test_an_old_id_does_not_vouch_for_lines_that_the_replay_merged_in(team, one, two, pruned):
    old = change(two, "5", "6").commit
    overtake(one)
    two.sync()
    if pruned:
        prune(two)
        two = team.open("two")
    refusal("stale", two.write, "plan", "All new", expect=old)


def test_an_undo_names_the_copy_of_what_it_undid(one, two):
    wrong = two.write("wrong", "Wrong\n").commit
    two.undo(wrong)
    plain = two.write("plain", "Plain\n").commit
    git(two, "revert", "--no-edit", plain)
    overtake(one)
    level(two, one)
    reverted, plain, undo, wrong = one.log(limit=4).entries
    assert undo.undoes == [wrong.commit] and undo.subject.startswith(f"Undo {wrong.commit[:10]}:")
    assert plain.commit in reverted.message
    assert one.undo(wrong.commit).skipped[0].reason == "already undone"


@pytest.mark.parametrize("pruned", [False, True])
def test_a_keyed_call_is_not_made_again_after_its_commit_was_replayed(team, one, two, pruned):
    options = {"content": "- mine", "expect": two.read("plan").checksum, "key": "k"}
    two.edit("plan", "append", **options)
    overtake(one)
    tip = two.sync().commit
    if pruned:
        prune(two)
        two = team.open("two")
    again = two.edit("plan", "append", **options)
    assert (again.replayed, again.commit, head(two), text(two).count("- mine")) == (True, tip, tip, 1)


def test_a_commit_that_the_remote_made_needless_keeps_its_key(one, two):
    change(two, "5", "6", key="k")
    change(one, "5", "6")
    level(one, two)
    assert change(two, "5", "6", key="k").replayed


def test_a_proposal_moves_with_the_commits_that_it_stands_on(team, one, two):
    two.edit("plan", "append", "- mine")
    reviewed = two.edit("plan", "append", "- proposed", propose="idea", agent="bot").commit
    overtake(one)
    level(two, one)
    assert [write.agent for write in one.review("idea").writes] == ["bot"]
    two.accept("idea", expect=reviewed)
    assert text(two) == PLAN + "- theirs\n- mine\n- proposed\n"


@pytest.mark.parametrize("shared", [False, True])
def test_an_acceptance_is_replayed_as_the_merge_that_it_is(team, one, two, shared):
    two.write("mine", "Mine\n")
    two.write("idea", "Idea\n", propose="idea", agent="bot")
    if shared:
        level(two, one)
    accepted = two.accept("idea").commit
    overtake(one)
    level(two, one)
    assert merges(team.remote) == [head(one)] and one.log(limit=1).entries[0].op == "accept"
    assert one.status().proposals == [] and len(one.log("mine").entries) == len(one.log("idea").entries) == 1
    two.undo(accepted)
    assert not (two.root / "idea.md").exists() and text(two).endswith("- theirs\n")


def test_an_edit_to_a_note_that_was_moved_meanwhile_names_the_new_path(one, two):
    two.edit("plan", "append", "- mine")
    one.move("plan", "q3")
    level(one, two)
    assert git(one, "log", "-1", "--format=%(trailers:key=Gitmem-Note,valueonly)").split() == ["q3.md"]
    assert [entry.op for entry in one.log("q3").entries] == ["edit", "move", "write"]


def test_the_merges_of_plain_git_pull_are_left_out(team, one, two):
    two.edit("plan", "append", "- mine")
    one.write("other", "Other\n")
    one.sync()
    git(two, "pull", "-q", "--no-rebase", "--no-edit")
    two.edit("other", "append", "More")
    change(one, "5", "6")
    level(one, two)
    assert merges(team.remote) == [] and text(one, "other.md") == "Other\n\nMore\n"


def conflicting_step(one, two):
    change(two, "5", "6")
    change(two, "6", "5")
    change(one, "5", "7")


def line_that_a_replay_would_lose(one, two):
    one.edit("plan", "append", "- both")
    two.edit("plan", "append", "- both")
    change(two, "- both\n", "")


def note_locked_since(one, two):
    two.edit("plan", "append", "- mine", agent="bot")
    one.edit("plan", "set_metadata", metadata={"locked": True})


def commit_on_another_branch(one, two):
    two.write("mine", "Mine\n")
    git(two, "push", "-q", "origin", "main:backup")
    change(one, "5", "7")


def proposal_that_would_conflict(one, two):
    two.write("mine", "Mine\n")
    change(two, "5", "6", propose="idea")
    change(one, "5", "7")


@pytest.mark.parametrize(
    "diverge",
    [
        conflicting_step,
        line_that_a_replay_would_lose,
        note_locked_since,
        commit_on_another_branch,
        proposal_that_would_conflict,
    ],
)
def test_a_sync_merges_where_a_replay_would_do_harm(one, two, diverge):
    diverge(one, two)
    theirs, mine, said = one.sync().commit, head(two), text(one)
    assert two.sync().warnings == one.sync().warnings == []
    assert (head(one, "HEAD^1"), head(one, "HEAD^2")) == (theirs, mine) and text(one).startswith(said)


@pytest.mark.needs("file modes")
@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
@pytest.mark.parametrize("signer", ["person@example.com", "colleague@example.com"])
def test_own_commits_are_signed_again_and_anothers_signature_is_kept(team, one, two, tmp_path, monkeypatch, signer):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / "key"], check=True)
    put(tmp_path, "signers", "* " + (tmp_path / "key.pub").read_text())
    signing = {"gpg.format": "ssh", "user.signingkey": tmp_path / "key", "commit.gpgsign": "true"}
    for setting in (signing | {"gpg.ssh.allowedSignersFile": tmp_path / "signers"}).items():
        git(two, "config", *setting)
    with monkeypatch.context() as patch:
        patch.setenv("GIT_COMMITTER_EMAIL", signer)
        signed = two.write("mine", "Mine\n").commit
    overtake(one)
    two.sync()
    assert (signed in git(team.remote, "rev-list", "main")) == signer.startswith("colleague")
    assert git(two, "log", "--format=%G?", "-1", "--", "mine.md") == "G"


@pytest.mark.parametrize("method", ["merge", "rebase"])
def test_a_sync_that_loses_races_makes_one_merge(team, one, two, racing, method):
    sync_by(method, one, two)
    change(one, "5", "10")
    mine = change(two, "5", "20").commit
    one.sync()

    def both_write():
        overtake(one, "- second")
        team.open("two").edit("plan", "append", "- meanwhile")

    def both_change_one_line():
        change(one, "- first", "- theirs")
        change(team.open("two"), "- first", "- mine")
        one.sync()

    racing(two, lambda: overtake(one, "- one more"), both_write, both_change_one_line)
    result = two.sync()
    [merge] = merges(team.remote)
    assert (head(two, f"{merge}^1"), head(two, f"{merge}^2")) == (head(one), mine)
    assert sorted(conflict.other for conflict in result.conflicts) == ["- mine\n", "limit: 20\n"]
    assert text(two).endswith("limit: 10\n\n## Tasks\n\n- theirs\n- one more\n- second\n- meanwhile\n")
    assert_clean(two)


def test_a_merge_that_lost_the_race_leaves_no_trace(team, one, two, racing):
    change(one, "5", "10")
    mine = change(two, "5", "20").commit
    one.sync()

    def move_and_propose():
        one.move("plan", "q3")
        change(one, "10", "15", "q3")
        one.sync()
        team.open("two").write("idea", "Idea\n", propose="idea")

    racing(two, move_and_propose)
    result = two.sync()
    assert git(two, "log", "-1", "--format=%P").split() == [head(one), mine] and result.recorded == ["q3.md"]
    assert [(conflict.current, conflict.other) for conflict in result.conflicts] == [("limit: 15\n", "limit: 20\n")]
    assert head(two, "proposals/idea^") == head(two)


@pytest.mark.parametrize("method", ["merge", "rebase"])
@pytest.mark.parametrize("pulled_first", [False, True])
def test_a_past_date_reads_alike_after_a_teammates_late_sync(team, one, two, monkeypatch, method, pulled_first):
    def on(day, call, *arguments):
        with monkeypatch.context() as patch:
            for name in ("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"):
                patch.setenv(name, f"2024-{day}T12:00:00Z")
            call(*arguments)

    on("01-01", sync_by, method, one, two)
    on("01-15", two.write, "other", "Other\n")
    on("02-01", change, one, "5", "10")
    if pulled_first:
        one.sync()
        git(two, "pull", "-q", "--no-rebase", "--no-edit")
    level(one, two)
    assert bool(merges(team.remote)) == (method == "merge")
    assert all("limit: 10" in vault.read("plan", at="2024-03-01").content for vault in (one, two))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_kill_at_any_step_of_a_replay_loses_and_doubles_nothing(team, one, two, tmp_path_factory):
    old = two.edit("plan", "append", "- mine").commit
    two.edit("plan", "append", "- proposed", propose="idea")
    overtake(one)
    team.close()
    git(two, "config", "remote.origin.url", team.remote)
    git(two, "config", "remote.origin.pushurl", two.root / "nowhere")
    for step in count():
        root = shutil.copytree(two.root, tmp_path_factory.mktemp("step") / "two")
        if not is_killed(partial(sync_offline, root), step):
            break
        with Vault.open(root) as survivor:
            survivor.accept("idea")
            sync_offline(root)
            assert text(survivor) == PLAN + "- theirs\n- mine\n- proposed\n"
            assert len(survivor.log("plan", op="append").entries) == 3
            assert survivor.undo(old, dry_run=True).paths == ["plan.md"]
    assert step > 15 and git(root, "status", "--porcelain") == ""


def sync_offline(root):
    """It fetches and replays, and then cannot push."""
    with Vault.open(root) as vault:
        refusal("remote", vault.sync)
