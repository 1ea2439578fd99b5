"""Which notes a sync brought, and from whom."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from gitmem.store.commits import Commit, read_commit
from gitmem.store.renames import edits_of
from gitmem.store.repository import Repository
from gitmem.store.trees import FileEdit, compare_commits
from gitmem.values import is_note


@dataclass(frozen=True)
class ArrivedNote:
    path: str
    change: Literal["added", "edited", "moved", "superseded", "deleted"]
    moved_from: str | None
    authors: list[str]
    """Each person or agent who changed it, in order."""
    agents: list[str]
    """Those of them who are agents."""


@dataclass
class _Story:
    """One note through the incoming commits."""

    origin: str | None
    exists: bool = True
    is_superseded: bool = False
    commits: list[Commit] = field(default_factory=list)


class Arrivals:
    """Sums up the incoming commits of each round by note, following moves."""

    def __init__(self) -> None:
        self._stories: dict[str, _Story] = {}

    def add(self, repo: Repository, commits: Iterable[str]) -> None:
        """Adds commits that arrived, parents first. Merges are passed over, since they only carry what others wrote."""
        cut = repo.shallow_commits()
        for commit in (read_commit(repo, each) for each in commits if each not in cut):
            if len(commit.parents) < 2:
                differences = compare_commits(repo, next(iter(commit.parents), None), commit.id)
                self._follow(
                    commit, [edit for edit in edits_of(repo, differences, commit.message) if is_note(edit.path)]
                )

    def notes(self) -> list[ArrivedNote]:
        """The notes that arrived, by path. One that came and went again is left out."""
        return [_summary(path, story) for path, story in sorted(self._stories.items()) if story.origin or story.exists]

    def _follow(self, commit: Commit, edits: list[FileEdit]) -> None:
        # Every note leaves its path before any arrives, since one may take another's place.
        earlier = [self._stories.pop(edit.source, None) for edit in edits]
        superseded = {old for old, _ in commit.message.claims()}
        for edit, known in zip(edits, earlier, strict=True):
            story = self._stories[edit.path] = known or _Story(edit.source if edit.old else None)
            story.exists = edit.new is not None
            story.is_superseded |= edit.path in superseded
            story.commits.append(commit)


def _summary(path: str, story: _Story) -> ArrivedNote:
    moved_from = None if story.origin == path else story.origin
    change: Literal["added", "edited", "moved", "superseded", "deleted"]
    if not (story.exists and story.origin):
        change = "added" if story.exists else "deleted"
    else:
        change = "superseded" if story.is_superseded else "moved" if moved_from else "edited"
    authors = dict.fromkeys(commit.author.name for commit in story.commits)
    agents = dict.fromkeys(commit.agent for commit in story.commits if commit.agent)
    return ArrivedNote(path, change, moved_from, list(authors), list(agents))
