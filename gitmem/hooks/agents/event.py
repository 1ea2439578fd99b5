"""What a host tells a hook, read into one shape. Any field may be missing or of another type."""

import json
import os
import re
import select
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from gitmem.host_table import HOSTS, Host
from gitmem.store.gitdir import real_path

_STDIN_SECONDS = 1.0
_MOST_STDIN_BYTES = 32 * 2**20
_BOMS = re.compile(b"\\A(?:\xef\xbb\xbf)+")  # Cursor on Windows sends up to two.
_URI_DRIVE = re.compile(r"/[a-z](:|%3a)/", re.IGNORECASE)
_ADDED_BY_HOOKS = re.compile(r"<hook_context>.*</hook_context>", re.DOTALL)


@dataclass(frozen=True)
class Event:
    """One run of a hook."""

    host: Host
    """The host that the hook was installed for."""
    fields: dict[str, Any]

    @property
    def sender(self) -> Host:
        """The host that really runs the hook."""
        return next((host for host in HOSTS.values() if host.own_field in self.fields), self.host)

    @property
    def conversation(self) -> str | None:
        return self.text("conversation_id") or self.text("session_id") or None

    @property
    def subagent(self) -> str:
        """A subagent shares the conversation's id, but has a context of its own. It is "" for the main agent."""
        return self.text("agent_id")

    @property
    def project(self) -> Path:
        """The project's folder.

        The host's own record of it wins over the working directory, which follows each `cd`.
        """
        roots = self.fields.get("workspace_roots")
        variable = self.host.project_variable and os.environ.get(self.host.project_variable)
        return _first_folder([*(roots if isinstance(roots, list) else ()), variable, self.fields.get("cwd")], Path())

    @property
    def working_folder(self) -> Path:
        return _first_folder([self.fields.get("cwd")], self.project)

    @property
    def transcript(self) -> Path | None:
        path = native_path(self.text("transcript_path"))
        return Path(path) if os.path.isfile(path) else None

    @property
    def prompt(self) -> str:
        """What the person typed. Gemini puts the start hook's context in front of it."""
        return _ADDED_BY_HOOKS.sub("", self.text("prompt")).strip()

    def text(self, name: str) -> str:
        return value if isinstance(value := self.fields.get(name), str) else ""


def native_path(path: str) -> str:
    """A host's path as this system spells it. Cursor on Windows writes it as in a URI: `/c:/work`."""
    if os.name != "nt" or not (drive := _URI_DRIVE.match(path)):
        return path
    return path[1:] if drive[1] == ":" else unquote(path[1:])


def read_fields() -> dict[str, Any]:
    """The JSON object on standard input, as soon as it is whole. Anything else counts as an empty one."""
    data, deadline = bytearray(), time.monotonic() + _STDIN_SECONDS
    with suppress(OSError):
        while sys.stdin and len(data) < _MOST_STDIN_BYTES and (chunk := _read_before(sys.stdin.fileno(), deadline)):
            data += chunk
            if chunk.rstrip(b"\0 \t\r\n").endswith(b"}"):
                with suppress(ValueError, RecursionError):
                    return dict(json.loads(_BOMS.sub(b"", data)))
    return {}


def _read_before(descriptor: int, deadline: float) -> bytes:
    # Windows cannot wait on a pipe with a limit. There the host's own timeout ends a hook that is sent nothing.
    if os.name != "nt" and not select.select([descriptor], [], [], max(0, deadline - time.monotonic()))[0]:
        return b""
    return os.read(descriptor, 2**20)


def _first_folder(given: list[Any], otherwise: Path) -> Path:
    paths = (native_path(each) for each in given if isinstance(each, str))
    return real_path(Path(next(filter(os.path.isdir, paths), otherwise)))
