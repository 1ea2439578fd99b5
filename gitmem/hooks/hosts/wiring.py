"""The commands that a host is given. In a config that teammates share, they hold no path of this machine."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

from gitmem.discovery.locate import vault_root
from gitmem.discovery.names import SCOPES, named_roots
from gitmem.discovery.roots import project_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.hooks.hosts.configs import Wiring
from gitmem.hooks.hosts.entries import handler_of
from gitmem.hooks.hosts.table import Host
from gitmem.store.hook_files import hook_file


def program(*, shared: bool) -> list[str]:
    """A user's own config gets the full path, since a host that starts from the desktop has a shorter PATH."""
    if found := shutil.which("gitmem"):
        return ["gitmem" if shared else os.path.abspath(found)]
    return [sys.executable, "-P", "-m", "gitmem"]


def vault_option(vault: str | None, start: Path, project: Path | None) -> list[str]:
    """`-C`, as it must be spelt to mean the same vault from where the host runs it."""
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


def wiring_for(host: Host, words: list[str], vault: list[str], limits: list[str], *, sync: bool) -> Wiring:
    """With `limits` on the server, no hook commits edits: that would be a way round them."""
    server: dict[str, Any] = {"command": words[0], "args": [*words[1:], "mcp", *vault, *limits]}
    if host.name == "cursor":  # It may start servers outside the project.
        server = {"type": "stdio", **server, "env": {"GITMEM_PROJECT": "${workspaceFolder}"}}
    template = json.loads(hook_file(f"agents/{host.name}.json").read_bytes())["hooks"]
    hooks = {event: entry for event, [entry] in template.items() if not (limits and host.events[event] == "turn_end")}
    quote = subprocess.list2cmdline if os.name == "nt" else shlex.join
    for event, entry in hooks.items():
        syncs = ["--sync"] if sync and host.events[event] == "turn_end" else []
        handler = handler_of(entry)
        handler["command"] = quote([*words, *handler["command"].split()[1:], *vault, *syncs])
    return Wiring(server, hooks)
