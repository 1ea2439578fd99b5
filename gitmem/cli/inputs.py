"""What only a command line has: piped text, and `KEY=value` pairs."""

import json
import sys
from typing import Any

from gitmem.errors import GitmemError
from gitmem.ops.operation import Definition
from gitmem.values import MAX_NOTE_BYTES

_STDIN = "-"


def parse_pairs(pairs: list[str]) -> dict[str, Any]:
    """`KEY=text` is always text; `KEY:=json` is anything else."""
    values: dict[str, Any] = {}
    for pair in pairs:
        key, has_value, text = pair.partition("=")
        if not has_value or not key.removesuffix(":"):
            raise GitmemError("usage", f"{pair!r} is not KEY=text or KEY:=json.", "For example: --meta owner=platform")
        try:
            values[key.removesuffix(":")] = json.loads(text) if key.endswith(":") else text
        except RecursionError:
            raise GitmemError("too_large", f"The value of {key[:-1]} is nested too deep.", "Flatten it.") from None
        except ValueError as error:
            hint = f"For plain text, leave out the colon: {key[:-1]}=..."
            raise GitmemError("usage", f"The value of {key[:-1]} is not JSON: {error}.", hint) from None
    return values


def with_piped_input(definition: Definition[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    """Standard input becomes `content`, for an operation that has `content` and `file` and was given neither."""
    if not {"content", "file"} <= definition.parameters.keys() or "content" in arguments:
        return arguments
    if arguments.get("file") == _STDIN:
        del arguments["file"]
    elif "file" in arguments or not _wants_content(arguments):
        return arguments
    from gitmem.markdown.document import Document

    # An agent's shell has an empty input, which must not empty a note.
    data = sys.stdin.buffer.read(MAX_NOTE_BYTES + 1)
    return arguments | {"content": Document.parse(data).text} if data else arguments


def _wants_content(arguments: dict[str, Any]) -> bool:
    metadata_only = arguments.get("operation", "").lower().replace("-", "_") == "set_metadata"
    return not (metadata_only or "keep" in arguments or sys.stdin is None or sys.stdin.isatty())
