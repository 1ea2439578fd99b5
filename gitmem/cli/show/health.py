"""Printers for check, doctor and the git hooks."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.show.annotations import code_quality_report, workflow_commands
from gitmem.cli.text import Line, Piece, diff_lines, dim, short, styled, table
from gitmem.wording import counted

if TYPE_CHECKING:
    from gitmem.ops.check import Checked
    from gitmem.ops.doctor import Diagnosis
    from gitmem.ops.hooks import Hooks
    from gitmem.policy.findings import Finding

_MOST_WARNINGS = 20  # Of one kind: a vault that uses concepts has thousands of links that lead nowhere.

_COLOURS = {"ok": "green", "warning": "yellow", "error": "red"}


def check(result: Checked) -> Iterator[Line]:
    if result.format == "gitlab":
        yield code_quality_report(result.findings, result.folder)
        return
    yield from workflow_commands(result.findings, result.folder) if result.format == "github" else _findings(result)
    yield from (_line(finding, "fixed" if result.diff is None else "would fix", "green") for finding in result.fixed)
    yield from diff_lines(result.diff or "")
    if result.commit:
        yield short(result.commit), f" Fixed {counted(len(result.fixed), 'problem')}."
    errors = sum(finding.blocks for finding in result.findings)
    warnings = counted(len(result.findings) - errors, "warning")
    yield f"Checked {counted(result.notes, 'note')}: {counted(errors, 'error')}, {warnings}."


def _findings(result: Checked) -> Iterator[Line]:
    shown, left_out = Counter[tuple[str, object]](), Counter[str]()
    for finding in result.findings:
        # Concepts and missing files have different hints. They are counted apart, so that the first hide no others.
        kind = finding.code, finding.code == "broken_link" and finding.hint
        if finding.severity == "error":
            yield _line(finding, "error", "red")
            yield dim(f"  {finding.hint}")
        elif shown[kind] < _MOST_WARNINGS:
            shown[kind] += 1
            yield _line(finding, "warning", "yellow")
            yield from [] if finding.code == "broken_link" and shown[kind] > 1 else [dim(f"  {finding.hint}")]
        else:
            left_out[finding.code] += 1
    yield from (dim(f"{count:,} more of the kind {code}; --json lists them all.") for code, count in left_out.items())


def _line(finding: Finding, verdict: str, colour: str) -> Line:
    place = f"{finding.path}:{finding.line}" if finding.line else finding.path
    return styled(place, "bold"), ": ", styled(verdict, colour), f" ({finding.code}): {finding.message}"


def hooks_install(result: Hooks) -> Iterator[Line]:
    if result.hooks:
        yield f"Installed {' and '.join(result.hooks)} in {result.folder}."
    yield from (f"The {name} hook that was there still runs, first." for name in result.earlier)
    if result.driver:
        yield "Git merges notes with gitmem's driver."


def hooks_uninstall(result: Hooks) -> Iterator[Line]:
    yield f"Removed gitmem's {'merge driver' if result.hooks else 'hooks and merge driver'} from {result.root}."


def doctor(result: Diagnosis) -> Iterator[Line]:
    rows: list[tuple[Piece, Piece, Piece]] = []
    for check in result.checks:
        rows.append((styled(check.status, _COLOURS[check.status]), check.name, " ".join(check.message.split("\n"))))
        rows += [("", "", styled(check.hint, "cyan"))] if check.hint else []
    return table(rows)
