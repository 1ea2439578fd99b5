"""A merge keeps what each line means: its list, its place in the order, its column and its footnote."""

import pytest

from gitmem.merge import settle
from tests.support.merging import clean, run

BOARD = "## Todo\n\n{}- docs\n\n## Doing\n\n- search\n{}\n## Done\n\n- setup\n{}"
LISTS = "Allowed:\n- read\n{}\nForbidden:\n- delete\n{}"
TABLE = "| app | size |\n|---|---|\n| web | {} |\n"
PARTS = "# A\n\nFast.{}\n\n# B\n\nMiddle.\n\n# C\n\nCheap.{}\n"


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("\nAllowed:\n- read\n- write\n", "\nForbidden:\n- delete\n- write\n"),
        ("\nWe allow these.\n\n- write\n- read\n", "\nWe forbid these.\n\n- write\n"),
        ("\nStaging:\n\n" + TABLE.format(1), "\nProduction:\n\n" + TABLE.format(8)),
        ("\nTo deploy:\n\n```\nmake\n```\n", "\nTo roll back:\n\n```\nmake\n```\n"),
        ("\nRan on staging.\n\nAll passed.\n", "\nRan in production.\n\nAll passed.\n"),
        ("\nThe cache.\n\nRun:\n\n```\na\n```\n", "\nThe queue.\n\nRun:\n\n```\nb\n```\n"),
        ("\n**Mac**\n\n1. fetch\n2. brew\n", "\n**Linux**\n\n1. fetch\n2. apt\n"),
        ("\n```\na\n```\n\nThat is a.\n\n- x\n", "\n```\nb\n```\n\nThat is b.\n\n- x\n"),
        ("\n<details id=a>\n\n- x\n\n</details>\n", "\n<details id=b>\n\n- x\n\n</details>\n"),
    ],
)
def test_blocks_that_were_added_apart_stay_apart_and_whole(ours, theirs):
    assert clean("# T\n", "# T\n" + ours, "# T\n" + theirs) == "# T\n" + ours + theirs


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("# T\n", "# T\n\nNo:\n- a\n", "# T\n\n- b\n", "# T\n\n- b\n\nNo:\n- a\n"),
        ("# T\n", "# T\n\nNo:\n- a\n", "# T\n\nNo:\n- b\n", "# T\n\nNo:\n- a\n- b\n"),
        ("# T\n", "# T\n\nText.\n", "# T\n\n```\nb\n```\n", "# T\n\n```\nb\n```\n\nText.\n"),
        (LISTS.format("", ""), LISTS.format("- w\n", ""), LISTS.format("", "- w\n"), LISTS.format("- w\n", "- w\n")),
        (
            LISTS.format("", ""),
            "Forbidden:\n- delete\n\nAllowed:\n- read\n",
            LISTS.format("", "- drop\n"),
            "Forbidden:\n- delete\n- drop\n\nAllowed:\n- read\n",
        ),
        (
            "The hosts\n\n- a\n\nThe ports\n\n- b\n",
            "The ports\n\n- b\n\nThe hosts\n\n- a\n",
            "The hosts\n\n- a\n\nThe open ports\n\n- b\n",
            "The open ports\n\n- b\n\nThe hosts\n\n- a\n",
        ),
        ("Todo:\n- a\n", "**TODO**\n- a\n", "Todo:\n- a\n- b\n", "**TODO**\n- a\n- b\n"),
        (
            "Old\n\n- a\n- b\n\n```\nx\n```\n",
            "```\nx\n```\n\nOld\n\n- a\n- b\n",
            "Old\n\n- b\n\nNew\n\n- a\n\n```\nx\n```\n",
            "```\nx\n```\n\nOld\n\n- b\n\nNew\n\n- a\n",
        ),
        (
            "A:\n- card\n\nB:\n- b\n",
            "A:\n\nB:\n- b\n- card\n",
            "A:\n- card\n- new\n\nB:\n- b\n",
            "A:\n- new\n\nB:\n- b\n- card\n",
        ),
    ],
)
def test_an_item_stays_under_the_lead_in_that_its_writer_gave_it(base, ours, theirs, result):
    assert clean(base, ours, theirs) == result


