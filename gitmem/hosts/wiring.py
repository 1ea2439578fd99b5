"""The commands that a host is given. In a config that teammates share, they hold no path of this machine."""

import json
import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from gitmem.discovery.locate import vault_root
from gitmem.discovery.names import SCOPES, named_roots
from gitmem.discovery.roots import project_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.host_table import Host, Moment
from gitmem.hosts.configs import Wiring
from gitmem.hosts.entries import handler_of
from gitmem.store.hook_files import hook_file

_PLAIN_WORD = re.compile(r"[\w:/.-]+")


class Choices(NamedTuple):
    """What the person asked of `setup`."""

    limits: list[str]
    """The flags that keep the server from writing to the vault."""
    sync: bool
    auto_recall: bool
    auto_approve: bool


def program(*, shared: bool) -> list[str]:
    """The command that runs gitmem.

    An unshared config gets the full path, as a desktop host may have a shorter PATH.
    """
    if found := shutil.which("gitmem"):
        return ["gitmem" if shared else os.path.abspath(found)]
    return [sys.executable, "-P", "-m", "gitmem"]


def vault_option(vault: str | None, start: Path, project: Path | None) -> list[str]:
    """The `-C` option for a host's config, spelt so that it means the same vault from where the host runs."""
    if vault is None:
        return []
    names = named_roots()
    if vault in SCOPES or vault in names:
        return ["-C", vault]
    root = vault_root(vault, None, start)
    if project is None:
        return ["-C", str(root)]
    known = {"project": project_root(project), "global": vault_root(None, "global", start), ".": project, **names}
    if name := next((name for name, folder in known.items() if folder == root), None):
        return ["-C", name]
    if root.is_relative_to(project.parent):
        inside = "./" if root.is_relative_to(project) else ""
        return ["-C", inside + Path(os.path.relpath(root, project)).as_posix()]
    hint = f"Name it with `{command('vaults', 'add', 'NAME', str(root))}` and give -C NAME, or add --scope global."
    raise GitmemError("usage", f"Teammates share this project's config, and {root} is a path of this machine.", hint)


def wiring_for(host: Host, words: list[str], vault: list[str], choices: Choices) -> Wiring:
    """The server's entry and the hooks, for a host that starts gitmem with `words`."""
    server = {
        "command": words[0],
        "args": [*words[1:], "mcp", "--compact", *vault, *choices.limits],
        **host.server_needs,
    }
    hooks = {}
    for event, [entry] in json.loads(hook_file(f"agents/{host.name}.json").read_bytes())["hooks"].items():
        if (options := _hook_options(host, host.events[event], choices)) is not None:
            handler = handler_of(entry)
            arguments = [*words[1:], *handler["command"].split()[1:], *vault, *options]
            handler["command"] = command_line(host, words[0], arguments, on_windows=os.name == "nt")
            hooks[event] = entry
    return Wiring(server | dict(host.auto_approval if choices.auto_approve else {}), hooks)


def command_line(host: Host, executable: str, arguments: list[str], *, on_windows: bool) -> str:
    """A command for the shell that runs a host's hooks."""
    if not on_windows:
        return shlex.join([executable, *arguments])
    # Git Bash drops backslashes, and every shell on Windows takes slashes.
    words = [word.replace("\\", "/") for word in (executable, *arguments)]
    if not host.uses_powershell:
        return shlex.join(words)
    quoted = [word if _PLAIN_WORD.fullmatch(word) else "'" + word.replace("'", "''") + "'" for word in words]
    # PowerShell takes a quoted word for text, unless the call operator comes first.
    return " ".join(quoted if quoted[0] == words[0] else ["&", *quoted])


def _hook_options(host: Host, moment: Moment, choices: Choices) -> list[str] | None:
    """The options of a hook's command; None for a hook that is left out."""
    if moment == "turn_end":
        # It commits edits without review, which would be a way round the server's limits.
        return None if choices.limits else ["--sync"] * choices.sync
    if moment in ("prompt", "tool") and not choices.auto_recall:
        return ["--no-auto-recall"] if moment == host.brief_again_at else None
    return []
