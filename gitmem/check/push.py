"""Checks a push on the server: its net change against the policy from before it, and each commit for secrets.

A change is refused only if the push as a whole breaks a rule and a commit that still counts broke it too. So a
correcting commit unblocks, and each commit is held to the rules for its own author.
"""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from gitmem.check.commit import CommitCheck, Overrides, change_of, comes_before, config_at, override_command
from gitmem.hints import command
from gitmem.markdown.supersession import Copies
from gitmem.policy.findings import Finding
from gitmem.policy.judge import Policy
from gitmem.policy.rules import CONCEPT_RULES, MESSAGE, secret_in
from gitmem.store import trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.hooking import peeled
from gitmem.store.proposals import is_proposal
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import FileEdit
from gitmem.values import CONFIG_FILE, Actor, Change, named_path

_BRANCHES = "refs/heads/"
_USUAL_TRUNKS = ("gitmem", "main", "master")


class Update(NamedTuple):
    """One ref that a push updates. `old` is None for a new ref, and `new` is None for a deleted one."""

    old: str | None
    new: str | None
    ref: str


class _Touch(NamedTuple):
    commit: CommitCheck
    edit: FileEdit


@dataclass
class _File:
    """The changes that a push makes to one file, followed across renames."""

    origin: str | None
    path: str
    touches: list[_Touch] = field(default_factory=list)


def judge_push(repo: Repository, updates: list[Update]) -> list[Finding]:
    """The findings for which the push must be refused. Each message names the ref and the commit."""
    trunk = _trunk(repo)
    return [finding for update in updates for finding in _judge_update(repo, update, trunk)]


def judge_fetched(repo: Repository, old: str, new: str) -> list[Finding]:
    """What a server would have had against the commits after `old`, secrets aside."""
    return list(_Push(repo, Update(old, new, repo.head_ref()), new, None, merged_into=[new]).breaches())


def judge_branch(repo: Repository, base: str, tip: str, merged_into: Sequence[str]) -> list[Finding]:
    """What a server would have against a pull request. `merged_into` is as for `Overrides`."""
    push = _Push(repo, Update(base, tip, _BRANCHES + "main"), tip, None, merged_into=merged_into)
    push.shared, push.lead = base, "In"  # A shallow clone may not show that `tip` comes from `base`.
    return list(push.findings())


def _judge_update(repo: Repository, update: Update, trunk: str | None) -> Iterator[Finding]:
    name = update.ref.removeprefix(_BRANCHES)
    if update.new is None:
        if update.ref == trunk:
            hint = f"If that is meant, run on the server: {shlex.join(['git', 'update-ref', '-d', update.ref])}"
            yield Finding("protected", name, f"Deleting {name} would remove the vault and its rules.", hint)
        return
    texts, tip = peeled(repo, update.new)
    push = _Push(repo, update, tip, trunk) if tip else None
    if push.is_vault if push else trunk:
        for found in (found for text in texts for found in secret_in(Change(name, None, text))):
            yield replace(found, hint="Delete that tag, and make it again without the secret.")
        yield from push.findings() if push else ()


def _trunk(repo: Repository) -> str | None:
    """The ref of the vault's main branch. Where the vault shares a remote with code, that is not the default branch."""
    names = [repo.branch(), *_USUAL_TRUNKS, *sorted(repo.refs(_BRANCHES))]
    refs = (_BRANCHES + name for name in names if name)
    return next((ref for ref in refs if not is_proposal(ref) and Tree(repo, repo.tip(ref)).exists(CONFIG_FILE)), None)


