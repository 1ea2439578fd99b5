"""The changes between two moments of a vault, with their text."""

from collections.abc import Callable, Iterator

from gitmem.index.events import find_moves
from gitmem.store import filters
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.store.trees import Entry, compare_commits
from gitmem.values import Change


def changes_between(
    repo: Repository, old: str | None, new: str | None, wanted: Callable[[str], bool] = lambda path: True
) -> Iterator[Change]:
    """From one commit to another, a move being one change. Symlinks and submodules are left out."""
    differences = compare_commits(repo, old, new)
    commit = read_commit(repo, new) if new else None
    moves = find_moves(repo, differences, commit.message if commit and commit.parents[:1] == (old,) else None)
    olds, sources = {path: entry for path, entry, _ in differences}, set(moves.values())

    def text(path: str, entry: Entry | None) -> bytes | None:
        return filters.smudge(repo, path, entry.blob) if entry and entry.is_file else None

    for path, _, entry in differences:
        source = moves.get(path, path)
        if path not in sources and (wanted(path) or wanted(source)):
            change = Change(path, text(source, olds[source]), text(path, entry), moves.get(path))
            if change.moved_from or change.old != change.new:
                yield change


def parent_of(repo: Repository, commit: str) -> str | None:
    """The first parent; None for the first commit, and where a shallow clone's history is cut."""
    return None if commit in repo.shallow_commits() else next(iter(read_commit(repo, commit).parents), None)
