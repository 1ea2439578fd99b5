"""What a rule or a check has against one file."""

from dataclasses import dataclass
from typing import Literal, cast

from gitmem.errors import Code, GitmemError
from gitmem.hints import flag
from gitmem.values import Actor
from gitmem.wording import first_few

Severity = Literal["error", "warning"]

_MOST_NAMED = 20


@dataclass(frozen=True)
class Finding:
    """An error blocks a write and fails `check`. A warning does neither."""

    code: str
    path: str
    message: str
    hint: str
    severity: Severity = "error"
    line: int | None = None

    @property
    def blocks(self) -> bool:
        return self.severity == "error"

    def error(self) -> GitmemError:
        """The finding of a rule as a refusal; the rules' codes are error codes."""
        return GitmemError(cast(Code, self.code), self.message, self.hint, path=self.path)


def refusal(findings: list[Finding], actor: Actor) -> GitmemError:
    """The first finding as an error. It names the other refused files too, so that all can be mended at once."""
    first, error = findings[0], findings[0].error()
    if others := [*dict.fromkeys(f"{each.path} ({each.code})" for each in findings if each.path != first.path)]:
        error.message += f" Also refused: {first_few(others, _MOST_NAMED)}."
        error.details["paths"] = [*dict.fromkeys(each.path for each in findings)]
    if first.code == "immutable" and not actor.agent:
        error.hint = "To override the rule, on record, add " + flag("--force") + ". " + error.hint
    return error
