"""`check --base`: the findings that a branch brings, as a pull request's job wants them."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

from gitmem.check.commit import config_at
from gitmem.check.push import judge_branch
from gitmem.check.supersession import claim_problems
from gitmem.check.vault import VaultCheck
from gitmem.policy.findings import Finding
from gitmem.policy.secrets import secrets_in
from gitmem.review.commits import of_range
from gitmem.review.ranges import Range, Ranges
from gitmem.store.commits import parents_of
from gitmem.store.repository import Repository
from gitmem.values import CONFIG_FILE, fold
from gitmem.workspace.view import View

_LINE_NUMBER = re.compile(r"(?i)\bline \d+")


def new_findings(view: View, findings: list[Finding], ranges: Ranges) -> list[Finding]:
    """Those of today's `findings` that the base did not have, and the rules that the commits since then break."""
    base = View.of(view.workspace, ranges.notes.fork if ranges.notes else view.committed.commit)
    base.config = config_at(view.repo, base.committed.commit)
    moves = _moves(view, ranges.notes) if ranges.notes and findings else {}
    new = list(_not_in_base(view, findings, base, ranges.code.fork if ranges.code else None, moves))
    if ranges.notes:
        reported = {(each.code, each.path) for each in new}
        breaches = judge_branch(view.repo, ranges.notes.fork, ranges.notes.end, _settled_tips(view.repo, ranges.notes))
        new += [_in_history(each) for each in breaches if (each.code, each.path) not in reported]
    return [_for_review(each) for each in new]


def _moves(view: View, commits: Range) -> dict[str, str]:
    """The former path of each file that the commits moved."""
    files = of_range(view.workspace, commits.start, commits.end).files
    return {net.path: net.old_path for net in files if net.old_path != net.path}


def _not_in_base(
    view: View, findings: list[Finding], base: View, code_commit: str | None, moves: Mapping[str, str]
) -> Iterator[Finding]:
    if not findings:
        return
    examined = VaultCheck(base, code_commit, only={moves.get(each.path, each.path) for each in findings})
    earlier = [*examined.problems, *(problem for problem, _ in claim_problems(base, examined.with_copies))]
    old = Counter(_identity(each, each.path) for each in dict.fromkeys(earlier))
    for finding in findings:
        former = moves.get(finding.path, finding.path)
        if finding.code == "secret":  # Its message does not tell one secret from another.
            added = secrets_in(view.files.read(finding.path), [base.files.read(former)])
            is_new = any(secret.line == finding.line for secret in added)
        else:
            old[identity := _identity(finding, former)] -= 1
            is_new = old[identity] < 0
        if is_new:
            yield finding


def _identity(finding: Finding, path: str) -> tuple[str, ...]:
    """An old fault stays old when its note moves, or gains lines above it."""
    return finding.code, finding.severity, path, _LINE_NUMBER.sub("", finding.message.replace(finding.path, path))


def _settled_tips(repo: Repository, commits: Range) -> tuple[str, ...]:
    """A host checks out a trial merge of the pull request, on no branch. Nobody has accepted anything by that one."""
    parents = parents_of(repo, commits.end)
    if repo.branch() or len(parents) < 2:
        return (commits.end,)
    return tuple(filter(repo.has, parents))


def _in_history(finding: Finding) -> Finding:
    """Turns a secret that is only in history into a warning: it is on the host already, and no commit can mend that."""
    if finding.code != "secret":
        return finding
    hint = "Revoke it. To keep it out of the main branch's history, merge by squashing."
    return replace(finding, severity="warning", hint=hint)


def _for_review(finding: Finding) -> Finding:
    """Turns an agent's change to a protected path into a warning, since the pull request is its review.

    A change to the config stays an error.
    """
    if finding.code != "protected" or fold(finding.path) == CONFIG_FILE:
        return finding
    return replace(finding, severity="warning", hint="Review this change: a person's merge of it accepts it.")
