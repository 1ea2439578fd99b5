"""Warns of the notes whose cited code has changed."""

from collections.abc import Iterator

from gitmem.code.sources import Sources
from gitmem.hints import command
from gitmem.policy.findings import Finding


def stale_findings(sources: Sources) -> Iterator[Finding]:
    for path, stale in sources.stale_among(sources.of_live_notes()).items():
        hint = "See how with `" + command("stale", path) + "`; if the note still holds: " + command("verify", path)
        for source in stale:
            yield Finding("stale_source", path, f"The code at {source} has changed.", hint, "warning")
