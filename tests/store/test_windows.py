"""What differs on Windows, as far as any system can show it."""

import os
import sys
from datetime import datetime

import pytest

from gitmem import paths, values
from gitmem.client.terminal import is_terminal
from gitmem.store import network
from gitmem.store.network import Deadline, ask_remote
from gitmem.store.program import executable
from tests.running import commit_by_hand, git, put, refusal
from tests.support.platforms import notes_in, push_files


@pytest.fixture
def backslashes(monkeypatch):
    monkeypatch.setattr(paths, "_SEPARATOR", "\\")


def test_a_backslash_separates_folders_in_every_command(vault, backslashes):
    assert vault.write(r"plans\a.md", "- one").path == "plans/a.md"
    put(vault, "plans/a.md", "- one\n- two\n")
    assert vault.commit([r".\plans\a.md"]).paths == ["plans/a.md"]
    assert vault.edit(r"plans\a", "append", "- three").path == vault.read(r".\plans\a.md").path == "plans/a.md"
    assert [note.path for note in vault.list("plans\\").results] == ["plans/a.md"]
    assert len(vault.log(r"plans\a.md").entries) == 3
    assert vault.copy(r"plans\a", r"plans\b").path == "plans/b.md"
    vault.move(r"plans\a.md", "old\\")
    vault.move(".\\old\\", r"older\still")
    vault.delete(r"plans\b.md")
    assert len(vault.log(r".\plans\b.md").entries) == 2
    vault.restore(r"plans\b.md")
    assert set(notes_in(vault)) == {"older/still/a.md", "plans/b.md"}


@pytest.mark.parametrize("path", [r"..\out.md", r".git\hooks\x.md", r"\rooted.md", "plans\\"])
def test_a_backslash_does_not_lead_out_of_the_vault(vault, backslashes, path):
    refusal("invalid_path", vault.write, path, "Text.")


def test_a_backslash_in_a_title_or_in_a_teammates_file_name_is_kept(team, two, backslashes):
    push_files(team.remote, {"a\\b.md": "Odd.\n", "drives.md": "# The C:\\ drive\n"})
    two.sync()
    assert (two.read("a\\b.md").content, two.read("The C:\\ drive").path) == ("Odd.\n", "drives.md")
    two.move("a\\b.md", "ab.md")
    assert notes_in(two)["ab.md"] == "Odd."


@pytest.mark.parametrize("folder", ["GIT~1", ".g\u200cit"])
def test_a_teammate_cannot_write_into_gits_folder_under_another_of_its_names(team, two, folder):
    push_files(team.remote, {f"{folder}/hooks/post-merge": "exit 1\n"})
    refusal("invalid_path", two.sync)
    assert not (two.root / folder / "hooks/post-merge").exists()


def test_a_file_name_that_is_not_utf8_stays_in_the_commit(team, two):
    push_files(team.remote, {'"caf\\351.md"': "# Menu\n"})
    two.sync()
    two.write("other", "Text.")
    two.sync()
    assert "caf\\351.md" in git(team.remote, "ls-tree", "main")
    two.move("Menu", "menu.md")
    assert notes_in(two)["menu.md"] == "# Menu"


@pytest.mark.parametrize("name", ["aux", "a|b", 'say"no"'])
def test_a_proposal_needs_a_name_that_windows_can_fetch(vault, name):
    refusal("usage", vault.write, "a", "Text.", propose=name)


def test_the_null_device_is_no_terminal():
    with open(os.devnull) as stream:
        assert not is_terminal(stream)


def test_a_new_path_that_is_long_for_windows_gets_a_warning(vault):
    folder = "/".join(["folder" * 8] * 4)
    if not vault.workspace.disk.files.can_hold(f"{folder}/by-hand.md"):
        pytest.skip("the path is too long for this system")
    assert vault.write(f"{folder}/a", "Text.").warnings == []
    put(vault, f"{folder}/by-hand.md", "Text.")
    results = [vault.commit(), vault.write(f"{folder}/written", "Text."), vault.move("a", f"{folder}/renamed")]
    assert ["Windows" in result.warnings[0] for result in results] == [True] * 3
    assert vault.edit("written", "append", "More.").warnings == []


def test_a_time_before_1970_has_a_local_time(vault):
    class AsOnWindows(datetime):
        def astimezone(self, tz=None):
            if tz is None:
                raise OSError(22, "Invalid argument")
            return super().astimezone(tz)

    moment = AsOnWindows.fromisoformat("1926-03-01T12:00+02:00")
    assert values.in_local_time(moment) == moment
    assert values.in_local_time(moment.replace(tzinfo=None)).utcoffset() == datetime.now().astimezone().utcoffset()
    commit_by_hand(vault, {"old.md": "---\nvalid_until: 1960-01-01T00:00\n---\nGone.\n"})
    assert vault.log(since="100y").entries == vault.log().entries
    assert vault.log(until="1969-01-01").entries == vault.recall().notes == []


@pytest.mark.needs("a shell")
def test_a_transfer_that_keeps_reporting_is_not_taken_for_silent(home, monkeypatch):
    monkeypatch.setattr(network, "SILENCE_SECONDS", 1.5)
    talking = "alias.slow=!for n in 1 2 3 4 5 6 7 8 9; do echo $n >&2; sleep 0.2; done; echo done"
    assert ask_remote(home, Deadline(), "-c", talking, "slow").printed == "done\n"


def test_a_program_in_the_current_folder_is_not_taken_for_git(home, monkeypatch):
    put(home, "git.exe", "")
    installed = put(home, "bin/git.exe", "")
    with monkeypatch.context() as patch:
        patch.setenv("PATH", os.pathsep.join([".", "", str(installed.parent)]))
        patch.setattr(sys, "platform", "win32")
        assert executable("git") == str(installed)
