"""Shows the state of a vault, each trouble with the command that ends it."""

from collections.abc import Iterator

from gitmem.cli.text import Line, counted, dim, short, styled, table
from gitmem.ops.status import Status

_COLOURS = {"added": "green", "modified": "yellow", "deleted": "red"}


def status(result: Status) -> Iterator[Line]:
    yield styled(result.root, "bold"), "" if result.scope == "vault" else f" ({result.scope})"
    yield f"{counted(result.notes, 'note')} on {result.branch or 'no branch'}, at ", short(result.commit)
    if result.upstream:
        apart = (
            f"{result.ahead:,} ahead of and {result.behind:,} behind" if result.ahead or result.behind else "Level with"
        )
        yield f"{apart} {result.upstream}, as of the last sync."
    if result.conflicts:
        yield styled(f"In conflict, for `gitmem conflicts`: {', '.join(result.conflicts)}", "red")
    if result.proposals:
        yield f"Proposals, for `gitmem review`: {', '.join(result.proposals)}"
    if result.in_progress:
        yield styled(f"A git {result.in_progress} is in progress; gitmem cannot write until it ends.", "red")
    if result.uncommitted:
        yield "Hand edits, for `gitmem commit`:"
        yield from table(((styled(each.status, _COLOURS[each.status]), each.path) for each in result.uncommitted), "  ")
    else:
        yield "Every note is committed."
    if result.other_files:
        yield dim(
            f"Not notes, and uncommitted: {counted(len(result.other_files), 'file')}; `gitmem commit PATH` takes one."
        )
