"""Where one side of a merge has moved the files of the base, over any number of commits."""

from collections.abc import Iterable, Mapping

from gitmem.index.events import find_moves
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import Difference, compare_commits
from gitmem.values import CONFLICTS_FOLDER


def moves_since(
    repo: Repository, base: Tree, commits: Iterable[str], changes: Mapping[str, Difference]
) -> dict[str, str]:
    """Each moved file's new path, by its path in the base. `changes` is the net effect of `commits`."""
    origins: dict[str, str] = {}
    for commit in commits:
        origins.update({new: origins.pop(old, old) for old, new in _moves_in(repo, commit)})
    moves: dict[str, str] = {}
    for new, old in origins.items():
        if old != new and old in changes and base.entry(old) and new in changes and changes[new].new:
            moves.setdefault(old, new)
    # A squash merge, or a removal and an addition in two commits, shows only in the net effect.
    known = {*moves, *moves.values()}
    rest = [change for path, change in changes.items() if path not in known]
    return moves | {old: new for new, old in find_moves(repo, rest, None).items()}


def _moves_in(repo: Repository, commit_id: str) -> list[tuple[str, str]]:
    commit = read_commit(repo, commit_id)
    if len(commit.parents) != 1 or not repo.has(commit.parents[0]):
        return []
    if commit.op not in (None, "capture"):
        return commit.message.moves()
    differences = compare_commits(repo, commit.parents[0], commit_id)
    files = [found for found in differences if not found.path.startswith(CONFLICTS_FOLDER + "/")]
    return [(old, new) for new, old in find_moves(repo, files, commit.message).items()]
