"""Committed paths that have no file here. Each test holds on every disk, and means most on one that folds case."""

import os
import unicodedata

import pytest

from gitmem import Vault
from gitmem.store import checkout
from gitmem.store.sparse import SparseRules
from tests.running import assert_clean, commit_by_hand, git, put, refusal
from tests.support.platforms import notes_in, push_files
from tests.support.team import change, head, text

TOO_LONG = "n" * 260 + ".md"
HARD_NAMES = [TOO_LONG, "what?.md", "a:b.md", "aux.md", "drafts./n.md", ".\\n.md"]
NFC, NFD = (unicodedata.normalize(form, "Zoë.md") for form in ("NFC", "NFD"))


@pytest.fixture(params=["set mine", "set --sparse-index mine", "set --no-cone /* !/*/ /mine/"])
def sparse(request, one, two):
    one.write("mine/m", "Mine.")
    one.write("theirs/t", "- see [[mine/m]]")
    one.sync()
    two.sync()
    git(two, "sparse-checkout", *request.param.split())
    return two


def test_a_sparse_clone_does_not_delete_what_it_has_not_checked_out(team, one, sparse):
    one.edit("theirs/t", "append", "- more")
    one.write("theirs/new", "New.")
    one.write("mine/new", "New too.")
    one.sync()
    assert "theirs/new.md" in sparse.sync().warnings[0]
    sparse.sync()
    assert notes_in(team.remote) == notes_in(one)
    assert (sparse.root / "mine/new.md").exists() and not (sparse.root / "theirs").exists()
    assert_clean(sparse)
    git(sparse, "sparse-checkout", "disable")
    assert text(sparse, "theirs/t.md") == "- see [[mine/m]]\n- more\n"


def test_a_note_outside_a_sparse_checkout_still_exists(sparse):
    before = head(sparse)
    refusal("exists", sparse.write, "theirs/t.md", "my text")
    assert head(sparse) == before
    assert [hit.path for hit in sparse.search("see").results] == ["theirs/t.md"]
    sparse.move("mine/m", "mine/moved")
    sparse.edit("t", "append", "- mine")
    assert notes_in(sparse)["theirs/t.md"] == "- see [[mine/moved]]\n- mine"
    assert sparse.search("moved mine see").results[0].path == "theirs/t.md"
    sparse.delete("theirs/t")
    assert not (sparse.root / "theirs").exists()
    assert_clean(sparse)


@pytest.mark.parametrize("sparse", ["set mine"], indirect=True)
def test_a_file_made_by_hand_does_not_replace_a_note_that_was_never_checked_out(team, sparse):
    put(sparse, "theirs/t.md", "My text.\n")
    git(sparse, "status")
    assert [finding.code for finding in sparse.sync().refused] == ["exists"]
    assert notes_in(team.remote)["theirs/t.md"] == "- see [[mine/m]]"
    put(sparse, "theirs/t.md", "- see [[mine/m]]\n- mine\n")
    assert sparse.commit().paths == ["theirs/t.md"]


@pytest.mark.parametrize("sparse", ["set mine"], indirect=True)
def test_a_sparse_clone_records_and_resolves_a_conflict(team, one, sparse):
    change(one, "see", "read", "theirs/t")
    one.sync()
    change(sparse, "see", "skim", "theirs/t")
    assert sparse.sync().warnings == [] and sparse.read("theirs/t").conflicted
    sparse.resolve("theirs/t", keep="other")
    assert sparse.sync().conflicts == [] and notes_in(team.remote)["theirs/t.md"] == "- skim [[mine/m]]"
    assert_clean(sparse)


def test_a_large_sync_keeps_a_checkout_sparse(team, sparse):
    push_files(team.remote, {f"{folder}/{number}.md": "x" for folder in ("mine", "theirs") for number in range(60)})
    sparse.sync()
    assert len(os.listdir(sparse.root / "mine")) == 61 and not (sparse.root / "theirs").exists()
    assert_clean(sparse)


def test_a_sync_that_died_is_finished_with_the_same_files_left_out(team, sparse, monkeypatch):
    def fail(*arguments):
        raise OSError("cut off")

    push_files(team.remote, {"theirs/t.md": "changed", "theirs/new.md": "new", "mine/m.md": "changed"})
    with monkeypatch.context() as patch:
        patch.setattr(checkout.Checkout, "finish", fail)
        with pytest.raises(Exception, match="cut off"):
            sparse.sync()
            sparse.sync()
    sparse.sync()
    assert [notes_in(team.remote)[path] for path in ("theirs/t.md", "theirs/new.md")] == ["changed", "new"]
    assert text(sparse, "mine/m.md") == "changed" and not (sparse.root / "theirs").exists()


@pytest.mark.parametrize(
    "patterns", ["a/b c[1]", "--no-cone *.md !/a/b/*.md", "--no-cone b/ /top.md", "--no-cone /a/*.md"]
)
def test_sparse_rules_choose_the_files_that_git_chooses(vault, patterns):
    paths = ["top.md", "a/n.md", "a/b/n.md", "a/b/c/n.md", "a/x/n.md", "b/n.md", "c[1]/n.md", "c1/n.md"]
    commit_by_hand(vault, dict.fromkeys(paths, "x"))
    git(vault, "sparse-checkout", "set", "--skip-checks", *patterns.split())
    vault.workspace.refresh()
    rules = SparseRules(vault.workspace.repo)
    assert list(filter(rules.include, paths)) == [path for path in paths if (vault.root / path).exists()]


