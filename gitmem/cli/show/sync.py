"""Shows what a sync exchanged, and what it left to decide."""

from collections.abc import Iterator

from gitmem.cli.show.conflicts import conflict_lines
from gitmem.cli.text import Line, counted, diff_lines, dim, styled
from gitmem.ops.sync import Synced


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
