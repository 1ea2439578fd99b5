"""Every operation by its name. A module is imported only when one of its operations is asked for."""

from importlib import import_module
from typing import Any

from gitmem.dispatch.operation import Definition

# By topic, in the order of the help: each command, and the module that defines it.
TOPICS: dict[str, dict[str, str]] = {
    "Notes": {
        "init": "init",
        "write": "write",
        "read": "read",
        "list": "list_notes",
        "edit": "edit",
        "revise": "revise",
        "supersede": "revise",
        "reinstate": "revise",
        "commit": "commit",
        "status": "status",
    },
    "Finding": {
        "search": "search",
        "recall": "recall",
        "links": "graph",
        "concepts": "graph",
        "context": "graph",
        "semantic": "semantic",
    },
    "Reorganising": {
        "move": "move",
        "copy": "copy",
        "delete": "delete",
        "restore": "delete",
        "import": "import_notes",
        "apply": "apply",
    },
    "History": {"log": "log", "diff": "diff", "blame": "blame", "chain": "chain", "undo": "undo"},
    "Proposals": {
        "proposals": "proposals",
        "review": "proposals",
        "accept": "proposals",
        "reject": "proposals",
    },
    "Teams": {
        "clone": "clone",
        "sync": "sync",
        "conflicts": "conflicts",
        "resolve": "conflicts",
        "check": "check",
        "hooks install": "hooks",
        "hooks uninstall": "hooks",
        "doctor": "doctor",
    },
    "Agents": {
        "session open": "session",
        "session log": "session",
        "session close": "session",
        "vaults": "vaults",
    },
}
MODULES = {name: module for topic in TOPICS.values() for name, module in topic.items()}


def load(name: str) -> Definition[..., Any]:
    return definition_in(f"gitmem.ops.{MODULES[name]}", name)


def definition_in(module: str, name: str) -> Definition[..., Any]:
    found: Definition[..., Any] = getattr(import_module(module), function_name(name))
    return found


def function_name(name: str) -> str:
    """`list` and `import` are Python's own words."""
    return f"{name}_notes" if name in ("list", "import") else name.replace(" ", "_").replace("-", "_")
