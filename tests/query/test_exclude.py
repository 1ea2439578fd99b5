"""`exclude` in the config."""

import pytest

from tests.running import commit_by_hand, refusal
from tests.support.hooks import TOKEN

TEMPLATE = "---\nauthority: mandatory\ncorrects: log\nfor: a: b\n---\n# Kiln day\n\n[[nowhere]] [[log#Nothing]]\n"


@pytest.fixture
def notes(vault):
    config = 'format = 1\nexclude = ["templates/**"]\n'
    commit_by_hand(vault, {".gitmem.toml": config, "Templates/day.md": TEMPLATE, "log.md": "The kiln is hot.\n"})
    return vault


def test_search_recall_and_check_pass_over_an_excluded_note(notes, found):
    assert found("kiln") == [note.path for note in notes.recall("kiln").notes] == ["log.md"]
    assert "day.md" not in str(notes.recall().to_json())
    assert notes.check().findings == []


def test_an_excluded_note_still_lists_reads_and_takes_edits(notes):
    assert "Templates/day.md" in [note.path for note in notes.list().results]
    assert notes.edit("Kiln day", "append", "More.").commit
    assert notes.read("day").content.endswith("More.\n")


def test_check_finds_a_secret_in_an_excluded_note(notes, put):
    put({"Templates/day.md": TOKEN})
    assert [finding.code for finding in notes.check().findings] == ["secret"]


def test_a_change_to_exclude_shows_at_once(notes, put, found):
    assert found("day") == []
    put({".gitmem.toml": "format = 1\n"})
    assert found("day") == ["Templates/day.md"]
    put({".gitmem.toml": 'exclude = "templates"\n'})
    refusal("usage", notes.search, "day")


def test_check_accepts_a_template_placeholder_but_not_a_real_mistake(vault):
    commit_by_hand(vault, {"templates/day.md": "---\ncreated: {{date}}\n---\n# {{title}}\n"})
    assert vault.check().ok
    commit_by_hand(vault, {"plan.md": "---\ntitle: Plan: phase 2\n---\n"})
    assert not vault.check().ok
