"""Printers for log, diff, blame, chain and undo."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.show.parts import who, written
from gitmem.cli.text import Line, Piece, diff_lines, dim, local_time, short, styled, table
from gitmem.markdown.lines import split_lines

if TYPE_CHECKING:
    from gitmem.ops.blame import Blame
    from gitmem.ops.chain import Chain, Member
    from gitmem.ops.diff import Diff
    from gitmem.ops.log import Log, LogEntry
    from gitmem.ops.undo import Undone


def log(result: Log) -> Iterator[Line]:
    yield from entry_lines(result.entries) if result.entries else ["No commit matches."]
    if result.more:
        yield dim("There is more: raise --limit, or give 0 for all.")


def entry_lines(entries: list[LogEntry]) -> Iterator[Line]:
    rows = [(short(entry.commit), dim(local_time(entry.time)), who(entry), entry.subject) for entry in entries]
    for entry, line in zip(entries, table(rows), strict=True):
        yield line
        if entry.message != entry.subject:
            yield from (dim(f"{'':12}{reason}") for reason in entry.message.split("\n") if reason)


def diff(result: Diff) -> Iterator[Line]:
    if not result.diff:
        yield "No differences."
        return
    yield dim(f"From {(result.from_ or 'nothing')[:10]} to {result.to[:10] if result.to else 'the files on disk'}")
    yield from diff_lines(result.diff)


def blame(result: Blame) -> Iterator[Line]:
    width = len(str(result.runs[-1].end)) if result.runs else 0
    for run in result.runs:
        if run.commit is None:
            yield styled("Not committed yet", "yellow")
        else:
            reason = (run.message or "").partition("\n")[0]
            yield short(run.commit), "  ", dim(local_time(run.time or "")), "  ", who(run), "  ", reason
        for number, line in enumerate(split_lines(run.text), run.start):
            yield dim(f"  {number:>{width}} | "), line.rstrip("\r\n")


def chain(result: Chain) -> Iterator[Line]:
    yield from table(map(_row, result.chain))
    if len(result.chain) == 1:
        yield dim("It supersedes no note, and none supersedes it.")


def _row(member: Member) -> tuple[Piece, ...]:
    state = dim(f"-> {', '.join(member.superseded_by)}") if member.is_superseded else styled("current", "green")
    when = dim(local_time(member.time) if member.time else "not committed")
    return styled(member.path, "bold"), state, when, who(member), (member.message or "").partition("\n")[0]


def undo(result: Undone) -> Iterator[Line]:
    yield from written(result)
    for skipped in result.skipped:
        yield "Skipped ", short(skipped.commit), f"{' in ' + skipped.path if skipped.path else ''}: {skipped.reason}"
