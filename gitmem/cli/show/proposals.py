"""Printers for proposals and for review."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.text import Line, Piece, diff_lines, dim, local_time, short, styled, table
from gitmem.wording import counted, first_few

if TYPE_CHECKING:
    from gitmem.ops.proposals import Closed, Proposals
    from gitmem.ops.review import ProposalReview, Review
    from gitmem.review.changes import ChangedNote

_COLOURS = {"added": "green", "edited": "yellow", "moved": "cyan", "superseded": "magenta", "deleted": "red"}
_MOST_ITEMS = 8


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
    from gitmem.ops.review import ProposalReview

    if result.markdown is not None:
        yield result.markdown.removesuffix("\n")
    elif result.seen is not None:
        yield f"Marked {counted(result.seen, 'note')} as seen."
    elif isinstance(result, ProposalReview):
        yield from _proposal(result)
    else:
        yield from _changes(result)


def _changes(result: Review) -> Iterator[Line]:
    from gitmem.review.comment import summary

    if result.settings:
        yield styled(f"The vault's settings changed: {', '.join(result.settings)}", "bold", "red")
    for note in result.notes:
        rules = [styled(f"  [{rule}]", "bold", "red") for rule in note.rules]
        yield styled(f"{note.change:12}", _COLOURS[note.change]), styled(note.path, "bold"), *rules, *_writers(note)
        yield from (f"{'':12}{name}: {first_few(items, _MOST_ITEMS)}" for name, items in _details(note) if items)
    if result.other_files:
        yield f"Other files: {first_few(result.other_files, _MOST_ITEMS)}"
    for each in result.stale:
        yield styled("stale", "yellow"), " " * 7, styled(each.path, "bold"), f" cites {each.source}, which changed"
    yield from diff_lines(result.diff or "")
    is_news = result.base is None and not result.notes
    yield "No note has changed since your last review." if is_news else f"Notes: {summary(result.notes)}."
    if result.following:
        yield dim(f"When you have seen them: {result.following}")


def _writers(note: ChangedNote) -> Iterator[Piece]:
    yield from (styled(f"  {name}", "blue") for name in note.authors if name not in note.agents)
    yield from (styled(f"  {name} (agent)", "magenta") for name in note.agents)


def _details(note: ChangedNote) -> Iterator[tuple[str, list[str]]]:
    yield "from", [note.moved_from] if note.moved_from else []
    yield "superseded by", [note.superseded_by] if note.superseded_by else []
    yield "sections", note.sections
    yield "labels", [] if note.change in ("added", "deleted") else note.labels


def _proposal(result: ProposalReview) -> Iterator[Line]:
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
