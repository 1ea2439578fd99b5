"""A resident process with a socket folder of its own, so that no test meets the developer's."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from gitmem import Vault
from tests.running import gitmem


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.02)
    return found


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


class Resident:
    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="gm"))  # A socket's path holds about 100 bytes.
        self.vault = self.folder / "vault"
        """It keeps the process from leaving between tests."""
        return self

    def __exit__(self, *_):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        shutil.rmtree(self.folder)

    def allow(self, monkeypatch):
        """Let the test's commands start and use a resident process."""
        from gitmem.client.address import why_not_used

        monkeypatch.setenv("XDG_RUNTIME_DIR", str(self.folder))
        monkeypatch.delenv("GITMEM_RESIDENT", raising=False)
        monkeypatch.delenv("CI", raising=False)
        if reason := why_not_used():
            pytest.skip(f"There is no resident process here: {reason}.")

    def use(self, monkeypatch):
        self.allow(monkeypatch)
        if not self.server():
            if not self.vault.exists():
                Vault.init(self.vault).close()
            gitmem(self.vault, "status")
            wait_until(self.server)
        return self

    def server(self):
        """The process that listens for callers like this one, or None."""
        from gitmem.client.address import socket_name
        from gitmem.client.control import running

        process = running().get(socket_name())
        return process and psutil.Process(process)

    def workers(self):
        return [worker for worker in self.server().children() if not has_ended(worker)]

    def processes(self):
        """Every process that holds a socket in this folder, and their workers."""
        inside = (found for found in psutil.net_connections("unix") if found.laddr.startswith(f"{self.folder}/"))
        servers = [psutil.Process(process) for process in {found.pid for found in inside} - {None, os.getpid()}]
        return [*servers, *(worker for server in servers for worker in server.children())]


def was_served(vault, *arguments, env=None, **options):
    """Run a command that must succeed, and say whether a resident process ran it. Only then is pygit2 not imported."""
    command = [sys.executable, "-X", "importtime", "-m", "gitmem", *(arguments or ["status"])]
    environment = {**os.environ, **(env or {})}
    done = subprocess.run(command, cwd=vault.root, env=environment, capture_output=True, input=b"", **options)
    timings, said = [], []
    for line in done.stderr.splitlines():
        (timings if line.startswith(b"import time:") else said).append(line)
    assert (done.returncode, said) == (0, [])
    return not any(b" pygit2" in line for line in timings)
