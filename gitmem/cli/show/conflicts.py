"""Shows conflicts: each side's text under its author."""

from collections.abc import Iterator

from gitmem.cli.text import Line, dim, styled
from gitmem.errors import command
from gitmem.ops.conflicts import Conflicts
from gitmem.ops.result_parts import OpenConflict, Passage

_MOST_LINES = 40


def conflicts(result: Conflicts) -> Iterator[Line]:
    if not result.conflicts:
        yield "No conflicts."
    for conflict in result.conflicts:
        yield from conflict_lines(conflict)


def conflict_lines(conflict: OpenConflict) -> Iterator[Line]:
    yield styled(conflict.path, "bold"), dim(f" (conflict {conflict.id})")
    absent = "deleted the file" if conflict.kind == "deletion" else "not text"
    passages: list[Passage | OpenConflict] = [*conflict.passages] or [conflict]
    for number, each in enumerate(passages, 1):
        key = each.key if isinstance(each, Passage) else None
        if key or len(passages) > 1:
            yield dim(f"  Passage {number} of {len(passages)}" + (f", the key {key}" if key else ""))
        yield from _side("current", conflict.current_author, each.current, "not text", "green")
        yield from _side("other", conflict.other_author, each.other, absent, "red")
    yield dim("  To end it, run one of:")
    for keep in ("current", "other", "both") if conflict.kind == "passage" else ("current", "other"):
        yield dim(f"    {command('resolve', conflict.path, '--keep', keep)}")


def _side(name: str, author: str | None, text: str | None, absent: str, colour: str) -> Iterator[Line]:
    yield f"  {name}, by {author or 'someone'}:", dim("" if text else f" {absent if text is None else 'removed it'}")
    lines = (text or "").splitlines()
    yield from (styled(f"    {line}", colour) for line in lines[:_MOST_LINES])
    if len(lines) > _MOST_LINES:
        yield dim(f"    and {len(lines) - _MOST_LINES:,} more lines; --json has them all")
