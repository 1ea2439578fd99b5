"""Checks a commit that git made, or is about to make, against the policy. It allows all that the write path does."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from gitmem.check.merges import is_merged_by_a_person
from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.policy.findings import Finding
from gitmem.policy.judge import Policy, is_waived
from gitmem.policy.rules import secret_finding, secret_in_text
from gitmem.policy.secrets import secrets_in
from gitmem.store import filters, trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Entry, FileEdit, compare
from gitmem.treemerge.remerge import own_edits
from gitmem.values import CONFIG_FILE, Actor, Change, fold, is_note


class CommitCheck:
    """One commit and the checks on it. `id` is "" if the commit is still being made."""

    def __init__(self, tree: Tree, parents: Sequence[str], message: Message, agent: str | None, id: str = "") -> None:
        self.repo = tree.repo
        self.tree, self.parents, self.message, self.id = tree, parents, message, id
        self.actor = Actor(agent)
        self.op = message.value(trailers.OP)

    @classmethod
    def read(cls, repo: Repository, commit_id: str) -> "CommitCheck":
        commit = read_commit(repo, commit_id)
        parents = [parent for parent in commit.parents if repo.has(parent)]  # A shallow clone lacks some.
        # Only a person can run `accept`; the agent that its merge names is the proposer, for credit.
        accepts = commit.op == "accept" and len(commit.parents) > 1 and commit.message.value(trailers.ACCEPTED_BY)
        return cls(Tree(repo, commit_id), parents, commit.message, None if accepts else commit.agent, commit_id)

    @property
    def before(self) -> Tree:
        return Tree(self.repo, next(iter(self.parents), None))

    @cached_property
    def edits(self) -> list[FileEdit]:
        return own_edits(self.tree, self.parents, self.message)

    @property
    def is_code_only(self) -> bool:
        """Whether it is a commit to the code around an in-repo vault, which is none of gitmem's business."""
        about_notes = (trailers.OP, trailers.SUPERSEDES, trailers.SUPERSEDED_BY, trailers.REINSTATES)
        return self.repo.in_repo and not (self.edits or any(map(self.message.values, about_notes)))

    @cached_property
    def overrides(self) -> set[str]:
        """The rules that the commit's trailers override. An agent's commit overrides none."""
        named = " ".join(self.message.values(trailers.OVERRIDE)).lower().replace(",", " ").split()
        return set() if self.actor.agent else set(named)

    def breaches(self, edit: FileEdit, policy: Policy) -> list[Finding]:
        change, before = change_of(self.repo, edit), self.before
        facts = {"is_restored": edit.path in self._restored, "had_config": before.exists(CONFIG_FILE)}
        found = policy.against_committed(change, self.actor, before.read)
        return [f for f in found if f.code not in self.overrides and not is_waived(f.code, self.op, change, **facts)]

    def claim_breaches(self, old: str, policy: Policy) -> list[Finding]:
        found = policy.against_superseding(old, self.before.read(old), self.actor)
        return [finding for finding in found if finding.code not in self.overrides]

    def secrets(self) -> Iterator[Finding]:
        """Finds the first new secret in the message and in each file. A secret that was only moved is not new."""
        if "secret" in self.overrides or self.is_code_only:
            return
        message = self.message
        text = "\n\n".join([message.subject, message.body, *(f"{key}: {value}" for key, value in message.trailers)])
        yield from secret_in_text(text)
        for edit in self.edits:
            if edit.new and edit.new.is_file and edit.new != edit.old:
                data = self.repo.blob(edit.new.blob)
                is_new = next(secrets_in(data, self._stored([edit.old])), None)
                if is_new and (secret := next(secrets_in(data, self._replaced), None)):
                    yield secret_finding(edit.path, secret)

    @cached_property
    def _replaced(self) -> list[bytes]:
        """The contents of the parents' files that hold a secret, and that this commit changes or removes."""
        # A conflict's record also holds the version from where the parents parted.
        bases = [self.repo.merge_base(self.parents[0], other) for other in self.parents[1:]]
        trees = (Tree(self.repo, commit).id for commit in (*self.parents, *bases))
        gone = (old for tree in trees for _, old, _ in compare(self.repo, tree, self.tree.id))
        return [data for data in self._stored(gone) if next(secrets_in(data), None)]

    def _stored(self, entries: Iterable[Entry | None]) -> Iterator[bytes]:
        return (self.repo.blob(entry.blob) for entry in entries if entry and entry.is_file)

    @cached_property
    def _restored(self) -> set[str]:
        return set(self.message.values(trailers.RESTORED))


class Overrides:
    """What people allowed afterwards: by accepting a proposal, or by an override that names an earlier edit's file.

    In the history of `merged_into`, a person's plain merge of a branch accepts it too. A server does not take that.
    """

    def __init__(self, commits: Iterable[CommitCheck], merged_into: Sequence[str] = ()) -> None:
        self._merged_into = merged_into
        people = [commit for commit in commits if not commit.actor.agent]
        self._overriding = [commit for commit in people if commit.overrides]
        self._accepting = [commit for commit in people if commit.message.value(trailers.ACCEPTED_BY)]

    def cover(self, commit: CommitCheck, finding: Finding) -> bool:
        if finding.code == "protected" and fold(finding.path) != CONFIG_FILE and self._is_accepted(commit):
            return True
        return any(
            finding.code in later.overrides
            and finding.path in later.message.values(trailers.NOTE)
            and all(edit.path != finding.path for edit in later.edits)
            and comes_before(commit, later)
            for later in self._overriding
        )

    def _is_accepted(self, commit: CommitCheck) -> bool:
        merged = (is_merged_by_a_person(commit.repo, commit.id, tip) for tip in self._merged_into if commit.id)
        return commit.id in self._accepted or any(merged)

    @cached_property
    def _accepted(self) -> set[str]:
        merges = (commit for commit in self._accepting if len(commit.parents) > 1)
        return {
            found for merge in merges for found in commits_between(merge.repo, merge.parents[1:], merge.parents[:1])
        }


def override_command(rule: str, path: str) -> str:
    block = ("--trailer", f"{trailers.OVERRIDE}: {rule}", "--trailer", f"{trailers.NOTE}: {path}")
    return shlex.join(["git", "commit", "--allow-empty", "--only", "-m", "Why it may stay", *block])


def comes_before(earlier: CommitCheck, later: CommitCheck) -> bool:
    return not earlier.id or later.repo.contains(later.id, earlier.id)


def config_at(repo: Repository, commit: str | None) -> Config:
    """The config in force at a commit.

    An invalid one is passed over for an earlier one, so that a commit can mend it.
    """
    while commit and repo.has(commit):
        try:
            return Config.parse(Tree(repo, commit).read(CONFIG_FILE))
        except GitmemError as error:
            if error.code == "unsupported_repo":
                raise
            commit = next(iter(read_commit(repo, commit).parents), None)
    return Config()


def change_of(repo: Repository, edit: FileEdit) -> Change:
    """An edit with the contents that the rules look at."""
    return Change(
        edit.path, _content(repo, edit.source, edit.old), _content(repo, edit.path, edit.new), edit.moved_from
    )


def _content(repo: Repository, path: str, entry: Entry | None) -> bytes | None:
    """A file's content, for the rules to check. An attachment is not loaded: its blob id stands in for it."""
    if entry is None or not entry.is_file:
        return None
    return filters.smudge(repo, path, entry.blob) if is_note(path) or path == CONFIG_FILE else entry.blob.encode()
