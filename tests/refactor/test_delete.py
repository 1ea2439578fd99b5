from tests.running import assert_clean, commit_by_hand, git, put, refusal
from tests.support.in_repo import BOTH_KINDS
from tests.support.states import claims, head, text, trailer, tree

pytestmark = BOTH_KINDS


def test_delete_warns_of_backlinks_and_restore_brings_the_bytes_back(vault):
    note = "\ufeff# Plan\r\nCafé".encode("utf-16-le")
    commit_by_hand(vault, {"d/q3.md": note, "a.md": "[[Plan]]", "b.md": "`[[q3]]`"})
    before = tree(vault)
    result = vault.delete("q3")
    assert result.backlinks == ["a.md"] and "a.md" in result.warnings[0] and result.checksum is None
    assert [found.path for found in vault.list(deleted=True).results] == ["d/q3.md"]
    for name in ("d/q3", "q3", "plan"):
        assert vault.restore(name).path == "d/q3.md"
        assert tree(vault) == before and not vault.list(deleted=True).results
        vault.delete("q3")
    assert_clean(vault)


def test_a_folder_needs_the_flag(vault):
    commit_by_hand(vault, {"d/a.md": "[[b]]", "d/e/b.md": "b", "d/p.png": b"\0", "c.md": "![[p.png]]"})
    assert "--recursive" in refusal("usage", vault.delete, "d").hint
    result = vault.delete("d", recursive=True)
    assert (result.deleted, result.backlinks) == (["d/a.md", "d/e/b.md", "d/p.png"], ["c.md"])
    assert not (vault.root / "d").exists()
    assert vault.restore("d/p.png").commit


def test_deleting_ends_a_claim_and_restoring_renews_it(vault):
    vault.write("db", "one\n")
    vault.revise("db", "two\n")
    before = tree(vault)
    for gone, kept in (("db-v2", "db"), ("db", "db-v2")):
        assert vault.delete(gone).reinstated == ["db.md"] * (kept == "db")
        assert not claims(vault) and not vault.read(kept).metadata
        vault.restore(gone)
        assert claims(vault) == {("db.md", "db-v2.md")} and tree(vault) == before
        assert trailer(vault, "Superseded-By") == ["db-v2.md"]


def test_a_claim_that_only_trailers_made_is_renewed_too(vault):
    commit_by_hand(
        vault, {"a.md": "a", "b.md": "b"}, "--trailer", "Supersedes: a.md", "--trailer", "Superseded-By: b.md"
    )
    vault.delete("b")
    vault.move("a", "z")
    vault.restore("b")
    assert claims(vault) == {("z.md", "b.md")} and text(vault, "b.md") == "b"


def test_a_restored_note_claims_no_stranger_and_forks_no_chain(vault):
    for name in ("a", "b"):
        vault.write(name, "one\n")
        vault.revise(name, "two\n")
        vault.delete(f"{name}-v2")
    vault.delete("a")
    vault.write("a", "a stranger\n")
    vault.revise("b", "three\n", to="c")
    assert vault.restore("a-v2").warnings and vault.restore("b-v2").warnings
    assert claims(vault) == {("b.md", "c.md")}


def test_guards_hold(vault):
    vault.write("log", "x", layer="episodic")
    vault.write("a", "x")
    before = head(vault)
    refusal("immutable", vault.delete, "log")
    refusal("immutable", vault.delete, "log", force=True, agent="bot")
    refusal("stale", vault.delete, "a", expect="0" * 12)
    refusal("exists", vault.restore, "a")
    refusal("not_found", vault.restore, "never")
    refusal("not_found", vault.restore, "a", at="HEAD~1")
    refusal("stale", vault.restore, "a", at="HEAD", expect="0" * 12)
    assert "-x" in vault.delete("a", dry_run=True).diff
    vault.delete("a", propose="p")
    vault.restore("a", propose="p")
    assert head(vault) == before and git(vault, "diff", "main", "proposals/p") == ""


def test_an_uncommitted_note_is_committed_before_it_goes(vault):
    put(vault, "draft.md", "only on disk")
    vault.delete("draft")
    vault.restore("draft")
    assert text(vault, "draft.md") == "only on disk"


def test_a_note_removed_by_hand_comes_back_with_its_claim(vault):
    vault.write("db", "one")
    vault.revise("db", "two")
    before = tree(vault)
    (vault.root / "db-v2.md").unlink()
    vault.restore("db-v2")
    assert tree(vault) == before and claims(vault) == {("db.md", "db-v2.md")}
    assert_clean(vault)


def test_an_earlier_version_comes_back_at_todays_path_with_todays_links(vault):
    first = commit_by_hand(vault, {"a.md": "see [b](b.md) [[b]]\n", "b.md": "b"})
    vault.write("a", "other\n", expect=first)
    vault.move("a", "d/a2")
    vault.move("b", "c")
    assert vault.restore("d/a2", at=first).restored_from == first
    assert text(vault, "d/a2.md") == "see [b](../c.md) [[c]]\n"
    assert vault.restore("d/a2", at=first).commit is None


def test_restoring_a_version_from_before_a_reinstate_renews_the_claim(vault):
    vault.write("db", "one")
    revised = vault.revise("db", "two").commit
    vault.reinstate("db")
    vault.restore("db", at=revised)
    assert claims(vault) == {("db.md", "db-v2.md")} and vault.read("db-v2").metadata == {"supersedes": "db.md"}


def test_an_edit_that_lost_to_a_deletion_in_a_merge_is_what_comes_back(vault):
    vault.write("a", "one\n")
    git(vault, "switch", "-qc", "side")
    vault.write("filler", "x")
    vault.edit("a", "append", "two")
    git(vault, "switch", "-q", "main")
    git(vault, "rm", "-q", "a.md")
    git(vault, "commit", "-qm", "Earlier by the clock", env={"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"})
    git(vault, "merge", "-q", "--no-edit", "-s", "ours", "side")
    vault.restore("a")
    assert text(vault, "a.md") == "one\n\ntwo\n"


def test_an_old_address_restores_the_last_version_at_the_last_path(vault):
    vault.write("old", "one\n")
    vault.move("old", "new")
    vault.edit("new", "append", "two")
    vault.delete("new")
    assert text(vault, vault.restore("old").path) == text(vault, "new.md") == "one\n\ntwo\n"


def test_a_name_that_two_deleted_notes_had_is_ambiguous(vault):
    commit_by_hand(vault, {"x/plan.md": "x", "y/plan.md": "y"})
    commit_by_hand(vault, {"x/plan.md": None, "y/plan.md": None})
    assert sorted(refusal("ambiguous", vault.restore, "plan").candidates) == ["x/plan.md", "y/plan.md"]
