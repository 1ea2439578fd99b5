"""Calls that are well formed, but most likely not what was meant: each is refused, or made with a warning."""

import pytest

from gitmem.config import Config
from tests.running import git, gitmem, put, refusal

NOTE = "## A\n\n- one\n\n## B\n\n- two\n"


@pytest.fixture
def of_b(vault):
    vault.write("n", NOTE)
    checksum = vault.read("n", section="B").section_checksum
    vault.edit("n", "append", "- unseen", section="A")
    return checksum


def test_a_section_checksum_vouches_for_no_text_outside_its_section(vault, of_b):
    head = git(vault, "rev-parse", "HEAD")
    for call, *arguments, options in [
        (vault.write, "## B\n\n- new", {}),
        (vault.edit, "replace_section", "- new", {"section": "A"}),
        (vault.edit, "find_replace", "x", {"find": "unseen"}),
        (vault.delete, {}),
    ]:
        assert "covers only the section 'B'" in refusal("stale", call, "n", *arguments, expect=of_b, **options).message
    assert git(vault, "rev-parse", "HEAD") == head


def test_nor_does_it_in_a_merge(vault, of_b):
    vault.edit("n", "append", "- three", section="B")
    refusal("stale", vault.write, "n", "## B\n\n- two", expect=of_b, merge=True)


def test_it_does_for_a_write_that_only_adds_elsewhere(vault, of_b):
    vault.edit("n", "prepend", "- first", section="A", expect=of_b, tags=["t"])
    vault.move("n", "m", expect=of_b)
    vault.write("m", vault.read("m").content.replace("two", "2"), expect=of_b)
    assert vault.read("m").content == "## A\n\n- first\n- one\n- unseen\n\n## B\n\n- 2\n"


@pytest.mark.parametrize(("kept", "warns"), [(901, False), (900, True)])
def test_losing_a_hundred_lines_is_worth_a_warning_in_any_note(vault, kept, warns):
    written = vault.write("n", "- a line\n" * 1000)
    assert bool(vault.write("n", "- a line\n" * kept, expect=written.checksum).warnings) == warns


@pytest.mark.parametrize(("text", "warns"), [(r"# DB\n\n- a", True), (r"Split on `\n`.", False), ("a\n\\n\\n", False)])
def test_line_ends_that_a_shell_did_not_expand(vault, text, warns):
    assert bool(vault.write("n", text).warnings) == warns
    assert vault.read("n").content == text + "\n"


def test_an_expiry_that_is_no_date_is_named_once_and_by_check(vault):
    [warning] = vault.write("n", "x", metadata={"valid_until": "01/02/2026"}).warnings
    assert "never expires" in warning
    assert vault.edit("n", "append", "y").warnings == []
    assert [(each.code, each.severity) for each in vault.check().findings] == [("invalid_date", "warning")]
    assert vault.edit("n", "set_metadata", metadata={"valid_until": "2026/02/01"}).warnings == []


@pytest.mark.parametrize("settings", ['[polcy]\nprotected = ["*"]', "require_session = true"])
def test_a_misplaced_rule_is_an_error(settings):
    assert "[policy]" in refusal("usage", Config.parse, settings.encode()).message


def test_check_names_a_setting_that_has_no_effect(vault):
    put(vault, ".gitmem.toml", 'format = 1\n[recall]\nstatus = ["saved"]\n')
    [found] = vault.check().findings
    assert (found.code, found.severity) == ("unknown_setting", "warning") and "recall.status`" in found.message


def test_an_agent_that_names_no_commit_undoes_only_its_own(vault):
    mine = vault.write("mine", "A person's.")
    assert "not yours" in refusal("usage", vault.undo, agent="bot").message
    vault.write("its", "An agent's.", agent="bot")
    assert vault.undo(agent="bot").paths == ["its.md"]
    assert vault.undo(mine.commit, agent="bot").paths == ["mine.md"]


def test_a_call_may_fill_in_fields_with_nothing_but_never_a_guard(vault):
    vault.write("n", "- a")
    step = {"op": "edit", "note": "n", "operation": "append", "content": "- b", "find": "", "count": 1.0}
    vault.apply([step])
    assert vault.read("n").content == "- a\n- b\n"
    for call in (step, {"op": "write", "note": "new", "content": "x"}):
        assert "--expect" in refusal("usage", vault.apply, [call | {"expect": ""}]).message


def test_text_without_its_flag_gets_the_flag_as_its_hint(vault):
    assert b"--content" in gitmem(vault, "write", "n", "some text", code=2).stderr
    assert vault.log(since="last week").entries == vault.log().entries
