"""`check`: what is wrong with a vault, for a person or for CI."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Literal, Unpack

from gitmem.check.since import new_findings
from gitmem.check.supersession import apply, claim_problems, keep_claims
from gitmem.check.vault import VaultCheck
from gitmem.commit.transaction import write
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import CHECK_FINDINGS, NOT_IN_JSON, Result
from gitmem.dispatch.write import CommitOptions, request_for
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.patch import patch
from gitmem.ops.result_parts import CUT_HISTORY
from gitmem.policy.findings import Finding
from gitmem.policy.secrets import redacted
from gitmem.review.ranges import ranges_named
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

Format = Literal["text", "github", "gitlab"]


@dataclass(frozen=True, kw_only=True)
class Checked(Result):
    """The result of `check`."""

    ok: bool
    """Whether no finding is an error; with `strict`, whether there is none."""
    notes: int
    findings: list[Finding] = field(metadata=CHECK_FINDINGS)
    """Errors first; with `fix`, those that remain."""
    fixed: list[Finding] = field(metadata=CHECK_FINDINGS)
    commit: str | None = None
    diff: str | None = None
    """What a dry run would change."""
    format: Format = field(default="text", metadata=NOT_IN_JSON)
    folder: str = field(default="", metadata=NOT_IN_JSON)
    """The vault's folder in its repository, such as `docs/`. A host's annotations name files from the root."""

    @property
    def exit_code(self) -> int:
        return 0 if self.ok else 1


@operation
def check(
    workspace: Workspace,
    *,
    base: Annotated[str | None, Option("Only what is new since this branch or commit.", metavar="REF")] = None,
    strict: Annotated[bool, Option("Warnings fail too.")] = False,
    format: Annotated[Format, Option("Print annotations for a CI host.", local=True)] = "text",
    fix: Annotated[bool, Option("Bring supersession in frontmatter into line with history, in one commit.")] = False,
    **options: Unpack[CommitOptions],
) -> Checked:
    """Look for conflict markers, invalid frontmatter, secrets, broken links and more. Exits 1 on errors.

    It also finds names that some systems cannot hold, faults in supersession, and breaches of the vault's policy.

    Example:
        gitmem check
        gitmem check --base origin/main --format github
        gitmem check --fix
    """
    if fix and base is not None:
        raise GitmemError("usage", "--fix mends the whole vault, so it takes no --base.", command("check", "--fix"))
    result = _fixed(workspace, options) if fix else _examined(workspace, base)
    is_sound = result.ok and not (strict and result.findings)
    return replace(result, ok=is_sound, format=format, folder=workspace.repo.prefix)


def _examined(workspace: Workspace, base: str | None) -> Checked:
    ranges = None if base is None else ranges_named(workspace, base, "HEAD")
    examined = VaultCheck(view := View.now(workspace))
    findings = [*dict.fromkeys([*examined.problems, *(each for each, _ in claim_problems(view, examined.with_copies))])]
    if ranges is None:
        return _result(examined, findings, [])
    result = _result(examined, new_findings(view, findings, ranges), [])
    return replace(result, warnings=[CUT_HISTORY] if view.repo.shallow_commits() else [])


def _fixed(workspace: Workspace, options: CommitOptions) -> Checked:
    examined = VaultCheck(View.now(workspace))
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
    return _result(examined, [*examined.problems, *left], fixed)


def _result(examined: VaultCheck, found: list[Finding], fixed: list[Finding]) -> Checked:
    # A link's target or a line of YAML may be the secret that another finding keeps quiet about.
    findings = [replace(each, message=redacted(each.message), hint=redacted(each.hint)) for each in found]
    findings = sorted(dict.fromkeys(findings), key=lambda each: (each.severity, each.path, each.line or 0))
    is_sound = all(each.severity != "error" for each in findings)
    return Checked(ok=is_sound, notes=len(examined.notes), findings=findings, fixed=fixed)