@pytest.mark.parametrize(("top", "margin"), [("> [!note]\n", "> "), ("- rules\n", "  "), ("> > [!note]\n", "> > ")])
def test_lists_inside_a_quote_or_item_keep_their_lead_ins(top, margin):
    def inside(text):
        return top + "".join(f"{margin}{line}".rstrip() + "\n" for line in text.splitlines())

    for base, ours, theirs, added in (
        ("\nAllowed:\n- a\n", "\nForbidden:\n- b\n", "- c\n", "- c\n\nForbidden:\n- b\n"),
        ("", "\nAllowed:\n- r\n- w\n", "\nForbidden:\n- w\n", "\nAllowed:\n- r\n- w\n\nForbidden:\n- w\n"),
    ):
        assert clean(inside(base), inside(base + ours), inside(base + theirs)) == inside(base + added)


def test_a_removed_entry_leaves_the_code_that_was_appended_below_it():
    first, second = "```sh\nmake\n```\n", "\n```sh\ntest\n```\n"
    base = f"{first}\nEntry\n"
    assert clean(f"{base}\n# End\n", f"{base}{second}\n# End\n", f"{first}\n# End\n") == f"{first}{second}\n# End\n"


def test_a_section_that_both_sides_added_is_never_there_twice():
    both, old = "## 1.1\n\n### Fixes\n- keys\n\n", "## 0.9\n\n### Fixes\n- start\n"
    theirs = "## 1.0.2\n\n### New\n- a\n- b\n\n" + both + "# 1.0\n\n" + old
    assert run("## 1.0\n\n" + old, both + "## 1.0\n\n" + old, theirs).render().count(b"## 1.1") == 1


def steps(*names, start=1):
    return "".join(f"{number}. {name}\n" for number, name in enumerate(names, start))


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        (steps(*"btx"), steps(*"bltx"), steps(*"bstx"), steps(*"blstx")),
        (steps(*"ab"), steps(*"abc"), steps(*"abd"), steps(*"abcd")),
        (steps(*"abc"), steps(*"bc"), steps(*"abcd"), steps(*"bcd")),
        (steps(*"abc"), steps(*"zabc"), steps("a", "b", "c, edited"), steps("z", "a", "b", "c, edited")),
        (steps(*"abc"), steps(*"bac"), steps(*"abcd"), steps(*"bacd")),
        ("# T\n", "# T\n1. a\n", "# T\n1. b\n", "# T\n" + steps(*"ab")),
        ("1. a\n1. b\n", "1. a\n1. b\n1. c\n", "1. a\n1. b\n1. d\n", "1. a\n1. b\n1. c\n1. d\n"),
        (steps(*"abc"), "1. a\n3. c\n", steps(*"abcd"), "1. a\n3. c\n4. d\n"),
        ("- x\n  1) a\n", "- x\n  1) a\n  2) b\n", "- x\n  1) a\n  2) c\n", "- x\n  1) a\n  2) b\n  3) c\n"),
        ("> 1. a\n", "> 1. a\n> 2. b\n", "> 1. a\n> 2. c\n", "> 1. a\n> 2. b\n> 3. c\n"),
        ("- 1. a\n", "- 1. a\n  2. b\n", "- 1. a\n  2. c\n", "- 1. a\n  2. b\n  3. c\n"),
        ("8. a\n", "8. a\n9. b\n", "8. a\n9. c\n   - why\n", "8. a\n9. b\n10. c\n    - why\n"),
    ],
)
def test_numbered_items_merge_and_are_counted_as_their_list_counts(base, ours, theirs, result):
    assert clean(base, ours, theirs) == result


def test_a_row_merges_with_a_column_that_was_renamed_or_added_after_its_cells():
    base = TABLE.format(1)
    for changed in (base.replace("size", "cores"), "| app | size | owner |\n|---|---|---|\n| web | 1 | ops |\n"):
        assert clean(base, changed, base + "| db | 2 |\n") == changed + "| db | 2 |\n"


