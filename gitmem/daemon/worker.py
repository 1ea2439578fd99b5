"""Runs one call at a time, and keeps vaults open between calls. `client/wire.py` describes a call's messages."""

import fcntl
import gc
import os
import pickle
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from gitmem.cli.command_line import needs_own_process
from gitmem.client import terminal, wire
from gitmem.client.address import identity
from gitmem.client.confinement import is_alike, open_proof, peer_of
from gitmem.daemon.caller import Caller, run_as
from gitmem.vaults import kept

_CALL_SECONDS = 5.0
_INTERRUPTED = 130


def work(channel: socket.socket) -> None:
    """Take calls from the server, until it hangs up or a call leaves this process unfit for another."""
    os.setpgid(0, 0)  # Ctrl-C reaches the programs that a command starts, as it would at a terminal.
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(50_000)
    vaults = kept.keep_vaults_open()
    is_fit = True
    while is_fit:
        _, _, (file,) = wire.receive(channel)
        with socket.socket(fileno=file) as connection:
            code = _answer(connection)
            vaults.take_all_back()
            # A thread that is left over could read or write the next caller's streams.
            is_fit = code != _INTERRUPTED and threading.active_count() == 1
            # The server hears first, so that the caller's next command finds this worker free.
            with suppress(OSError):
                wire.send(channel, wire.EXIT, vaults.roots()) if is_fit else channel.close()
            if code is not None:
                with suppress(OSError):
                    wire.send(connection, wire.EXIT, code)


def _answer(connection: socket.socket) -> int | None:
    """The exit code of the connection's call, or None if it was declined."""
    files: list[int] = []
    try:
        try:
            peer = peer_of(connection)
            connection.settimeout(_CALL_SECONDS)
            files.append(open_proof(peer, wire.receive(connection)[1]))
            wire.send(connection, wire.READY, (identity(), os.getpid(), connection.fileno()), tuple(files))
            _, (arguments, environment, umask, has_terminal), given = wire.receive(connection)
            files += given
            proof, folder, interrupted, killed, *streams = given
            if not is_alike(connection, proof) or needs_own_process(arguments):
                return None
            connection.settimeout(None)
        except (OSError, ValueError):
            return None
        terminal.caller = peer
        terminal.hand_back = partial(_hand_back, connection, threading.Lock()) if has_terminal else None
        with _signalled(killed, os.getpid(), signal.SIGKILL), _signalled(interrupted, -os.getpid(), signal.SIGINT):
            wire.send(connection, wire.STARTED)
            return run_as(Caller(arguments, environment, umask, folder, streams))
    except KeyboardInterrupt:
        return _INTERRUPTED
    finally:
        wire.close_all(files)


@contextmanager
def _signalled(pipe: int, target: int, sent: signal.Signals) -> Iterator[None]:
    """Have the kernel send a signal to a process or a group when the pipe's other end writes or closes."""
    fcntl.fcntl(pipe, fcntl.F_SETOWN, target)
    fcntl.fcntl(pipe, fcntl.F_SETSIG, sent)
    fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_ASYNC)
    try:
        yield
    finally:
        fcntl.fcntl(pipe, fcntl.F_SETFL, 0)


def _hand_back(
    connection: socket.socket, turn: threading.Lock, function: Callable[..., Any], *arguments: Any, **options: Any
) -> Any:
    with turn:
        wire.send(connection, wire.RUN, pickle.dumps(partial(function, *arguments, **options)))
        result, error = pickle.loads(wire.receive(connection)[1])
    if error:
        raise error
    return result
