"""Reads back what `setup` wrote, to tell whether a host can still start gitmem."""

import re
import shlex
import shutil
import tomllib
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from gitmem.encoding import text_of
from gitmem.hints import command
from gitmem.host_table import Host
from gitmem.hosts.entries import SERVER, SERVERS, TOML_SERVERS, our_commands
from gitmem.hosts.json_text import JsonText

# A config that cannot be read, or has another shape, is one in which the host finds no gitmem either.
_UNREADABLE = (OSError, ValueError, RecursionError, LookupError, TypeError)


class Installed(NamedTuple):
    """gitmem's entries in one host's config, each as the words of its command."""

    host: Host
    project: Path | None
    server: list[str]
    hooks: dict[str, list[str]]

    @classmethod
    def read(cls, host: Host, project: Path | None) -> "Installed":
        servers_file, hooks_file = host.files(project)
        server, hooks = [], {}
        with suppress(*_UNREADABLE):
            entry = _server_entry(host, servers_file)
            server = [str(word) for word in (entry["command"], *entry.get("args", ()))]
        with suppress(*_UNREADABLE):
            hooks = {event: _words(line) for event, line in our_commands(_json(host, hooks_file)).items()}
        return cls(host, project, server, hooks)

    def missing_programs(self) -> list[str]:
        """The programs in these entries that are not installed. A word with a variable is the host's to expand."""
        programs = {words[0] for words in (self.server, *self.hooks.values()) if words}
        return sorted(name for name in programs if not re.search(r"[$%=~]", name) and not shutil.which(name))

    def setup_command(self) -> str:
        """The command that writes these entries again. It repeats their options, so that no limit is dropped."""
        words = ["setup", self.host.name, "--scope", "project" if self.project else "global"]
        for option, value in pairwise([*self.server, ""]):
            words += [option, value] if option in ("-C", "--propose") else [option] * (option == "--read-only")
        words += ["--sync"] * any("--sync" in hook for hook in self.hooks.values())
        recalling = (hook for event, hook in self.hooks.items() if self.host.events.get(event) in ("prompt", "tool"))
        if self.hooks and all("--no-auto-recall" in hook for hook in recalling):
            words.append("--no-auto-recall")
        return command(*words)


def _server_entry(host: Host, file: Path) -> Any:
    if file.suffix == ".toml":
        return tomllib.loads(text_of(file.read_bytes()))[TOML_SERVERS][SERVER]
    return _json(host, file).value[SERVERS][SERVER]


def _json(host: Host, file: Path) -> JsonText:
    return JsonText(text_of(file.read_bytes()), comments=host.allows_comments)


def _words(line: str) -> list[str]:
    """Splits a command as a shell does, without PowerShell's call operator. Backslashes are read as in Git Bash."""
    return shlex.split(line.removeprefix("& "))
