"""`rename_section`, and the links that follow it."""

import pytest

from gitmem.markdown import edits
from gitmem.markdown.document import Document
from tests.running import assert_clean, commit_by_hand, git, refusal

PLAN = "# Plan\n\n## Open points\n\nSee [[#Open points]] and [below](#open-points).\n\n### Roof\n\n## Done\n"


def text(vault, path):
    return (vault.root / path).read_bytes().decode()


def rename(vault, section="Open points", to="What's next?", **options):
    return vault.edit("plan", "rename_section", to, section=section, **options)


def test_links_follow_in_their_own_style_in_one_commit_that_can_be_undone(vault):
    pairs = [
        ("---\nup: '[[plan#Open points]]'\n", "---\nup: '[[plan#What''s next?]]'\n"),
        ("corrects: plan#Open points\n---\n", "corrects: plan#What's next?\n---\n"),
        ("[[plan#open points|it]] ![[Plan#Open points]]\n", "[[plan#What's next?|it]] ![[Plan#What's next?]]\n"),
        (
            "[[plan#Open points#Roof]] [[plan#Plan#Open points]]\n",
            "[[plan#What's next?#Roof]] [[plan#Plan#What's next?]]\n",
        ),
        ("[a](../plan.md#open-points 'T')\n", "[a](../plan.md#whats-next 'T')\n"),
        ("[a](../plan.md#Open%20points)\n", "[a](../plan.md#What%27s%20next%3F)\n"),
        ('A <a href="../plan.md#open-points">b</a>\n', 'A <a href="../plan.md#whats-next">b</a>\n'),
        ("![[plan#open-points,1:#done]]\n", "![[plan#whats-next,1:#done]]\n"),
        ("\n[r]: ../plan.md#open-points\n", "\n[r]: ../plan.md#whats-next\n"),
        ("\n`[[plan#Open points]]` [[other#Open points]] [[#Open points]] [[plan#Done]] [[plan#^a1b2]]\n",) * 2,
    ]
    old, new = ("".join(side).replace("\n", "\r\n") for side in zip(*pairs, strict=True))
    commit_by_hand(vault, {"plan.md": PLAN, "in/a.md": old, "other.md": "## Open points\n"})
    assert "whats-next" in rename(vault, dry_run=True).diff and text(vault, "in/a.md") == old
    assert rename(vault).relinked == {"in/a.md": 11, "plan.md": 2}
    assert text(vault, "in/a.md") == new
    assert text(vault, "plan.md") == PLAN.replace("Open points", "What's next?").replace("open-points", "whats-next")
    vault.undo()
    assert (text(vault, "plan.md"), text(vault, "in/a.md")) == (PLAN, old)
    assert_clean(vault)


@pytest.mark.parametrize(
    ("section", "to", "links"),
    [
        ("A/Notes", "Log", "[1](#log) [2](#notes) [[#Log]] [[#B#Notes]] [3](#last)"),
        ("B/Notes", "Log", "[1](#notes) [2](#log) [[#Notes]] [[#B#Log]] [3](#last)"),
        ("Last", "Notes", "[1](#notes) [2](#notes-1) [[#Notes]] [[#B#Notes]] [3](#notes-2)"),
        ("A", "Notes", "[1](#notes-1) [2](#notes-2) [[#Notes#Notes]] [[#B#Notes]] [3](#last)"),
    ],
)
def test_links_to_headings_of_the_same_name_keep_their_targets(vault, section, to, links):
    old = "[1](#notes) [2](#notes-1) [[#Notes]] [[#B#Notes]] [3](#last)"
    vault.write("plan", f"{old}\n## A\n### Notes\n## B\n### Notes\n## Last\n")
    rename(vault, section, to)
    assert text(vault, "plan.md").splitlines()[0] == links


def test_links_by_title_follow_a_rename_of_the_title(vault):
    commit_by_hand(vault, {"n1.md": "# Shed plans\n\n## Roof\n", "a.md": "[[Shed plans#Roof|roof]] [[n1]]\n"})
    vault.edit("n1#Shed plans", "rename_section", "Workshop")
    assert text(vault, "a.md") == "[[Workshop#Roof|roof]] [[n1]]\n"


def test_a_note_that_may_not_be_changed_is_left_and_named(vault):
    commit_by_hand(vault, {"plan.md": PLAN, "day.md": "---\nlayer: episodic\n---\n[[plan#Open points]]\n"})
    assert "day.md (immutable)" in rename(vault).warnings[0]
    assert git(vault, "show", "--format=", "--name-only") == "plan.md"


def test_a_new_heading_needs_no_concept(vault):
    commit_by_hand(vault, {"plan.md": PLAN + "[[roof]]\n", ".gitmem.toml": "[policy]\nrequire_concepts = true\n"})
    assert rename(vault).commit


@pytest.mark.parametrize(
    ("old", "content", "new"),
    [
        ("  ##   Old ##\r\nOld\r\n", "## New\n", "  ##   New ##\r\nOld\r\n"),
        ("Old\n===\n", r"N\1ew", "N\\1ew\n===\n"),
        ("## Old {#kept}", "New", "## New {#kept}"),
    ],
)
def test_a_renamed_heading_keeps_its_marks(old, content, new):
    assert edits.rename_section(Document(old), "Old", content).text == new


@pytest.mark.parametrize("content", ["", "##", "One\nTwo", "# Higher", "- item", "> quote"])
def test_text_that_cannot_be_this_heading_is_refused(content):
    refusal("usage", edits.rename_section, Document("Old\n---\n"), "Old", content)


def test_check_warns_of_a_link_to_a_missing_heading_and_of_no_other_anchor(vault):
    plan = '## Café & `bar`\n## Own {#mine}\n- ## Listed\n\n<a name="spot"></a>\n\n## Own\n[up](#gone)\n'
    good = "café--bar cafe-bar mine listed spot own-1 L10 top fn:1"
    links = "".join(f"[a](plan.md#{anchor}) " for anchor in good.split()) + "[[plan#^a1b2]] ![[doc.pdf#page=2]]"
    commit_by_hand(
        vault, {"plan.md": plan, "doc.pdf": "x", "a.md": f"{links}\n[[plan#Budget]]\n[[plan#Listed#Café]]\n"}
    )
    result = vault.check()
    assert {finding.code for finding in result.findings} == {"missing_heading"} and result.ok
    assert [(finding.path, finding.line) for finding in result.findings] == [("a.md", 2), ("a.md", 3), ("plan.md", 8)]
