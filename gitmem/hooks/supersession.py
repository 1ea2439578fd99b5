"""Checks the supersession trailers of a commit made with git, and adds them for a claim that is only in frontmatter."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.check.commit import CommitCheck
from gitmem.hints import command
from gitmem.markdown.supersession import Copies, Pair
from gitmem.policy.findings import Finding
from gitmem.policy.judge import Policy
from gitmem.store import trailers
from gitmem.store.trailers import Trailer, claim_trailers
from gitmem.values import is_note, named_path
from gitmem.workspace.view import View

if TYPE_CHECKING:
    from gitmem.history.supersession import Supersession

_FORM = 'Give both: git commit --trailer "Supersedes: old.md" --trailer "Superseded-By: new.md"'


def check_claims(commit: CommitCheck, policy: Policy) -> tuple[list[Trailer], list[Finding]]:
    """The trailers that the message lacks, and what is wrong with the claims."""
    message, faults = commit.message, []
    if len(message.values(trailers.SUPERSEDES)) != len(message.values(trailers.SUPERSEDED_BY)):
        return [], [Finding("usage", "", "Each Supersedes trailer needs one Superseded-By trailer.", _FORM)]
    stated = message.claims()
    for path in _missing(commit, stated):
        hint = "Name a note of this commit by its path from the vault's root."
        faults.append(Finding("not_found", path, f"A supersession trailer names {path}, which is no note.", hint))
    copied = [pair for pair in _new_copies(commit) if pair not in stated]
    for path in _missing(commit, copied):
        text = f"Frontmatter names {path} in a supersession, but it is no note, so no trailer was added."
        faults.append(Finding("not_found", path, text, "", severity="warning"))
    copied = [pair for pair in copied if not _missing(commit, [pair])]
    for old, new in stated:
        if old not in Copies.of(commit.tree.read(new)).supersedes:  # A copy is judged with its file.
            faults += commit.claim_breaches(old, policy)
    reinstated = [named_path(path) for path in message.values(trailers.REINSTATES)]
    if stated or copied or reinstated:
        faults += _against_history(commit, [*stated, *copied], reinstated)
    return claim_trailers((old, commit.before.blob(old), new) for old, new in copied), faults


def _missing(commit: CommitCheck, pairs: list[Pair]) -> list[str]:
    return [path for pair in pairs for path in pair if not (is_note(path) and commit.tree.exists(path))]


def _new_copies(commit: CommitCheck) -> list[Pair]:
    names = {edit.moved_from: edit.path for edit in commit.edits if edit.moved_from}

    def pairs(data: bytes | None, path: str) -> set[Pair]:
        return {(names.get(old, old), names.get(new, new)) for old, new in Copies.of(data).pairs(path)}

    added: set[Pair] = set()
    for edit in (edit for edit in commit.edits if is_note(edit.path)):
        if now := pairs(commit.tree.read(edit.path), edit.path):
            added |= now - pairs(commit.before.read(edit.source), edit.source)
    return sorted(added)


def _against_history(commit: CommitCheck, pairs: list[Pair], reinstated: list[str]) -> Iterator[Finding]:
    claims = _claims_after(commit)
    for path in reinstated:
        # An amended commit of gitmem's has ended the claim already.
        if path not in claims.candidates and not commit.op:
            text = f"A Reinstates trailer names {path}, which is not superseded."
            yield Finding("not_found", path, text, "Take the trailer out.")
    claims.reinstated.update(reinstated)
    making: dict[str, str] = {}
    for old, new in pairs:
        if rivals := sorted({*claims.successors(old), making.get(old, new)} - {new}):
            text = f"{old} is superseded by {rivals[0]} already."
            yield Finding("superseded", old, text, f"Supersede the current note instead: {command('chain', old)}")
        making[old] = new
        if _leads_back(old, making, claims):
            text = f"{old} cannot be superseded by {'itself' if old == new else new + ', which it supersedes'}."
            yield Finding("superseded", old, text, command("chain", old))


def _leads_back(start: str, making: dict[str, str], claims: "Supersession") -> bool:
    seen: set[str] = set()
    path: str | None = start
    while path and path not in seen:
        seen.add(path)
        path = making.get(path) or claims.successor(path)
    return path == start


def _claims_after(commit: CommitCheck) -> "Supersession":
    """History's claims, amended by the copies that the commit adds and removes."""
    from gitmem.history.claims import replay
    from gitmem.history.supersession import Supersession
    from gitmem.index.cache import despite_cache_resets
    from gitmem.workspace.workspace import Workspace

    workspace, parent = Workspace(commit.repo.root), commit.before.commit
    events = despite_cache_resets(lambda: View.of(workspace, parent).history.events()) if parent else []
    workspace.close()
    return Supersession(replay(events), commit.before, commit.tree)
