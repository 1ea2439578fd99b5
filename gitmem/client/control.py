"""Starts, finds and stops this user's resident processes."""

import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterable
from contextlib import closing, suppress

from gitmem.client.address import STARTING, folder_path, socket_folder, socket_name, startup_variables
from gitmem.client.call import connect
from gitmem.client.confinement import peer_of

# A start that took this long has failed. Until then no other is tried.
_START_SECONDS = 30


def start(vaults: Iterable[str]) -> None:
    """Start a resident process for callers like this one, if there is none. Where that is forbidden, do nothing."""
    with suppress(OSError):
        try:
            connect(socket_name()).close()
        except (FileNotFoundError, ConnectionRefusedError):
            _spawn(vaults)


def running() -> dict[str, int]:
    """The process id of each resident process, by its socket's name."""
    if sys.platform != "linux":
        return {}
    found = {}
    with suppress(OSError):
        for name in os.listdir(socket_folder()):
            with suppress(OSError), closing(connect(name)) as connection:
                found[name] = peer_of(connection)
    return found


def stop_all() -> int:
    """Stop every resident process, and count them. Calls that are under way run to their end."""
    found = running()
    for name, process in found.items():
        with suppress(OSError):
            os.unlink(os.path.join(socket_folder(), name))
            if process:  # It is 0 for one in another container, which leaves when it misses its socket.
                os.kill(process, signal.SIGTERM)
    return len(found)


def _spawn(vaults: Iterable[str]) -> None:
    with suppress(FileExistsError):
        os.mkdir(folder_path(), 0o700)
    path = os.path.join(socket_folder(), socket_name() + STARTING)
    with suppress(FileNotFoundError):
        if abs(time.time() - os.stat(path).st_mtime) > _START_SECONDS:
            os.unlink(path)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)  # Of several commands that get here at once, only one succeeds.
        subprocess.Popen(
            [sys.executable, "-PXutf8", "-m", "gitmem.daemon", str(listener.fileno()), *vaults],
            cwd="/",
            env={"HOME": os.path.expanduser("~"), **startup_variables()},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            pass_fds=[listener.fileno()],
            start_new_session=True,
        )
