import os
import socket
import sys
from pathlib import Path

import pytest

from gitmem.dispatch.operation import VaultChoice
from gitmem.host_table import HOSTS
from gitmem.index.notes import FILE
from gitmem.ops.doctor import doctor
from tests.running import git, gitmem, gitmem_json, put
from tests.support.hooks import follow, without_gitmem


def faults(vault, **options):
    return {
        check.name: check for check in doctor(VaultChoice(str(vault.root)), **options).checks if check.status != "ok"
    }


def test_a_new_vault_is_healthy(vault):
    checks = gitmem_json(vault, "doctor")["checks"]
    names = "git vault identity signing hooks driver attributes remote cache copies locks agents resident"
    assert [(check["name"], check["status"]) for check in checks] == [(name, "ok") for name in names.split()]


def test_it_works_with_no_vault_no_git_or_a_broken_repository(vault, home):
    assert b"gitmem init" in gitmem(home, "doctor", code=1).stdout
    assert b"Install git" in gitmem(vault, "doctor", env={"PATH": str(home)}, code=1).stdout
    put(vault, ".gitmem.toml", "format = [")
    assert "not valid TOML" in faults(vault)["vault"].message and "hooks" not in faults(vault)
    put(vault, ".git/config", "[broken")
    assert faults(vault)["vault"].status == "error"


@pytest.mark.parametrize(
    ("name", "damage", "start"),
    [
        pytest.param(
            "hooks",
            lambda vault: (vault.root / ".git/hooks/commit-msg").chmod(0o644),
            "gitmem",
            marks=pytest.mark.needs("file modes"),
        ),
        ("driver", lambda vault: git(vault, "config", "--unset", "merge.gitmem.driver"), "gitmem"),
        ("identity", lambda vault: git(vault, "config", "--global", "--remove-section", "user"), "git config"),
        ("locks", lambda vault: os.utime(put(vault, ".git/index.lock", ""), (0, 0)), "rm "),
        ("vault", lambda vault: git(vault, "switch", "--detach"), "git switch"),
    ],
)
def test_following_the_hint_mends_the_fault(vault, name, damage, start):
    damage(vault)
    found = faults(vault)
    assert list(found) == [name]
    follow(vault, found[name].hint, start)
    assert faults(vault) == {}


def test_it_notices_failed_signing_lost_attributes_and_a_removed_gitmem(vault, monkeypatch):
    git(vault, "config", "commit.gpgsign", "true")
    git(vault, "config", "gpg.program", "false")
    put(vault, ".gitattributes", "")
    monkeypatch.setenv("PATH", without_gitmem(vault)["PATH"])
    assert list(faults(vault)) == ["signing", "hooks", "driver", "attributes"]


def test_a_damaged_cache_is_rebuilt(vault):
    put(vault, f".git/gitmem/{FILE}", "not a database" * 100)
    assert faults(vault) == {}


@pytest.mark.needs("git over HTTP")
def test_a_silent_remote_is_given_up_on_and_its_password_is_not_shown(vault):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        git(vault, "remote", "add", "origin", f"http://me:hunter2@127.0.0.1:{silent.getsockname()[1]}/x.git")
        git(vault, "config", "remote.origin.proxy", "")
        found = faults(vault, timeout=0.3)["remote"]
    assert found.status == "error" and "in time" in found.message and "hunter2" not in str(found)


def test_a_server_is_examined_for_its_hook(vault, tmp_path):
    git(tmp_path, "init", "--bare", "server.git")
    assert b"pre-receive is missing" in gitmem(tmp_path / "server.git", "doctor").stdout
    git(vault, "remote", "add", "origin", tmp_path / "server.git")
    assert faults(vault)["remote"].hint == "gitmem sync"
    git(vault, "push", "-u", "origin", "main")
    assert faults(vault) == {}


@pytest.mark.parametrize(
    ("host", "options"),
    [
        ("claude-code", []),
        ("codex", ["--read-only", "-C", "global"]),
        ("cursor", ["--sync", "--no-auto-recall"]),
        ("gemini", ["--propose", "ideas"]),
    ],
)
def test_a_host_that_names_a_moved_gitmem_is_set_up_again_with_the_same_options(vault, home, host, options):
    gitmem(home, "setup", host, *options)
    before = {file: file.read_text() for file in HOSTS[host].files(None)}
    assert faults(vault) == {}
    for file, text in before.items():
        file.write_text(text.replace(Path(sys.executable).parent.as_posix(), "/old/environment"))
    fault = faults(vault)["agents"]
    assert f"{host} cannot start /old/environment/" in fault.message
    gitmem(home, *fault.hint.split()[1:])
    assert {file: file.read_text() for file in before} == before
