import json
import os
import re
import subprocess
import sys

import pytest

from tests.running import commit_by_hand, git, gitmem, gitmem_json, put
from tests.support.platforms import shell

HOSTILE = "# \x1b]0;title\x07Bad\n\nred \x1b[31m \x9b1m back\rspace \u202e\n"


def at_a_terminal(vault, *arguments, env=None):
    ours, theirs = pytest.importorskip("pty").openpty()
    words = [sys.executable, "-m", "gitmem", *arguments]
    env = {**os.environ, "TERM": "xterm", **(env or {})}
    with subprocess.Popen(words, cwd=vault.root, stdin=theirs, stdout=theirs, stderr=theirs, env=env):
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 65536):
                shown += chunk
        except OSError:
            os.close(ours)
    return re.sub(r"(\r[^\r\n]*)+\r", "", shown.decode().replace("\r\n", "\n"))  # Less any progress line.


def test_content_comes_from_a_flag_a_file_or_standard_input(vault, tmp_path):
    file = put(tmp_path, "wide.txt", "- Привет\r\n".encode("utf-16"))
    gitmem(vault, "write", "a", "--content", "- one")
    gitmem(vault, "edit", "a", "append", "--file", file)
    gitmem(
        vault, "edit", "a", "append", input="- 🌱", env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    )
    assert gitmem(vault, "read", "a", "--raw").stdout.decode() == "- one\n- Привет\n- 🌱\n"


def test_arguments_are_utf8_in_any_locale(vault):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert gitmem_json(vault, "write", "План", "--content", "Привет 🌱", env=ascii_locale)["path"] == "План.md"
    assert vault.read("План").content == "Привет 🌱\n"


def test_empty_standard_input_never_empties_a_note(vault):
    checksum = vault.write("a", "text").checksum
    assert gitmem_json(vault, "write", "a", "--expect", checksum, code=2)["error"]["code"] == "usage"
    gitmem(vault, "edit", "a", "find-replace", "--find", "ex", "--content", "")
    assert vault.read("a").content == "tt\n"


def test_meta_is_text_unless_it_says_json(vault):
    pairs = ["zip=01234", "on=true", "eq=a=b", "n:=2", 'list:=["a", null]']
    gitmem(vault, "write", "a", "--content", "x", "--tag", "t", *(word for pair in pairs for word in ("--meta", pair)))
    expected = {"tags": ["t"], "zip": "01234", "on": "true", "eq": "a=b", "n": 2, "list": ["a", None]}
    assert gitmem_json(vault, "read", "a")["metadata"] == expected


def test_read_gives_a_section_an_outline_or_lines(vault):
    vault.write("a", "# Top\n## Notes\none\n## Notes\ntwo\n", tags=["t"])
    last = gitmem_json(vault, "read", "a", "--outline")["sections"][-1]
    assert last == {"heading": "Notes", "level": 2, "selector": "Notes[1]", "line": 7}
    assert vault.read("a", section=last["selector"]).content == "## Notes\ntwo\n"
    assert [vault.read("a", lines=lines).content for lines in ("7-", "6:7", "8", "8-99")] == [
        *("## Notes\ntwo\n", "one\n## Notes\n", "two\n", "two\n")
    ]


@pytest.mark.parametrize(
    ("words", "code", "exit_code"),
    [
        ("nonsense", "usage", 2),
        ("read", "usage", 2),
        ("read a --sectoin x", "usage", 2),
        ("read a --lines 9-1", "usage", 2),
        ("write b --content x --meta n:={", "usage", 2),
        ("write b --file missing.txt", "usage", 2),
        ("log --since someday", "usage", 2),
        ("log --limit many", "usage", 2),
        ("write ../b --content x", "invalid_path", 2),
        ("read a --section Missing", "section_not_found", 3),
        ("-C nowhere status", "not_found", 3),
        ("write a --content x", "exists", 4),
        ("edit a find_replace --find zzz --content x", "count_mismatch", 4),
        ("edit a append --content x --agent bot", "locked", 5),
    ],
)
def test_an_error_has_a_code_a_hint_and_its_exit_code(vault, words, code, exit_code):
    vault.write("a", "text", metadata={"locked": True})
    error = gitmem_json(vault, *words.split(), code=exit_code)["error"]
    assert (error["code"], bool(error["message"]), bool(error["hint"])) == (code, True, True)


def test_errors_and_warnings_for_people_go_to_stderr(vault):
    put(vault, "old.md", b"caf\xe9\n")
    failed, warned = gitmem(vault, "read", "missing", code=3), gitmem(vault, "read", "old", "--json")
    assert (failed.stdout, b"hint: gitmem" in failed.stderr) == (b"", True)
    assert (json.loads(warned.stdout)["content"], b"Windows-1252" in warned.stderr) == ("café\n", True)


@pytest.mark.parametrize(
    "words", ["read a", "read a --raw", "read a --json", "read a --outline", "diff", "log", "list"]
)
def test_a_notes_control_characters_never_reach_a_terminal(vault, words):
    commit_by_hand(vault, {"a.md": HOSTILE}, "-m", HOSTILE.replace("#", ""))
    shown = at_a_terminal(vault, *words.split(), env={"NO_COLOR": "1"})
    assert "Bad" in shown
    assert not set(shown) & set("\x1b\x07\x9b\r\u202e")