def test_two_footnotes_with_one_label_get_a_label_each():
    ours, theirs = (
        PARTS.format("[^1]\n\n[^1]: The benchmark.", ""),
        PARTS.format("", "[^1] `[^1]`\n\n[^1]: The invoice."),
    )
    merged = clean(PARTS.format("", ""), ours, theirs)
    assert merged == PARTS.format("[^1]\n\n[^1]: The benchmark.", "[^2] `[^1]`\n\n[^2]: The invoice.")
    assert clean(PARTS.format("", ""), merged, theirs) == merged


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        pytest.param(
            BOARD.format("- login\n", "", ""),
            BOARD.format("", "- login\n", ""),
            BOARD.format("", "", "- login\n"),
            id="card moved two ways",
        ),
        pytest.param(
            BOARD.format("- [ ] login\n", "", ""),
            BOARD.format("", "- [ ] login (ops)\n", ""),
            BOARD.format("", "", "- [x] login\n"),
            id="card moved and marked",
        ),
        pytest.param(
            BOARD.format("- login\n", "", ""),
            BOARD.format("", "", "- login\n"),
            BOARD.format("", "", ""),
            id="card moved and deleted",
        ),
        pytest.param(
            "A\n\n- c\n- a\n\nB\n\n- b\n\nC\n\n- d\n",
            "A\n\n- a\n\nB\n\n- b\n- c\n\nC\n\n- d\n",
            "A\n\n- a\n\nB\n\n- b\n\nC\n\n- d\n- c\n",
            id="card moved between plain lists",
        ),
        pytest.param(steps(*"abcd"), steps(*"bacd"), steps(*"acdb"), id="step moved two ways"),
        pytest.param("# T\n", "# T\n\n" + steps(*"ab"), "# T\n\n" + steps(*"cd"), id="two procedures"),
        pytest.param(
            TABLE.format(1),
            "| size | app |\n|---|---|\n| 1 | web |\n",
            TABLE.format(1) + "| db | 2 |\n",
            id="columns swapped",
        ),
        pytest.param(
            TABLE.format(1),
            "| app | os | size |\n|---|---|---|\n| web | bsd | 1 |\n",
            TABLE.format(1) + "| db | 2 |\n",
            id="column inserted",
        ),
        pytest.param(
            "Allowed:\n- a\n- b\n", "Not allowed:\n- a\n- b\n", "Allowed:\n- a\n- b\n- c\n", id="label reworded"
        ),
        pytest.param(LISTS.format("", ""), "Allowed:\n- read\n", LISTS.format("", "- write\n"), id="list removed"),
        pytest.param(
            "Rules:\n- a\n- b\n- c\n",
            "Rules:\n- a\n\nRetired:\n- b\n- c\n",
            "Rules:\n- a\n- b\n- c\n- d\n",
            id="list split",
        ),
        pytest.param(
            "# T\n\n- a\n", "# T\n\nAllowed:\n- a\n", "# T\n\nForbidden:\n- a\n", id="two labels for one list"
        ),
        pytest.param(
            PARTS.format("", ""),
            PARTS.format(" [See][1]\n\n[1]: a.md", ""),
            PARTS.format("", " [See][1]\n\n[1]: b.md"),
            id="one link label",
        ),
        pytest.param(
            PARTS.format("[^1]\n\n[^1]: Old.", ""),
            PARTS.format("", ""),
            PARTS.format("[^1]\n\n[^1]: Old.", "[^1]"),
            id="footnote removed and cited",
        ),
    ],
)
def test_a_change_whose_meaning_is_in_doubt_is_a_conflict_and_either_side_can_be_kept(base, ours, theirs):
    for current, other in ((ours, theirs), (theirs, ours)):
        merged = run(base, current, other)
        assert not merged.clean, merged.render().decode()
        assert merged.render().decode().split() == current.split()
        kept = settle(merged.render(), *(text.encode() for text in (base, current, other)), "other")
        assert kept.decode().split() == other.split()


def test_what_surrounds_a_card_that_was_moved_two_ways_still_merges():
    base, ours, theirs = (
        BOARD.format("- login\n", "", ""),
        BOARD.format("", "- login\n", "- ours\n"),
        BOARD.format("", "- theirs\n", "- login\n"),
    )
    assert run(base, ours, theirs).render("theirs").decode() == BOARD.format("", "- theirs\n", "- ours\n- login\n")
