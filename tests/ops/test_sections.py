"""`NOTE#Heading` and `--create`."""

import pytest

from tests.running import commit_by_hand, gitmem_json, refusal

PLAN = "# Plan\n\n## Auth\n\n- a\n\n### Open points\n\nb\n\n## CI/CD\n\nc\n\n## C# rules\n\nd\n\n[^1]: e\n"


@pytest.fixture
def plan(vault):
    commit_by_hand(vault, {"plan.md": PLAN})
    return lambda: (vault.root / "plan.md").read_text()


@pytest.mark.parametrize(
    ("heading", "section"),
    [
        *(
            (written, "Open points")
            for written in ("open points", "Auth/Open points", "Auth#Open points", "open-points")
        ),
        ("### Open points", "Open points"),
        ("CI/CD", "CI/CD"),
        ("C# rules", "C# rules"),
    ],
)
def test_a_heading_after_the_note_is_its_section(vault, plan, heading, section):
    assert vault.read(f"plan#{heading}") == vault.read("plan", section=section)


def test_an_edit_takes_a_heading_after_the_note(vault, plan):
    gitmem_json(vault, "edit", "memory://plan#Auth", "append", "--content", "- z")
    assert plan() == PLAN.replace("- a\n", "- a\n- z\n")
    refusal("section_not_found", vault.edit, "plan#Budget", "append", "x")
    refusal("usage", vault.edit, "plan#Auth", "append", "x", section="CI/CD")
    assert refusal("not_found", vault.read, "plam#Auth").candidates == ["plan.md"]


def test_a_note_with_the_literal_name_wins(vault, plan):
    vault.write("plan#Auth", "## Part\n\nliteral\n")
    assert vault.read("plan#Auth").path == vault.read("plan#Auth#Part").path == "plan#Auth.md"


@pytest.mark.parametrize(
    ("section", "after", "added"),
    [
        ("Risks", "d\n", "\n## Risks\n\n- z\n"),
        ("#### Risks", "d\n", "\n#### Risks\n\n- z\n"),
        ("Auth/Tokens", "\nb\n", "\n### Tokens\n\n- z\n"),
        ("CI/CD/Cache", "\nc\n", "\n### Cache\n\n- z\n"),
        ("I/O", "d\n", "\n## I/O\n\n- z\n"),
        ("auth", "- a\n", "- z\n"),
    ],
)
def test_create_makes_a_missing_section_once(vault, plan, section, after, added):
    vault.edit("plan", "append", "- z", section=section, create=True)
    assert plan() == PLAN.replace(after, after + added)
    vault.edit("plan", "append", "- y", section=section, create=True)
    assert plan() == PLAN.replace(after, after + added + "- y\n")


@pytest.mark.parametrize("operation", ["append", "prepend", "replace_section"])
def test_create_makes_a_missing_note_in_one_commit(vault, operation):
    file = vault.root / "days/monday.md"
    assert "+## Log" in vault.edit("days/monday#Log", operation, "- z", create=True, dry_run=True).diff
    vault.edit("days/monday#Log", operation, "- z", create=True, tags=["day"])
    assert (vault.read("monday").content, vault.read("monday").tags) == ("## Log\n\n- z\n", ["day"])
    vault.undo()
    assert not file.exists()


def test_create_never_guesses(vault, plan):
    commit_by_hand(vault, {"a/twin.md": "## X\n## X\n", "b/twin.md": "b\n"})
    refusal("ambiguous", vault.edit, "twin", "append", "x", create=True)
    refusal("ambiguous_section", vault.edit, "a/twin#X", "append", "x", create=True)
    refusal("section_not_found", vault.edit, "a/twin#X[2]", "append", "x", create=True)
    refusal("invalid_path", vault.edit, "../out", "append", "x", create=True)
    refusal("not_found", vault.edit, "new", "append", "x", create=True, expect="0123abc")
    refusal("stale", vault.edit, "plan", "append", "x", create=True, expect="absent")
    refusal("usage", vault.edit, "new", "find_replace", "x", find="y", create=True)
    vault.move("plan", "old")
    assert refusal("not_found", vault.edit, "plan", "append", "x", create=True).moved_to == "old.md"
