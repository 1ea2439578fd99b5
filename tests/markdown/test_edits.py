import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.errors import GitmemError
from gitmem.markdown import edits
from gitmem.markdown.document import Document
from gitmem.markdown.sections import outline
from tests.fuzz.markdown import LINES, TARGETS

TABLE = "| a |\n|---|\n| 1 |\n"
PLAN = "# Plan\n\n## Tasks\n\n- a\n\n### Later\n\nb\n\n## End\n"


@pytest.mark.parametrize(
    ("old", "content", "added"),
    [
        ("", "a", "a\n"),
        ("---\na: 1\n---", "b", "\nb\n"),
        ("a", "\n\nb\n\n", "\n\nb\n"),
        ("a\n\n", "b", "b\n"),
        ("a\n", "---", "\n---\n"),
        ("a\n", "- b", "\n- b\n"),
        ("- a\n  more\n", "- [ ] b", "- [ ] b\n"),
        ("1. a", "2. b", "\n2. b\n"),
        ("- a\n", "  - b", "  - b\n"),
        ("- a\n", "1. b", "\n1. b\n"),
        ("- a\n", "b", "\nb\n"),
        ("- a\n", "- - -", "\n- - -\n"),
        ("- a\n", "  -", "\n  -\n"),
        ("# Outline\n\t- a\n\t\t- b", "\t- c", "\n\t- c\n"),
        (TABLE, "| 2 |", "| 2 |\n"),
        ("| a |\n", "| b |\nc\n===", "\n| b |\nc\n===\n"),
        (TABLE, TABLE, "\n" + TABLE),
        (TABLE, "a | b in prose", "\na | b in prose\n"),
        ("```\n- a\n```\n", "- b", "\n- b\n"),
        ("````sh\n```\n\n- a", "- b", "\n````\n\n- b\n"),
        ("<!-- open\n\n- a\n", "b", "-->\n\nb\n"),
        ("a\r\nb\r\nc\n", "d\ne", "\r\nd\r\ne\r\n"),
        ("a\nb\nc\r", "d", "\r\nd\r\n"),
        ("a\n", "\ufeffb", "\nb\n"),
    ],
)
def test_append_leaves_a_blank_line_except_in_lists_and_tables(old, content, added):
    assert edits.append(Document(old), content).text == old + added


@pytest.mark.parametrize(
    ("old", "content", "new"),
    [
        ("---\na: 1\n---\n# T\n", "b", "---\na: 1\n---\nb\n\n# T\n"),
        ("---\na: 1\n---\n\n- b\n", "- a", "---\na: 1\n---\n\n- a\n- b\n"),
        ("  - b\n", "- a\n  more", "  - a\n    more\n  - b\n"),
        ("\t- b\n", "- a", "\t- a\n\t- b\n"),
        ("\t- b\n-\n", "x\n- a", "x\n- a\n\n<!-- -->\n\n\t- b\n-\n"),
        ("===\n", "a", "a\n\n===\n"),
        ("# T", "```\nopen", "```\nopen\n```\n\n# T"),
        ("  # T\n", "- a", "- a\n\n<!-- -->\n\n  # T\n"),
    ],
)
def test_prepend_leaves_a_blank_line_except_in_lists(old, content, new):
    assert edits.prepend(Document(old), content).text == new


@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda doc: edits.append(doc, "- z", "Tasks"), "- a\n", "- a\n- z\n"),
        (lambda doc: edits.append(doc, "## tasks\n\nz", "Tasks"), "- a\n", "- a\n\nz\n"),
        (lambda doc: edits.append(doc, "### Tasks", "Tasks"), "- a\n", "- a\n\n### Tasks\n"),
        (lambda doc: edits.append(doc, "z", "End"), "## End\n", "## End\n\nz\n"),
        (lambda doc: edits.prepend(doc, "- z", "Tasks"), "- a\n", "- z\n- a\n"),
        (lambda doc: edits.prepend(doc, "z", "Tasks"), "- a\n", "z\n\n- a\n"),
        (lambda doc: edits.insert_before_section(doc, "Tasks", "## Z"), "## Tasks", "## Z\n\n## Tasks"),
        (lambda doc: edits.insert_after_section(doc, "Tasks", "## Z"), "## End", "## Z\n\n## End"),
        (lambda doc: edits.replace_section(doc, "Tasks", "z", True)[0], "- a", "z"),
        (lambda doc: edits.replace_section(doc, "Later", "")[0], "b\n\n", ""),
    ],
)
def test_a_section_edit_puts_its_text_in_the_right_place(edit, old, new):
    assert edit(Document(PLAN)).text == PLAN.replace(old, new)


def test_a_new_first_item_stays_as_close_to_its_heading_as_the_list_was():
    assert edits.prepend(Document("## T\n- b\n"), "- a", "T").text == "## T\n- a\n- b\n"


def test_replace_section_names_the_subsections_that_went():
    doc, removed = edits.replace_section(Document(PLAN), "Tasks", "## Tasks\nz")
    assert (doc.text, removed) == ("# Plan\n\n## Tasks\n\nz\n\n## End\n", ["Later"])


def test_replace_section_takes_a_whole_fence_and_the_same_text_changes_nothing():
    doc = Document("## Setup\n~~~sh\n# install\n~~~\n## Use\n")
    assert edits.replace_section(doc, "Setup", "new") == (Document("## Setup\n\nnew\n\n## Use\n"), [])
    assert edits.replace_section(doc, "Setup", "~~~sh\n# install\n~~~") == (doc, [])


def test_a_fence_that_continues_a_list_is_not_closed_outside_it():
    assert edits.append(Document("# A\n- a\n# B\n"), "  ```", "A").text == "# A\n- a\n\n  ```\n\n# B\n"


