"""Everything that the command prints goes through here, so no control character from a note reaches a terminal."""

import io
import json
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from gitmem.cli.show import PRINTERS
from gitmem.cli.text import Line, Styled, diff_lines, dim, styled
from gitmem.client import terminal
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError

# Controls, a CR that ends no line, and the marks that reorder text on screen.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]|\r(?!\n)")


def use_utf8() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def is_terminal() -> bool:
    return terminal.is_terminal(sys.stdout)


def print_result(name: str, result: Result, *, as_json: bool, folder: Path | None = None) -> None:
    """Prints an operation's result. `folder` is the vault's, whose git config may name a pager."""
    raw = getattr(result, "raw", None)
    if result.other_vault and not as_json and name != "list":  # Each row of a list has its whole address.
        is_verbatim = raw is not None or getattr(result, "mermaid", None)
        line = dim(f"In the {result.other_vault} vault. From here, put {result.other_vault}/ before its paths.")
        print_lines([line], sys.stderr if is_verbatim else sys.stdout)
    if as_json:
        print_json(result.to_json())
    elif raw is not None and not is_terminal():
        sys.stdout.buffer.write(raw)
    else:
        _page(_rendered(PRINTERS[name](result), sys.stdout), folder or Path())
    sys.stdout.flush()
    print_warnings(result.warnings)


@contextmanager
def until_unread() -> Iterator[None]:
    """Stops printing when the reader has had enough, as `head` does. The command keeps its own exit code."""
    try:
        yield
    except BrokenPipeError:
        with open(os.devnull, "wb") as nowhere:  # Or Python would fail again as it flushes at exit.
            os.dup2(nowhere.fileno(), sys.stdout.fileno())


def print_warnings(warnings: list[str]) -> None:
    print_lines(((styled("warning: ", "yellow"), warning) for warning in warnings), sys.stderr)


def print_error(error: GitmemError, *, as_json: bool) -> None:
    if as_json:
        print_json(error.to_json())
        return
    lines: list[Line] = [(styled(f"error ({error.code}): ", "bold", "red"), error.message)]
    lines += diff_lines(error.details.get("diff") or "")
    if error.code in ("stale", "conflict") and error.details.get("checksum"):
        lines.append(f"Its checksum is now {error.checksum}.")
    print_lines([*lines, *([(styled("hint: ", "cyan"), error.hint)] if error.hint else [])], sys.stderr)


def print_json(value: dict[str, Any]) -> None:
    text = json.dumps(value, ensure_ascii=False, indent=2 if is_terminal() else None)
    print(_UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def print_lines(lines: Iterable[Line], stream: TextIO) -> None:
    stream.write(_rendered(lines, stream))


def _page(text: str, folder: Path) -> None:
    """Text that does not fit on a terminal's screen goes through git's pager."""
    if is_terminal():
        columns, rows = os.get_terminal_size(sys.stdout.fileno())
        lines = re.sub("\x1b\\[[0-9;]*m", "", text).splitlines()
        if sum(max(len(line) - 1, 0) // (columns or 80) + 1 for line in lines) >= (rows or 24):
            from gitmem.store.editor_and_pager import run_pager

            sys.stdout.flush()
            if run_pager(folder, text):
                return
    sys.stdout.write(text)


def _rendered(lines: Iterable[Line], stream: TextIO) -> str:
    colour = stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    return "".join(
        "".join(_shown(piece, colour) for piece in ([line] if isinstance(line, str | Styled) else line)) + "\n"
        for line in lines
    )


def _shown(piece: str | Styled, colour: bool) -> str:
    text = _UNSAFE.sub(lambda found: found[0].encode("unicode_escape").decode(), str(piece))
    return f"\x1b[{piece.codes}m{text}\x1b[0m" if colour and isinstance(piece, Styled) and piece.codes else text
