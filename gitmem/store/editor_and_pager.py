"""Runs the editor and the pager that the person has set for git, as git would run them."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

from gitmem.client.terminal import at_terminal
from gitmem.errors import GitmemError
from gitmem.store.program import executable, run_git

_PAGER_DEFAULTS = {"LESS": "FRX", "LV": "-c"}  # Git's own: keep colours, and leave the text on the screen.
_NOT_STARTED = (126, 127)  # what a shell exits with when it cannot run the program


def run_editor(folder: Path, file: Path) -> int:
    """Wait for the editor, and give its exit status. `folder` is a repository whose config may name it."""
    if not (editor := _variable(folder, "GIT_EDITOR")):
        raise GitmemError("usage", "Git has no editor to open.", "Name one: git config --global core.editor nano")
    return int(at_terminal(_wait_for, [_shell(folder), "-c", f'{editor} "$@"', editor, str(file)], None, {}))


def run_pager(folder: Path, text: str) -> bool:
    """Shows text in git's pager. Returns False if there is none, and the text is still to be printed."""
    pager = _variable(folder, "GIT_PAGER")
    if pager in ("", "cat") or (pager.isalpha() and os.name != "nt" and not shutil.which(pager)):
        return False
    data = text.encode(errors="backslashreplace")
    return at_terminal(_wait_for, [_shell(folder), "-c", pager], data, _PAGER_DEFAULTS) not in _NOT_STARTED


def _wait_for(words: list[str], data: bytes | None, defaults: dict[str, str]) -> int:
    """Runs a program and leaves Ctrl-C to it: `less` stops a search at it, and an editor must not lose its text."""
    before = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        command = [executable(words[0]), *words[1:]]
        return subprocess.run(command, input=data, env=defaults | dict(os.environ)).returncode
    except OSError:
        return _NOT_STARTED[1]
    finally:
        signal.signal(signal.SIGINT, before)


def _shell(folder: Path) -> str:
    """The shell to run an editor or a pager in. Git for Windows brings its own, which is not on PATH."""
    return (os.name == "nt" and _variable(folder, "GIT_SHELL_PATH")) or "sh"


def _variable(folder: Path, name: str) -> str:
    try:
        return os.fsdecode(run_git(folder, "var", name)).strip()
    except GitmemError:
        return ""
