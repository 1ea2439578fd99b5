import datetime
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from gitmem.errors import GitmemError
from gitmem.markdown import yaml_reader
from gitmem.markdown.document import Document
from gitmem.markdown.edits import append
from gitmem.markdown.frontmatter import entries, set_metadata
from gitmem.markdown.labels import is_locked

TEXT = st.text() | st.text("019.:-+eExX_ #[]'\"\n,ynoNO~")
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(TEXT, inner, max_size=4),
    max_leaves=8,
)


def note(source):
    return Document(f"---\n{source}\n---\nBody\n")


def refusal(doc, values, unset=()):
    with pytest.raises(GitmemError) as caught:
        set_metadata(doc, values, unset)
    return caught.value


@pytest.fixture(params=["C", "Python"])
def either_parser(request, monkeypatch):
    if request.param == "Python":
        monkeypatch.setattr(yaml_reader, "_LOADER", yaml.SafeLoader)


@pytest.mark.parametrize(
    "text",
    [
        "NO",
        "yes",
        "off",
        "01234",
        "1.10",
        "12:30",
        "2026-01-05",
        "2026-02-31",
        "1e3",
        "0x1F",
        "1_000",
        "+1",
        "-0",
        ".inf",
        "[[Ana]]",
        "#a",
    ],
)
def test_scalars_stay_as_typed(text):
    assert note(f"key: {text}").metadata == {"key": text}


def test_only_canonical_forms_are_typed(either_parser):
    doc = note("a: [true, False, null, ~, 0, -12, 1.5, '1', !!str 2]\nb:\nc: [[[A]], '[[B]]', [[1], 2]]")
    expected = {
        "a": [True, False, None, None, 0, -12, 1.5, "1", "2"],
        "b": None,
        "c": ["[[A]]", "[[B]]", [[1], 2]],
    }
    assert json.dumps(doc.metadata) == json.dumps(expected)


def test_every_key_is_text_and_the_last_of_a_repeated_one_counts():
    doc = note("on: a\n1: b\nnull: c\ncontent: d\nhandler: e\nself: f\non: g")
    assert doc.metadata == {"on": "g", "1": "b", "null": "c", "content": "d", "handler": "e", "self": "f"}


def test_aliases_and_merge_keys_are_expanded():
    assert note("a: &x {p: 1, q: 2}\nb: {q: 3, <<: *x}").metadata["b"] == {"p": 1, "q": 3}


@pytest.mark.parametrize(
    ("source", "line"),
    [
        ("title: Plan: phase 2", 2),
        ("a: 1\ncreated: {[b]: c}", 3),
        ('a: 1\nb: "open\nc: 2', 3),
        ("a: [1, 2\nb: 3", 2),
        ("a: 1\nstray words\nb: 2", 3),
        ("é: 🌱\nb: \x07", 3),
        ("a: &x [*x]", 2),
        ("title:Plan", 2),
        ("a: 1\n\x85b: 2", 3),
        ("\ufeffa: 1\nb: 2", 2),
    ],
)
def test_invalid_yaml_refuses_only_a_metadata_edit(either_parser, source, line):
    doc = note(source)
    error = refusal(doc, {"status": "done"})
    assert (error.code, error.line) == ("invalid_frontmatter", line)
    assert f"line {line}" in doc.warnings[0]
    assert doc.body == "Body\n"
    assert append(doc, "More").text == doc.text + "\nMore\n"


def test_the_sound_keys_of_invalid_yaml_still_count():
    doc = note('title: "open\ntags:\n  - a\nlocked: true\n  stray: line')
    assert doc.metadata == {"tags": ["a"], "locked": True}
    assert [entry.key for entry in entries(doc)] == ["title", "tags", "locked"]


@pytest.mark.parametrize(
    "source",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(150)),
        "a: " + "[" * 200_000,
        "a:\n" + "- " * 200_000,
        "a: " + "é" * 2**19,
    ],
    ids=["alias bomb", "deep aliases", "deep flow", "deep block", "long"],
)
def test_frontmatter_past_the_limits_is_refused_and_still_locks(source):
    doc = note(source + "\nlocked: true")
    assert refusal(doc, {"b": 1}).code == "too_large"
    assert is_locked(doc)


def test_values_may_reach_the_limits_but_not_pass_them():
    value = "x"
    for _ in range(100):
        value = [value]
    assert set_metadata(note("a: 1"), {"a": value}).metadata == {"a": value}
    assert refusal(note("a: 1"), {"a": [value]}).code == "too_large"
    assert refusal(note("a: 1"), {"a": "x" * 2**20}).code == "too_large"


def test_a_new_key_is_one_added_line():
    source = "zip: 01234  # office\nat: 10:30\nver: 1.10\ncountry: NO"
    assert set_metadata(note(source), {"status": "done"}) == note(source + "\nstatus: done")


