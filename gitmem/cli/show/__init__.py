"""How results look to a person. A printer yields lines, and prints nothing itself.

Printers import result types only for type checking, so that a command loads no verb but its own.
"""

from collections.abc import Callable, Iterable
from typing import Any

from gitmem.cli.show import agents, code, find, health, history, notes, proposals, refactor, team
from gitmem.cli.show.parts import written
from gitmem.cli.text import Line

PRINTERS: dict[str, Callable[[Any], Iterable[Line]]] = {
    "init": notes.init,
    "write": notes.write,
    "read": notes.read,
    "list": notes.list_notes,
    "edit": notes.edit,
    "revise": written,
    "supersede": written,
    "reinstate": written,
    "commit": written,
    "status": notes.status,
    "search": find.search,
    "recall": find.recall,
    "links": find.links,
    "tags": find.tags,
    "concepts": find.concepts,
    "context": find.context,
    "semantic": find.semantic,
    "stale": code.stale,
    "verify": written,
    "move": refactor.move,
    "copy": written,
    "delete": written,
    "restore": written,
    "tags rename": refactor.tags_rename,
    "import": refactor.import_notes,
    "apply": refactor.apply,
    "log": history.log,
    "diff": history.diff,
    "blame": history.blame,
    "chain": history.chain,
    "undo": history.undo,
    "proposals": proposals.proposals,
    "review": proposals.review,
    "accept": written,
    "reject": proposals.reject,
    "clone": team.clone,
    "sync": team.sync,
    "conflicts": team.conflicts,
    "resolve": written,
    "merge-file": team.merge_file,
    "check": health.check,
    "hooks install": health.hooks_install,
    "hooks uninstall": health.hooks_uninstall,
    "doctor": health.doctor,
    "session open": agents.session_open,
    "session log": written,
    "session close": written,
    "vaults": agents.vaults,
    "setup": agents.setup,
    "web": agents.web,
    "mcp": lambda result: [],
}
