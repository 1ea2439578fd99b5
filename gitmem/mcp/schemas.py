"""A tool as `tools/list` shows it. Schemas are flat, since one `anyOf` or `$ref` makes some clients drop every tool."""

import re
from typing import Any, get_args, get_origin

from gitmem.dispatch.json_calls import offered
from gitmem.dispatch.parameters import REQUIRED, Parameter
from gitmem.mcp.tools import Tool

_TYPES = {bool: "boolean", int: "integer", float: "number", list: "array", dict: "object"}
# The server's instructions cover these once, for every tool.
_UNLISTED = ("key", "propose")
# In place of help that speaks of the terminal, is too long to repeat in every tool, or adds nothing to the name.
_HELP = {
    "content": "",
    "calls": "Each is an `op` and the arguments of that tool.",
    "message": "Why; kept in the history.",
    "dry_run": "",
    "session": "",
    "exchange": "A turn of the session.",
    "expect": "The checksum that you read.",
    "sources": "The code that it is about: src/db.py, src/db.py#Pool.connect, src/db.py#L10-L20 or src/api/**.",
    "status": "`active` if not given.",
    "tags": "",
    "title": "",
    "operation": "",
    "offset": "",
    "limit": "",
}
# Some models fill in only what a schema names, so a step names its usual arguments.
STEP_ARGUMENTS = ("note", "operation", "content", "section", "find", "to", "expect")


def listing(tool: Tool, *, is_pinned: bool) -> dict[str, Any]:
    summary = "" if tool.parts else tool.operations[tool.name].summary
    hints = {"readOnlyHint": not tool.is_write, "openWorldHint": False}
    return {
        "name": tool.name,
        "description": f"{summary} {tool.advice}".strip(),
        "inputSchema": _schema(tool, is_pinned),
        "annotations": hints | ({"destructiveHint": tool.is_destructive} if tool.is_write else {}),
    }


def _schema(tool: Tool, is_pinned: bool) -> dict[str, Any]:
    """A tool's input schema. It allows additional properties, or clients would refuse the aliases of an argument."""
    hidden = (*_UNLISTED, *tool.unlisted.split())
    parameters = {
        name.rstrip("_"): parameter
        for operation in tool.operations.values()
        for name, parameter in offered(operation).items()
        if name not in hidden
    }
    properties = {name: _property(tool, parameter) for name, parameter in parameters.items()}
    required = [name for name, parameter in parameters.items() if parameter.default is REQUIRED or name == "calls"]
    if tool.parts:
        properties, required = {"operation": {"type": "string", "enum": list(tool.parts)}} | properties, ["operation"]
    schema = {"type": "object", "properties": properties | ({} if is_pinned else {"vault": {"type": "string"}})}
    return schema | ({"required": required} if required else {})


def _property(tool: Tool, parameter: Parameter) -> dict[str, Any]:
    # A number may be given as text, so text stands for any choice between types.
    found = _typed(parameter.types[0] if len(parameter.types) == 1 else str)
    if len(parameter.types) == 1 and parameter.choices:
        found["enum"] = list(parameter.choices)
    if parameter.name == "calls":
        from gitmem.ops.apply import STEPS

        step = {"op": {"type": "string", "enum": list(STEPS)}, **{name: {"type": "string"} for name in STEP_ARGUMENTS}}
        found["items"] |= {"properties": step, "required": ["op"]}
    default = tool.defaults.get(parameter.name, parameter.default)
    if default and _TYPES.get(type(default)) == found["type"]:
        found["default"] = default
    text = _HELP.get(parameter.name, _reworded(parameter.spec.help))
    return found | ({"description": text} if text else {})


def _typed(kind: Any) -> dict[str, Any]:
    found: dict[str, Any] = {"type": _TYPES.get(get_origin(kind) or kind, "string")}
    return found | ({"items": _typed(get_args(kind)[0])} if get_origin(kind) is list else {})


def _reworded(text: str) -> str:
    """Rewords a flag's help for a JSON argument."""
    text = re.sub(r"; repeat for [^.]*", "", text)
    return re.sub(r"--([a-z-]+)", lambda flag: f"`{flag[1].replace('-', '_')}`", text)
