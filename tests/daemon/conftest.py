import os
import subprocess
import sys

import pytest

from tests.running import put
from tests.support.resident import Resident

collect_ignore_glob = [] if sys.platform == "linux" else ["test_*.py"]  # Only Linux has a resident process.


@pytest.fixture
def fresh(monkeypatch):
    """A place for resident processes in which none has started yet."""
    with Resident() as place:
        place.allow(monkeypatch)
        yield place


@pytest.fixture
def start():
    """Start the command without waiting for it."""
    started = []

    def begin(vault, *arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "gitmem", *arguments]
        started.append(subprocess.Popen(command, cwd=vault.root, **pipes | options))
        return started[-1]

    yield begin
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def on_start(tmp_path, monkeypatch):
    """Have every Python process run some code as it starts."""

    def install(code):
        file = put(tmp_path, "startup/sitecustomize.py", code)
        paths = filter(None, [str(file.parent), os.environ.get("PYTHONPATH")])
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join(paths))
        return file.parent

    return install
