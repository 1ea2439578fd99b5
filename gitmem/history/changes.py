"""The changes between two commits of a vault, with the files' contents."""

from collections.abc import Callable, Iterator

from gitmem.store import filters
from gitmem.store.commits import read_commit
from gitmem.store.renames import edits_of
from gitmem.store.repository import Repository
from gitmem.store.trees import Entry, compare_commits
from gitmem.values import Change


def changes_between(
    repo: Repository, old: str | None, new: str | None, wanted: Callable[[str], bool] = lambda path: True
) -> Iterator[Change]:
    """The changes from one commit to another. A move is one change; symlinks and submodules are left out."""
    differences = compare_commits(repo, old, new)
    commit = read_commit(repo, new) if new else None
    message = commit.message if commit and commit.parents[:1] == (old,) else None

    def text(path: str, entry: Entry | None) -> bytes | None:
        return filters.smudge(repo, path, entry.blob) if entry and entry.is_file else None

    for edit in edits_of(repo, differences, message):
        if wanted(edit.path) or wanted(edit.source):
            change = Change(edit.path, text(edit.source, edit.old), text(edit.path, edit.new), edit.moved_from)
            if change.moved_from or change.old != change.new:
                yield change


def parent_of(repo: Repository, commit: str) -> str | None:
    """The first parent; None for the first commit, and where a shallow clone's history is cut."""
    return None if commit in repo.shallow_commits() else next(iter(read_commit(repo, commit).parents), None)
