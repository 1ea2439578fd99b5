"""The everyday sync, and what is uncommitted when it runs."""

import json

import pytest

from gitmem import Vault
from gitmem.dispatch.operation import VaultChoice
from gitmem.ops.clone import clone
from tests.running import assert_clean, commit_by_hand, git, gitmem, gitmem_json, put, refusal
from tests.support.team import PLAN, bare, branches, change, head, level, text

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def test_an_empty_remote_is_pushed_to_and_becomes_the_upstream(vault, tmp_path):
    remote = bare(tmp_path / "empty.git")
    assert "--remote" in refusal("remote", vault.sync).hint
    git(vault, "remote", "add", "origin", remote)
    result = vault.sync()
    assert (result.pulled, result.pushed, result.exit_code) == (0, 1, 0)
    assert git(vault, "rev-parse", "--abbrev-ref", "@{upstream}") == "origin/main"
    assert head(remote, "main") == head(vault) == result.commit


def test_two_appends_are_both_kept_and_commits_are_counted(one, two):
    one.edit("plan", "append", content="- from one")
    two.edit("plan", "append", content="- from two")
    two.write("other", content="Other\n")
    assert (one.status().ahead, one.status().upstream) == (1, "origin/main")
    one.sync()
    git(two, "fetch")
    assert (two.status().ahead, two.status().behind) == (2, 1)
    result = level(one, two)
    assert (result.pulled, result.pushed, result.conflicts, result.paths) == (1, 2, [], ["plan.md"])
    assert text(one) == PLAN + "- from one\n- from two\n"
    assert (two.sync().pulled, two.status().ahead, two.status().behind) == (0, 0, 0)


def test_a_conflict_exits_4_once_and_everything_else_syncs(one, two):
    change(one, "limit: 5", "limit: 10", agent="planner")
    one.edit("plan", "append", content="- later, by the person")
    change(two, "limit: 5", "limit: 20")
    put(two, "other.md", "By hand\n")
    one.sync()
    (found,) = gitmem_json(two, "sync", code=4)["conflicts"]
    assert (found["path"], found["current"], found["other"]) == ("plan.md", "limit: 10\n", "limit: 20\n")
    assert (found["current_author"], found["other_author"]) == ("planner", "Person two")
    assert b"1 conflict still open" in gitmem(one, "sync").stdout
    assert b"limit: 20" in gitmem(one, "conflicts").stdout
    assert text(one, "other.md") == "By hand\n"
    for vault in (one, two):
        assert "limit: 10" in text(vault) and "<<<" not in text(vault)
        assert vault.read("plan").conflicted and vault.status().conflicts == ["plan.md"]
        assert_clean(vault)


def test_a_dry_run_shows_the_merge_and_changes_nothing(team, one, two):
    change(one, "limit: 5", "limit: 10")
    one.edit("plan", "append", content="- new")
    one.sync()
    put(two, "plan.md", PLAN.replace("5", "20"))
    before = head(two), head(team.remote), git(two, "status", "--porcelain")
    result = two.sync(dry_run=True)
    assert (result.pulled, result.pushed, result.recorded, result.exit_code) == (2, 2, ["plan.md"], 0)
    assert "+- new" in result.diff
    assert before == (head(two), head(team.remote), git(two, "status", "--porcelain"))


def test_a_hand_edit_that_breaks_a_rule_stays_on_disk_and_blocks_nothing(team, one, two):
    change(one, "limit: 5", "limit: 10")
    one.sync()
    put(two, "plan.md", f"{PLAN}- {SECRET}\n")
    put(two, "fine.md", "Fine\n")
    assert [found.path for found in two.sync().refused] == ["plan.md"]
    assert text(two) == PLAN.replace("5", "10") + f"- {SECRET}\n"
    assert SECRET not in git(team.remote, "log", "-p") and git(team.remote, "show", "main:fine.md") == "Fine"


def test_dirty_staged_and_untracked_files_survive_a_merge_that_touches_them(one, two):
    lines = "a\nb\nc\nd\ne\nf\ng\n"
    commit_by_hand(one, {"list.txt": lines, "logo.png": b"\0one"})
    level(one, two)
    incoming = {"list.txt": lines.replace("a", "A"), "logo.png": b"\0two", "new.png": b"\0theirs", "box/n.md": "N\n"}
    commit_by_hand(one, incoming | {"shelf.md": "Shelf\n"})
    one.sync()
    put(two, "list.txt", lines.replace("d", "staged"))
    git(two, "add", "list.txt")
    mine = {"list.txt": lines.replace("g", "disk"), "logo.png": b"\0mine", "new.png": b"\0own", "box": "A file\n"}
    for path, content in (mine | {"shelf.md/x.txt": "In a folder\n"}).items():
        put(two, path, content)
    assert len(two.sync().warnings) == 4
    assert git(two, "show", ":list.txt").split() == ["A", "b", "c", "staged", "e", "f", "g"]
    assert text(two, "list.txt").split() == ["A", "b", "c", "d", "e", "f", "disk"]
    kept = [text(two, path) for path in ("logo.png", "new.png", "box-2", "shelf-2.md/x.txt", "box/n.md", "shelf.md")]
    assert kept == ["\0mine", "\0own", "A file\n", "In a folder\n", "N\n", "Shelf\n"]
    assert two.sync().pushed == 0


