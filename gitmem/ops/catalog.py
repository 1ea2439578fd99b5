"""Every operation by its name. A module is imported only when one of its operations is asked for."""

from pkgutil import resolve_name
from typing import Any

from gitmem.dispatch.operation import Definition

# Each command, and its function as `module:name`.
VERBS = {
    "init": "init:init",
    "write": "write:write",
    "read": "read:read",
    "list": "list_notes:list_notes",
    "edit": "edit:edit",
    "revise": "revise:revise",
    "supersede": "revise:supersede",
    "reinstate": "revise:reinstate",
    "commit": "commit:commit",
    "status": "status:status",
    "search": "search:search",
    "recall": "recall:recall",
    "links": "graph:links",
    "tags": "tags:tags",
    "concepts": "graph:concepts",
    "context": "graph:context",
    "semantic": "semantic:semantic",
    "stale": "stale:stale",
    "verify": "stale:verify",
    "move": "move:move",
    "copy": "copy:copy",
    "delete": "delete:delete",
    "restore": "delete:restore",
    "tags rename": "tags:tags_rename",
    "import": "import_notes:import_notes",
    "apply": "apply:apply",
    "log": "log:log",
    "diff": "diff:diff",
    "blame": "blame:blame",
    "chain": "chain:chain",
    "undo": "undo:undo",
    "proposals": "proposals:proposals",
    "review": "review:review",
    "accept": "proposals:accept",
    "reject": "proposals:reject",
    "clone": "clone:clone",
    "sync": "sync:sync",
    "conflicts": "conflicts:conflicts",
    "resolve": "conflicts:resolve",
    "check": "check:check",
    "hooks install": "hooks:hooks_install",
    "hooks uninstall": "hooks:hooks_uninstall",
    "doctor": "doctor:doctor",
    "session open": "session:session_open",
    "session log": "session:session_log",
    "session close": "session:session_close",
    "vaults": "vaults:vaults",
}


def load(name: str) -> Definition[..., Any]:
    definition: Definition[..., Any] = resolve_name(f"gitmem.ops.{VERBS[name]}")
    return definition
