import pytest

from gitmem import Vault
from tests.running import assert_clean, commit_by_hand, git, put, refusal

NOTE = "## One\n- a\n\n## Two\nlimit: 5\n"


@pytest.fixture
def first(vault):
    return vault.write("a", NOTE)


def test_a_blob_a_short_blob_and_a_commit_all_guard(vault, first):
    vault.write("unrelated", "x")
    for expect in (first.checksum, first.checksum[:7].upper(), first.commit, git(vault, "rev-parse", "--short", "@")):
        assert vault.edit("a", "append", "x", expect=expect, dry_run=True).diff
    current = vault.edit("a", "append", "changed")
    for expect in (first.checksum, first.checksum[:7], first.commit):
        error = refusal("stale", vault.edit, "a", "append", "x", expect=expect)
        assert (error.checksum, error.diff.splitlines()[-1]) == (current.checksum, "+changed")
    refusal("stale", vault.edit, "a", "append", "x", expect="absent")
    refusal("stale", vault.edit, "a", "append", "x", expect="0" * 40)


def test_an_uncommitted_hand_edit_makes_a_checksum_stale(vault, first):
    put(vault, "a.md", NOTE + "by hand\n")
    assert "+by hand" in refusal("stale", vault.write, "a", "new", expect=first.checksum, agent="bot").diff
    assert git(vault, "status", "--porcelain") == " M a.md"


def test_replacing_a_note_that_was_deleted_meanwhile_is_stale(vault, first):
    (vault.root / "a.md").unlink()
    assert refusal("stale", vault.write, "a", "new", expect=first.checksum).checksum is None


def test_a_section_checksum_ignores_the_rest_of_the_note(vault, first):
    expect = vault.read("a", section="Two").section_checksum
    vault.edit("a", "append", "- b", section="One")
    vault.edit("a", "append", "## Three\nnew")
    vault.edit("a", "replace_section", "limit: 10", section="Two", expect=expect)
    assert "+limit: 10" in refusal("stale", vault.edit, "a", "append", "x", section="Two", expect=expect).diff


def test_a_twin_section_does_not_vouch_for_a_changed_one(vault):
    vault.write("a", "# A\n## Notes\ntodo\n# B\n## Notes\ntodo\n")
    expect = vault.read("a", section="A/Notes").section_checksum
    vault.edit("a", "append", "done", section="A/Notes", expect=expect)
    refusal("stale", vault.edit, "a", "replace_section", "mine", section="A/Notes", expect=expect)


def test_merge_applies_a_stale_write_unless_it_truly_conflicts(vault, first):
    vault.edit("a", "find_replace", "limit: 10", find="limit: 5")
    vault.write("a", NOTE.replace("- a", "- a\n- b"), expect=first.checksum, merge=True)
    assert vault.read("a").content == "## One\n- a\n- b\n\n## Two\nlimit: 10\n"
    stale = {"find": "limit: 5", "expect": first.commit, "merge": True}
    error = refusal("conflict", vault.edit, "a", "find_replace", "limit: 20", **stale)
    assert error.conflicts == [{"current": "limit: 10\n", "other": "limit: 20\n"}]


def test_an_episodic_note_is_immutable_until_a_person_forces_it(vault):
    day = vault.write("day", "It rained.", layer="episodic")
    vault.write("other", "x")
    refusal("immutable", vault.edit, "day", "append", "x")
    refusal("immutable", vault.edit, "day", "set_metadata", layer="semantic")
    refusal("immutable", vault.write, "day", "x", expect=day.checksum)
    refusal("immutable", vault.revise, "day", "x")
    refusal("immutable", vault.supersede, "day", "other")
    refusal("immutable", vault.write, "sneaky", "x", metadata={"supersedes": "day"})
    refusal("immutable", vault.edit, "day", "append", "x", force=True, agent="bot")
    vault.edit("day", "append", "x", force=True)
    assert git(vault, "log", "-1", "--format=%(trailers:key=Gitmem-Override)") == "Gitmem-Override: immutable\n"


