"""Shows history, one commit to a line, with its reason below."""

from collections.abc import Iterator

from gitmem.cli.text import Line, Piece, dim, local_time, short, styled, table
from gitmem.ops.log import Log, LogEntry
from gitmem.ops.result_parts import Credit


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


def who(entry: LogEntry | Credit) -> Piece:
    return styled(f"{entry.agent} (agent)", "magenta") if entry.agent else styled(entry.author or "", "blue")
