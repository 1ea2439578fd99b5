"""Either side of a call is killed at each step in turn. The write is then whole or absent, and never made twice."""

import json
import signal
from itertools import count

import pytest

from tests.running import assert_clean, gitmem
from tests.support.resident import has_ended, wait_until

# A step is a message or a change to the file system, in the resident process. The plan says at which one to kill whom.
KILLER = """
import os, signal, sys
plan = os.open(os.path.join(os.path.dirname(__file__), "plan"), os.O_RDWR)

def watch(event, details):
    if event in ("socket.sendmsg", "os.rename", "os.link", "os.remove"):
        left, victim, caller = os.pread(plan, 100, 0).decode().split()
        os.pwrite(plan, b"%8d" % (int(left) - 1), 0)
        if int(left) == 1:
            is_server = os.getsid(0) == os.getpid()
            if victim == "caller" or not is_server:
                os.kill(int(caller) if victim == "caller" else os.getpid(), signal.SIGKILL)

if "gitmem.daemon" in sys.orig_argv:
    sys.addaudithook(watch)
else:
    os.pwrite(plan, b"%8d" % os.getpid(), 20)
"""


@pytest.fixture
def plan(fresh, on_start, monkeypatch):
    file = on_start(KILLER) / "plan"

    def write(step=0, victim="nobody"):
        with open(file, "r+" if file.exists() else "w") as stream:
            stream.write(f"{step:8} {victim:10} {0:8}")

    write()
    fresh.use(monkeypatch)
    write.was_reached = lambda: int(file.read_text().split()[0]) <= 0
    return write


@pytest.mark.parametrize("victim", ["caller", "worker"])
def test_after_a_kill_at_any_step_a_write_was_made_once_or_not_at_all(vault, fresh, plan, start, victim):
    vault.write("a", "- start")
    outcomes = set()
    for step in count(1):
        plan(step, victim)
        command = start(vault, "--json", "edit", "a", "append", "--content", f"- step {step}.")
        printed, _ = command.communicate()  # It returns once the worker has let go of the streams too.
        was_killed = plan.was_reached()
        plan()
        times = json.loads(gitmem(vault, "--json", "read", "a").stdout)["content"].count(f"- step {step}.")
        assert times == 1 if command.returncode == 0 else times <= 1
        if command.returncode not in (0, -signal.SIGKILL):
            assert b"may or may not have been committed" in printed
        outcomes.add((command.returncode == 0, times))
        if not was_killed:
            break
    assert outcomes == {(True, 1), (False, 0), (False, 1)}
    assert_clean(vault)


def test_a_call_outlives_the_server(fresh, vault, start, monkeypatch):
    server = fresh.use(monkeypatch).server()
    command = start(vault, "write", "a")
    wait_until(lambda: any(worker.cwd() == str(vault.root) for worker in fresh.workers()))
    workers = fresh.workers()
    server.kill()
    command.communicate(b"text")
    assert (command.returncode, vault.read("a").content) == (0, "text\n")
    wait_until(lambda: all(map(has_ended, workers)))