def test_a_locked_note_refuses_only_agents(vault):
    vault.write("rules", "Be kind.", metadata={"locked": True})
    agent = Vault.open(vault.root, agent="bot")
    refusal("locked", agent.edit, "rules", "set_metadata", unset=["locked"], force=True)
    refusal("locked", agent.revise, "rules", "Be quick.")
    assert vault.edit("rules", "append", "Be brief.").commit


def test_the_concept_policy(tmp_path):
    vault = Vault.init(tmp_path, require_concepts=True)
    refusal("no_concept", vault.write, "a", "Only `[[code]]` here.")
    vault.write("a", "## One\nAbout [[billing]], mispelt.")
    refusal("no_concept", vault.edit, "a", "append", "Nothing marked.")
    refusal("no_concept", vault.revise, "a", "Nothing marked.")
    refusal("orphaned", vault.edit, "a", "find_replace", "billing", find="[[billing]]")
    refusal("orphaned", vault.edit, "a", "replace_section", "Gone.", section="One")
    assert vault.edit("a", "find_replace", "misspelt", find="mispelt").commit
    assert vault.edit("a", "set_metadata", status="done").commit


def test_without_the_policy_losing_the_last_concept_is_a_warning(vault):
    vault.write("a", "About [[billing]].")
    assert "last [[concept]]" in vault.edit("a", "find_replace", "billing", find="[[billing]]").warnings[0]


def test_hand_edits_are_committed_first_as_the_persons(vault, first):
    put(vault, "a.md", NOTE + "staged\n")
    git(vault, "add", "a.md")
    put(vault, "a.md", NOTE + "on disk\n")
    vault.edit("a", "append", "agent's", agent="bot")
    entries = vault.log("a").entries[:3]
    assert [(entry.op, entry.author) for entry in entries] == [("edit", "bot"), *[("capture", "Test Person")] * 2]
    endings = [git(vault, "show", f"{entry.commit}:a.md").splitlines()[-1] for entry in entries]
    assert endings == ["agent's", "on disk", "staged"]
    assert_clean(vault)


def test_other_files_are_never_swept_in(vault, first):
    commit_by_hand(vault, {"edited.md": "one\n"})
    for path in ("edited.md", "staged.md", "untracked.md"):
        put(vault, path, "two\n")
    git(vault, "add", "staged.md")
    before = git(vault, "status", "--porcelain")
    vault.edit("a", "append", "x")
    assert (git(vault, "show", "--format=", "--name-only"), git(vault, "status", "--porcelain")) == ("a.md", before)


def test_a_hand_edit_that_breaks_policy_cannot_ride_in_under_a_write(vault):
    head = vault.write("day", "It rained.", layer="episodic").commit
    put(vault, "day.md", "It was sunny.\n")
    refusal("immutable", vault.edit, "day", "append", "x")
    assert (git(vault, "rev-parse", "HEAD"), vault.read("day").content) == (head, "It was sunny.\n")


def test_commit_takes_the_notes_that_pass_and_reports_the_rest(vault, first):
    vault.write("day", "It rained.", layer="episodic")
    vault.write("other-day", "It snowed.", layer="episodic")
    (vault.root / "a.md").unlink()
    (vault.root / "other-day.md").rename(vault.root / "renamed.md")
    for path in ("day.md", "new.md", "images/photo.png"):
        put(vault, path, f"by hand in {path}\n")
    assert [(edit.path, edit.status) for edit in vault.status().uncommitted][:3] == [
        *(("a.md", "deleted"), ("day.md", "modified"), ("new.md", "added"))
    ]
    assert "+by hand in new.md" in vault.commit(dry_run=True).diff
    result = vault.commit(message="Tidy", key="k")
    assert result.paths == ["a.md", "new.md", "other-day.md", "renamed.md"]
    assert [(found.path, found.code) for found in result.refused] == [("day.md", "immutable")]
    assert vault.commit(message="Tidy", key="k").commit == result.commit
    assert git(vault, "status", "--porcelain") == " M day.md\n?? images/"
    assert vault.commit(["images", "day"], force=True).paths == ["day.md", "images/photo.png"]
    assert_clean(vault)
