"""Runs the git program, for what libgit2 skips: filters, signing, the network and packing."""

import os
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from gitmem.client.terminal import at_terminal
from gitmem.errors import GitmemError
from gitmem.hints import command

# A hook inherits these, and they would aim our commands at the repository that ran the hook.
_INHERITED = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
)

# Kept until they have ended, so that a long-lived process collects them with no thread that waits.
_background: list["subprocess.Popen[bytes]"] = []


def executable(name: str) -> str:
    """Windows looks for a program in the current folder first, and in a vault a teammate can put one there."""
    if sys.platform != "win32" or os.path.isabs(name):
        return name
    files = (os.path.join(folder.strip('"'), f"{name}.exe") for folder in os.get_exec_path())
    if found := next((file for file in files if os.path.isabs(file) and os.path.isfile(file)), None):
        return found
    raise FileNotFoundError(name)


def apart() -> dict[str, Any]:
    """Options for a process that has no terminal to prompt on, and that neither Ctrl-C nor a closed window reaches."""
    if sys.platform == "win32":  # With no console at all (DETACHED_PROCESS), each of its children would open a window.
        return {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}
    return {"start_new_session": True}


def start_in_background(words: list[str], folder: Path, environment: Mapping[str, str]) -> None:
    """Start a process that may outlive this one."""
    silent = subprocess.DEVNULL
    _background[:] = [process for process in _background if process.poll() is None]
    _background.append(
        subprocess.Popen(words, cwd=folder, env=environment, stdin=silent, stdout=silent, stderr=silent, **apart())
    )


def git_environment(extra: Mapping[str, str] | None = None) -> dict[str, str]:
    """The user's environment, with messages in English and paths taken as text, not as patterns."""
    kept = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return {**kept, "LC_ALL": "C", "GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0", **(extra or {})}


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes | IO[bytes] = b"",
    env: Mapping[str, str] | None = None,
    timeout: float | None = None,
) -> bytes:
    """Run git in a folder and return what it printed. A failure is an `io` error, with git's words in `stderr`."""
    name = next((word for word in arguments if not word.startswith("-") and "=" not in word), "")
    options: dict[str, Any] = {"capture_output": True, "env": git_environment(env), "timeout": timeout}
    done: subprocess.CompletedProcess[bytes]
    try:
        words = [executable("git"), "-C", str(folder), *arguments]
        if isinstance(stdin, bytes):  # Signing and filters may ask for a passphrase.
            done = at_terminal(subprocess.run, words, input=stdin, **options)
        else:
            done = subprocess.run(words, stdin=stdin, **options)
    except FileNotFoundError:
        raise GitmemError("io", "The git program was not found.", "Install git and put it on PATH.") from None
    except subprocess.TimeoutExpired:
        said = f"no answer in {timeout:g} seconds"
    else:
        if done.returncode == 0:
            return done.stdout
        said = done.stderr.decode("utf-8", "replace").strip()
    raise GitmemError("io", f"git {name} failed: {said}", command("doctor"), stderr=said)


@contextmanager
def git_output(folder: Path, *arguments: str, stdin: IO[bytes]) -> Iterator[IO[bytes]]:
    """What git prints, as a stream, for output that may not fit in memory. It just ends if git fails."""
    words, quiet = [executable("git"), "-C", str(folder), *arguments], subprocess.DEVNULL
    with subprocess.Popen(words, stdin=stdin, stdout=subprocess.PIPE, stderr=quiet, env=git_environment()) as git:
        assert git.stdout
        yield git.stdout
