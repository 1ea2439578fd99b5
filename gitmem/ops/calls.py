"""JSON calls, as `apply` and MCP take them: our argument names, or those that agents know from similar tools."""

from collections.abc import Mapping
from typing import Any

from gitmem.errors import GitmemError
from gitmem.ops.operation import Definition

_ALSO_ACCEPTED = {
    "note": ("identifier", "relative_path", "target_id", "path"),
    "operation": ("command",),
    "content": ("text",),
    "expect": ("checksum", "expected_checksum"),
    "find": ("findText", "find_text"),
    "count": ("expectedCount", "expected_replacements"),
    "section": ("sectionName",),
    "keep_subsections": ("replace_subsections",),
    "no_checksum": ("includeChecksum",),
    "type": ("memory_type",),
    "origin": ("curation_origin",),
    "session": ("session_id",),
    "vault": ("project", "project_path"),
    "from_": ("from",),
}
_OURS = {other: ours for ours, others in _ALSO_ACCEPTED.items() for other in others}
_OPPOSITES = ("replace_subsections", "includeChecksum")
_IGNORED = ("output_format",)  # Results have both text and JSON.
PLACE_ARGUMENTS = ("vault", "scope")


def call_arguments(definition: Definition[..., Any], call: Mapping[str, Any]) -> dict[str, Any]:
    """A call's arguments under our names, `vault` and `scope` among them. Unknown and local ones are refused."""
    offered = [name for name, parameter in definition.parameters.items() if not parameter.spec.local]
    arguments: dict[str, Any] = {}
    for given, value in call.items():
        name = given if given in offered else _OURS.get(given, given)
        if name not in (*offered, *PLACE_ARGUMENTS, *_IGNORED):
            message = f"`{definition.name}` has no argument {given!r}."
            raise GitmemError("usage", message, f"Its arguments are: {', '.join(offered)}.", candidates=offered)
        if value is None or name in _IGNORED:
            continue
        value = not value if given in _OPPOSITES and isinstance(value, bool) else value
        if arguments.setdefault(name, value) != value:
            raise GitmemError("usage", f"`{name}` is given under two names, with two values.", "Give it once.")
    return arguments
