"""A refusal or a report says what is the matter, once, and its hint leads on."""

import pytest

from gitmem import Vault
from tests.running import git, gitmem, put, refusal


def test_a_misspelt_section_hints_the_nearest(vault):
    vault.write("plan", content="# Plan\n\n## Goals\n\n## Tasks\n")
    for typed in ("Taks", "## taks", "Plan/Taks"):
        assert refusal("section_not_found", vault.read, "plan", section=typed).hint.endswith("--section Tasks")


def test_revising_onto_an_existing_note_hints_supersede(vault):
    vault.write("a", content="A")
    vault.write("b", content="B")
    assert refusal("exists", vault.revise, "a", content="C", to="b").hint.endswith("gitmem supersede a.md b.md")
    assert "leave out --to" in refusal("exists", vault.revise, "a", content="C", to="a").hint


def test_a_folder_is_called_one(vault):
    vault.write("plans/a", content="A")
    assert "is a folder" in refusal("not_found", vault.copy, "plans", "x").message
    assert refusal("not_found", vault.read, "plans/").hint.endswith("gitmem list plans")


def test_proposals_cannot_differ_only_by_case(vault):
    vault.write("a", content="A", propose="p6")
    assert refusal("usage", vault.write, "b", content="B", propose="P6").hint.endswith("--propose p6")


def test_an_accepted_proposal_that_a_run_undoes_is_not_called_skipped(vault):
    proposed = vault.write("a", content="A", propose="p", agent="bot").commit
    vault.accept("p")
    result = vault.undo(by="bot", since="1h")
    assert (result.undone, result.skipped) == ([proposed], [])


def test_only_a_person_is_told_of_force(vault, home):
    put(home, "old/ep.md", "---\nlayer: episodic\n---\nIt happened.\n")
    imported = vault.import_notes(home / "old").commit
    assert "--force" not in refusal("immutable", vault.undo, imported, agent="bot").hint
    assert "--force" in refusal("immutable", vault.undo, imported).hint
    vault.undo(imported, force=True)


def test_an_import_names_every_file_that_breaks_a_rule(home):
    for name, text in {"a.md": "None", "b.md": "[[One]]", "c.md": "None either"}.items():
        put(home, f"old/{name}", text)
    with Vault.init(home / "strict", require_concepts=True) as vault:
        error = refusal("no_concept", vault.import_notes, home / "old")
    assert error.paths == ["a.md", "c.md"] and "c.md" in error.message


@pytest.mark.needs("symlinks", "a disk that holds any name")
def test_an_import_reports_each_skip_and_rename_once(vault, home):
    (home / "link.md").symlink_to(put(home, "old/a?.md", "A"))
    (home / "link.md").rename(home / "old/link.md")
    done = gitmem(vault, "import", home / "old", "--unportable", "rename")
    shown = (done.stdout + done.stderr).decode()
    assert (shown.count("link.md"), shown.count("Renamed")) == (1, 1)


def test_a_diff_from_before_the_vault_began_starts_empty(vault, home):
    vault.write("plan", content="## Tasks\n\n- ship\n")
    assert "+- ship" in vault.diff("plan", from_="yesterday", section="Tasks").diff
    assert {file.status for file in vault.diff(from_="yesterday").files} == {"added"}
    git(home, "clone", "--depth=1", vault.root.as_uri(), "shallow")
    with Vault.open(home / "shallow") as shallow:
        assert refusal("not_found", shallow.diff, "plan", from_="yesterday").hint == "git fetch --unshallow"
