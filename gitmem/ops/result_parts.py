"""The parts that the results of several verbs share: credit for a commit, a file's diff, and an open conflict."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gitmem.errors import GitmemError
from gitmem.history.patch import patch
from gitmem.markdown.document import Document
from gitmem.store import trailers
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.treemerge.conflicts import Record
from gitmem.treemerge.versions import Kind, Version
from gitmem.values import Change, is_note
from gitmem.workspace.view import View

if TYPE_CHECKING:
    from gitmem.proposals import Pending

CUT_HISTORY = "The history is cut short, since this is a shallow clone. For all of it: git fetch --unshallow"


@dataclass(frozen=True)
class Passage:
    base: str
    current: str
    other: str
    key: str | None
    """The frontmatter key, if the conflict is over one."""


@dataclass(frozen=True)
class OpenConflict:
    path: str
    id: str
    kind: Kind
    """`passage`, `file` (the whole of it), or `deletion` (the other side deleted it)."""
    current: str | None
    """What the file kept: the passages, or all its text. None if it is not text."""
    other: str | None
    """What was set aside. None if it is not text, or was a deletion."""
    current_author: str | None
    other_author: str | None
    time: str
    passages: list[Passage]


def open_conflicts(view: View) -> list[OpenConflict]:
    return [describe_conflict(view.repo, path, record) for path, record in view.conflicts()]


def describe_conflict(repo: Repository, path: str, record: Record) -> OpenConflict:
    from gitmem.treemerge.resolve import merged_again

    facts = record.facts(repo)
    found = merged_again(repo, record).conflicts if facts.kind == "passage" else ()
    shown = str if is_note(record.path) else _from_bytes
    passages = [Passage(shown(each.base), shown(each.ours), shown(each.theirs), each.key) for each in found]
    current: str | None = "".join(each.current for each in passages)
    other: str | None = "".join(each.other for each in passages)
    if not passages:
        current, other = (_text(repo, version) for version in record.versions()[1:])
    return OpenConflict(
        path, record.id, facts.kind, current, other, facts.current_author, facts.other_author, facts.time, passages
    )


def _from_bytes(text: str) -> str:
    """Decodes conflict text from a file that is no note. Such files are merged as bytes, held as Latin-1."""
    return text.encode("latin-1").decode("utf-8", "replace")


def _text(repo: Repository, version: Version | None) -> str | None:
    with suppress(GitmemError):
        return Document.parse(version.read(repo)).text if version else None
    return None


@dataclass(frozen=True)
class FileDiff:
    path: str
    status: str
    """`added`, `modified`, `moved` or `deleted`."""
    moved_from: str | None
    sections: list[str]
    """The selectors of the sections in which its hunks start."""


def describe_changes(changes: Iterable[Change]) -> tuple[list[FileDiff], str]:
    """The list of files, and the unified diff."""
    patches = [
        (change, patch([change], headings=True)) for change in changes if change.moved_from or change.old != change.new
    ]
    files = [
        FileDiff(
            change.path,
            _status(change),
            change.moved_from,
            [*dict.fromkeys(re.findall(r"(?m)^@@ \S+ \S+ @@ (.+)", text))],
        )
        for change, text in patches
    ]
    return files, "".join(text for _, text in patches)


def _status(change: Change) -> str:
    if change.moved_from:
        return "moved"
    return "added" if change.old is None else "deleted" if change.new is None else "modified"


@dataclass(frozen=True, kw_only=True)
class Credit:
    """Who made a commit, when and why. For what is not committed yet, all are None."""

    commit: str | None = None
    op: str | None = None
    author: str | None = None
    committer: str | None = None
    agent: str | None = None
    session: str | None = None
    time: str | None = None
    message: str | None = None
    """The reason given, or else the subject."""


def credit_of(view: View, commit_id: str | None) -> Credit:
    if commit_id is None:
        return Credit()
    commit = read_commit(view.repo, commit_id)
    return Credit(
        commit=commit.id,
        op=commit.op,
        author=commit.author.name,
        committer=commit.committer.name,
        agent=commit.agent,
        session=commit.message.value(trailers.SESSION),
        time=commit.time.isoformat(),
        message=commit.message.body or commit.message.subject,
    )


@dataclass(frozen=True)
class ProposedWrite:
    commit: str
    author: str
    agent: str | None
    time: str
    subject: str
    message: str
    """The reason that its writer gave."""


@dataclass(frozen=True, kw_only=True)
class Proposal:
    name: str
    commit: str
    authors: list[str]
    agents: list[str]
    time: str
    """Of its latest write."""
    writes: list[ProposedWrite]
    """Oldest first."""
    paths: list[str]
    conflicts: list[str]
    """The paths that have since changed in a way that it does not merge with."""


def describe_proposal(found: "Pending") -> Proposal:
    writes = [
        ProposedWrite(
            each.id, each.author.name, each.agent, each.time.isoformat(), each.message.subject, each.message.body
        )
        for each in found.writes
    ]
    return Proposal(
        name=found.name,
        commit=found.tip,
        authors=list(dict.fromkeys(each.author for each in writes)),
        agents=list(dict.fromkeys(each.agent for each in writes if each.agent)),
        time=writes[-1].time if writes else "",
        writes=writes,
        paths=[each.path for each in found.differences],
        conflicts=found.conflicts,
    )