@pytest.mark.parametrize(
    ("before", "value", "after"),
    [
        ("é🌱: 1\na:   old  # why\nb: 2", "new", "é🌱: 1\na:   new  # why\nb: 2"),
        ("a: 'old'", "it's", "a: 'it''s'"),
        ('a: "old"', "new", 'a: "new"'),
        ("a:  # why", "NO", 'a: "NO"  # why'),
        ("a: #old # why", "new", "a: new # why"),
        ("a: 1", True, "a: true"),
        ("a: 1", datetime.date(2026, 1, 5), 'a: "2026-01-05"'),
        ("a: | # why\n  text\n\nb: 2", "x", "a: x # why\n\nb: 2"),
        ("a: x # why", {"k": 1}, "a: # why\n  k: 1"),
        ("a: [ x,y ] # why", ["x", "y", "z"], "a: [ x,y, z ] # why"),
        ("a: [\n  x, # one\n  y, # two\n]", ["y", "z"], "a: [\n  y, # two\n  z,\n]"),
        ("a:\n- x # one\n# kept\n- y\nb: 2", ["x", "z"], "a:\n- x # one\n- z\n# kept\nb: 2"),
        ("a:\n    - x", ["w", "x"], "a:\n    - w\n    - x"),
        ("a: # why\n  - x", [], "a: [] # why"),
        ("a:\n  k: 01 # one\n  m: 2", {"k": "01", "p": 3}, "a:\n  k: 01 # one\n  p: 3"),
        ("a: 1\na: 2", 3, "a: 1\na: 3"),
        ("  b: 1", 2, "  b: 1\n  a: 2"),
        ("{b: 01, a: 1}", 2, "{b: 01, a: 2}"),
        ("{b: 01}", "x, y", '{b: 01, a: "x, y"}'),
        ("b: &x 1\na: *x", 2, "b: &x 1\na: 2"),
        ("a: 01234 # same", "01234", "a: 01234 # same"),
    ],
)
def test_a_change_keeps_comments_and_style(either_parser, before, value, after):
    assert set_metadata(note(before), {"a": value}) == note(after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a:\n  - x\n# kept\nb: 2\na: 3", "# kept\nb: 2"),
        ("{a: 1, b: 2}", "{b: 2}"),
        ("? a # no value\nb: 2", "b: 2"),
        ("# Would be a heading\na: 1", "# Would be a heading\n{}"),
    ],
)
def test_unset_removes_only_the_key(before, after):
    assert set_metadata(note(before), {}, ["a", "absent"]) == note(after)


@pytest.mark.parametrize("text", ["", "Body", "\nBody\r\n", "---\nprose\n---\n", "---\nb: 1\n---", "\nx\ry\r"])
def test_set_then_unset_restores_the_bytes(text):
    labelled = set_metadata(Document(text), {"a": 1})
    assert labelled.body == Document(text).body
    assert set_metadata(labelled, {}, ["a"]).text == text


def test_an_emptied_head_stays_if_the_body_would_take_its_place():
    assert set_metadata(Document("---\na: 1\n---\n---\nb: 2\n---\n"), {}, ["a"]).text == "---\n---\n---\nb: 2\n---\n"


def test_a_value_that_others_share_through_an_anchor_is_not_changed():
    error = refusal(note("z: 0\na: &x [1]\nb: *x"), {"a": [2]})
    assert (error.code, error.line) == ("invalid_frontmatter", 3)


@pytest.mark.parametrize("values", [{"a": float("nan")}, {"a": {1}}, {"a": "\ud800"}, {"k" * 2000: 1}, {"b": 1}])
def test_what_cannot_be_written_is_a_usage_error(values):
    assert refusal(note("a: 1"), values, ["b"]).code == "usage"


def test_entries_are_whole_lines():
    doc = note("a: 1 # one\n\n# between\nb:\n  - x\nc:")
    assert [doc.text[entry.start : entry.end] for entry in entries(doc)] == [
        "a: 1 # one\n",
        "b:\n  - x\n",
        "c:\n",
    ]


@given(st.dictionaries(TEXT, JSON, min_size=1, max_size=3), JSON)
def test_any_value_reads_back_as_given_here_and_in_yaml_1_1(values, later):
    doc = Document("Body\n")
    for given_values in (values, dict.fromkeys(values, later)):
        doc = Document.parse(set_metadata(doc, given_values).encode())
        expected = json.dumps(given_values, sort_keys=True)
        assert json.dumps(doc.metadata, sort_keys=True) == expected
        assert json.dumps(yaml.safe_load(doc.head[4:-4]), sort_keys=True) == expected
        assert doc.body == "Body\n"
