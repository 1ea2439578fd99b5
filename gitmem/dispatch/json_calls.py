"""JSON calls, as `apply` and MCP take them: our argument names, or those that agents know from similar tools."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, get_origin

from gitmem.dispatch.operation import Definition
from gitmem.dispatch.parameters import Parameter
from gitmem.errors import GitmemError

_ALSO_ACCEPTED = {
    "note": ("identifier", "relative_path", "target_id", "path"),
    "operation": ("command",),
    "content": ("text", "new_string", "new_str"),
    "expect": ("checksum", "expected_checksum"),
    "find": ("findText", "find_text", "old_string", "old_str"),
    "count": ("expectedCount", "expected_replacements"),
    "section": ("sectionName",),
    "keep_subsections": ("replace_subsections",),
    "no_checksum": ("includeChecksum",),
    "type": ("memory_type",),
    "origin": ("curation_origin",),
    "session": ("session_id",),
    "vault": ("project", "project_path"),
    "from_": ("from",),
    "for_": ("for",),
}
_OURS = {other: ours for ours, others in _ALSO_ACCEPTED.items() for other in others}
_OPPOSITES = ("replace_subsections", "includeChecksum")
_IGNORED = ("output_format",)  # Results have both text and JSON.
_UNSAID_IF_EMPTY = ("find", "key", "session")
PLACE_ARGUMENTS = ("vault", "scope")


def offered(definition: Definition[..., Any]) -> dict[str, Parameter]:
    """The parameters that a JSON call may pass: none that picks an author, forces, or names a file on this machine."""
    return {name: each for name, each in definition.parameters.items() if not (each.spec.local or Path in each.types)}


def call_arguments(definition: Definition[..., Any], call: Mapping[str, Any]) -> dict[str, Any]:
    """A call's arguments under our names, `vault` and `scope` among them. Unknown and local ones are refused."""
    parameters = offered(definition)
    arguments: dict[str, Any] = {}
    for given, value in call.items():
        name = given if given in parameters else our_name(given)
        if name not in (*parameters, *PLACE_ARGUMENTS, *_IGNORED):
            message = f"`{definition.name.replace('_', ' ')}` has no argument {given!r}."
            hint = f"Its arguments are: {', '.join(parameters)}."
            raise GitmemError("usage", message, hint, candidates=list(parameters))
        # Some models fill in every field. In a write, though, an empty guard or section is not to be guessed at.
        is_unfilled = value == "" and (name in _UNSAID_IF_EMPTY or not definition.is_write)
        if value is None or is_unfilled or name in _IGNORED:
            continue
        value = _unquoted(parameters[name], value) if name in parameters else value
        value = not value if given in _OPPOSITES and isinstance(value, bool) else value
        if arguments.setdefault(name, value) != value:
            raise GitmemError("usage", f"`{name}` is given under two names, with two values.", "Give it once.")
    return arguments


def our_name(given: str) -> str:
    return _OURS.get(given, given)


def value_in(call: Mapping[str, Any], name: str) -> Any:
    """What a call gives for one argument, under any of its names, unchecked."""
    return next((call[given] for given in (name, *_ALSO_ACCEPTED.get(name, ())) if given in call), None)


def _unquoted(parameter: Parameter, value: Any) -> Any:
    """Parses a value that a host sent as JSON text, where the parameter takes a list, an object or a boolean."""
    kinds = [get_origin(kind) or kind for kind in parameter.types]
    if isinstance(value, str) and str not in kinds and {list, dict, bool} & set(kinds):
        with suppress(ValueError, RecursionError, GitmemError):
            if type(parsed := json.loads(value)) in kinds:
                return parameter.accept(parsed)  # A tag such as `[[1]]` parses, but does not fit, and stays text.
    return value
