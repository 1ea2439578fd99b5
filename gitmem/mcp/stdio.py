"""Serves one client on standard input and output, until it has left and all that it asked for is answered."""

import signal
from typing import Any

import anyio
from anyio.abc import ObjectSendStream
from mcp import types
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from gitmem.mcp.dispatch import Dispatcher
from gitmem.mcp.server import build_server

_LONGEST_SILENCE = 60  # seconds to wait for the next answer, once the input has ended


def serve(dispatcher: Dispatcher) -> None:
    # Or Ctrl-C would wait for the thread that reads the input. A write that it cuts short is recovered.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        anyio.run(_serve, dispatcher)
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # The client has gone, which is how every server ends.
    finally:
        dispatcher.vaults.close()


class _Unanswered:
    """At the end of its input the SDK reports running calls as failed, though a write among them is committed."""

    def __init__(self) -> None:
        self._requests: set[Any] = set()
        self._answered = anyio.Event()

    async def pass_requests(self, source: Any, sink: ObjectSendStream[SessionMessage | Exception]) -> None:
        async with source, sink:
            async for item in source:
                message = getattr(item, "message", None)
                if isinstance(message, types.JSONRPCRequest) and message.method != "subscriptions/listen":
                    self._requests.add(message.id)
                elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
                    cancelled = (message.params or {}).get("requestId")
                    self._requests = {request for request in self._requests if request != cancelled}
                await sink.send(item)
            while self._requests:
                self._answered = anyio.Event()
                with anyio.move_on_after(_LONGEST_SILENCE) as wait:
                    await self._answered.wait()
                if wait.cancelled_caught:
                    return

    async def pass_answers(self, source: Any, sink: Any) -> None:
        async with source, sink:
            async for item in source:
                await sink.send(item)
                if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                    self._requests.discard(item.message.id)
                    self._answered.set()


async def _serve(dispatcher: Dispatcher) -> None:
    server, unanswered = build_server(dispatcher), _Unanswered()
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    answers, from_server = anyio.create_memory_object_stream[SessionMessage]()
    async with stdio_server() as (stdin, stdout), anyio.create_task_group() as tasks:
        tasks.start_soon(unanswered.pass_requests, stdin, to_server)
        tasks.start_soon(unanswered.pass_answers, from_server, stdout)
        await server.run(requests, answers, server.create_initialization_options())
