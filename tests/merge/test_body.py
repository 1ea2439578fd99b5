import pytest

from gitmem.merge import Conflict, merge
from tests.support.merging import clean, git_merge, run

DRAFT = "We chose Postgres for the main store because it handles our load {} and the team knows it.\n"


def test_two_appended_bullets_are_kept_and_one_line_changed_two_ways_conflicts():
    assert clean("- a\n", "- a\n- b\n", "- a\n- c\n") == "- a\n- b\n- c\n"
    merged = run("limit: 5\n", "limit: 10\n", "limit: 20\n")
    assert [(c.base, c.ours, c.theirs) for c in merged.conflicts] == [("limit: 5\n", "limit: 10\n", "limit: 20\n")]
    assert not merged.binary


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "added"),
    [
        ("- x\n", "- agent 1 line 3\n", "- agent 2 line 3\n", None),
        ("Text.\n", "\nEntry 12 from clone a\n", "\nEntry 13 from clone b\n", None),
        ("Text.\n", "one\n", "two\n", None),
        ("| n |\n|---|\n", "| 1 |\n", "| 2 |\n", None),
        ("Text.\n", "\n```sh\nset -e\na\n```\n", "\n```sh\nset -e\nb\n```\n", None),
        ("```sh\nx\n```\n", "\n```sh\na\n```\n", "\n```sh\nb\n```\n", None),
        ("```\nnever closed\n", "a\n", "b\n", None),
        ("- x\n", "- task\n  - open\n  - a\n", "- task\n  - open\n  - b\n", None),
        ("Text.\n", "\nReport\nFine by a.\n", "\nReport\nFine by b.\n", None),
        ("Text.\n", "\n---\n\nA\n", "\n---\n\nB\n", None),
        ("Text.\n", "\n## v2\n### Fixes\n- a\n", "\n## v3\n### Fixes\n- b\n", None),
        ("Text.\n", "\nRun 7: " + DRAFT.format("well"), "\nRun 8: " + DRAFT.format("well"), None),
        ("Text.\n", "\nFrom alpha: " + DRAFT.format("well"), "\nFrom beta: " + DRAFT.format("well"), None),
        ("- x\n", "- " + DRAFT.format("well"), "- " + DRAFT.format("easily"), None),
        ("- x\n", "- a\n- same\n", "- b\n- same\n", "- a\n- b\n- same\n"),
        ("Text.\n", "\n- a\n", "\n- b\n", "\n- a\n- b\n"),
        ("# T\n", "One.\n", "Two.\n", "One.\n\nTwo.\n"),
        ("- x\n", "\nProse.\n", "- b\n", "- b\n\nProse.\n"),
        ("- x\n", "- a\n", "  - child\n", "  - child\n- a\n"),
        ("| n |\n|---|\n", "\nProse.\n", "| 2 |\n", "| 2 |\n\nProse.\n"),
        ("## A\n- x\n", "\n## B\n- b\n", "- y\n", "- y\n\n## B\n- b\n"),
        ("## A\n", "\n## B\n", "\n### A1\n", "\n### A1\n\n## B\n"),
        ("Text.\n", "\n## New\n\n- a\n", "\n## New\n\n- b\n", "\n## New\n\n- a\n- b\n"),
        ("Text.\n", "\n| n |\n|---|\n| 1 |\n", "\n| n |\n|---|\n| 2 |\n", "\n| n |\n|---|\n| 1 |\n| 2 |\n"),
        ("x\n", "\n|n|\n|-|\n|1|\n", "\n|n|\n|---|\n|2|\n", None),
        ("x\n", "\n## N\n- a\n", "\n## N \n- b\n", "\n## N\n- a\n- b\n"),
        ("", "# Day\n\n- a\n", "# Day\n\n- b\n", "# Day\n\n- a\n- b\n"),
    ],
)
def test_appends_never_conflict(base, ours, theirs, added):
    added = added or ours + theirs
    assert clean(base, base + ours, base + theirs) == base + added
    if "never closed" not in base:
        end = "\n# End\n"
        assert clean(base + end, base + ours + end, base + theirs + end) == base + added + end


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("- a1\n- b1\n", "- a2\n- b1\n", "- a1\n- b2\n", "- a2\n- b2\n"),
        (
            "|n|\n|-|\n|1|\n|2|\n",
            "|n|\n|-|\n|one|\n|2|\n",
            "|n|\n|-|\n|1|\n|two|\n",
            "|n|\n|-|\n|one|\n|two|\n",
        ),
        ("- a\n- b\n- c\n- d\n", "- c\n- d\n", "- a\n- d\n", "- d\n"),
        ("- old text\n", "- old texts\n- a\n", "- old texts\n- b\n", "- old texts\n- a\n- b\n"),
        ("## A\n- x\n", "## A\n- rewritten\n## B\n", "## A\n- x\n- y\n", "## A\n- rewritten\n- y\n## B\n"),
        ("- a\n", "- new\n", "- a\n- new\n", "- new\n"),
        ("# T\n\n- x\n", "# T\n\n- a\n- x\n", "# T\n\nProse.\n\n- x\n", "# T\n\nProse.\n\n- a\n- x\n"),
        # Git aligns the blank lines here, and puts the prose under the new heading without a conflict.
        (
            "- x\n\n# Z\n",
            "- x\n\nProse.\n\n# Z\n",
            "- x\n- y\n\n# B\n\n# Z\n",
            "- x\n- y\n\nProse.\n\n# B\n\n# Z\n",
        ),
        ("- x\n\n# Z\n", "- x\n\nProse.\n\n# Z\n", "- x\n# B\n\n# Z\n", "- x\n\nProse.\n\n# B\n\n# Z\n"),
        # An addition follows its section when the other side moves it.
        (
            "# A\n\n- a\n\n# B\n\n- b\n\n# Z\n",
            "# A\n\n- a\n\n# B\n\n- b\n\nProse.\n\n# Z\n",
            "# B\n\n- b\n\n# A\n\n- a\n\n# Z\n",
            "# B\n\n- b\n\nProse.\n\n# A\n\n- a\n\n# Z\n",
        ),
        # Earlier merges ordered the same additions differently. Git keeps `- b` twice in the first.
        ("- a\n", "- a\n- b\n", "- b\n- a\n", "- a\n- b\n"),
        ("- a\n- b\n", "- b\n- a\n- c\n", "- a\n- b\n- d\n", "- b\n- a\n- c\n- d\n"),
        ("x\na\n", "x\na\nb\nc\n", "x\nb\na\nd\n", "x\na\nb\nc\nd\n"),
        ("# A\n- a\n# B\n", "# B\n# A\n- a\n", "# A\n- a\n- x\n# B\n", "# B\n# A\n- a\n- x\n"),
        (
            "```\na\n```\n",
            "```\na\n```\n\n> q\n\n```\nb\n```\n",
            "```\nb\n```\n\n```\na\n```\n",
            "```\na\n```\n\n> q\n\n```\nb\n```\n",
        ),
    ],
)
def test_neighbouring_changes_merge(base, ours, theirs, result):
    assert clean(base, ours, theirs) == result


