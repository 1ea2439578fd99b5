"""The editor, the pager and the help, as a person at a terminal gets them."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from gitmem.cli import editor
from gitmem.cli.commands import names
from gitmem.cli.help import TOPICS
from gitmem.dispatch.operation import VaultChoice
from tests.cli.test_cli import at_a_terminal
from tests.running import assert_clean, git, gitmem, put, refusal

NOTE = "---\nowner: ops\n---\n# Plan\n\n## Now\n\n- sand\n\n## Later\n\n- paint\n"
EDITED = NOTE.replace("- sand", "- sand twice")


@pytest.fixture
def edit(vault, monkeypatch):
    """Run `gitmem edit` with a function for an editor. It is given the copy's text, and returns the text to save."""
    vault.write("plan", NOTE)

    def run(change, note="plan", status=0, **arguments):
        def run_editor(folder, file):
            file.write_bytes(change(file.read_bytes().decode()).encode())
            return status

        monkeypatch.setattr(editor, "run_editor", run_editor)
        return editor.run(VaultChoice(str(vault.root)), {"note": note, **arguments}, as_json=False)

    return run


def text_of(vault, note="plan"):
    return vault.read(note, raw=True).content


def kept_file(error):
    return Path(shlex.split(error.hint.rpartition("gitmem edit ")[2])[-1])


def test_the_editor_that_git_names_gets_the_note_and_an_agents_write_meanwhile_is_merged(vault, tmp_path):
    vault.write("plan", NOTE)
    script = put(
        tmp_path,
        "my editor.sh",
        'sed "s/sand/sand twice/; /owner/d" "$2" > "$2.new" && mv "$2.new" "$2"\n'
        'gitmem edit plan append --content "- varnish" --agent bot\n',
    )
    git(vault, "config", "core.editor", f"sh {shlex.quote(str(script))} --wait")
    assert "merged" in at_a_terminal(vault, "edit", "plan", "-m", "Twice")
    assert text_of(vault) == EDITED.replace("owner: ops\n", "") + "- varnish\n"
    assert [entry.agent for entry in vault.log("plan").entries] == [None, "bot", None]
    assert not list((vault.root / ".git/gitmem/edits").iterdir())
    assert_clean(vault)
    assert b"needs OPERATION" in gitmem(vault, "edit", "plan", code=2).stderr


def test_a_conflict_keeps_both_versions_in_the_copy_and_the_hint_takes_it_up_again(vault, edit):
    def with_a_rival(text):
        vault.edit("plan", "find_replace", "- sand lightly", find="- sand", agent="bot")
        return EDITED

    kept = kept_file(refusal("conflict", edit, with_a_rival))
    assert "- sand twice\n=======\n- sand lightly\n" in kept.read_text() and "lightly" in text_of(vault)
    refusal("conflict", edit, lambda text: text, file=str(kept))
    vault.edit("plan", "append", "- varnish")
    edit(lambda text: EDITED, file=str(kept))
    assert text_of(vault) == EDITED + "- varnish\n" and not kept.exists()


def test_the_edit_follows_a_move_and_outlives_a_deletion(vault, edit):
    edit(lambda text: vault.move("plan", "old/plan") and EDITED)
    assert text_of(vault, "old/plan.md") == EDITED
    vault.write("other/plan", NOTE)
    error = refusal("not_found", edit, lambda text: vault.delete("old/plan.md") and text + "Mine.\n", "old/plan.md")
    edit(lambda text: text, "old/plan.md", file=str(kept_file(error)))
    assert (text_of(vault, "old/plan.md"), text_of(vault, "other/plan.md")) == (EDITED + "Mine.\n", NOTE)


@pytest.mark.parametrize(
    ("code", "text", "status"),
    [("invalid_frontmatter", "---\na: b: c\n---\n", 0), ("usage", EDITED, 1), ("secret", "AKIA" + "Q7ZP4M2K" * 2, 0)],
)
def test_a_refusal_or_a_failed_editor_commits_nothing_and_keeps_the_text(vault, edit, capsys, code, text, status):
    kept = kept_file(refusal(code, edit, lambda old: text, status=status))
    assert (kept.read_text(), text_of(vault)) == (text, NOTE)
    edit(lambda old: old)
    assert str(kept) in capsys.readouterr().err


@pytest.mark.parametrize("saved", [NOTE, "\n"], ids=["unchanged", "emptied"])
def test_an_unchanged_or_emptied_copy_changes_nothing(vault, edit, capsys, saved):
    assert edit(lambda text: saved) == 0
    assert text_of(vault) == NOTE and "Nothing changed." in capsys.readouterr().out


def test_no_editor_opens_for_a_note_that_cannot_be_written(vault, edit):
    vault.write("day", "It rained.", layer="episodic")
    refusal("immutable", edit, pytest.fail, "day")
    refusal("not_found", edit, pytest.fail, "new")
    refusal("invalid_path", edit, pytest.fail, "../new", create=True)
    edit(lambda text: "Fresh.\n", "new", create=True)
    assert text_of(vault, "new") == "Fresh.\n"


def test_only_output_that_does_not_fit_the_screen_is_paged(vault):
    vault.write("long", "".join(f"- line {number}\n" for number in range(100)))
    vault.write("short", "One line.")
    git(vault, "config", "core.pager", "sed 's/^/paged: /'")
    assert "paged: - line 99" in at_a_terminal(vault, "read", "long")
    assert "paged" not in at_a_terminal(vault, "read", "short") + gitmem(vault, "read", "long").stdout.decode()
    assert "\n- line 99" in at_a_terminal(vault, "read", "long", env={"GIT_PAGER": "./no-such-pager"})


def test_the_help_gives_every_command_one_line_and_loads_none_of_them(home):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "gitmem", "--help"], capture_output=True, text=True
    )
    assert sorted(name for topic in TOPICS.values() for name in topic) == sorted(names())
    assert done.stdout.index("Everyday:") < done.stdout.index("  write ") < done.stdout.index("Teams:")
    assert max(map(len, done.stdout.splitlines())) <= 80
    assert not re.search(r"gitmem\.ops|typer|pygit2", done.stderr)
