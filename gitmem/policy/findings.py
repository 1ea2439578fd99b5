"""One thing that is wrong with a vault."""

from dataclasses import dataclass
from typing import Literal

Severity = Literal["error", "warning"]


@dataclass(frozen=True)
class Problem:
    path: str
    line: int | None
    code: str
    severity: Severity
    message: str
    hint: str
