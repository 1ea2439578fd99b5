import pytest

from gitmem.errors import GitmemError
from gitmem.merge import Replacement, settle

VERSIONS = [f"# T\n\n- limit: {limit}\n".encode() for limit in (5, 10, 20)]


@pytest.mark.parametrize(
    ("keep", "passage"),
    [
        ("current", "- limit: 10\n"),
        ("other", "- limit: 20\n"),
        ("both", "- limit: 10\n- limit: 20\n"),
        (Replacement(("- limit: 15",)), "- limit: 15\n"),
        (Replacement(("",)), ""),
    ],
)
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_settling_changes_only_the_passage_in_conflict(keep, passage, end):
    today, expected = (
        f"# New\n\n- above\n{text}- below\n".replace("\n", end).encode() for text in ("- limit: 10\n", passage)
    )
    assert settle(today, *VERSIONS, keep) == expected


def test_a_passage_that_has_changed_since_is_not_overwritten():
    today = b"# T\n\n- limit: 11\n"
    assert settle(today, *VERSIONS, "other") is None
    assert settle(today, *VERSIONS, "current") == today


def test_settling_finds_a_passage_that_has_moved():
    versions = [f"limit: {limit}\n\na\n\nb\n\nc\n".encode() for limit in (5, 10, 20)]
    assert settle(b"a\n\nb\n\nc\n\nlimit: 10\n", *versions, "other") == b"a\n\nb\n\nc\n\nlimit: 20\n"


def test_a_deleted_passage_comes_back_in_its_place():
    versions = b"One.\n\nOld text.\n\nEnd.\n", b"One.\n\nEnd.\n", b"One.\n\nOld text, edited.\n\nEnd.\n"
    assert settle(b"One!\n\nEnd.\n", *versions, "other") == b"One!\n\nOld text, edited.\n\nEnd.\n"
    assert settle(versions[1], *versions, Replacement(("New.",))) == b"One.\n\nNew.\n\nEnd.\n"


def test_settling_never_leaves_frontmatter_invalid():
    versions = b"---\na: 1\nb: 1\n---\n", b"---\nb: 1\n---\n", b"---\na: 2\nb: 1\n---\n"
    assert settle(b"---\nb: 1\nc: 1\n---\n", *versions, "other") == b"---\na: 2\nb: 1\nc: 1\n---\n"
    assert settle(b"---\nb: 1\na: 3\n---\n", *versions, "other") is None


def test_a_binary_file_is_settled_whole():
    versions = b"\0", b"\0a", b"\0b"
    assert settle(b"\0a", *versions, "other") == b"\0b"
    assert settle(b"\0c", *versions, "other") is None
    assert settle(b"\0a", *versions, "both") is None


def test_a_replacement_needs_one_text_for_each_passage():
    with pytest.raises(GitmemError, match="2 texts"):
        settle(VERSIONS[1], *VERSIONS, Replacement(("a", "b")))
