"""The resident process serves only callers that are confined as it is. The others run their commands themselves."""

import ctypes
import os
import resource
import socket
import subprocess
from contextlib import closing

import pytest

from gitmem.client import wire
from gitmem.client.address import identity, socket_folder, socket_name
from gitmem.client.call import connect
from gitmem.client.confinement import open_proof
from tests.running import git
from tests.support.resident import was_served

LIBC = ctypes.CDLL(None)


def no_new_privileges():
    assert LIBC.prctl(38, 1, 0, 0, 0) == 0


def landlock():
    """Forbid making block devices. An administrator can do that with no trace under /proc."""
    rules = LIBC.syscall(444, ctypes.byref(ctypes.c_uint64(1 << 11)), 8, 0)
    if LIBC.syscall(446, rules, 0) != 0:
        no_new_privileges()
        assert LIBC.syscall(446, rules, 0) == 0


def own_network():
    assert LIBC.unshare(0x40000000) == 0


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**30, 2**30))


def lower_priority():
    assert os.nice(0) < os.nice(1)


@pytest.fixture(params=[no_new_privileges, landlock, own_network, small_files, lower_priority])
def confine(request):
    try:
        subprocess.run(["true"], preexec_fn=request.param)
    except subprocess.SubprocessError:
        pytest.skip("This system does not let a process confine itself so.")
    return request.param


def call_unchecked(name, vault, proof_of=open_proof):
    """Ask for a write as a client that checks nothing would, and say whether it was started."""
    with closing(connect(name)) as connection, open(os.devnull, "r+") as null:
        connection.settimeout(60)
        wire.send(connection, wire.HELLO, connection.fileno())
        _, (_, *its_end), _ = wire.receive(connection)
        files = (proof_of(*its_end), os.open(vault.root, os.O_PATH), os.pipe()[0], os.pipe()[0])
        call = (["write", "a", "--content", "text"], dict(os.environ), 0o022, False)
        wire.send(connection, wire.CALL, call, (*files, *[null.fileno()] * 3))
        try:
            return [wire.receive(connection)[0] for _ in range(2)] == [wire.STARTED, wire.EXIT]
        except ConnectionResetError:
            return False


def test_a_confined_caller_runs_its_command_itself(resident, vault, confine):
    assert was_served(vault, "log", "--help")
    assert not was_served(vault, "log", "--help", preexec_fn=confine)


def test_the_resident_process_declines_a_confined_caller_that_calls_all_the_same(resident, vault, confine):
    def best_proof(worker, number):
        try:
            return open_proof(worker, number)
        except PermissionError:
            return os.open(f"/proc/{worker}/fd/{number}", os.O_PATH | os.O_NOFOLLOW)

    name = socket_name()
    if not (child := os.fork()):
        try:
            confine()
            os._exit(3 if call_unchecked(name, vault, best_proof) else 0)
        finally:
            os._exit(1)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 0
    assert git(vault, "log", "--format=%s", "--", "a.md") == ""


def test_a_call_needs_the_right_proof(resident, vault):
    assert not call_unchecked(socket_name(), vault, lambda worker, number: open_proof(worker, 0))
    assert call_unchecked(socket_name(), vault)
    assert vault.read("a").content == "text\n"


def test_a_caller_tells_nothing_to_a_listener_that_gives_a_wrong_proof(fresh, vault, start):
    os.mkdir(fresh.folder / f"gitmem-{os.geteuid()}", 0o700)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(os.path.join(socket_folder(), socket_name()))
        listener.listen()
        command = start(vault, "status")
        with listener.accept()[0] as connection:
            wire.receive(connection)
            wire.send(connection, wire.READY, (identity(), os.getpid(), connection.fileno()), (connection.fileno(),))
            assert connection.recv(1) == b""
        assert command.wait() == 0


def test_a_socket_folder_that_others_can_enter_is_not_used(fresh, vault):
    (folder := fresh.folder / f"gitmem-{os.geteuid()}").mkdir()
    folder.chmod(0o755)
    assert not was_served(vault)
    assert not list(folder.iterdir())
