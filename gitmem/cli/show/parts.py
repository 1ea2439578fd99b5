"""What the printers of several topics share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.text import Line, Piece, diff_lines, dim, short, styled
from gitmem.values import URI_SCHEME

if TYPE_CHECKING:
    from gitmem.dispatch.results import Written
    from gitmem.ops.log import LogEntry
    from gitmem.ops.result_parts import Credit
    from gitmem.query.source import Described


def written(result: Written) -> Iterator[Line]:
    if result.dry_run and not result.replayed:
        yield from diff_lines(result.diff or "")
        yield dim(f"Dry run: {result.subject}." if result.diff else "Dry run: no file would change.")
    elif result.commit is None:
        yield "Nothing changed."
    else:
        remarks = [
            *([f"proposed in {result.proposal}"] if result.proposal else []),
            *(["replayed: this call was made before"] if result.replayed else []),
            *([f"checksum {result.checksum[:10]}"] if result.checksum else []),
        ]
        yield short(result.commit), f" {result.subject}", dim(f" ({'; '.join(remarks)})" if remarks else "")
    if result.next:
        from gitmem.commit.session import log_command  # It brings in the write path, which reads do without.

        yield dim(f"Next: {log_command(result.next['session'], result.next['exchange'])}")


def address(note: Described) -> Piece:
    """A note's path for display, with its vault's name in front if it is in another vault."""
    return styled(note.uri.removeprefix(URI_SCHEME) + note.path[-3:], "blue")


def marks(note: Described) -> list[Piece]:
    vault = str(address(note)).removesuffix(note.path)
    found = [
        (note.superseded_by and f"superseded by {vault}{note.superseded_by}", "yellow"),
        (note.conflicted and "in conflict", "red"),
        (note.is_expired and f"expired {note.valid_until}", "yellow"),
        (note.authority == "mandatory" and "mandatory", "magenta"),
        (note.status != "active" and note.status.strip("[]"), "cyan"),
    ]
    return [styled(f"  [{text}]", colour) for text, colour in found if text]


def who(entry: LogEntry | Credit) -> Piece:
    return styled(f"{entry.agent} (agent)", "magenta") if entry.agent else styled(entry.author or "", "blue")
