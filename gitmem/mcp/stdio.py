"""Serves one client on standard input and output, until it has left and all that it asked for is answered."""

import gc
import json
import os
import signal
import threading
from contextlib import closing, suppress
from queue import SimpleQueue
from typing import Any, BinaryIO

from gitmem.errors import GitmemError
from gitmem.mcp.fitting import as_text
from gitmem.mcp.server import Server
from gitmem.mcp.vaults import ServedVaults
from gitmem.store.startup import load_pygit2_for_local_use


def plain_server(options: list[str]) -> Server | None:
    """The server for the options that hosts usually give. Other options, and mistakes, are left to the full parser."""
    match [word for word in options if word not in ("--compact", "--read-only")]:
        case [] | ["-C", _] as place:
            with suppress(GitmemError):
                vaults = ServedVaults(*place[1:])
                return Server(vaults, read_only="--read-only" in options, compact="--compact" in options)
    return None


def serve(server: Server) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A write that it cuts short is recovered.
    with closing(server.vaults), suppress(BrokenPipeError):  # The client has gone, which is how every server ends.
        _Connection(server, *_take_standard_streams()).run()


def _take_standard_streams() -> tuple[BinaryIO, int]:
    """Moves the protocol to descriptors of its own, so that no print and no child process can disturb it."""
    incoming, outgoing = os.dup(0), os.dup(1)
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    return open(incoming, "rb"), outgoing


class _Connection:
    """JSON-RPC, one message on each line. Requests take turns in the order they came.

    A second thread reads them and answers the greetings, pings and cancellations. So those wait neither for the imports
    at the start nor for a call.
    """

    def __init__(self, server: Server, incoming: BinaryIO, outgoing: int) -> None:
        self._server = server
        self._incoming = incoming
        self._outgoing = outgoing
        self._sending = threading.Lock()
        self._requests = SimpleQueue[dict[str, Any] | None]()
        self._is_cancelled: dict[str | int, bool] = {}
        """For each request that is waiting for its turn."""

    def run(self) -> None:
        threading.Thread(target=self._read, daemon=True).start()
        load_pygit2_for_local_use()
        _ = self._server.dispatcher
        gc.freeze()  # The modules stay for good, and looking through them for garbage takes 35 ms.
        while request := self._requests.get():
            if not self._is_cancelled.pop(request["id"], False):
                self._send(self._server.answer(request))

    def _read(self) -> None:
        try:
            with suppress(OSError):
                for line in self._incoming:
                    with suppress(ValueError, RecursionError):  # With no id, there is nobody to tell.
                        self._take(json.loads(line.decode("utf-8-sig", "replace")))
        finally:
            self._requests.put(None)

    def _take(self, message: Any) -> None:
        match message:
            case {"method": str(method), "id": str() | int()} if self._server.can_answer_at_once(method):
                self._send(self._server.answer(message))
            case {"method": str(), "id": str() | int() as number}:
                self._is_cancelled[number] = False
                self._requests.put(message)
            case {"method": "notifications/cancelled", "params": {"requestId": str() | int() as number}}:
                if number in self._is_cancelled:
                    self._is_cancelled[number] = True
            case {"method": _, "id": _} | [_, *_]:  # Silence would leave the client waiting.
                self._send({"jsonrpc": "2.0", "id": None, "error": {"code": -32600, "message": "Invalid request"}})

    def _send(self, message: dict[str, Any]) -> None:
        data = memoryview(as_text(message).encode() + b"\n")
        with self._sending:
            while data:
                data = data[os.write(self._outgoing, data) :]
