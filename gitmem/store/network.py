"""Runs git against a remote. It never hangs, never prompts without a terminal, and never repeats a URL's password."""

import mmap
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

from gitmem.client.terminal import at_terminal, is_terminal
from gitmem.errors import GitmemError
from gitmem.store.formats import sha256_remote
from gitmem.store.program import apart, executable, git_environment
from gitmem.values import Progress, no_progress

SILENCE_SECONDS = 30.0

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.001, 0.1
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
# libgit2 cannot open the reftable format, which the user's settings may ask of a new clone.
_PLAIN_REFS = {"GIT_DEFAULT_REF_FORMAT": "files"}
_SIGN_IN = re.compile(
    r"Authentication failed|could not read (Username|Password)|Permission denied \(|Host key verification"
    r"|Access denied|returned error: 40[13]"
)
_DISK_FULL = re.compile(r"(?m)^(?!remote:).*(No space left on device|quota exceeded)")
_OTHER_IDS = re.compile(r"mismatched algorithms|does not support this repository's hash algorithm")
_PROGRESS = re.compile(r"(remote: )?([A-Z][a-z ]+(objects|deltas|files|content): |Total \d|Delta compr)|hint: |Cloning")
_COUNT = re.compile(rb"([A-Z][a-z ]+): +\d+% \((\d{1,12})/(\d{1,12})\)")
_WAITING = "Waiting for the remote"


class Reply(NamedTuple):
    ok: bool
    printed: str
    said: str
    """Git's own messages, without progress or credentials."""


@dataclass(frozen=True)
class Deadline:
    """When a network command must be over. With no time set, git may take long, but it must not fall silent."""

    at: float | None = None
    progress: Progress = no_progress
    """Told how far git has come, while the command is waited for."""

    @classmethod
    def of(cls, seconds: float | None, progress: Progress = no_progress) -> "Deadline":
        if seconds is not None and not seconds > 0:
            raise GitmemError("usage", "--timeout must be more than 0.", "Give it in seconds, such as --timeout 10.")
        return cls(None if seconds is None else time.monotonic() + seconds, progress)

    def left(self, otherwise: float) -> float:
        return otherwise if self.at is None else max(self.at - time.monotonic(), 0)


def ask_remote(folder: Path, deadline: Deadline, *arguments: str) -> Reply:
    """Runs a git command against a remote.

    If the server wants a password at a terminal, git is run again to ask for it.
    """
    try:
        command = [executable("git"), "-C", str(folder), *arguments]
        reply = _unattended(command, deadline)
        wants_password = not reply.ok and _SIGN_IN.search(reply.said)
        if wants_password and deadline.at is None and is_terminal(sys.stdin) and is_terminal(sys.stderr):
            done = at_terminal(subprocess.run, command, capture_output=True, env=git_environment(_PLAIN_REFS))
            return _reply(done.returncode, done.stdout, done.stderr)
    except FileNotFoundError:
        raise GitmemError("io", "The git program was not found.", "Install git and put it on PATH.") from None
    if not reply.ok and _OTHER_IDS.search(reply.said):
        raise sha256_remote()
    return reply


def unreachable(reply: Reply) -> GitmemError:
    if _DISK_FULL.search(reply.said):
        return GitmemError("io", f"The disk is full. Git says: {reply.said}", "Free some space, then try again.")
    if _SIGN_IN.search(reply.said):
        hint = "Mend the SSH key or credential helper until `git ls-remote` works for that address, then try again."
        return GitmemError("remote", f"The remote did not accept the credentials. Git says: {reply.said}", hint)
    hint = "Check the network and the address, then try again. Nothing here is lost."
    return GitmemError("remote", f"The remote could not be reached or read. Git says: {reply.said}", hint)


def without_credentials(text: str) -> str:
    return re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", re.sub(r"://\S*@", "://", text))


def _unattended(command: list[str], deadline: Deadline) -> Reply:
    """Runs git with no prompts. It prints to files: on Windows a pipe cannot be polled, and ssh may hold one open."""
    with tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as said:
        environment = git_environment(_NO_PROMPTS | _PLAIN_REFS)
        with subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=printed, stderr=said, env=environment, **apart()
        ) as process:
            try:
                _wait(process, printed, said, deadline)
            except BaseException:
                _end(process)
                raise
        deadline.progress(_WAITING, 1, 1)
        return _reply(process.returncode, _so_far(printed), _so_far(said))


def _wait(process: "subprocess.Popen[bytes]", printed: IO[bytes], said: IO[bytes], deadline: Deadline) -> None:
    started = since = time.monotonic()
    heard = 0
    while process.poll() is None:
        now = time.monotonic()
        if (size := sum(os.fstat(file.fileno()).st_size for file in (printed, said))) != heard:
            heard, since = size, now
        if deadline.left(since + SILENCE_SECONDS - now) <= 0:
            why = f"said nothing for {SILENCE_SECONDS:g} seconds" if deadline.at is None else "did not finish in time"
            hint = "Check the network, then try again; to wait longer, pass --timeout SECONDS."
            raise GitmemError("remote", f"The remote {why}. All local work is kept.", hint, timed_out=True)
        deadline.progress(*_latest_count(_so_far(said, last=1000)))
        time.sleep(min(max((now - started) / 20, _SHORTEST_PAUSE), _LONGEST_PAUSE))


def _so_far(file: IO[bytes], last: int = 0) -> bytes:
    """What git has written, or its last bytes. Reading in the usual way would move the position that git writes at."""
    if not (size := os.fstat(file.fileno()).st_size):
        return b""
    with mmap.mmap(file.fileno(), size, access=mmap.ACCESS_READ) as data:
        return data[-last:]


def _latest_count(said: bytes) -> tuple[str, int, int]:
    """The last count in git's own progress, such as `Receiving objects:  45% (450/1000)`."""
    counts = _COUNT.findall(said)
    return (counts[-1][0].decode(), int(counts[-1][1]), int(counts[-1][2])) if counts else (_WAITING, 0, 0)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """End git and its children. Ask first where the system allows, so that git removes its lock files."""
    if sys.platform == "win32":
        with suppress(OSError):
            subprocess.run([executable("taskkill"), "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        process.kill()
        return
    for strength in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, strength)
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=1)


def _reply(code: int, printed: bytes, said: bytes) -> Reply:
    lines = (line.rstrip() for line in re.split(r"[\r\n]", said.decode("utf-8", "replace")))
    kept = "\n".join(line for line in lines if line and not _PROGRESS.match(line))
    return Reply(code == 0, os.fsdecode(printed), without_credentials(kept))