class _Push:
    """The commits that a push brings to one ref, and the checks on them."""

    def __init__(
        self, repo: Repository, update: Update, tip: str, trunk: str | None, *, merged_into: Sequence[str] = ()
    ) -> None:
        self.repo, self.ref, self.tip, self.merged_into = repo, update.ref, tip, merged_into
        self.lead = self.ref.removeprefix(_BRANCHES) + ","
        """What comes before the commit's id in a message."""
        self.old = update.old if self.ref.startswith(_BRANCHES) else None
        trunk_tip = repo.tip(trunk) if trunk else None
        fork = repo.merge_base(trunk_tip, tip) if trunk_tip else None
        self.trunk = trunk_tip if fork else None
        self.shared = repo.merge_base(self.old, tip) if self.old else fork
        """The last commit that the pusher's history has in common with the server's."""
        self.before, self.after = Tree(repo, self.old or fork), Tree(repo, tip)
        self.is_vault = self.before.exists(CONFIG_FILE) or self.after.exists(CONFIG_FILE)

    def findings(self) -> Iterator[Finding]:
        for commit in self._commits:
            yield from self._reported(commit, list(commit.secrets()))
        if self.ref.startswith(_BRANCHES):
            yield from self.breaches()

    def breaches(self) -> Iterator[Finding]:
        for file in self._files():
            yield from self._breaches(file)
        yield from self._claims()

    @cached_property
    def _commits(self) -> list[CommitCheck]:
        # What the main branch has was judged when it got there.
        brought = commits_between(self.repo, [self.tip], [self.old, self.trunk])
        commits, cut = (CommitCheck.read(self.repo, commit) for commit in brought), self.repo.shallow_commits()
        # Where a shallow clone is cut, every file seems new.
        return [commit for commit in commits if commit.parents or commit.id not in cut]

    @cached_property
    def _overrides(self) -> Overrides:
        return Overrides(self._commits, self.merged_into)

    @cached_property
    def _policy(self) -> Policy:
        proposing = is_proposal(self.ref)
        source = self.trunk or self.old if proposing else self.old or self.trunk
        return Policy(config_at(self.repo, source), proposing)

    def _files(self) -> list[_File]:
        files, current = [], dict[str, _File]()
        for commit in [*self._rewind(), *self._commits]:
            # Every file leaves its path before any arrives, since one may take another's place.
            left = {edit: current.pop(edit.source, None) for edit in commit.edits if edit.old}
            for edit in commit.edits:
                file = left[edit] if edit.old else current.pop(edit.path, None)
                if file is None:
                    file = _File(edit.source if edit.old else None, edit.path)
                    files.append(file)
                file.path, current[edit.path] = edit.path, file
                file.touches.append(_Touch(commit, edit))
        return files

    def _rewind(self) -> list[CommitCheck]:
        """For a forced push, the removal of commits as one more change to check. Empty for a fast-forward."""
        if self.old is None or self.old == self.shared:
            return []
        agents = [commit.actor.agent for commit in self._commits]
        agent = agents[-1] if agents and all(agents) else None
        overrides = [(trailers.OVERRIDE, rule) for commit in self._commits[-1:] for rule in commit.overrides]
        return [CommitCheck(Tree(self.repo, self.shared), [self.old], Message("", "", tuple(overrides)), agent)]

    def _breaches(self, file: _File) -> Iterator[Finding]:
        old = self.before.entry(file.origin) if file.origin else None
        net = FileEdit(
            file.path, old, self.after.entry(file.path), file.origin if old and file.origin != file.path else None
        )
        if net.old == net.new and not net.moved_from:
            return
        # An agent is held to every rule that a person is, so this finds all that anyone could have broken.
        strictest = Actor(next((commit.actor.agent for commit, _ in file.touches if commit.actor.agent), None))
        against = self._policy.against_committed(change_of(self.repo, net), strictest, self.before.read)
        broken = set(map(_rule, against))
        for commit, edit in _standing(file.touches) if broken else ():
            own = [found for found in commit.breaches(edit, self._policy) if _rule(found) in broken]
            for finding in self._reported(commit, own, net):
                broken.discard(_rule(finding))
                yield finding

    def _claims(self) -> Iterator[Finding]:
        """Checks the supersession that trailers record. Its copy in frontmatter is checked with the file."""
        claims: dict[tuple[str, str], CommitCheck] = {}
        for commit in self._commits:
            for ended in map(named_path, commit.message.values(trailers.REINSTATES)):
                claims = {pair: maker for pair, maker in claims.items() if pair[0] != ended}
            claims |= dict.fromkeys(commit.message.claims(), commit)
        for (old, new), commit in claims.items():
            is_copied = old in Copies.of(commit.tree.read(new)).supersedes
            if not is_copied and self.after.exists(old) and self.after.exists(new):
                against = self._policy.against_superseding(old, self.before.read(old), commit.actor)
                broken = {found.code for found in against}
                own = [found for found in commit.claim_breaches(old, self._policy) if found.code in broken]
                undo = command("reinstate", old)
                yield from (replace(found, hint="End the claim: " + undo) for found in self._reported(commit, own))

    def _reported(self, commit: CommitCheck, findings: list[Finding], net: FileEdit | None = None) -> Iterator[Finding]:
        where = f"{self.lead} {f'commit {commit.id[:10]}' if commit.id else 'forced push'}"
        for finding in findings:
            if not self._overrides.cover(commit, finding):
                yield replace(finding, message=f"{where}: {finding.message}", hint=self._hint(commit, finding, net))

    def _hint(self, commit: CommitCheck, finding: Finding, net: FileEdit | None) -> str:
        if finding.code == "secret":
            mend = self._way_out_of_secret()
        elif not commit.id:
            mend = "Merge with the server's history instead of replacing it: " + command("sync")
        elif net is None or finding.code in (*CONCEPT_RULES, "usage"):
            mend = finding.hint + " Commit that, and push again."
        else:
            paths = dict.fromkeys(self.repo.prefix + path for path in (net.source, net.path))
            options = (f"--source={str(self.before.commit)[:12]}", "--staged", "--worktree", "--", *paths)
            restore = shlex.join(["git", "--literal-pathspecs", "restore", *options])
            mend = f"Take it back, and push again: {restore} && git commit -m 'Take it back'"
        if finding.path == MESSAGE or finding.code == "usage":
            return mend
        return f"{mend}\nOr a person can allow it: {override_command(finding.code, finding.path)}"

    def _way_out_of_secret(self) -> str:
        if is_proposal(self.ref):
            return "Drop the proposal, and make it again without: " + command("reject", self.ref.rpartition("/")[2])
        start = f"git reset --soft {self.shared[:12]}" if self.shared else "git branch before && git update-ref -d HEAD"
        return (
            "A later commit cannot take it out of history. Remove it from the files, then, on that branch, replace"
            f" the unpushed commits with one: {start} && git commit -a -m 'Add notes'"
        )


def _standing(touches: list[_Touch]) -> list[_Touch]:
    """The edits that still count: a run of edits that returns a file to an earlier state is dropped."""
    kept: list[_Touch] = []
    starts = set()
    for touch in touches:
        end = (touch.edit.path, touch.edit.new)
        earlier = [each for each in kept if comes_before(each.commit, touch.commit)] if end in starts else []
        began = [at for at, (_, edit) in enumerate(earlier) if (edit.source, edit.old) == end]
        if began:
            undone = set(earlier[began[-1] :])
            kept = [each for each in kept if each not in undone]
        else:
            starts.add((touch.edit.source, touch.edit.old))
            kept.append(touch)
    return kept


def _rule(finding: Finding) -> str:
    """The rule that a finding belongs to.

    `no_concept` and `orphaned` are one rule, as a push can turn one into the other.
    """
    return "concept" if finding.code in CONCEPT_RULES else finding.code