def test_colour_and_local_time_are_for_terminals(vault):
    vault.write("a", "the limit is five")
    vault.edit("a", "find_replace", "ten", find="five")
    git(vault, "commit", "--amend", "--no-edit", "--no-verify", "--date=2026-01-02T00:30:00Z")
    assert "\x1b[32;7mten\x1b[0m" in at_a_terminal(vault, "diff")
    assert b"\x1b" not in gitmem(vault, "diff").stdout
    assert b"2026-01-02 09:30" in gitmem(vault, "log", env={"TZ": "JST-9"}).stdout
    assert "[[search]]" in at_a_terminal(vault, "write", "--help", env={"COLUMNS": "200"})


@pytest.mark.parametrize(("typed", "offered"), [("re", "reinstate"), ("read pl", "plan.md"), ("edit a ap", "append")])
def test_the_shell_completes_commands_notes_and_operations(vault, typed, offered):
    vault.write("plan", "x")
    env = {"_GITMEM_COMPLETE": "complete_bash", "COMP_WORDS": f"gitmem {typed}", "COMP_CWORD": str(len(typed.split()))}
    assert offered in gitmem(vault, env=env).stdout.decode().split()


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as an invalid argument")
@pytest.mark.parametrize("words, code", [("read a", 0), ("read a --raw", 0), ("list --json", 0), ("check --strict", 1)])
def test_a_closed_pipe_leaves_the_exit_code_as_it_was(vault, words, code):
    vault.write("a", "[lost](lost.md)")
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing, "wb") as unread:
        command = [sys.executable, "-m", "gitmem", *words.split()]
        done = subprocess.run(command, cwd=vault.root, stdout=unread, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (code, b"")


def test_a_closed_pipe_is_no_error(vault):
    vault.write("a", "line\n" * 100_000)
    done = shell("gitmem read a | head -1", cwd=vault.root)
    assert (done.stdout, done.stderr) == (b"a  a.md\n", b"")


@pytest.mark.parametrize("words", ["read a", "edit a append --content x", "search text"])
def test_a_plain_command_loads_nothing_heavy(vault, words):
    vault.write("a", "text")
    log = gitmem(vault, *words.split(), env={"PYTHONPROFILEIMPORTTIME": "1", "GITMEM_RESIDENT": "0"}).stderr.decode()
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in log.splitlines()}
    assert "pygit2" in loaded
    assert not loaded & {"mcp", "numpy", "pydantic", "rich", "starlette"}


@pytest.mark.parametrize("typed, meant", [("rm", "delete"), ("show", "read"), ("push", "sync"), ("serach", "search")])
def test_a_command_typed_from_habit_is_answered_with_ours(vault, typed, meant):
    assert f"Did you mean '{meant}'" in gitmem_json(vault, typed, "plan", code=2)["error"]["message"]


def test_a_group_alone_names_its_commands(vault):
    assert gitmem_json(vault, "session", code=2)["error"]["message"] == "`session` needs open, log or close."


def test_a_wrong_choice_is_answered_with_the_alternatives(vault):
    error = gitmem_json(vault, "resolve", "plan", "--keep", "mine", code=2)["error"]
    assert error["message"] == "--keep takes current, other or both, not 'mine'."


def test_with_no_vault_the_hint_starts_the_global_one_and_leaves_this_folder_alone(tmp_path):
    folder = put(tmp_path, "home/diary.md", "Private.").parent
    hint = gitmem_json(folder, "list", code=3)["error"]["hint"]
    gitmem(folder, *hint.rpartition(": gitmem ")[2].split())
    assert gitmem_json(folder, "list")["results"] == [] and not (folder / ".git").exists()


def test_recall_says_when_the_budget_left_every_note_out(vault):
    vault.write("garden", "The garden needs sand.")
    assert b"none fits in 5 tokens" in gitmem(vault, "recall", "garden", "--budget", 5).stdout
    assert gitmem_json(vault, "recall", "garden")["hint"] is None


def test_a_misspelt_folder_is_told_from_a_folder_with_no_match(vault):
    vault.write("Plans/2026/garden", "The garden needs sand.")
    warning = ["There is no folder 'plnas' with notes in it. Did you mean 'Plans'?"]
    for words in (["list"], ["list", "--folder"], ["search", "sand", "--folder"], ["recall", "sand", "--folder"]):
        assert gitmem_json(vault, *words, "plnas/")["warnings"] == warning
        assert gitmem_json(vault, *words, "plans", "--tag", "none")["warnings"] == []
    for pattern in ("pl*x", "plans/2026/garden", "."):
        assert vault.list(pattern, tags=["none"]).warnings == []


def test_init_says_when_a_flag_changes_a_vault(tmp_path):
    gitmem(tmp_path, "init", "notes")
    folder = tmp_path / "notes"
    assert b"settings" not in gitmem(folder, "init").stdout
    assert b"Would commit new settings" in gitmem(folder, "init", "--require-concepts", "--dry-run").stdout
    done = gitmem(folder, "init", "--in-repo")
    assert b"Committed new settings" in done.stdout and b"`sync` refuses" in done.stderr
    git(folder, "revert", "--no-edit", "HEAD")
    assert gitmem_json(folder, "sync", code=6)["error"]["message"] == "This vault has no remote to sync with."


def test_the_help_of_edit_does_not_require_an_operation_since_an_editor_can_stand_in(vault):
    assert b"[OPERATION]" in gitmem(vault, "edit", "--help").stdout
