"""Warns of the notes whose cited code has changed."""

from collections.abc import Iterator

from gitmem.code.cited import CitedCode
from gitmem.hints import command
from gitmem.policy.findings import Finding


def stale_findings(code: CitedCode) -> Iterator[Finding]:
    for path, stale in code.stale_among(code.of_live_notes()).items():
        hint = "See how with `" + command("stale", path) + "`; if the note still holds: " + command("verify", path)
        for source in stale:
            yield Finding("stale_source", path, f"The code at {source} has changed.", hint, "warning")
