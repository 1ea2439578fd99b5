"""Where the vault breaks its policy: in files, in hand edits, and in commits that got past the hooks.

A commit is judged as the server would have judged it, by the policy of its time. So what a person allowed, and what
is older than a rule, is at most a warning.
"""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import takewhile

from gitmem.check.commit import CommitCheck, Overrides, config_at, override_command
from gitmem.commit.hand_edits import hand_edits
from gitmem.hints import command
from gitmem.index.commits import CommitFilter, Revision
from gitmem.markdown.document import Document
from gitmem.markdown.labels import label
from gitmem.policy.findings import Finding, Severity
from gitmem.policy.judge import Policy
from gitmem.policy.rules import CONCEPT_RULES, is_protected, missing_concept, secret_finding
from gitmem.policy.secrets import secrets_in
from gitmem.store import trailers
from gitmem.store.ancestry import commits_with_trailer
from gitmem.store.trees import FileEdit
from gitmem.values import Actor, Change, is_note
from gitmem.workspace.view import View

_REPORTED_BY_FILE = ("secret", "too_large", "conflict")


class Violations:
    """Finds what breaks the policy in a vault's files, its hand edits and its commits."""

    def __init__(self, view: View) -> None:
        self._view, self._repo = view, view.repo
        self._commit = cache(lambda commit: CommitCheck.read(view.repo, commit))
        self._edits = cache(self._edits_by_path)
        self._cut = view.repo.shallow_commits()

    def secrets(self, path: str, data: bytes) -> Iterator[Finding]:
        found = list(secrets_in(data))
        unallowed = set(secrets_in(data, self._allowed_versions(path))) if found else set()
        for secret in found:
            message = secret_finding(path, secret).message
            if secret not in unallowed:
                yield Finding("secret", path, message, "A person allowed it.", "warning", line=secret.line)
            elif self._view.committed.read(path) == data:
                allow = override_command("secret", path)
                hint = f"Revoke it, take it out, and purge it from history. If it is no secret: {allow}"
                yield Finding("secret", path, message, hint, line=secret.line)
            else:
                yield Finding("secret", path, message, "Take it out before you commit.", line=secret.line)

    def concept(self, path: str, doc: Document) -> Iterator[Finding]:
        for finding in missing_concept(path, doc.text, self._view.config):
            if label(doc, "type") != "transcript":
                revisions = self._view.history.lineage(path)
                is_breach = any(self._broke(revision, *CONCEPT_RULES) for revision in revisions)
                severity: Severity = "error" if is_breach else "warning"
                if self._view.committed.exists(path):  # Otherwise it is a hand edit.
                    yield Finding(finding.code, path, "This note has no [[concept]].", finding.hint, severity)

    def hand_edits(self) -> Iterator[Finding]:
        """Finds the hand edits that break a rule, which `commit` and `sync` would leave uncommitted."""
        view = self._view
        changes = [Change(path, view.committed.read(path), self._read(path)) for path in hand_edits(view.workspace)]
        moved = {each.old for each in changes if each.new is None} & {each.new for each in changes if each.old is None}
        for change in changes:
            if (change.new if change.old is None else change.old) in moved and None in (change.old, change.new):
                continue
            found = Policy(view.config).against_hand_edit([change], Actor(), view.committed.read)
            for finding in (each for each in found if each.code not in _REPORTED_BY_FILE):
                message = f"A hand edit cannot be committed. {finding.message}"
                hint = "See it with `" + command("diff", change.path) + "`. " + finding.hint
                yield Finding(finding.code, change.path, message, hint)

    def agents_commits(self) -> Iterator[Finding]:
        """Finds agents' changes to protected paths, except those that a person has since changed or allowed."""
        view = self._view
        for path in sorted(view.history.touched(CommitFilter())):
            if is_protected(path, view.config):
                recent = takewhile(lambda revision: revision.agent, view.history.lineage(path))
                wrong = [revision for revision in recent if self._broke(revision, "protected")]
                if wrong and (wrong[-1].moved_from or wrong[-1].old != view.committed.blob(path)):
                    commit = wrong[0].commit[:12]
                    message = f"The agent {wrong[0].agent} changed this protected path, in commit {commit}."
                    hint = (
                        "Take it back: "
                        + command("undo", commit)
                        + f". Or allow it: {override_command('protected', path)}"
                    )
                    yield Finding("protected", path, message, hint)

    def _broke(self, revision: Revision, *rules: str) -> bool:
        if revision.commit in self._cut:  # It only seems to add every file.
            return False
        commit = self._commit(revision.commit)
        policy = Policy(config_at(self._repo, commit.before.commit))
        edit = self._edits(revision.commit).get(revision.path)
        found = commit.breaches(edit, policy) if edit else []
        return any(finding.code in rules and not self._overrides.cover(commit, finding) for finding in found)

    def _edits_by_path(self, commit: str) -> dict[str, FileEdit]:
        edits = self._commit(commit).edits
        return {edit.source: edit for edit in edits} | {edit.path: edit for edit in edits if edit.new}

    def _allowed_versions(self, path: str) -> Iterable[bytes | None]:
        """The versions of a file in which a person allowed a secret by overriding the rule."""
        names = {revision.commit: revision.path for revision in self._view.history.lineage(path)}
        for commit in self._marked:
            if "secret" in commit.overrides:
                named = [name for name in commit.message.values(trailers.NOTE) if name in (path, *names.values())]
                yield from map(commit.tree.read, [names[commit.id]] if commit.id in names else named)

    def _read(self, path: str) -> bytes | None:
        try:
            return self._view.files.read(path)
        except OSError:  # That is a problem of its own.
            return self._view.committed.read(path) if is_note(path) else None

    @cached_property
    def _marked(self) -> list[CommitCheck]:
        tip = self._view.committed.commit
        found = commits_with_trailer(self._repo, [tip], trailers.OVERRIDE, trailers.ACCEPTED_BY) if tip else []
        return list(map(self._commit, found))

    @cached_property
    def _overrides(self) -> Overrides:
        return Overrides(self._marked, [*filter(None, [self._view.committed.commit])])
