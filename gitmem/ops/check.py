"""`check`: what is wrong with a vault, for a person or for CI."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Unpack

from gitmem.check.supersession import apply, claim_problems, keep_claims
from gitmem.check.vault import VaultCheck
from gitmem.commit.transaction import write
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import CHECK_FINDINGS, Result
from gitmem.dispatch.write import CommitOptions, request_for
from gitmem.draft.draft import Draft
from gitmem.history.patch import patch
from gitmem.policy.findings import Finding
from gitmem.policy.secrets import redacted
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Checked(Result):
    ok: bool
    """Whether no finding is an error."""
    notes: int
    findings: list[Finding] = field(metadata=CHECK_FINDINGS)
    """Errors first; with `fix`, those that remain."""
    fixed: list[Finding] = field(metadata=CHECK_FINDINGS)
    commit: str | None = None
    diff: str | None = None
    """What a dry run would change."""

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1


@operation
def check(
    workspace: Workspace,
    *,
    fix: Annotated[bool, Option("Bring supersession in frontmatter into line with history, in one commit.")] = False,
    **options: Unpack[CommitOptions],
) -> Checked:
    """Look for conflict markers, invalid frontmatter, secrets, broken links and more. Exits 1 on errors.

    It also finds names that some systems cannot hold, faults in supersession, and breaches of the vault's policy.

    Example:
        gitmem check
        gitmem check --fix
    """
    view = View.now(workspace)
    examined = VaultCheck(view)
    if not fix:
        return _result(examined, [problem for problem, _ in claim_problems(view, examined.with_copies)], [])
    request = request_for(workspace, "check", options, {"fix": True})
    outcome = write(workspace, request, lambda draft: _fix(draft, examined))
    diff = patch(outcome.draft.changes()) if request.dry_run else None
    return replace(outcome.value, commit=outcome.published.commit, diff=diff, warnings=outcome.draft.warnings)


def _fix(draft: Draft, examined: VaultCheck) -> Checked:
    found = list(claim_problems(draft, examined.with_copies))
    held = [(claim.old, claim.new) for path in examined.with_copies for claim in draft.claims.around(path)]
    left, fixed = list[Finding](), list[Finding]()
    for problem, mend in found:
        (fixed if mend and apply(draft, mend) else left).append(problem)
    keep_claims(draft, held)
    draft.subject = "Bring supersession in frontmatter into line with history"
    return _result(examined, left, fixed)


def _result(examined: VaultCheck, more: list[Finding], fixed: list[Finding]) -> Checked:
    # A link's target or a line of YAML may be the secret that another finding keeps quiet about.
    findings = [
        replace(each, message=redacted(each.message), hint=redacted(each.hint)) for each in examined.problems + more
    ]
    findings = sorted(dict.fromkeys(findings), key=lambda each: (each.severity, each.path, each.line or 0))
    is_sound = all(each.severity != "error" for each in findings)
    return Checked(ok=is_sound, notes=len(examined.notes), findings=findings, fixed=fixed)
