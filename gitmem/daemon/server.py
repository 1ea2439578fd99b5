"""Accepts calls and hands each to a worker, so that no call waits for another. It opens no vault and starts no thread,
which keeps it safe to fork."""

import os
import select
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

from gitmem.client import wire
from gitmem.client.address import STARTING, socket_name
from gitmem.daemon.code import Code
from gitmem.daemon.worker import work
from gitmem.discovery.roots import is_vault

IDLE_SECONDS = 600.0
_CHECK_SECONDS = 1.0
# Each kind of caller has its own resident process, and on a desktop each terminal may be a kind.
_MOST_RESIDENTS = 4


def serve(listener: socket.socket, vaults: list[str]) -> None:
    """Listen on a socket that the first caller bound, until there is a reason to leave."""
    path = Path(listener.getsockname().removesuffix(STARTING))
    if path.name != socket_name():  # The caller found gitmem in a place where this process does not look.
        return
    code = Code()
    code.load()
    listener.listen(socket.SOMAXCONN)
    os.rename(listener.getsockname(), path)
    _make_room(path.parent)
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    Listener(listener, path, code, set(vaults)).run()


def _make_room(folder: Path) -> None:
    """Remove the sockets that were used longest ago. Their processes then leave."""
    with suppress(OSError):
        for path in sorted(folder.iterdir(), key=os.path.getmtime)[:-_MOST_RESIDENTS]:
            path.unlink()


class Listener:
    """The listening socket and the workers. A worker leaves when its channel closes and it has no call to finish."""

    def __init__(self, listener: socket.socket, path: Path, code: Code, vaults: set[str]) -> None:
        self._listener = listener
        self._path = path
        self._socket_file = path.stat()
        self._code = code
        self._vaults = vaults
        self._channels: list[socket.socket] = []
        """One for each worker, oldest first. The oldest is preferred, since it has the most vaults open."""
        self._busy: set[socket.socket] = set()
        self._last_call = time.monotonic()

    def run(self) -> None:
        while True:
            ready, _, _ = select.select([*self._channels, self._listener], [], [], _CHECK_SECONDS)
            for channel in set(ready) - {self._listener}:
                self._hear_from(channel)
            if not self._is_reachable() or (self._listener in ready and self._code.has_changed()):
                break
            if self._listener in ready:
                self._hand_over(self._listener.accept()[0])
            elif not ready:
                if self._is_needless():
                    break
                for spare in self._idle()[1:]:
                    self._dismiss(spare)
        if self._is_reachable():
            self._path.unlink()

    def _is_reachable(self) -> bool:
        try:
            return os.path.samestat(self._path.stat(), self._socket_file)
        except OSError:
            return False

    def _is_needless(self) -> bool:
        if self._busy:
            return False
        self._vaults = {root for root in self._vaults if is_vault(Path(root))}
        return not self._vaults or time.monotonic() - self._last_call > IDLE_SECONDS or self._code.has_changed()

    def _idle(self) -> list[socket.socket]:
        return [channel for channel in self._channels if channel not in self._busy]

    def _hand_over(self, connection: socket.socket) -> None:
        with connection, suppress(OSError):  # After a hang-up, the caller runs the command itself.
            channel = next(iter(self._idle()), None) or self._fork(connection)
            wire.send(channel, wire.CALL, files=(connection.fileno(),))
            self._busy.add(channel)
            os.utime(self._path)

    def _hear_from(self, channel: socket.socket) -> None:
        """A worker names the vaults that it has open when it finishes a call, and hangs up when it leaves."""
        self._busy.discard(channel)
        self._last_call = time.monotonic()
        try:
            self._vaults.update(wire.receive(channel)[1])
        except OSError:
            self._dismiss(channel)

    def _dismiss(self, channel: socket.socket) -> None:
        self._channels.remove(channel)
        channel.close()

    def _fork(self, connection: socket.socket) -> socket.socket:
        ours, theirs = socket.socketpair()
        with theirs:
            if os.fork() == 0:
                try:
                    for inherited in (ours, connection, self._listener, *self._channels):
                        inherited.close()
                    work(theirs)
                finally:
                    os._exit(0)
        self._channels.append(ours)
        return ours
