"""Reads the input that only the command line has: piped text, and `KEY=value` pairs."""

import json
import sys
from pathlib import Path
from typing import Any

from gitmem.dispatch.operation import Definition
from gitmem.errors import GitmemError
from gitmem.values import MAX_NOTE_BYTES

_STDIN = "-"


def parse_pairs(pairs: list[str]) -> dict[str, Any]:
    """Parses `--meta` values. `KEY=text` always gives text, and `KEY:=json` gives any JSON value."""
    values: dict[str, Any] = {}
    for pair in pairs:
        key, has_value, text = pair.partition("=")
        if not has_value or not key.removesuffix(":"):
            compared = " Comparisons go to --where." if set(pair) & set("!<>~") else ""
            message = f"{pair!r} is not KEY=text or KEY:=json.{compared}"
            raise GitmemError("usage", message, "For example: --meta owner=platform, or --where 'due < today'")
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
    if "calls" in definition.parameters:
        return _with_calls(arguments)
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


def _with_calls(arguments: dict[str, Any]) -> dict[str, Any]:
    """Fills in the calls of `apply` from the file that is named, or else from standard input."""
    from gitmem.dispatch.batch import parse_calls, read_calls

    rest = {name: value for name, value in arguments.items() if name not in ("calls", "file")}
    files = [*arguments.get("calls", ()), *filter(None, [arguments.get("file")])]
    if len(files) > 1:
        raise GitmemError("usage", "`apply` takes one file.", "Join them: cat *.jsonl | gitmem apply")
    if files and files != [_STDIN]:
        return rest | {"calls": read_calls(Path(files[0]))}
    if sys.stdin is None or (not files and sys.stdin.isatty()):
        return rest
    return rest | {"calls": parse_calls(sys.stdin.buffer)}


def _wants_content(arguments: dict[str, Any]) -> bool:
    metadata_only = arguments.get("operation", "").lower().replace("-", "_") == "set_metadata"
    return not (metadata_only or "keep" in arguments or sys.stdin is None or sys.stdin.isatty())
