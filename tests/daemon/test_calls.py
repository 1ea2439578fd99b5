"""A call through the resident process gives what the command alone would give."""

import os
import pty
import shutil
import signal
import stat
import sys

import psutil
import pytest

from gitmem import Vault
from tests.running import commit_by_hand, git, gitmem, gitmem_json, put
from tests.support.resident import has_ended, wait_until, was_served

pytestmark = pytest.mark.usefixtures("resident")


def found(vault, query):
    return [hit["path"] for hit in gitmem_json(vault, "search", query)["results"]]


def slow_remote(vault, tmp_path):
    """Make `sync` wait in a program that git starts. Returns the file that holds that program's id."""
    waiting = tmp_path / "waiting"
    script = put(tmp_path, "ssh", f"#!/bin/sh\necho $$ > {waiting}.new; mv {waiting}.new {waiting}; exec sleep 20\n")
    script.chmod(0o755)
    git(vault, "config", "core.sshCommand", script)
    git(vault, "remote", "add", "origin", "ssh://server.invalid/notes")
    return waiting


def test_each_call_has_its_own_environment_umask_and_exit_code(vault, start):
    assert (
        start(vault, "write", "a", "--content", "x", umask=0o077, env={**os.environ, "GITMEM_AGENT": "bot"}).wait() == 0
    )
    assert start(vault, "write", "b", "--content", "y", umask=0o022).wait() == 0
    assert [stat.S_IMODE((vault.root / name).stat().st_mode) for name in ("a.md", "b.md")] == [0o600, 0o644]
    assert git(vault, "log", "-2", "--format=%an").split("\n") == ["Test Person", "bot"]
    assert (
        gitmem(vault, "read", "nothing", code=None).returncode
        == gitmem(vault, "read", "nothing", env={"GITMEM_RESIDENT": "0"}, code=None).returncode
        != 0
    )


def test_each_call_has_its_own_time_zone(vault):
    commit_by_hand(vault, {"a.md": "text\n"}, "--date=2024-01-01T12:00:00Z")
    for zone in ("UTC0", "EAST-9", "WEST5"):
        alone = gitmem(vault, "log", env={"TZ": zone, "GITMEM_RESIDENT": "0"})
        assert gitmem(vault, "log", env={"TZ": zone}).stdout == alone.stdout


def test_each_call_follows_its_own_git_settings(vault, home, tmp_path):
    def author(**env):
        gitmem(vault, "edit", "a", "append", "--content", "more", env=env)
        return git(vault, "log", "-1", "--format=%an")

    vault.write("a", "text")
    other = put(tmp_path, "other/.gitconfig", "[user]\nname = Other\nemail = other@example.com\n").parent
    assert [author(), author(HOME=other), author()] == ["Test Person", "Other", "Test Person"]
    given = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "user.name"}
    assert [author(**given, GIT_CONFIG_VALUE_0=name) for name in ("One", "Two")] == ["One", "Two"]
    git(vault, "config", "include.path", str(home / "later"))
    assert author() == "Test Person"
    put(home, "later", "[user]\nname = Included\n")
    assert author() == "Included"


def test_each_call_follows_its_own_ignore_rules(vault, tmp_path):
    other = put(tmp_path, "other/.config/git/ignore", "private.md\n").parents[2]
    put(vault, "private.md", "text\n")
    gitmem(vault, "status")
    gitmem(vault, "commit", env={"HOME": other}, code=None)
    assert "private.md" not in git(vault, "ls-files")


def test_a_search_never_misses_a_hand_edit_made_just_before_it(vault):
    commit_by_hand(vault, {f"many/{number}.md": f"note {number}\n" for number in range(600)})  # Enough to be watched.
    for number in range(12):
        path = f"new{number // 3}/a.md"
        put(vault, path, f"word{number:03}x\n")
        assert found(vault, f'"word{number:03}x"') == [path]
    shutil.rmtree(vault.root / "new3")
    assert found(vault, '"word011x"') == []


def test_a_vault_made_anew_in_the_same_folder_is_read_anew(vault):
    vault.write("old", "shared word")
    assert found(vault, "shared") == ["old.md"]
    shutil.rmtree(vault.root)
    with Vault.init(vault.root) as anew:
        anew.write("new", "shared word")
    assert found(vault, "shared") == ["new.md"]
    assert len(gitmem_json(vault, "log")["entries"]) == 2


def test_a_file_that_only_the_caller_has_open_is_read(vault, tmp_path, start):
    with open(put(tmp_path, "text", "from a descriptor")) as file:
        assert start(vault, "write", "a", "--file", f"/dev/fd/{file.fileno()}", pass_fds=[file.fileno()]).wait() == 0
    assert vault.read("a").content == "from a descriptor\n"


def test_a_slow_sync_blocks_no_other_call_and_ctrl_c_ends_it(vault, tmp_path, start):
    waiting = slow_remote(vault, tmp_path)
    sync = start(vault, "sync")
    wait_until(waiting.exists)
    ssh = psutil.Process(int(waiting.read_text()))
    assert was_served(vault, "write", "a", "--content", "text")
    assert sync.poll() is None
    sync.send_signal(signal.SIGINT)
    assert sync.wait() == 130
    wait_until(lambda: has_ended(ssh), 10)
    assert was_served(vault)


def test_signing_can_prompt_on_the_callers_terminal(vault, tmp_path):
    ask = "printf 'Passphrase: ' >/dev/tty; read answer </dev/tty; cat >/dev/null"
    sign = "printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; printf -- '-----BEGIN PGP SIGNATURE-----\\n%s\\n' $answer"
    (program := put(tmp_path, "gpg", f"#!/bin/sh\n{ask}\n{sign}\n")).chmod(0o755)
    git(vault, "config", "gpg.program", program)
    git(vault, "config", "commit.gpgsign", "true")
    child, terminal = pty.fork()
    if not child:
        os.execv(sys.executable, [sys.executable, "-m", "gitmem", "-C", vault.root, "write", "a", "--content", "x"])
    assert os.read(terminal, 100) == b"Passphrase: "
    os.write(terminal, b"sesame\n")
    assert os.waitpid(child, 0)[1] == 0
    os.close(terminal)
    assert "sesame" in git(vault, "cat-file", "commit", "HEAD")