@pytest.mark.parametrize(
    ("before", "undone", "later", "left"),
    [
        ("- a\n", "- b\n", "- c\n", "- c\n"),
        ("Text.\n", "\n- b\n", "- c\n", "\n- c\n"),
        ("Text.\n", "\nOne.\n", "\nTwo.\n", "\nTwo.\n"),
        ("Text.\n", "\nOne.\n", "Two.\n", "\nTwo.\n"),
        ("Text.\n", "\n## B\n\nOne.\n", "\n## C\n\nOne.\n", "\n## C\n\nOne.\n"),
        ("Text.\n", "\n## B\n\nOne.\n", "\nTwo.\n", "\nTwo.\n"),
        ("Text.\n", "\n## B\n\nOne.\n", "\n### C\n", "\n### C\n"),
        ("", "One.\n", "\nTwo.\n", "Two.\n"),
    ],
)
def test_an_append_is_undone_under_later_ones(before, undone, later, left):
    assert clean(before + undone, before + undone + later, before) == before + left


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("- a\n- keep\n", "- keep\n", "- a, edited\n- keep\n"),
        ("red green\n", "RED green\n", "red GREEN\n"),
        ("- a\n- b\n", "- b\n", "- a\n  - child\n- b\n"),
        ("## A\n- a\n\n## B\n", "## B\n", "## A\n- a\n- more\n\n## B\n"),
        ("x\n\n## A\n- a\n", "x\n", "x\n\n## A\n- a\n- more\n"),
        ("x\n\n|n|\n|-|\n", "x\n", "x\n\n|n|\n|-|\n|1|\n"),
        ("```\na\n```\n", "```\na\nwait = 5\n```\n", "```\na\nwait = 9\n```\n"),
        ("x\n", "x\n\n" + DRAFT.format("well"), "x\n\n" + DRAFT.format("very easily")),
        ("", "# T\n\n" + DRAFT.format("well"), "# T\n\n" + DRAFT.format("very easily")),
        ("x\n", "x\n\n[1]: https://example.com/a\n", "x\n\n[1]: https://example.com/b\n"),
    ],
)
def test_true_conflicts_keep_each_side_whole(base, ours, theirs):
    for first, second in ((ours, theirs), (theirs, ours)):
        merged = run(base, first, second)
        assert not merged.clean
        assert merged.render("ours").split() == first.encode().split()
        assert merged.render("theirs").split() == second.encode().split()


def test_what_surrounds_a_conflict_still_merges():
    merged = run("- limit: 5\n", "- limit: 10\n- a\n", "- limit: 20\n- b\n")
    assert merged.conflicts == (
        Conflict("- limit: 5\n", "- limit: 10\n", "- limit: 20\n", "- limit: 10\n- limit: 20\n"),
    )
    assert merged.render("theirs") == b"- limit: 20\n- a\n- b\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_conflict_markers_are_written_as_git_writes_them(end):
    merged = run(*(f"# T\n\nlimit: {n}\n\nEnd\n".replace("\n", end) for n in (5, 10, 20)))
    expected = "# T\n\n<<< here\nlimit: 10\n===\nlimit: 20\n>>> there\n\nEnd\n"
    assert merged.with_markers("here", "there", 3).decode() == expected.replace("\n", end)


@pytest.mark.parametrize(
    "versions",
    [
        (b"a\n\n\nb  \r\nc\nd", b"A\n\n\nb  \r\nc\nd", b"a\n\n\nb  \r\nc\nD\n \n"),
        (b"# A\n\n# B\n", b"# A\n- done\n\n# B\n", b"# A\n\n# B\n- done\n"),
        (b"a\nb\nc\n", b"# New\na\nb\nc\n", b"a\nb\nc\nd\n"),
    ],
)
def test_a_correct_clean_git_merge_is_kept_byte_for_byte(versions):
    assert merge(*versions).render() == git_merge(*versions)


@pytest.mark.parametrize("unit", ["- item {}\n", "- same\n", "Text {}.\n\n", "```\n# not {}\n\n- a heading\n```\n\n"])
def test_a_long_note_merges_like_a_short_one(unit):
    filler = "".join(map(unit.format, range(300)))
    base, ours, theirs, result = (
        f"{filler}# A\n- x\n{added}\n# Z\n{filler}" for added in ("", "\n## B\n", "- y\n", "- y\n\n## B\n")
    )
    assert clean(base, ours, theirs) == result
