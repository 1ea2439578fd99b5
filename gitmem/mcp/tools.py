"""The tools on offer. Names, types, defaults and help come from the operations; only the advice is written here."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gitmem.dispatch.operation import Operation
from gitmem.errors import GitmemError
from gitmem.ops import catalog


@dataclass(frozen=True)
class Tool:
    """One MCP tool: the operations behind it, and the advice that an agent gets about it."""

    name: str
    advice: str
    """What an agent needs to know beyond the operation's summary."""
    unlisted: str = ""
    """Arguments that work, but are not worth their room in every prompt."""
    defaults: dict[str, Any] = field(default_factory=dict)
    """Where a prompt calls for another default than a terminal does."""
    is_destructive: bool = False
    parts: tuple[str, ...] = ()
    """For a group of commands, the words that `operation` chooses among."""

    @cached_property
    def operations(self) -> dict[str, Operation[..., Any]]:
        names = {part: f"{self.name} {part}" for part in self.parts} or {self.name: self.name}
        loaded = {part: catalog.load(name) for part, name in names.items()}
        return {part: found for part, found in loaded.items() if isinstance(found, Operation)}

    @property
    def is_write(self) -> bool:
        return any(operation.is_write for operation in self.operations.values())

    def choose(self, call: dict[str, Any]) -> tuple[Operation[..., Any], dict[str, Any]]:
        """The operation that a call means, and the arguments that are left for it."""
        # `next`, and a step of `apply`, name their tool, and may be sent back as they are.
        rest = {name: value for name, value in call.items() if (name, value) != ("op", self.name)}
        if not self.parts:
            return self.operations[self.name], rest
        given = [rest.pop(name) for name in ("operation", "command", "action") if name in rest]
        if len(given) != 1 or given[0] not in self.parts:
            hint = f"Give `operation` once, as one of: {', '.join(self.parts)}."
            raise GitmemError("usage", f"`{self.name}` needs an operation.", hint, candidates=list(self.parts))
        return self.operations[given[0]], rest


_RARE = "project_id origin exchange"  # A write that names no exchange gets the current one.
_COMMON_LABELS = "title type status authority layer"

TOOLS = (
    Tool(
        "recall",
        "Call it as a task begins. It gives the mandatory rules and the most relevant live notes.",
        unlisted="layer metadata where",
    ),
    Tool(
        "search",
        "Each hit has a snippet and a `section` to read. Search before you write.",
        unlisted="semantic at layer authority author agent until",
    ),
    Tool(
        "read",
        "For a long note, ask for the outline and then a section. A superseded note names the current one.",
        unlisted="raw no_checksum",
    ),
    Tool("list", "", unlisted="include_superseded at layer author agent until metadata", defaults={"limit": 50}),
    Tool("context", "`edges` has the links and backlinks.", unlisted="mermaid at"),
    Tool("log", "It says who changed what, and why.", unlisted="folder author op until", defaults={"limit": 20}),
    Tool(
        "write",
        "Write Markdown, one subject a note, with [[links]] to related notes. Cite the code in `sources`. "
        "If the result names a `similar` note, revise that one rather than keep two. "
        "Replacing needs `expect`; to change a part, use `edit`.",
        unlisted=f"{_RARE} unset",
        is_destructive=True,
    ),
    Tool(
        "edit",
        "append and prepend add `content` to the note, or to `section`. find_replace puts `content` in place of "
        "`find`. replace_section keeps the heading and replaces all below it, subsections included. "
        "insert_before_section and insert_after_section put `content` beside `section`. For rename_section it is "
        "the new heading. set_metadata changes only frontmatter. "
        "Pass `expect` when the change depends on what you read.",
        unlisted=f"{_RARE} {_COMMON_LABELS} sources",
        is_destructive=True,
    ),
    Tool(
        "revise",
        "Use it when a fact or decision has changed: recall then gives only the new note. "
        "`content` is the whole new text; labels are inherited.",
        unlisted=f"{_RARE} {_COMMON_LABELS} unset",
    ),
    Tool("stale", "Then `verify` each note that still holds, and `revise` the others."),
    Tool("verify", "Check it against the code first.", unlisted="exchange session dry_run"),
    Tool("move", "", unlisted="exchange", is_destructive=True),
    Tool("delete", "If it is only out of date, use `revise`.", unlisted="exchange", is_destructive=True),
    Tool(
        "undo",
        "Name the `commit`, from a write's result or `log`: the latest may be someone else's. "
        "With `session` and no commit, it takes back that whole conversation, or one `exchange` of it.",
        unlisted="until",
        is_destructive=True,
    ),
    Tool(
        "apply",
        "Each step sees the earlier ones. Beyond the tools, `op` may be supersede (`old`, `new`), reinstate (`note`), "
        "copy (`note`, `to`) or restore (`note`, and `at` for an earlier version).",
        unlisted="exchange",
        is_destructive=True,
    ),
    Tool(
        "session",
        "Record a conversation. open takes `name` and returns `session`: pass that to each write. "
        "log appends `content` as turn `exchange`, counting from 1, when that turn ends. "
        "close ends it.",
        unlisted="message dry_run key",
        parts=("open", "log", "close"),
    ),
)
