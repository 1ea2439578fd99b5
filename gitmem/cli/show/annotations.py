"""Findings in the forms that GitHub and GitLab show beside a pull request's changes."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gitmem.policy.findings import Finding

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def workflow_commands(findings: Sequence[Finding], folder: str) -> Iterator[str]:
    """The findings as workflow commands for GitHub Actions. `folder` is the vault's, in its repository."""
    for finding in findings:
        properties = {"file": folder + finding.path, "line": finding.line, "title": finding.code}
        place = ",".join(f"{name}={str(value).translate(_IN_PROPERTY)}" for name, value in properties.items() if value)
        yield f"::{finding.severity} {place}::" + f"{finding.message}\n{finding.hint}".translate(_IN_MESSAGE)


def code_quality_report(findings: Sequence[Finding], folder: str) -> str:
    """The file that a GitLab job names in `artifacts:reports:codequality`."""
    from hashlib import sha256

    issues = [
        {
            "check_name": finding.code,
            "description": f"{finding.message} {finding.hint}",
            "severity": "critical" if finding.blocks else "minor",
            "fingerprint": sha256(ascii(finding).encode()).hexdigest(),
            "location": {"path": folder + finding.path, "lines": {"begin": finding.line or 1}},
        }
        for finding in findings
    ]
    return json.dumps(issues, indent=2)
