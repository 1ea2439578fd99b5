import pytest

from gitmem.merge import merge
from gitmem.values import MAX_NOTE_BYTES

BASE, OURS, THEIRS, RESULT = (
    f"---\ntags: [{tags}]\n---\n- café\n{more}"
    for tags, more in (("a", ""), ("a, b", "- x\n"), ("a, c", "- y\n"), ("a, b, c", "- x\n- y\n"))
)
FORMS = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
    "windows-1252": lambda text: text.encode("cp1252"),
    "no final newline": lambda text: text[:-1].encode(),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("saved", ["base ours theirs", "ours", "theirs", "base ours", "base theirs"])
def test_encoding_and_line_ends_are_kept_or_follow_the_side_that_changed_them(form, saved):
    versions = {"base": BASE, "ours": OURS, "theirs": THEIRS}
    merged = merge(*(FORMS[form](text) if name in saved else text.encode() for name, text in versions.items()))
    converted_back = saved in ("base ours", "base theirs")
    assert merged.clean
    assert merged.render() == (RESULT.encode() if converted_back else FORMS[form](RESULT))


def test_files_added_on_both_sides_take_our_line_ends():
    assert merge(b"", b"- a\r\n- b\r\n", b"- a\n- c\n").render() == b"- a\r\n- b\r\n- c\r\n"


def test_mixed_line_ends_are_left_alone():
    base = b"- a\r\n- b\n"
    assert merge(base, base + b"- c\n", base + b"- d\r\n").render() == base + b"- c\n- d\r\n"


def test_text_that_windows_1252_cannot_hold_makes_the_note_utf8():
    assert merge(b"- a\n", b"- a\n- \xe9\n", "- a\n- 🌱\n".encode()).render().decode() == "- a\n- é\n- 🌱\n"


@pytest.mark.parametrize("base", [b"\x89PNG\0", b"x" * MAX_NOTE_BYTES], ids=["binary", "oversized"])
def test_what_is_not_a_note_is_one_conflict_unless_only_one_side_changed(base):
    merged = merge(base, base + b"1", base + b"2")
    assert merged.binary and len(merged.conflicts) == 1
    assert merged.render("theirs") == base + b"2"
    assert merged.render() == merged.with_markers() == base + b"1"
    assert merge(base, base, base + b"2").clean
