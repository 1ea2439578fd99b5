"""The resident process starts and leaves by itself."""

import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

import pytest

import gitmem as package
from tests.running import gitmem, gitmem_json
from tests.support.resident import has_ended, wait_until, was_served

SHORT_IDLE = """
import sys
if "gitmem.daemon" in sys.orig_argv:
    from gitmem.daemon import server
    server.IDLE_SECONDS = 1
"""


def is_leader(process):
    with suppress(ProcessLookupError):
        return os.getsid(process.pid) == process.pid


def started(fresh, vault):
    assert not was_served(vault)
    return wait_until(fresh.server)


def test_the_first_command_starts_it_and_doctor_shows_and_stops_it(fresh, vault):
    server = started(fresh, vault)
    assert was_served(vault)
    (worker,) = fresh.workers()
    assert str(server.pid) in gitmem_json(vault, "doctor")["checks"][-1]["message"]
    assert gitmem_json(vault, "doctor", "--stop-resident")["checks"][-1]["message"] == "Stopped."
    wait_until(lambda: has_ended(server) and has_ended(worker))
    assert not list(fresh.folder.glob("gitmem-*/*"))


def test_it_starts_again_after_a_kill_and_leaves_when_its_vaults_are_gone(fresh, vault):
    first = started(fresh, vault)
    first.kill()
    wait_until(lambda: has_ended(first))
    second = started(fresh, vault)
    assert was_served(vault)
    shutil.rmtree(vault.root)
    wait_until(lambda: has_ended(second))
    assert not list(fresh.folder.glob("gitmem-*/*"))


def test_it_leaves_when_idle(fresh, vault, on_start):
    on_start(SHORT_IDLE)
    server = started(fresh, vault)
    wait_until(lambda: has_ended(server))


def test_a_command_after_an_upgrade_runs_the_new_code(fresh, vault, on_start, monkeypatch):
    copy = shutil.copytree(Path(package.__file__).parent, on_start("") / "gitmem")
    monkeypatch.setattr("gitmem.client.address.PACKAGE", str(copy))
    server = started(fresh, vault)
    assert was_served(vault)
    with open(copy / "cli/entry.py", "a") as file:
        file.write("\nprint('upgraded')\n")
    assert gitmem(vault, "status").stdout.startswith(b"upgraded")
    wait_until(lambda: has_ended(server))


def test_commands_that_race_to_start_it_start_one(fresh, vault, start):
    assert [process.wait() for process in [start(vault, "status") for _ in range(3)]] == [0, 0, 0]
    server = wait_until(fresh.server)
    # Workers come and go, so only the processes that lead a session are counted.
    assert {process.pid for process in fresh.processes() if is_leader(process)} == {server.pid}


@pytest.mark.parametrize("variables", [{"GITMEM_RESIDENT": "0"}, {"CI": "true"}, {"XDG_RUNTIME_DIR": "/proc/none"}])
def test_where_it_is_off_or_cannot_start_the_command_runs_alone_and_says_nothing(fresh, vault, variables):
    assert not was_served(vault, env=variables)
    assert not list(fresh.folder.glob("gitmem-*"))


def test_it_keeps_nothing_of_a_callers_open_and_has_no_network_port(resident, vault, tmp_path):
    (folder := tmp_path / "elsewhere").mkdir()
    gitmem(folder, "-C", vault.root, "write", "a", input="text")
    for process in (resident.server(), *resident.workers()):
        files = [os.readlink(file) for file in Path(f"/proc/{process.pid}/fd").iterdir() if file.exists()]
        assert not [file for file in files if file.startswith(("pipe:", str(folder), "/proc/"))]
        assert (process.cwd(), process.net_connections("inet")) == ("/", [])
    (sockets,) = resident.folder.glob("gitmem-*")
    assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
