"""Frontmatter as editors and templates leave it: empty, or below blank lines."""

import pytest

from tests.running import commit_by_hand, refusal
from tests.support.states import text


@pytest.mark.parametrize(("above", "newline"), [("\n", "\n"), (" \n\t\n", "\n"), ("\ufeff\n", "\r\n")])
def test_frontmatter_below_blank_lines_is_read_and_edited_in_place(vault, above, newline):
    note = above + "---\ntags: [a]\nup: '[[{}]]'\nlocked: true\n{}---\n{}# Title\n"
    commit_by_hand(vault, {"n.md": note.format("b", "", "").replace("\n", newline).encode(), "b.md": "b"})
    read = vault.read("n", outline=True)
    assert (read.tags, [each.heading for each in read.sections]) == (["a"], ["Title"])
    assert read.sections[0].line == above.count("\n") + 6
    assert [found.path for found in vault.list(tags=["a"]).results] == ["n.md"]
    refusal("locked", vault.edit, "n", "append", "x", agent="bot")
    vault.edit("n", "prepend", "Top", status="done")
    vault.move("b", "c")
    wanted = note.format("c", "status: done\n", "Top\n\n").replace("\n", newline)
    assert (vault.root / "n.md").read_bytes() == wanted.encode()


def test_a_mistake_below_blank_lines_is_named_by_its_line_in_the_file(vault):
    commit_by_hand(vault, {"n.md": "\n\n---\na: 1\ntitle: Plan: two\n---\n"})
    assert refusal("invalid_frontmatter", vault.edit, "n", "set_metadata", status="done").line == 5


@pytest.mark.parametrize("inside", ["", "\n", " \n"])
def test_an_empty_block_is_frontmatter_and_stays(vault, inside):
    body = "One\n\n---\n\nTwo\n"
    commit_by_hand(vault, {"n.md": f"---\n{inside}---\n{body}"})
    assert vault.read("n").content == body
    labelling = vault.edit("n", "set_metadata", status="done").commit
    assert text(vault, "n.md") == f"---\n{inside}status: done\n---\n{body}"
    vault.edit("n", "prepend", "Top")
    vault.undo(labelling)
    assert text(vault, "n.md") == f"---\n{inside}---\nTop\n\n{body}"


@pytest.mark.parametrize("verb", ["copy", "revise"])
@pytest.mark.parametrize(
    ("fence", "bad", "good"),
    [
        ("---", "title: Plan: phase 2", "owner: ops"),
        ("---", 'title: "Plan', "owner: ops"),
        ("---", "title: [Plan", "owner: ops"),
        ("+++", "title = Plan", 'owner = "ops"'),
    ],
)
def test_a_new_note_keeps_the_invalid_line_and_the_comments_of_its_original(vault, put, verb, fence, bad, good):
    head = f"{fence}\n# ask ops first\n{bad}\n{good}  # until May\n"
    put({"plan.md": f"{head}{fence}\nBody\n"})
    result = vault.copy("plan", "new") if verb == "copy" else vault.revise("plan", to="new")
    assert bad in result.warnings[0]
    assert (vault.root / "new.md").read_text().startswith(head.replace(bad, f"# {bad}"))
    assert vault.read("new").metadata["owner"] == "ops"
