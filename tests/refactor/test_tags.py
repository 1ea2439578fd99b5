"""`tags` and `tags rename`."""

import pytest

from gitmem.markdown.document import Document
from gitmem.markdown.tags import rename_tag
from tests.running import assert_clean, commit_by_hand, git, gitmem, gitmem_json, refusal

NOTES = {
    "a.md": "---\ntags: [Garden, project/shed]\n---\n#garden\n",
    "b.md": "#Garden and #garden/beds, not #gardening\n",
    "c/c.md": "#Garden\n",
}


def counts(vault, **filters):
    return [(each.tag, each.count) for each in vault.tags(**filters).results]


def test_tags_are_counted_by_note_in_their_usual_spelling(vault, put):
    put(NOTES)
    assert counts(vault) == [("Garden", 3), ("garden/beds", 1), ("gardening", 1), ("project/shed", 1)]
    assert gitmem_json(vault, "tags", "--folder", "c")["results"] == [{"tag": "Garden", "count": 1}]


def test_a_rename_is_one_commit_that_can_be_tried_and_undone(vault):
    commit_by_hand(vault, NOTES)
    before = counts(vault)
    assert "+#yard and #yard/beds, not #gardening" in vault.tags_rename("garden", "yard", dry_run=True).diff
    assert b"3 notes" in gitmem(vault, "tags", "rename", "#garden", "#yard").stdout
    assert counts(vault)[0] == ("yard", 3)
    vault.undo()
    assert counts(vault) == before
    assert_clean(vault)


def test_a_tag_is_not_taken_for_an_address_in_another_vault(vault):
    commit_by_hand(vault, NOTES)
    assert gitmem_json(vault, "tags", "rename", "project/shed", "global/shed")["paths"] == ["a.md"]
    steps = [
        {"op": "write", "note": "d", "content": "#global/shed"},
        {"op": "tags_rename", "old": "global", "new": "x"},
    ]
    vault.apply(steps)
    assert ("x/shed", 2) in counts(vault)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "text",
    [
        "---\ntitle: old\ntags:\n  - TAG  # old\n  - 'TAG/a'\n  - \"#TAG/b\"\n  - older\n  - a/old\n---\n",
        "---\nTags: [ a ,TAG ]\ntag: TAG/b\n---\n",
        "---\ntags: a,  TAG, old-c\n---\n",
        "---\ntags: #a #TAG\n---\n",
        "---\ntitle: a: b\ntags:\n- TAG\n---\n",
        "---\ntitle: a: b\ntags: [TAG]\n---\n",
        "+++\nold = 'old'\n[taxonomies]\ntags = ['TAG', 'b']\nkinds = ['old']\n+++\n",
        '{\n"title": "old",\n"tags": ["TAG"]\n}\ntext\n',
        "tags:: a, [[TAG]], #TAG/b\n\n- #[[TAG]] [[old]] old\n",
        "#TAG. (#old) `#old` [a](#old) x#old %% #old %% #TAG/b\n\n    #old\n\n# old #TAG",
    ],
)
def test_only_the_tag_changes(text, newline):
    text = text.replace("\n", newline)
    assert rename_tag(Document(text.replace("TAG", "old")), "Old", "né/w").text == text.replace("TAG", "né/w")


@pytest.mark.parametrize(
    ("text", "new", "expected"),
    [
        ("---\ntags: [new, a, old]\n---\n", "new", "---\ntags: [new, a]\n---\n"),
        ("---\ntags: [old]\n---\n#old", "null", '---\ntags: ["null"]\n---\n#null'),
        ("---\ntags: [old]\n---\n#old", "no", '---\ntags: ["no"]\n---\n#no'),
        ("---\ntags: [old]\n---\n#old", "OLD", "---\ntags: [OLD]\n---\n#OLD"),
    ],
)
def test_a_list_holds_the_new_tag_once_and_as_text(text, new, expected):
    assert rename_tag(Document(text), "old", new).text == expected


def test_notes_that_cannot_be_changed_are_left_and_named(vault):
    locked, narrow = "---\nlocked: true\n---\n#garden\n", "café #garden\n".encode("cp1252")
    commit_by_hand(vault, {"a.md": "#garden\n", "b.md": locked, "c.md": narrow})
    result = vault.tags_rename("garden", "сад", agent="helper")
    assert [left.path for left in result.left] == ["b.md", "c.md"] and "b.md (locked)" in result.warnings[0]
    assert git(vault, "show", "--format=", "--name-only") == "a.md"


def test_an_unknown_tag_and_an_impossible_name_are_refused(vault, put):
    put(NOTES)
    assert "Garden" in refusal("not_found", vault.tags_rename, "gardn", "yard").candidates
    for name in ("two words", "a,b", "2026", "#", "a//b", "a\nb"):
        refusal("usage", vault.tags_rename, "garden", name)
