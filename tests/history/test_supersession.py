import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, gitmem_json, put, refusal

CLAIM = ("--trailer", "Supersedes: a.md", "--trailer", "Superseded-By: b.md")


@pytest.fixture
def pair(vault):
    commit_by_hand(vault, {"a.md": "The old way\n", "b.md": "Something better\n"})


def test_revise_keeps_the_old_body_and_records_the_claim_twice(vault):
    labels = {"id": "7", "aliases": ["store"], "valid_until": "2030-01-01", "owner": "data"}
    old = vault.write("db", "MySQL", title="Database", authority="mandatory", metadata=labels)
    assert vault.revise("db", "Postgres").path == "db-v2.md"
    before, after = vault.read("db"), vault.read("db-v2")
    assert (before.content, before.is_superseded, before.superseded_by) == ("MySQL\n", True, "db-v2.md")
    assert after.metadata == {"title": "Database", "authority": "mandatory", "owner": "data", "supersedes": "db.md"}
    assert (before.metadata["superseded_by"], after.supersedes) == ("db-v2.md", ["db.md"])
    assert f"Supersedes: db.md {old.checksum}\nSuperseded-By: db-v2.md" in git(
        vault, "log", "-1", "--format=%(trailers)"
    )
    assert vault.revise("Database", "SQLite").path == vault.read("Database").path == "db-v3.md"
    assert_clean(vault)


def test_a_superseded_note_refuses_changes_and_names_the_current_one(vault, pair):
    vault.supersede("a", "b")
    vault.revise("b", "Best", to="c")
    assert refusal("superseded", vault.edit, "a", "append", "x").current == "c.md"
    refusal("superseded", vault.revise, "a", "x")
    refusal("superseded", vault.supersede, "a", "c")
    refusal("superseded", vault.supersede, "c", "a")
    refusal("superseded", vault.supersede, "c", "c")
    assert vault.supersede("a", "b").commit is None


def test_reinstating_restores_both_notes(vault, pair):
    tree = git(vault, "rev-parse", "HEAD^{tree}")
    vault.supersede("a", "b")
    vault.reinstate("a")
    assert (vault.read("a").is_superseded, git(vault, "rev-parse", "HEAD^{tree}")) == (False, tree)
    refusal("usage", vault.reinstate, "a")


def test_a_persons_trailers_count_without_any_copy(vault, pair):
    commit_by_hand(vault, {}, *CLAIM)
    assert vault.read("a").superseded_by == "b.md"
    assert vault.reinstate("a").commit
    assert not vault.read("a").is_superseded
    commit_by_hand(vault, {}, *CLAIM)
    commit_by_hand(vault, {}, "--trailer", "Reinstates: a.md")
    assert not vault.read("a").is_superseded


def test_the_nth_trailer_pairs_with_the_nth(vault, pair):
    more = ("--trailer", "Supersedes: c d.md 0123abc", "--trailer", "Superseded-By: e")
    commit_by_hand(vault, {"c d.md": "", "e.md": ""}, *CLAIM, *more)
    assert [vault.read(name).superseded_by for name in ("a", "c d")] == ["b.md", "e.md"]


def test_a_revert_ends_the_claim(vault, pair):
    vault.supersede("a", "b")
    git(vault, "revert", "--no-edit", "HEAD")
    assert not vault.read("a").is_superseded


@pytest.mark.parametrize("path", ["a.md", "b.md"])
def test_removing_a_copy_by_hand_ends_the_claim_at_once(vault, pair, path):
    vault.supersede("a", "b")
    put(vault, path, "No frontmatter\n")
    assert not vault.read("a").is_superseded
    vault.commit()
    assert (vault.read("a").is_superseded, vault.read("b").supersedes) == (False, [])


def test_a_new_note_at_a_deleted_path_inherits_nothing(vault, pair):
    vault.supersede("a", "b")
    commit_by_hand(vault, {"b.md": None})
    assert not vault.read("a").is_superseded
    vault.write("b", "Unrelated")
    assert not vault.read("a").is_superseded


def test_a_claim_follows_moves_made_with_git(vault, pair):
    vault.supersede("a", "b")
    for old, new in (("a.md", "x.md"), ("b.md", "y.md")):
        git(vault, "mv", old, new)
        commit_by_hand(vault, {})
    assert vault.read("x").superseded_by == "y.md"
    commit_by_hand(vault, {"y.md": "Something better\n"})
    assert not vault.read("x").is_superseded


def test_reinstating_after_a_move_by_hand_removes_the_outdated_copies(vault, pair):
    vault.supersede("a", "b")
    git(vault, "mv", "b.md", "y.md")
    commit_by_hand(vault, {})
    vault.reinstate("a")
    assert vault.read("a").metadata == vault.read("y").metadata == {}


def test_a_claim_survives_a_squash_and_a_shallow_clone(vault, pair, tmp_path):
    git(vault, "switch", "-c", "topic")
    vault.revise("a", "Newer")
    git(vault, "switch", "main")
    assert not vault.read("a").is_superseded
    git(vault, "merge", "--squash", "topic")
    commit_by_hand(vault, {})
    git(tmp_path, "clone", "--depth=1", vault.root.as_uri(), "shallow")
    shallow = Vault.open(tmp_path / "shallow")
    assert vault.read("a").superseded_by == shallow.read("a").superseded_by == "a-v2.md"
    assert "history is cut" in gitmem_json(shallow, "log")["warnings"][0]
    git(shallow, "fetch", "--unshallow")
    assert (len(shallow.log().entries), shallow.log().shallow) == (3, False)


def test_setting_the_key_in_a_write_is_a_claim_like_any_other(vault, pair):
    vault.write("c", "Newest", metadata={"supersedes": "[[a]]"})
    assert vault.read("a").metadata == {"superseded_by": "c.md"}
    assert "Superseded-By: c.md" in git(vault, "log", "-1")


def test_a_note_with_invalid_yaml_can_be_revised(vault):
    commit_by_hand(vault, {"a.md": "---\ntitle: a: b\nstatus: draft\n---\nOld\n"})
    assert vault.revise("a", "New").warnings
    assert (vault.read("a").superseded_by, vault.read("a-v2").status) == ("a-v2.md", "draft")


def test_the_past_has_its_own_claims(vault, pair):
    before, during = git(vault, "rev-parse", "HEAD"), vault.supersede("a", "b").commit
    vault.reinstate("a")
    assert [vault.read("a", at=at).is_superseded for at in (before, during, None)] == [False, True, False]
