"""Reads the text of a batch: one JSON object, a list of them, or one after another, as in JSON Lines."""

import json
import re
from pathlib import Path
from typing import IO, Any

from gitmem.encoding import text_of
from gitmem.errors import GitmemError
from gitmem.values import MAX_BATCH

EXAMPLE = 'A call looks like {"op": "edit", "note": "plan", "operation": "append", "content": "- ship"}.'

_MOST_BYTES = 256 * 2**20
_SPACE = re.compile(r"[\s\ufeff]*")


def read_calls(file: Path) -> list[Any]:
    try:
        with open(file, "rb") as stream:
            return parse_calls(stream)
    except OSError as error:
        raise GitmemError("usage", f"{file} cannot be read: {error.strerror}.", "Check the path.") from None


def parse_calls(stream: IO[bytes]) -> list[Any]:
    text, decoder = _text(stream), json.JSONDecoder(object_pairs_hook=_without_repeats)
    calls: list[Any] = []
    position = _after_space(text, 0)
    if position == len(text):
        raise GitmemError("usage", "No calls were given.", f"Name a file, or pipe them in. {EXAMPLE}")
    while position < len(text) and len(calls) <= MAX_BATCH:
        try:
            value, position = decoder.raw_decode(text, position)
        except RecursionError:
            raise GitmemError("too_large", "The JSON is nested too deep.", "Flatten it.") from None
        except ValueError as error:
            raise GitmemError("usage", f"The calls are not valid JSON: {error}.", EXAMPLE) from None
        calls += value if isinstance(value, list) else [value]
        position = _after_space(text, position)
    return calls


def _text(stream: IO[bytes]) -> str:
    data = stream.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise GitmemError("too_large", f"The calls take more than {_MOST_BYTES >> 20} MiB.", "Split the batch.")
    return text_of(data, json.detect_encoding(data))


def _after_space(text: str, position: int) -> int:
    found = _SPACE.match(text, position)
    return found.end() if found else position


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Builds a JSON object, refusing a key with two values.

    JSON lets the last one win, which could switch a guard off.
    """
    found: dict[str, Any] = {}
    for key, value in pairs:
        if found.setdefault(key, value) != value:
            raise ValueError(f"the key {key!r} is given twice in one object")
    return found