@pytest.mark.parametrize(
    ("config", "code"), [("format = 99\n", "unsupported_repo"), ("format = [\n", "remote"), (None, "remote")]
)
def test_settings_that_cannot_be_read_do_not_arrive(one, two, config, code):
    commit_by_hand(one, {".gitmem.toml": config})
    git(one, "push", "-q")
    before = two.write("mine", content="Mine\n").commit
    refusal(code, two.sync)
    assert head(two) == before and two.read("mine")


def test_settings_that_a_line_merge_would_break_are_a_conflict(one, two):
    middle = "format = 1\n# a\n# b\n# c\n"
    commit_by_hand(one, {".gitmem.toml": middle})
    level(one, two)
    put(one, ".gitmem.toml", 'stamp = "modified"\n' + middle)
    put(two, ".gitmem.toml", middle + 'stamp = "updated"\n')
    assert level(one, two).recorded == [".gitmem.toml"]
    refusal("protected", two.resolve, ".gitmem.toml", keep="other", agent="bot")
    refusal("usage", two.resolve, ".gitmem.toml", content="format = [")
    two.resolve(".gitmem.toml", keep="other")
    assert two.workspace.config.stamp == "updated"


def test_sync_waits_for_no_unfinished_git_work_and_needs_a_branch(one):
    put(one, ".git/MERGE_HEAD", head(one) + "\n")
    refusal("busy", one.sync)
    (one.root / ".git/MERGE_HEAD").unlink()
    git(one, "switch", "-q", "--detach")
    refusal("usage", one.sync)
    refusal("usage", one.sync, timeout=0)


def test_a_wrong_address_does_not_replace_a_good_one(team, one, tmp_path):
    refusal("remote", one.sync, remote=str(tmp_path / "typo"))
    assert git(one, "remote", "get-url", "origin") == "../remote.git"
    one.write("idea", content="Idea\n", propose="idea")
    one.sync()
    one.sync(remote=str(moved := bare(tmp_path / "moved.git")))
    assert branches(moved) == ["main", "proposals/idea"] and git(one, "remote", "get-url", "origin") == str(moved)


def test_vaults_made_apart_join_only_on_purpose(team, one, tmp_path):
    git(team.remote, "branch", "-m", "main", "trunk")
    put(tmp_path, "apart/plan.md", "# Plan\n\n## Risks\n\n- rain\n")
    with Vault.init(tmp_path / "apart") as apart:
        assert "gitmem sync --join" in refusal("remote", apart.sync, remote=str(team.remote)).hint
        assert apart.sync(join=True).recorded == []
        assert "- first" in text(apart) and "- rain" in text(apart)
        assert branches(team.remote) == ["trunk"] and head(team.remote) == head(apart)


def test_a_clone_is_ready_whatever_the_remote_head_says(team, tmp_path):
    git(team.remote, "symbolic-ref", "HEAD", "refs/heads/master")
    made = gitmem_json(tmp_path, "clone", "remote.git")
    assert (made["root"], made["branch"], made["notes"]) == (str(tmp_path / "remote"), "main", 1)
    assert git(made["root"], "config", "merge.gitmem.driver")
    assert gitmem_json(made["root"], "sync")["pushed"] == 0
    assert json.loads(gitmem(tmp_path, "clone", "remote.git", "--json", code=4).stdout)["error"]["code"] == "exists"


def test_two_clones_of_an_empty_remote_become_one_vault(team, tmp_path, monkeypatch):
    remote = bare(tmp_path / "empty.git")
    first = team.clone("first", remote)
    monkeypatch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
    second = team.clone("second", remote)
    first.write("a", content="A\n")
    second.write("b", content="B\n")
    level(first, second)
    assert text(first, "b.md") == "B\n"


def test_a_failed_clone_leaves_nothing(team, one, tmp_path):
    commit_by_hand(one, {".gitmem.toml": "format = 99\n"})
    git(one, "push", "-q")
    refusal("unsupported_repo", clone, VaultChoice(), str(team.remote), tmp_path / "new")
    refusal("remote", clone, VaultChoice(), str(tmp_path / "nowhere"), tmp_path / "new")
    assert not (tmp_path / "new").exists()


@pytest.mark.needs("a shell")
@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_plain_git_pull_in_a_clone_uses_the_driver(one, two, how):
    one.edit("plan", "append", content="- from one")
    two.edit("plan", "append", content="- from two")
    one.sync()
    git(two, "pull", "-q", how)
    level(two, one)
    assert "- from one" in text(one) and "- from two" in text(one)


@pytest.mark.needs("a shell")
def test_plain_git_pull_does_not_commit_the_markers_of_a_move_onto_another_note(one, two):
    change(one, "5", "10")
    one.write("q3", "# Another\n")
    one.sync()
    two.move("plan", "q3")
    change(two, "5", "20", "q3")
    git(two, "pull", "-q", "--no-rebase", "--no-edit", check=False)
    assert git(two, "status", "--porcelain", "q3.md") == "AA q3.md"


def test_another_vault_is_joined_under_a_remote_of_its_own(one, vault, tmp_path):
    commit_by_hand(vault, {"theirs.md": "Theirs\n"}, "--amend")
    vault.sync(remote=str(other := bare(tmp_path / "other.git")))
    assert "--remote team --join" in refusal("remote", one.sync, remote=str(other), join=True).hint
    git(one, "remote", "add", "team", other)
    assert one.sync(remote="team", join=True).upstream == one.status().upstream == "team/main"
    assert text(one, "theirs.md") == "Theirs\n" and text(one) == PLAN
