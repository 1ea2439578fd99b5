import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.errors import GitmemError
from gitmem.markdown.blocks import blocks
from gitmem.markdown.document import Document
from gitmem.markdown.edits import append, replace_section
from gitmem.markdown.sections import find_section, outline

PLAN = Document(
    "---\na: 1\n---\n# Plan\n## Auth\n### Decisions\n## CI/CD\n### Decisions\n#### arr[0]\n"
    "## Decisions\nCafe\u0301\n----\n"
)


def headings(text):
    return [section.heading for section in outline(Document(text))]


@pytest.mark.parametrize(
    ("selector", "line"),
    [
        ("Auth", 5),
        (" auth ", 5),
        ("## Decisions", 10),
        ("Auth/Decisions", 6),
        ("Plan / Auth / Decisions", 6),
        ("## Auth/### Decisions", 6),
        ("Plan/Decisions", 10),
        ("Decisions[1]", 8),
        ("### Decisions[1]", 8),
        ("CI/CD", 7),
        ("CI/CD/Decisions", 8),
        ("arr[0]", 9),
        ("Plan/arr[0]", 9),
        ("Café", 11),
    ],
)
def test_each_form_of_selector_finds_its_heading(selector, line):
    assert find_section(PLAN, selector).line == line


@pytest.mark.parametrize("selector", ["", "/", "Decisions[3]", "# Auth", "Auth/arr[0]", f"Auth[{'9' * 5000}]"])
def test_a_selector_that_names_nothing_is_refused(selector):
    with pytest.raises(GitmemError) as caught:
        find_section(PLAN, selector)
    assert caught.value.code == "section_not_found"


def test_a_section_spans_its_subsections():
    section = find_section(PLAN, "CI/CD")
    assert PLAN.text[section.start : section.own_end] == "## CI/CD\n"
    assert PLAN.text[section.content_start : section.end] == "### Decisions\n#### arr[0]\n"


def test_a_near_miss_lists_the_real_headings():
    with pytest.raises(GitmemError, match="Todo #soon") as caught:
        replace_section(Document("# Trip\n## Todo #soon\nold\n"), "Todo", "new")
    assert caught.value.code == "section_not_found"
    assert [one["selector"] for one in caught.value.candidates] == ["Todo #soon", "Trip"]


def test_a_repeated_heading_is_ambiguous_and_offers_each_with_its_line():
    with pytest.raises(GitmemError) as caught:
        append(Document("## Notes\none\n## Notes\ntwo\n"), "three", "Notes")
    assert caught.value.code == "ambiguous_section"
    assert [(one["selector"], one["line"]) for one in caught.value.candidates] == [
        ("Notes[0]", 1),
        ("Notes[1]", 3),
    ]


def test_headings_in_code_quotes_and_lists_are_not_sections():
    assert headings("```\n# a\n```\n> # b\n\n    # c\n- # d\n<!--\n# e\n-->\nReal\nTwo\n===\n") == ["Real Two"]


@pytest.mark.parametrize("depth", [12, 300])
def test_a_heading_after_a_deep_list_or_quote_is_found(depth):
    deep_list = "".join(f"{'  ' * level}- item\n" for level in range(depth))
    assert headings(f"{deep_list}\n# After\n{'>' * depth} x\n# Last\n") == ["After", "Last"]


def test_blocks_form_a_tree_of_whole_lines():
    body = "1. a\r\n\r\n   - b\r\n\r\n\r\n| h |\r\n|---|\r\n| c |"
    items, table = blocks(body)
    assert body[items.start : items.end] == "1. a\r\n\r\n   - b\r\n"
    assert [child.kind for child in items.children[0].children] == ["paragraph", "list"]
    assert [body[row.start : row.end] for row in table.children] == ["| h |\r\n", "| c |"]


NAMES = st.lists(st.sampled_from(["A", "a", "B", "/", "[0]", "[1]", "## ", " "]), max_size=3).map("".join)


@given(st.lists(st.tuples(st.integers(1, 4), NAMES | st.text(max_size=5)), max_size=12))
def test_every_outline_selector_resolves_to_its_own_section(found):
    doc = Document("".join(f"{'#' * level} {name}\n" for level, name in found))
    assert [find_section(doc, section.selector) for section in outline(doc)] == outline(doc)
