"""The socket, which is on loopback only, and the server that answers on it."""

import errno
import socket
from contextlib import suppress
from typing import TYPE_CHECKING

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    import uvicorn

HOST = "127.0.0.1"
USUAL_PORT = 7411


def listen(port: int | None) -> socket.socket:
    """Opens the listening socket. Without a port it takes the usual one, or any free one if that is in use."""
    if port is None:
        with suppress(OSError):
            return socket.create_server((HOST, USUAL_PORT))
    any_port = f"For any free port: {command('web', '--port', '0')}"
    if not 0 <= (port or 0) <= 65535:
        raise GitmemError("usage", f"--port takes a number from 0 to 65535, not {port}.", any_port)
    try:
        return socket.create_server((HOST, port or 0))
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise GitmemError("busy", f"Port {port} is taken by another program.", any_port) from None
        raise GitmemError("io", f"Port {port} cannot be used: {error.strerror}.", any_port) from None


def server_for(workspace: Workspace) -> "uvicorn.Server":
    """The uvicorn server for a vault. Its libraries are imported here, so that the address is printed first."""
    import uvicorn

    from gitmem.web.app import make_app

    config = uvicorn.Config(
        make_app(workspace),
        log_config=None,
        log_level="critical",
        lifespan="on",
        ws="none",
        proxy_headers=False,
        server_header=False,
        timeout_graceful_shutdown=2,
    )
    return uvicorn.Server(config)
