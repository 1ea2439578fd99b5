"""Real git and the real command, as a test runs them."""

import json
import os
import re
import subprocess
import sys
import threading
from pathlib import Path
from tempfile import TemporaryFile

import pytest

from gitmem import GitmemError


def _folder(place):
    return str(place if isinstance(place, str | Path) else place.root)


def git(place, *arguments, check=True, input=None, env=None):
    """What git prints in a vault or a folder, less the last line end."""
    done = subprocess.run(
        ["git", "-C", _folder(place), *map(str, arguments)],
        capture_output=True,
        input=(input or "").encode(),  # In text mode, Windows would send CRLF.
        env={**os.environ, **(env or {})},
    )
    assert done.returncode == 0 or not check, done.stderr.decode(errors="replace")
    return re.sub("\r\n?", "\n", done.stdout.decode()).removesuffix("\n")


def gitmem(place, *arguments, input=b"", env=None, code=0, process=False):
    """Run the command in a vault or a folder, and check its exit code. Output is bytes.

    It runs in the test's process, which is twenty times as quick, unless `process` is set or the call needs its own.
    """
    words = [*map(str, arguments)]
    data = input.encode() if isinstance(input, str) else input
    environment = {**os.environ, **{name: str(value) for name, value in (env or {}).items()}}
    if process or _needs_a_process(words, env or {}):
        command = [sys.executable, "-m", "gitmem", *words]
        done = subprocess.run(
            command, cwd=_folder(place), input=data, capture_output=True, env=environment, timeout=120
        )
    else:
        done = _in_this_process(words, _folder(place), data, environment)
    assert b"Traceback" not in done.stderr and b"Unexpected failure" not in done.stdout + done.stderr, done
    assert code is None or done.returncode == code, done
    return done


def _needs_a_process(words, env):
    return (
        sys.platform != "linux"
        or os.environ.get("GITMEM_RESIDENT") != "0"
        or threading.current_thread() is not threading.main_thread()
        or any(name.startswith(("PYTHON", "LC_", "HF_")) for name in env)
        or "mcp" in words
    )


def _in_this_process(words, folder, data, environment):
    from gitmem.daemon.caller import Caller, run_as

    os.umask(umask := os.umask(0))
    with TemporaryFile() as stdin, TemporaryFile() as stdout, TemporaryFile() as stderr:
        os.pwrite(stdin.fileno(), data, 0)
        code = run_as(Caller(words, environment, umask, folder, [file.fileno() for file in (stdin, stdout, stderr)]))
        stdout.seek(0)
        stderr.seek(0)
        return subprocess.CompletedProcess(words, code, stdout.read(), stderr.read())


def gitmem_json(place, *arguments, **options):
    return json.loads(gitmem(place, "--json", *arguments, **options).stdout)


def put(vault, path, content):
    """Save a file as a person's editor would."""
    file = Path(_folder(vault), path)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def commit_by_hand(vault, files, *options):
    """Save files, None removing one, and commit everything with plain git."""
    for path, content in files.items():
        if content is None:
            Path(_folder(vault), path).unlink()
        else:
            put(vault, path, content)
    git(vault, "add", "-A")
    git(vault, "commit", "--no-verify", "--allow-empty", "-qm", "By hand", *options)
    return git(vault, "rev-parse", "HEAD")


def refusal(code, call, *arguments, **options):
    """The error of a call that must be refused with this code, and with a hint."""
    with pytest.raises(GitmemError) as caught:
        call(*arguments, **options)
    assert caught.value.code == code, caught.value.message
    assert caught.value.hint
    return caught.value


def assert_clean(vault):
    assert git(vault, "status", "--porcelain") == ""
    git(vault, "fsck", "--strict")
