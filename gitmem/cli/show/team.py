"""Printers for clone, sync and conflicts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.text import Line, diff_lines, dim, styled
from gitmem.hints import command
from gitmem.markdown.lines import split_lines
from gitmem.wording import counted

if TYPE_CHECKING:
    from gitmem.cli.merge_file import MergedFile
    from gitmem.ops.clone import Cloned
    from gitmem.ops.conflicts import Conflicts
    from gitmem.ops.result_parts import OpenConflict
    from gitmem.ops.sync import Synced

_MOST_LINES = 40
_MOST_NOTES = 20


def clone(result: Cloned) -> Iterator[Line]:
    yield f"Cloned {counted(result.notes, 'note')} from {result.url} into {result.root}."


def sync(result: Synced) -> Iterator[Line]:
    yield from diff_lines(result.diff or "")
    if result.captured:
        verb = "Would commit" if result.dry_run else "Committed"
        yield f"{verb} hand edits to {counted(len(result.captured), 'file')}."
    if result.pulled or result.pushed:
        pulled, pushed = ("Would pull", "push") if result.dry_run else ("Pulled", "pushed")
        yield f"{pulled} {counted(result.pulled, 'commit')} and {pushed} {result.pushed:,}, with {result.upstream}."
    else:
        yield f"Level with {result.upstream}."
    for note in result.notes[:_MOST_NOTES]:
        path = f"{note.moved_from} -> {note.path}" if note.moved_from else note.path
        authors = (f"{name} (agent)" if name in note.agents else name for name in note.authors)
        yield f"  {note.change:<10} {path}", dim(f"  {', '.join(authors)}")
    if len(result.notes) > _MOST_NOTES:
        yield dim(f"  and {len(result.notes) - _MOST_NOTES:,} more; see `gitmem log`")
    for verb, names in (("received", result.proposals_pulled), ("sent", result.proposals_pushed)):
        yield from [f"Proposals {verb}: {', '.join(names)}"] if names else []
    if result.recorded:
        yield styled(
            "These would conflict:" if result.dry_run else "Everything else synced, but these conflict:", "red"
        )
    for conflict in result.conflicts:
        yield from conflict_lines(conflict) if conflict.path in result.recorded else []
    if older := sum(conflict.path not in result.recorded for conflict in result.conflicts):
        yield dim(f"{counted(older, 'conflict')} still open; see `gitmem conflicts`.")


def conflicts(result: Conflicts) -> Iterator[Line]:
    if not result.conflicts:
        yield "No conflicts."
    for conflict in result.conflicts:
        yield from conflict_lines(conflict)


def conflict_lines(conflict: OpenConflict) -> Iterator[Line]:
    yield styled(conflict.path, "bold"), dim(f" (conflict {conflict.id})")
    absent = "deleted the file" if conflict.kind == "deletion" else "not text"
    passages = [(each.key, each.current, each.other) for each in conflict.passages]
    for number, (key, current, other) in enumerate(passages or [(None, conflict.current, conflict.other)], 1):
        if key or len(passages) > 1:
            yield dim(f"  Passage {number} of {len(passages)}" + (f", the key {key}" if key else ""))
        yield from _side("current", conflict.current_author, current, "not text", "green")
        yield from _side("other", conflict.other_author, other, absent, "red")
    yield dim("  To end it, run one of:")
    for keep in ("current", "other", "both") if conflict.kind == "passage" else ("current", "other"):
        yield dim(f"    {command('resolve', conflict.path, '--keep', keep)}")


def _side(name: str, author: str | None, text: str | None, absent: str, colour: str) -> Iterator[Line]:
    yield f"  {name}, by {author or 'someone'}:", dim("" if text else f" {absent if text is None else 'removed it'}")
    lines = (text or "").splitlines()
    yield from (styled(f"    {line}", colour) for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield dim(f"    and {len(lines) - _MOST_LINES:,} more lines; --json has them all")


def merge_file(result: MergedFile) -> Iterator[Line]:
    return (line.rstrip("\r\n") for line in split_lines(result.content or ""))
