"""Holds a commit that git made, or is about to make, to the policy. Whatever the write path allows passes here."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.index.events import Copies
from gitmem.policy.rules import Finding, against_superseding, breaches, secret_finding
from gitmem.policy.secrets import secrets_in
from gitmem.store import filters, trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Edit, Entry, compare
from gitmem.treemerge.remerge import own_edits
from gitmem.values import CONFIG_FILE, CONFLICTS_FOLDER, Actor, Change, fold, is_note

MESSAGE = "the message"
CONCEPT_RULES = ("no_concept", "orphaned")

_PROPOSAL_BRANCHES = ("refs/heads/proposals/", "refs/heads/gitmem-proposals/")
# `sync --restart` carries unpushed work over in one commit, transcripts included.
_TRANSCRIBING = ("session_open", "session_log", "session_close", "sync")


@dataclass(frozen=True)
class Policy:
    config: Config
    proposing: bool = False

    def against(self, edit: Edit, before: Tree, actor: Actor) -> list[Finding]:
        """What forbids an edit, secrets aside. Each finding has the edit's path."""
        if all(path.startswith(f"{CONFLICTS_FOLDER}/") for path in (edit.source, edit.path)):
            return []
        old, new = (_content(before.repo, *version) for version in ((edit.source, edit.old), (edit.path, edit.new)))
        found = [*breaches(Change(edit.path, old, new, edit.moved_from), actor, self.config, proposing=self.proposing)]
        if is_note(edit.path):
            for target in sorted(set(Copies.of(new).supersedes) - set(Copies.of(old).supersedes)):
                found += self.against_claim(target, before, actor)
        if edit.source == CONFIG_FILE and edit.old and (edit.moved_from or new is None):
            message = f"Removing {CONFIG_FILE} would switch every rule off."
            found.append(Finding("protected", CONFIG_FILE, message, "Keep the file."))
        elif edit.path == CONFIG_FILE:
            found += _unusable_config(new)
        return [replace(finding, path=edit.path) for finding in found if finding.blocks]

    def against_claim(self, old: str, before: Tree, actor: Actor) -> Iterator[Finding]:
        return against_superseding(old, before.read(old), actor, self.config, proposing=self.proposing)


class Candidate:
    """A commit under judgement; `id` is "" while it is still being made."""

    def __init__(self, tree: Tree, parents: Sequence[str], message: Message, agent: str | None, id: str = "") -> None:
        self.repo = tree.repo
        self.tree, self.parents, self.message, self.id = tree, parents, message, id
        self.actor = Actor(agent)
        self.op = message.value(trailers.OP)

    @classmethod
    def read(cls, repo: Repository, commit_id: str) -> "Candidate":
        commit = read_commit(repo, commit_id)
        parents = [parent for parent in commit.parents if repo.has(parent)]  # A shallow clone lacks some.
        # Only a person can run `accept`; the agent that its merge names is the proposer, for credit.
        accepts = commit.op == "accept" and len(commit.parents) > 1 and commit.message.value(trailers.ACCEPTED_BY)
        return cls(Tree(repo, commit_id), parents, commit.message, None if accepts else commit.agent, commit_id)

    @property
    def before(self) -> Tree:
        return Tree(self.repo, next(iter(self.parents), None))

    @cached_property
    def edits(self) -> list[Edit]:
        return own_edits(self.tree, self.parents, self.message)

    @cached_property
    def overrides(self) -> set[str]:
        """The rules that its author set aside, which only a person can."""
        named = " ".join(self.message.values(trailers.OVERRIDE)).lower().replace(",", " ").split()
        return set() if self.actor.agent else set(named)

    def breaches(self, edit: Edit, policy: Policy) -> list[Finding]:
        found = policy.against(edit, self.before, self.actor)
        return [finding for finding in found if finding.code not in self.overrides and not self._exempt(edit, finding)]

    def claim_breaches(self, old: str, policy: Policy) -> list[Finding]:
        found = policy.against_claim(old, self.before, self.actor)
        return [finding for finding in found if finding.code not in self.overrides]

    def secrets(self) -> Iterator[Finding]:
        """The first new one in the message and in each file. One that only changes places is not new."""
        if "secret" in self.overrides:
            return
        message = self.message
        text = "\n\n".join([message.subject, message.body, *(f"{key}: {value}" for key, value in message.trailers)])
        if secret := next(secrets_in(text.encode("utf-8", "replace")), None):
            yield secret_finding(MESSAGE, secret)
        for edit in self.edits:
            if edit.new and edit.new.is_file and edit.new != edit.old:
                data = self.repo.blob(edit.new.blob)
                is_new = next(secrets_in(data, self._stored([edit.old])), None)
                if is_new and (secret := next(secrets_in(data, self._replaced), None)):
                    yield secret_finding(edit.path, secret)

    @cached_property
    def _replaced(self) -> list[bytes]:
        """The parents' versions that this commit does not keep, of those that hold a secret."""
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

    def _exempt(self, edit: Edit, finding: Finding) -> bool:
        """The rules that the write path waives for this kind of commit."""
        if finding.code in CONCEPT_RULES and edit.path in self._restored:
            return True
        if self.op == "resolve":
            return finding.code in ("immutable", *CONCEPT_RULES)
        if self.op in _TRANSCRIBING:
            return self._extends_transcript(edit)
        if self.op == "init":
            return finding.code == "no_concept" or (finding.code == "protected" and not self.before.exists(CONFIG_FILE))
        return False

    def _extends_transcript(self, edit: Edit) -> bool:
        from gitmem.markdown.document import Document
        from gitmem.markdown.labels import label

        old, new = (_content(self.repo, edit.path, entry) for entry in (edit.old, edit.new))
        if edit.moved_from or not is_note(edit.path) or new is None or not new.startswith(old or b""):
            return False
        try:
            doc = Document.parse(old or new)
        except GitmemError:
            return False
        return label(doc, "type") == "transcript" and (old is not None or edit.path.startswith("sessions/"))


