"""Shows proposals, and what accepting one would change."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.text import Line, counted, diff_lines, dim, local_time, short, styled, table

if TYPE_CHECKING:
    from gitmem.ops.proposals import Closed, Proposals, Review


def proposals(result: Proposals) -> Iterator[Line]:
    if not result.proposals:
        yield "No open proposals in this vault." if result.warnings else "No open proposals."
    yield from table(
        (
            styled(each.name, "bold"),
            dim(local_time(each.time)),
            ", ".join(each.authors),
            each.paths[0] if len(each.paths) == 1 else counted(len(each.paths), "file"),
            styled("conflicts" if each.conflicts else "", "red"),
        )
        for each in result.proposals
    )


def review(result: Review) -> Iterator[Line]:
    for write in result.writes:
        yield short(write.commit), dim(f" {local_time(write.time)} "), f"{write.author}: {write.subject}"
        yield from (dim(f"{'':11}{reason}") for reason in write.message.split("\n") if reason)
    yield from diff_lines(result.diff)
    if result.conflicts:
        yield styled(f"It conflicts with later changes to {', '.join(result.conflicts)}.", "red")
    else:
        yield dim(f"To take it: {result.accepting}")


def reject(result: Closed) -> Iterator[Line]:
    yield (
        dim(f"Dry run: {result.subject}.")
        if result.dry_run
        else f"Rejected {result.name}; its last commit was {(result.tip or '')[:10]}."
    )
