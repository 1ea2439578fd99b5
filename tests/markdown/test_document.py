import codecs
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document, split_lines
from gitmem.markdown.edits import append
from gitmem.markdown.labels import tags
from gitmem.values import MAX_NOTE_BYTES

SAVED_AS = [
    ("utf-8", b""),
    ("utf-8", codecs.BOM_UTF8),
    ("utf-16-le", codecs.BOM_UTF16_LE),
    ("utf-16-be", codecs.BOM_UTF16_BE),
    ("utf-32-le", codecs.BOM_UTF32_LE),
    ("cp1252", b""),
]


@given(st.sampled_from(SAVED_AS), st.binary() | st.text().map(str.encode))
def test_any_bytes_are_refused_or_encode_to_themselves(saved_as, data):
    data = saved_as[1] + data
    try:
        doc = Document.parse(data)
    except GitmemError as error:
        assert error.code == "usage"
        assert b"\0" in data or data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    else:
        assert doc.encode() == data
        assert doc.head + doc.body == doc.text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(("encoding", "bom"), SAVED_AS)
def test_an_append_keeps_the_mark_the_encoding_and_the_line_endings(encoding, bom, newline):
    def saved(text):
        return bom + text.replace("\n", newline).encode(encoding)

    doc = Document.parse(saved("---\ntags: [café]\n---\nHi\n"))
    assert tags(doc) == ("café",)
    assert doc.body_line == 3
    assert bool(doc.warnings) == (encoding == "cp1252")
    assert append(doc, "5 €\r\nmore").encode() == saved("---\ntags: [café]\n---\nHi\n\n5 €\nmore\n")


@pytest.mark.parametrize("text", ["Привет", "\x80"])
def test_text_that_windows_1252_cannot_hold_is_refused(text):
    with pytest.raises(GitmemError, match="Windows-1252") as caught:
        append(Document.parse(b"caf\xe9 \x81\n"), text).encode()
    assert "UTF-8" in caught.value.hint


@pytest.mark.parametrize("text", ["a\0b", "a\udc80b"])
def test_nul_and_lone_surrogates_are_refused(text):
    for attempt in (Document(text).encode, lambda: append(Document("x\n"), text)):
        with pytest.raises(GitmemError) as caught:
            attempt()
        assert caught.value.code == "usage"


def test_a_note_past_the_limit_is_neither_read_nor_written():
    doc = Document.parse(b"x" * MAX_NOTE_BYTES)
    for attempt in (lambda: Document.parse(doc.encode() + b"x"), doc.with_text(doc.text + "x").encode):
        with pytest.raises(GitmemError) as caught:
            attempt()
        assert caught.value.code == "too_large"


def test_only_cr_and_lf_end_a_line():
    assert split_lines("a\r\nb\rc\x0c\x85\u2028d\n\ne") == ["a\r\n", "b\r", "c\x0c\x85\u2028d\n", "\n", "e"]


@pytest.mark.parametrize(
    "between",
    [
        "Some prose.",
        "\nNote: mind the gap.\n",
        "Here is the thing: it wraps\nonto a second line.",
        "# A slide",
        "- a list\n- of: things",
        "See https://example.com",
        "[broken, *yaml",
        "[a link](x.md): and prose",
    ],
)
def test_prose_between_rules_is_not_frontmatter(between):
    doc = Document(f"---\n{between}\n---\nMore\n")
    assert (doc.body, doc.metadata, doc.problem) == (doc.text, {}, None)


@pytest.mark.parametrize(
    ("head", "metadata"),
    [
        ("---\n---\n", {}),
        ("---\n# tags: [a]\n---\n", {}),
        ("--- \na: 1\n...\n", {"a": 1}),
        ("---\n\n# why\ndate created: x\nb: 2\n\n---\n", {"date created": "x", "b": 2}),
        ("---\nMy Key: x\n---\n", {"My Key": "x"}),
        ('---\n{"a": 1}\n---\n', {"a": 1}),
        ("---\na: |\n  ---\n---\n", {"a": "---\n"}),
    ],
)
def test_frontmatter_is_found_in_each_form(head, metadata):
    doc = Document(head + "    indented\n")
    assert (doc.head, doc.metadata) == (head, metadata)


def test_a_plain_note_is_read_without_loading_a_parser():
    script = (
        "import sys; from gitmem.markdown import document, edits, labels, links;"
        "doc = document.Document('# Title\\n\\nAbout [[x]].\\n');"
        "print(labels.Labels.of(doc, 'a.md').title, links.concepts(doc),"
        "{'yaml', 'markdown_it'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "Title ['x'] set()\n"