@pytest.mark.parametrize(
    "edit",
    [
        lambda: edits.prepend(Document("a\n"), "---\nlocked: true\n---"),
        lambda: edits.append(Document("---\nlocked: true\n"), "---"),
        lambda: edits.find_replace(Document("x\n---\nlocked: true\n---\n"), "x", ""),
        lambda: edits.find_replace(Document("x---\nlocked: true\n---\n"), "x", ""),
    ],
)
def test_no_edit_turns_a_body_into_frontmatter(edit):
    doc = Document.parse(edit().encode())
    assert (doc.metadata, "locked: true" in doc.body) == ({}, True)


def test_blank_content_is_refused():
    with pytest.raises(GitmemError) as caught:
        edits.append(Document("a\n"), " \n")
    assert caught.value.code == "usage"


@pytest.mark.parametrize(
    ("old", "arguments", "new"),
    [
        ("---\nk: a\n---\na A\n", ("a", "\\1"), "---\nk: a\n---\n\\1 A\n"),
        ("x\r\na\r\nb\rc\r\n", ("a\nb\r\nc", "y\nz"), "x\r\ny\r\nz\r\n"),
        ("a.a.", ("a.", "", None), ""),
        ("# A\nx\n# B\nx\n", ("x", "y", 1, "B"), "# A\nx\n# B\ny\n"),
        ("cafe\u0301 cafe", ("café", "x"), "x cafe"),
        ("cafe\u0301 cafe", ("cafe", "x"), "cafe\u0301 x"),
    ],
)
def test_find_replace_changes_only_the_matches(old, arguments, new):
    assert edits.find_replace(Document(old), *arguments).text == new


@pytest.mark.parametrize(
    ("find", "count", "said"),
    [("a", 1, "2 times"), ("b", 2, "once"), ("z", None, "not found"), ("k", 1, "frontmatter")],
)
def test_find_replace_refuses_another_count(find, count, said):
    with pytest.raises(GitmemError, match=said) as caught:
        edits.find_replace(Document("---\nk: 1\n---\na b a\n"), find, "x", count)
    assert caught.value.code == "count_mismatch"


@pytest.mark.parametrize(
    ("old", "content", "new"),
    [
        (None, "\ufeffa", "a\n"),
        ("---\r\nk: 01 # why\r\n---\r\nold", "a\nb", "---\r\nk: 01 # why\r\n---\r\na\r\nb\r\n"),
        ("---\nk: 01\nm: 1\n---\nold\n", "---\nm: 2\n---\nnew", "---\nk: 01\nm: 2\n---\nnew\n"),
        ("---\nk: 1\n---\nold\n", "---\n# why\nk: 2\n---\nnew", "---\n# why\nk: 2\n---\nnew\n"),
        ("---\nt: a: b\nk: 1\n---\nold\n", "---\nt: a\n---\nnew", "---\nt: a\nk: 1\n---\nnew\n"),
        ("---\nt: a: b\n---\nold\n", "new", "---\nt: a: b\n---\nnew\n"),
        ("---\nt: a: b\n---\nold\n", "---\nt: a: b\n---\nnew", "---\nt: a: b\n---\nnew\n"),
        ("a\r\nb\nc", "a\nb\nc\n", "a\r\nb\nc"),
    ],
)
def test_overwrite_keeps_what_it_does_not_name(old, content, new):
    assert edits.overwrite(old and Document(old), content).text == new


@pytest.mark.parametrize(
    ("old", "content"), [(None, "---\nt: a: b\n---\n"), ("---\nt: a: b\n---\n", "---\nk: 1\n---\n")]
)
def test_overwrite_neither_adds_nor_drops_invalid_yaml(old, content):
    with pytest.raises(GitmemError) as caught:
        edits.overwrite(old and Document(old), content)
    assert caught.value.code == "invalid_frontmatter"


NOTES = st.lists(st.tuples(st.sampled_from(LINES), st.sampled_from(["\n", "\r\n", "\r", ""])).map("".join))


@given(NOTES.map("".join), st.sampled_from([edits.append, edits.prepend]), st.data())
def test_an_edit_leaves_all_other_bytes_alone(text, edit, data):
    doc = Document("---\na: 1\n---\n" + text)
    section = data.draw(st.sampled_from([None, *(one.selector for one in outline(doc))]))
    new = edit(doc, "NEW", section).text
    added = len(new) - len(doc.text)
    assert any(new[:at] + new[at + added :] == doc.text for at in range(new.index("NEW") + 1))


@pytest.mark.parametrize("target", TARGETS)
def test_a_short_run_of_the_fuzzer_breaks_no_invariant(target):
    for seed in range(500):
        TARGETS[target](random.Random(seed))


@pytest.mark.parametrize("body", ["---\nlocked: true\n---\nold\n", "\n---\nlocked: true\n---\nold\n"])
def test_a_body_that_looks_like_frontmatter_can_be_read_and_written_back(body):
    doc = Document("---\na: 1\n---\n" + body)
    assert edits.overwrite(doc, doc.body.replace("old", "new")).text == doc.text.replace("old", "new")


def test_new_content_has_its_frontmatter_on_the_first_line():
    assert edits.overwrite(None, "\n \n---\na: 1\n---\nBody").text == "---\na: 1\n---\nBody\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_an_append_far_below_some_html_joins_its_list_above_the_footnotes(newline):
    text = "<div>a</div>\n\n" + ("word " * 200 + "\n\n") * 70 + "## Late\n\n- a\n\n[^1]: b\n\n## Last\n"
    doc = Document(text.replace("\n", newline))
    assert edits.append(doc, "- c", "Late").text == doc.text.replace("- a", f"- a{newline}- c")
