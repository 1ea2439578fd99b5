"""Printers for sessions, vault names, setup and the servers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitmem.cli.show.parts import written
from gitmem.cli.text import Line, diff_lines, dim, styled, table
from gitmem.dispatch.results import Result

if TYPE_CHECKING:
    from gitmem.cli.setup import SetUp
    from gitmem.ops.session import Recorded
    from gitmem.ops.vaults import Vaults


def session_open(result: Recorded) -> Iterator[Line]:
    yield from written(result)
    if result.commit:
        yield f"To use it for every write: export GITMEM_SESSION={result.session}"


def vaults(result: Vaults) -> Iterator[Line]:
    yield from table(
        ("*" if each.is_current else "", each.name or dim("(no name)"), each.root, dim("" if each.exists else "absent"))
        for each in result.vaults
    )


def setup(result: SetUp) -> Iterator[Line]:
    if result.guide:
        yield result.guide.removesuffix("\n")
    elif all(file.action == "unchanged" for file in result.files):
        yield f"Nothing to change in {' or '.join(file.path for file in result.files)}."
    elif result.dry_run:
        yield from diff_lines(result.diff or "")
        yield dim("Dry run: no file was changed.")
    else:
        yield from (f"{file.action.capitalize()} {file.path}" for file in result.files)
        yield from filter(None, [result.afterwards])


def web(result: Serving) -> Iterator[Line]:
    yield styled(result.url, "bold", "blue")
    yield dim(f"Serving {result.root}, read-only. Ctrl-C stops it.")


@dataclass(frozen=True, kw_only=True)
class Serving(Result):
    url: str
    port: int
    root: str
