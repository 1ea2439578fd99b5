"""Has the resident process run a command, with this process's folder, environment, streams and signals."""

import _socket
import os
import sys

from gitmem.client import wire
from gitmem.client.address import identity, socket_folder, socket_name
from gitmem.client.confinement import is_alike, open_proof

_READY_SECONDS = 1.0
# These names mean another file in another process.
_OWN_FILES = ("/dev/fd/", "/proc/self/", "/dev/tty")
_LOST = "The resident process ended before it answered, so a change may or may not have been committed."
_LOST_HINT = "See `gitmem log` before you repeat a change."


def connect(name: str) -> _socket.socket:
    connection = _socket.socket(_socket.AF_UNIX)
    try:
        connection.settimeout(_READY_SECONDS)
        connection.connect(os.path.join(socket_folder(), name))
    except OSError:
        connection.close()
        raise
    return connection


def call_resident(arguments: list[str]) -> int | None:
    """The command's exit code, or None if no part of it was run."""
    if None in (sys.stdin, sys.stdout, sys.stderr) or any(name in word for word in arguments for name in _OWN_FILES):
        return None
    try:
        connection = connect(socket_name())
    except OSError:
        return None
    try:
        interrupts = _send_call(connection, arguments)
    except (OSError, ValueError):
        connection.close()
        return None
    return _wait(connection, interrupts, arguments)


def _send_call(connection: _socket.socket, arguments: list[str]) -> int:
    """Returns the pipe that carries Ctrl-C."""
    wire.send(connection, wire.HELLO, connection.fileno())
    _, (its_identity, *its_end), proofs = wire.receive(connection)
    if its_identity != identity() or len(proofs) != 1 or not is_alike(connection, proofs[0]):
        raise PermissionError("The resident process is not like this one.")
    connection.settimeout(None)
    os.umask(umask := os.umask(0))
    # The kernel interrupts the call when the first pipe is written to, and kills it when this process's end of the
    # second closes. So the call ends as this process would have, even by `kill -9`.
    (interrupted, interrupts), (killed, _) = os.pipe(), os.pipe()
    files = (open_proof(*its_end), os.open(".", os.O_PATH), interrupted, killed)
    call = (arguments, dict(os.environ), umask, _has_terminal())
    wire.send(connection, wire.CALL, call, (*files, 0, 1, 2))
    wire.close_all((*files, *proofs))
    return interrupts


def _wait(connection: _socket.socket, interrupts: int, arguments: list[str]) -> int | None:
    has_started = False
    while True:
        try:
            kind, value, _ = wire.receive(connection)
            if kind == wire.EXIT:
                return int(value)
            has_started = True
            if kind == wire.RUN:
                wire.send(connection, wire.RAN, _run_here(value))
        except KeyboardInterrupt:
            if not has_started:
                raise
            os.write(interrupts, b"!")
        except OSError:
            return _report_lost(arguments) if has_started else None


def _run_here(work: bytes) -> bytes:
    import pickle

    try:
        return pickle.dumps((pickle.loads(work)(), None))
    except BaseException as error:  # Ctrl-C too: the command decides what it means.
        return pickle.dumps((None, error))


def _has_terminal() -> bool:
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY | os.O_NONBLOCK))
    except OSError:
        return False
    return True


def _report_lost(arguments: list[str]) -> int:
    if arguments[:1] == ["agent-hook"]:  # A hook never fails its host's turn.
        return 0
    import json

    from gitmem.errors import GitmemError

    error = GitmemError("io", _LOST, _LOST_HINT)
    if "--json" in arguments:
        print(json.dumps(error.to_json()))
    else:
        print(f"error ({error.code}): {error.message}\nhint: {error.hint}", file=sys.stderr)
    return error.exit_code