@pytest.mark.parametrize("name", HARD_NAMES, ids=lambda name: name[:12])
@pytest.mark.parametrize("arrival", ["sync", "clone"])
def test_a_name_that_the_disk_refuses_stays_in_the_commit_and_can_be_renamed(team, two, name, arrival):
    push_files(team.remote, {name: "Kept.\n", "fine.md": "Fine.\n"})
    if arrival == "sync":
        vault, warnings = two, two.sync().warnings
    else:
        team.vaults.append(vault := Vault.clone(str(team.remote), team.folder / "new"))
        warnings = vault.warnings
    assert vault.workspace.disk.mode(name) or any(name in warning for warning in warnings)
    assert (text(vault, "fine.md"), vault.read(name).content) == ("Fine.\n", "Kept.\n")
    vault.edit("fine", "append", "More.")
    git(vault, "commit", "--no-verify", "--allow-empty", "-am", "By hand")
    vault.sync()
    assert notes_in(team.remote)[name] == "Kept."
    vault.move(name, "better.md")
    vault.sync()
    assert set(notes_in(team.remote)) == {"plan.md", "fine.md", "better.md"}
    assert text(vault, "better.md") == "Kept.\n"
    assert_clean(vault)


@pytest.mark.parametrize("twins", [("Q.md", "q.md"), ("Plan.md", "plan.md"), ("A/n.md", "a/n.md"), (NFD, NFC)])
@pytest.mark.parametrize("arrival", ["sync", "clone", "git clone"])
def test_twins_each_keep_their_own_text(team, two, twins, arrival):
    push_files(team.remote, {path: f"- twin {number}\n" for number, path in enumerate(twins)})
    if arrival == "git clone":
        git(team.folder, "clone", "--branch=main", team.remote, "new")
    vault = two if arrival == "sync" else team.clone("new") if arrival == "clone" else team.open("new")
    vault.sync()
    vault.sync()
    for number, path in enumerate(twins):
        vault.edit(path, "append", f"- more {number}")
    vault.sync()
    assert [notes_in(team.remote)[path] for path in twins] == [f"- twin {n}\n- more {n}" for n in (0, 1)]
    assert {hit.path for hit in vault.search("twin").results} == set(twins)
    assert_clean(vault)
    vault.move(twins[arrival == "sync"], "apart.md")
    assert sorted(text(vault, path)[:8] for path in ("apart.md", twins[arrival != "sync"])) == ["- twin 0", "- twin 1"]
    assert_clean(vault)


def test_folders_that_differ_by_case_keep_their_notes(team, two):
    push_files(team.remote, {"Plans/a.md": "a", "plans/b.md": "b"})
    two.sync()
    put(two, "plans/b.md", "edited")
    assert two.sync().captured == ["plans/b.md"]
    assert {each.path for each in two.list().results} == {"plan.md", "Plans/a.md", "plans/b.md"}


def test_a_file_and_a_folder_that_differ_by_case_are_both_kept(team, two):
    push_files(team.remote, {"X.md": "file", "x.md/inner.md": "inner"})
    two.sync()
    two.sync()
    assert {"X.md", "x.md/inner.md"} < set(notes_in(team.remote))


@pytest.mark.parametrize("how", ["commit", "edit"])
def test_a_note_whose_case_was_changed_by_hand_stays_one_note(vault, how):
    vault.write("plan", "- one")
    (vault.root / "plan.md").rename(vault.root / "Plan.md")
    put(vault, "Plan.md", "- one\n- two\n")
    if how == "edit":
        vault.edit("Plan", "prepend", "- zero")
    vault.commit()
    [content] = notes_in(vault).values()
    assert content.endswith("- one\n- two") and len(vault.list().results) == 1
    assert_clean(vault)


def test_a_move_can_change_only_the_case(vault):
    vault.write("plan", "Text.")
    vault.move("plan", "Plan")
    assert notes_in(vault) == {"Plan.md": "Text."} and "Plan.md" in os.listdir(vault.root)
    assert_clean(vault)


@pytest.mark.parametrize("before", ["committed", "renamed", "new"])
def test_a_note_saved_under_its_decomposed_name_is_one_note_named_in_nfc(vault, before):
    if before != "new":
        vault.write(NFC, "- one")
    if before == "renamed":
        (vault.root / NFC).unlink()
    put(vault, NFD, "- one\n- two\n")
    assert vault.commit().paths == [NFC]
    assert notes_in(vault) == {NFC: "- one\n- two"}
    assert_clean(vault)


def test_two_forms_of_a_name_with_different_edits_are_both_kept(vault):
    vault.write(NFC, "- one")
    put(vault, NFC, "- composed\n")
    if (vault.root / NFD).exists():
        pytest.skip("this disk opens one file for both forms")
    put(vault, NFD, "- decomposed\n")
    assert NFD in vault.commit().warnings[0]
    assert (notes_in(vault), text(vault, NFD)) == ({NFC: "- composed"}, "- decomposed\n")
