"""Works out what git does not tell a commit hook: how it will clean up the message, and whether it is amending."""

import os
import re
import subprocess
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from gitmem.client import terminal
from gitmem.store.hooking import without_comments
from gitmem.store.program import executable
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message, Trailer

_SCISSORS = re.compile(rb"^\S+ -{24} >8 -{24}\r?$", re.MULTILINE)
_TAKES_A_VALUE = re.compile(r"-[a-z]*[mFCct]|--(?:message|file|trailer|author)")
_MOST_WRAPPERS = 6


class MessageFile:
    """The file that `commit-msg` is given."""

    def __init__(self, repo: Repository, file: Path) -> None:
        self._repo, self._file = repo, file
        self._edited = os.environ.get("GIT_EDITOR") != ":"
        self._kept = self._cleaned(file.read_bytes())
        self.message = Message.parse(self._kept.decode("utf-8", "replace"))

    @property
    def is_abandoned(self) -> bool:
        """Whether git will abort, as it does on an empty message or an untouched template."""
        if all(line.startswith(b"Signed-off-by: ") for line in self._kept.splitlines() if line.strip()):
            return self._edited or not is_given("--allow-empty-message")
        with suppress(OSError):
            template = self._repo.root / os.path.expanduser(self._repo.settings.get("commit.template"))
            return self._edited and self._cleaned(template.read_bytes()) == self._kept
        return False

    def add(self, block: list[Trailer]) -> None:
        if block:
            lines = Message("-", "", tuple(block)).render().partition("\n\n")[2]
            gap = b"\n" if self.message.trailers else b"\n\n"
            self._file.write_bytes((self._kept or b"Update") + gap + lines.encode())

    def _cleaned(self, text: bytes) -> bytes:
        mode = self._repo.settings.get("commit.cleanup", "default")
        if self._edited:
            text = _SCISSORS.split(text, maxsplit=1)[0]
        if mode == "strip" or (mode == "default" and self._edited):
            text = without_comments(self._repo, text)
        return text.rstrip()


def is_amending() -> bool:
    return is_given("--amend")


def is_given(option: str) -> bool:
    """Whether the git command above this process has an option; False where the system will not say."""
    process, _ = _described(terminal.caller or os.getpid())
    for _ in range(_MOST_WRAPPERS):
        process, words = _described(process)
        if not words:
            return False
        if Path(words[0]).stem == "git":
            options = words[: words.index("--")] if "--" in words else words
            return any(word == option and not _TAKES_A_VALUE.fullmatch(last) for last, word in pairwise(options))
    return False


def _described(process: int) -> tuple[int, list[str]]:
    """The id of a process's parent, and the process's own command line."""
    with suppress(OSError, ValueError, IndexError):
        status, words = (Path(f"/proc/{process}/{name}").read_bytes() for name in ("stat", "cmdline"))
        return int(status.rpartition(b")")[2].split()[1]), os.fsdecode(words).split("\0")
    with suppress(OSError, ValueError):
        listed = subprocess.run([executable("ps"), "-oppid=", "-oargs=", f"-p{process}"], capture_output=True)
        parent, *command = os.fsdecode(listed.stdout).split()
        return int(parent), command
    return 0, []