class Pardons:
    """What people allowed afterwards: by accepting a proposal, or by an override that names an earlier edit's file."""

    def __init__(self, commits: Iterable[Candidate]) -> None:
        people = [commit for commit in commits if not commit.actor.agent]
        self._overriding = [commit for commit in people if commit.overrides]
        self._accepting = [commit for commit in people if commit.message.value(trailers.ACCEPTED_BY)]

    def cover(self, commit: Candidate, finding: Finding) -> bool:
        if finding.code == "protected" and fold(finding.path) != CONFIG_FILE and commit.id in self._accepted:
            return True
        return any(
            finding.code in later.overrides
            and finding.path in later.message.values(trailers.NOTE)
            and all(edit.path != finding.path for edit in later.edits)
            and comes_before(commit, later)
            for later in self._overriding
        )

    @cached_property
    def _accepted(self) -> set[str]:
        merges = (commit for commit in self._accepting if len(commit.parents) > 1)
        return {
            found for merge in merges for found in commits_between(merge.repo, merge.parents[1:], merge.parents[:1])
        }


def pardon_command(rule: str, path: str) -> str:
    block = ("--trailer", f"{trailers.OVERRIDE}: {rule}", "--trailer", f"{trailers.NOTE}: {path}")
    return shlex.join(["git", "commit", "--allow-empty", "--only", "-m", "Why it may stay", *block])


def comes_before(earlier: Candidate, later: Candidate) -> bool:
    return not earlier.id or later.repo.contains(later.id, earlier.id)


def is_proposal(ref: str) -> bool:
    return ref.startswith(_PROPOSAL_BRANCHES)


def config_at(repo: Repository, commit: str | None) -> Config:
    """The policy in force at a commit. A file that cannot be used changes nothing, so that it can be mended."""
    while commit and repo.has(commit):
        try:
            return Config.parse(Tree(repo, commit).read(CONFIG_FILE))
        except GitmemError as error:
            if error.code == "unsupported_repo":
                raise
            commit = next(iter(read_commit(repo, commit).parents), None)
    return Config()


def _content(repo: Repository, path: str, entry: Entry | None) -> bytes | None:
    """No rule but the one on secrets looks inside an attachment, so none is loaded."""
    if entry is None or not entry.is_file:
        return None
    return filters.smudge(repo, path, entry.blob) if is_note(path) or path == CONFIG_FILE else entry.blob.encode()


def _unusable_config(data: bytes | None) -> Iterator[Finding]:
    try:
        Config.parse(data)
    except GitmemError as error:
        yield Finding("usage", CONFIG_FILE, error.message, error.hint)
