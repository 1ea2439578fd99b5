"""Shows each thing that was examined, and under a fault, how to mend it."""

from collections.abc import Iterator

from gitmem.cli.text import Line, Piece, styled, table
from gitmem.ops.doctor import Diagnosis

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def doctor(result: Diagnosis) -> Iterator[Line]:
    rows: list[tuple[Piece, Piece, Piece]] = []
    for check in result.checks:
        rows.append((styled(check.status, _COLOURS[check.status]), check.name, " ".join(check.message.split("\n"))))
        rows += [("", "", styled(check.hint, "cyan"))] if check.hint else []
    return table(rows)
