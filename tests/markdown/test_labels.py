import pytest

from gitmem.markdown.document import Document, text_list
from gitmem.markdown.labels import Labels, tags


def labels(source, body=""):
    return Labels.of(Document(f"---\n{source}\n---\n{body}"), "dir/file.md")


def test_a_note_without_labels_gets_the_defaults():
    assert labels("") == Labels("file", (), (), (), (), "fact", "active", "advisory", "semantic", False, None, ())


def test_labels_of_any_type_read_as_text():
    found = labels(
        "title: 2026-01-05\ntags: ops, infra\ncontent: x\nid: 7\npermalink: a/b\naliases: [1.5, Al]\n"
        "authority: Mandatory\nlayer: [Episodic]\nstatus:\nlocked: yes\n"
        "valid_until: 2027-01-01\ncorrects: a.md"
    )
    assert (found.title, found.tags, found.aliases) == ("2026-01-05", ("ops", "infra"), ("1.5", "Al"))
    assert (found.authority, found.layer, found.status) == ("mandatory", "episodic", "active")
    assert (found.ids, found.corrects) == (("7", "a/b"), ("a.md",))
    assert (found.locked, found.valid_until) == (True, "2027-01-01")


@pytest.mark.parametrize(
    ("body", "title"),
    [
        ("\n# Cafe\u0301 \n", "Café"),
        ("# C# ##\n", "C#"),
        ("```\n# no\n```\n## no\nYes\n===\n", "Yes"),
        ("#tag\n", "file"),
    ],
)
def test_the_title_falls_back_to_the_first_h1_then_the_file_name(body, title):
    assert labels("title:", body).title == title


@pytest.mark.parametrize("written", ["a, b", "[a, b]", "#a #b", "#a, #b", "'#a #b'", "\n- #a\n- b\n-", "[a, A, b]"])
def test_two_tags_are_read_however_they_are_written(written):
    assert labels(f"tags: {written}").tags == ("a", "b")


def test_inline_tags_are_found_in_prose_only():
    body = (
        "# Head #one\n#two/deep, #cafe\u0301. #[[three words]] #標籤。 #12 a#no"
        " `#no` [[x #no]] [x](#no) \\#no\n"
        '<p style="color: #fff">\n\n```\n#no\n```\n'
    )
    assert tags(Document(body)) == ("one", "two/deep", "café", "three words", "標籤")


def test_any_frontmatter_value_reads_as_a_list_of_text():
    assert text_list([" a ", None, "", [1, True]]) == ["a", "1", "true"]
