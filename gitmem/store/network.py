"""Runs git against a remote. It never hangs, never prompts without a terminal, and never repeats a URL's password."""

import os
import re
import signal
import subprocess
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from gitmem.client.terminal import at_terminal
from gitmem.errors import GitmemError
from gitmem.store.program import git_environment
from gitmem.values import Progress, no_progress

SILENCE_SECONDS = 30.0

_POLL_SECONDS = 0.25
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
# libgit2 cannot open the reftable format, which the user's settings may ask of a new clone.
_PLAIN_REFS = {"GIT_DEFAULT_REF_FORMAT": "files"}
_SIGN_IN = re.compile(
    r"Authentication failed|could not read (Username|Password)|Permission denied \(|Host key verification"
    r"|Access denied|returned error: 40[13]"
)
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
    """At a terminal, a server that wants a password gets a second run, in which git may ask for it."""
    command = ["git", "-C", str(folder), *arguments]
    try:
        reply = _unattended(command, deadline)
        if not reply.ok and deadline.at is None and _SIGN_IN.search(reply.said) and os.isatty(0) and os.isatty(2):
            done = at_terminal(subprocess.run, command, capture_output=True, env=git_environment(_PLAIN_REFS))
            return _reply(done.returncode, done.stdout, done.stderr)
    except FileNotFoundError:
        raise GitmemError("io", "The git program was not found.", "Install git and put it on PATH.") from None
    return reply


def unreachable(reply: Reply) -> GitmemError:
    if _SIGN_IN.search(reply.said):
        hint = "Mend the SSH key or credential helper until `git ls-remote` works for that address, then try again."
        return GitmemError("remote", f"The remote did not accept the credentials. Git says: {reply.said}", hint)
    hint = "Check the network and the address (git remote -v), then try again. All local work is kept."
    return GitmemError("remote", f"The remote could not be reached or read. Git says: {reply.said}", hint)


def without_credentials(text: str) -> str:
    return re.sub(r"(://[^\s?]*)\?[^\s']*", r"\1", re.sub(r"://\S*@", "://", text))


def _unattended(command: list[str], deadline: Deadline) -> Reply:
    # In a session of its own, ssh finds no terminal to prompt on, and one signal reaches every child.
    process = subprocess.Popen(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=git_environment(_NO_PROMPTS | _PLAIN_REFS),
        start_new_session=True,
    )
    with process:
        try:
            printed, said = _listen(process, deadline)
        except BaseException:
            _end(process)
            raise
    deadline.progress(_WAITING, 1, 1)
    return _reply(process.returncode, printed, said)


def _listen(process: "subprocess.Popen[bytes]", deadline: Deadline) -> tuple[bytes, bytes]:
    heard, since = (b"", b""), time.monotonic()
    while (left := deadline.left(since + SILENCE_SECONDS - time.monotonic())) > 0:
        ended = process.poll() is not None
        try:
            return process.communicate(timeout=min(left, _POLL_SECONDS))
        except subprocess.TimeoutExpired as waited:
            if (so_far := (waited.stdout or b"", waited.stderr or b"")) != heard:
                heard, since = so_far, time.monotonic()
        deadline.progress(*_latest_count(heard[1]))
        if ended:  # A shared ssh connection or a credential cache outlives git, and holds its pipes.
            return heard
    why = f"said nothing for {SILENCE_SECONDS:g} seconds" if deadline.at is None else "did not finish in time"
    hint = "Check the network, then try again; to wait longer, pass --timeout SECONDS."
    raise GitmemError("remote", f"The remote {why}. All local work is kept.", hint, timed_out=True)


def _latest_count(said: bytes) -> tuple[str, int, int]:
    """From git's own progress, such as `Receiving objects:  45% (450/1000)`."""
    counts = _COUNT.findall(said[-1000:])
    return (counts[-1][0].decode(), int(counts[-1][1]), int(counts[-1][2])) if counts else (_WAITING, 0, 0)


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Ask first, so that git removes its lock files."""
    if os.name == "nt":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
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
