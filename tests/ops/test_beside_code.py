"""`accept` and `undo` leave other work alone, in every kind of vault."""

from tests.running import assert_clean, commit_by_hand, git, refusal
from tests.support.in_repo import BOTH_KINDS

pytestmark = BOTH_KINDS


def test_accepting_a_proposal_made_on_a_feature_branch_brings_nothing_else_of_that_branch(vault):
    vault.write("plan", "- sand\n"), git(vault, "switch", "-qc", "feature")
    vault.write("earlier", "Text.", propose="idea"), vault.accept("idea")
    commit_by_hand(vault, {"tool.py": "print()\n", "unfinished.md": "Text.\n"})
    vault.edit("plan", "append", "- paint", propose="idea", agent="bot")
    vault.write("new", "Text.", propose="idea", agent="bot")
    git(vault, "switch", "-q", "main"), vault.edit("plan", "prepend", "- wash")
    review = vault.review("idea")
    assert review.paths == [note.path for note in review.notes] == ["new.md", "plan.md"] and review.authors == ["bot"]
    vault.accept("idea")
    assert git(vault, "diff", "--relative", "--name-only", "HEAD^", "HEAD").split() == ["new.md", "plan.md"]
    assert vault.read("plan").content == "- wash\n- sand\n- paint\n" and vault.log("plan").entries[0].agent == "bot"
    assert vault.proposals().proposals == []
    git(vault, "merge", "-q", "--no-edit", "feature")
    assert (vault.root / "tool.py").exists() and (vault.root / "unfinished.md").exists()
    assert_clean(vault)


def test_a_proposal_that_needs_a_note_of_its_feature_branch_conflicts(vault):
    git(vault, "switch", "-qc", "feature"), vault.write("draft", "One.")
    vault.edit("draft", "append", "Two.", propose="idea"), git(vault, "switch", "-q", "main")
    refusal("conflict", vault.accept, "idea")


def test_undo_with_no_commit_passes_over_commits_that_change_no_note(vault):
    commit_by_hand(vault, {"tool.py": "one\n"})
    refusal("usage", vault.undo)
    written = vault.write("plan", "Text.").commit
    commit_by_hand(vault, {"tool.py": "two\n"}), commit_by_hand(vault, {})
    assert vault.undo().undone == [written] and (vault.root / "tool.py").read_text() == "two\n"
