import pytest

from gitmem.markdown.document import Document
from gitmem.merge import merge


def note(yaml):
    return b"Body\n" if yaml is None else f"---\n{yaml}---\nBody\n".encode()


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("a: 1\nb: 1\n", "a: 2\nb: 1\n", "a: 1\nb: 2\n", "a: 2\nb: 2\n"),
        (
            "a: 1\n",
            "a: 1\nzip: 01234  # office\n",
            "a: 1\n# why\nq: 'x'\n",
            "a: 1\nzip: 01234  # office\n# why\nq: 'x'\n",
        ),
        ("a: 1\n# end\n", "a: 1\n# end\nb: 1\n", "a: 1\n# end\nc: 1\n", "a: 1\n# end\nb: 1\nc: 1\n"),
        (None, "a: 1\n", "b: 2\n", "a: 1\nb: 2\n"),
        (None, "tags: [a]\n", "tags: [b]\n", "tags: [a, b]\n"),
        ("a: 1\n", None, "a: 1\nb: 2\n", "b: 2\n"),
        ("a: 1\nb: 1\n", "a: 1\n", "a: 2\nb: 1\n", "a: 2\n"),
        ("d: ''\n", 'd: ""\n', "d: text\n", "d: text\n"),
        ("t: [a, b]  # c\n", "t: [a, b, 'x']  # c\n", "t: [b, y]  # c\n", "t: [b, 'x', y]  # c\n"),
        ("t: [a, b]\n", "t: [a]\n", "t: [b]\n", "t: []\n"),
        (
            "t:\n- a\n",
            "t:\n- a\n- b # mine\n",
            "t:\n  - a\n  # why\n  - c\n",
            "t:\n- a\n- b # mine\n# why\n- c\n",
        ),
        ("t: [a]\n", "t: [a, b]\n", "t:\n  - a\n  - c, d\n", "t:\n  - a\n  - b\n  - c, d\n"),
        ("t: a\n", "t: [a, b]\n", "t: [a, c]\n", "t: [a, b, c]\n"),
        ("m:\n  a: 1\n  b: 1\n", "m:\n  a: 2\n  b: 1\n", "m:\n  a: 1\n  b: 2\n", "m:\n  a: 2\n  b: 2\n"),
        (
            "updated: 1600000000\n",
            "updated: 1700000000000\n",
            "updated: 1800000000\n",
            "updated: 1800000000\n",
        ),
        (
            "date modified: 2026-01-01\n",
            "date modified: 2026-03-01\n",
            "date modified: 2026-02-01\n",
            "date modified: 2026-03-01\n",
        ),
        (
            "a: 1\n",
            "a: 1\nlastmod: 2026-01-05T10:00+05:00\n",
            "a: 1\nlastmod: 2026-01-05T08:00Z\n",
            "a: 1\nlastmod: 2026-01-05T08:00Z\n",
        ),
        # Git merges this one cleanly, into a key given twice.
        ("a: 1\nb: 1\n", "t: [x]\na: 1\nb: 1\n", "a: 1\nb: 1\nt: [y]\n", "t: [x, y]\na: 1\nb: 1\n"),
    ],
)
def test_frontmatter_merges_by_key(base, ours, theirs, result):
    merged = merge(note(base), note(ours), note(theirs))
    assert merged.clean
    assert merged.render() == note(result)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "key"),
    [
        ("limit: 5\n", "limit: 10\n", "limit: 20\n", "limit"),
        ("a: 1\nb: 1\n", "b: 1\n", "a: 2\nb: 1\n", "a"),
        ("a: 1\nb: 1\n", "s: x\na: 1\nb: 1\n", "a: 1\nb: 1\ns: y\n", "s"),
        ("up: [[Ana]]\n", "up: [[Bo]]\n", "up: [[Cy]]\n", "up"),
        ("due: 2026-01-01\n", "due: 2026-02-01\n", "due: 2026-03-01\n", "due"),
        ("updated: never\n", "updated: today\n", "updated: 2026-03-01\n", "updated"),
        ("a: 1\n", "a: 1  # measured\n", "a: 2\n", "a"),
        ("m:\n  a: 1\n", "m:\n  a: 2\n", "m:\n  a: 3\n", "m.a"),
        ("r:\n- n: 1\n", "r:\n- n: 2\n", "r:\n- n: 3\n", "r"),
        ("a: 0\n", "  k: v\n", "a: 1\n", None),
        ("a: &x 1\nb: 1\nc: 1\n", "b: 1\nc: 1\n", "a: &x 1\nb: 1\nc: *x\n", None),
    ],
)
def test_a_key_changed_two_ways_conflicts_and_every_rendering_is_valid(base, ours, theirs, key):
    merged = merge(note(base), note(ours), note(theirs))
    assert [conflict.key for conflict in merged.conflicts] == [key]
    for keep, side in (("ours", ours), ("theirs", theirs)):
        assert Document.parse(merged.render(keep)).metadata == Document.parse(note(side)).metadata
    both = merged.render("both")
    assert not Document.parse(both).problem
    assert all(line.encode() in both for line in (ours + theirs).splitlines())


def test_invalid_frontmatter_merges_as_lines_and_the_body_as_usual():
    base = note("title: Plan: two\na: 1\nb: 1\nc: 1\n")
    merged = merge(base, base.replace(b"a: 1", b"a: 2") + b"x\n", base.replace(b"c: 1", b"c: 2") + b"y\n")
    assert merged.clean
    assert merged.render() == note("title: Plan: two\na: 2\nb: 1\nc: 2\n") + b"x\ny\n"


def test_new_frontmatter_stays_above_prepended_text():
    assert merge(b"Body\n", note("a: 1\n"), b"Top\n\nBody\n").render() == b"---\na: 1\n---\nTop\n\nBody\n"


def test_toml_merges_by_key_and_keeps_comments():
    base, ours, theirs, result = (
        f"+++\n# ask ops\ntags = [{tags}]\nlimit = {limit}\n+++\nBody\n".encode()
        for tags, limit in (('"a"', 1), ('"a", "b"', 1), ('"c"', 2), ('"b", "c"', 2))
    )
    assert merge(base, ours, theirs).render() == result
    assert not merge(base, ours, theirs.replace(b"2", b"2  # measured")).clean


def test_a_toml_key_that_both_sides_added_is_not_given_twice():
    base = b"+++\na = 1\nb = 1\n+++\nBody\n"
    merged = merge(base, base.replace(b"a =", b"n = 1\na ="), base.replace(b"b = 1", b"b = 1\nn = 2"))
    assert not merged.clean
    assert not Document.parse(merged.render("both")).problem
