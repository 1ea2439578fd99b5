"""Where one side of a merge has moved the files of the base, over any number of commits."""

from collections.abc import Iterable, Mapping

from gitmem.index.events import find_moves
from gitmem.store.commits import Commit, read_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import Difference, compare_commits
from gitmem.values import CONFLICTS_FOLDER


def moves_since(
    repo: Repository, base: Tree, commits: Iterable[str], changes: Mapping[str, Difference]
) -> dict[str, str]:
    """Each moved file's new path, by its path in the base. `changes` is the net effect of `commits`."""
    moves: dict[str, str] = {}
    for new, old in _origins(repo, commits).items():
        if old != new and old in changes and base.entry(old) and new in changes and changes[new].new:
            moves.setdefault(old, new)
    # A squash merge, or a removal and an addition in two commits, shows only in the net effect.
    known = {*moves, *moves.values()}
    rest = [change for path, change in changes.items() if path not in known]
    return moves | {old: new for new, old in find_moves(repo, rest, None).items()}


def _origins(repo: Repository, commits: Iterable[str]) -> dict[str, str]:
    """Where each moved file began. Each line of history is followed apart, since two may use one name differently."""
    known: dict[str, dict[str, str]] = {}
    origins: dict[str, str] = {}
    for commit in (read_commit(repo, each) for each in commits):
        origins, *others = [known[parent] for parent in commit.parents if known.get(parent)] or [{}]
        if any(other is not origins for other in others):
            tree = Tree(repo, commit.id)
            origins = {new: old for each in (origins, *others) for new, old in each.items() if tree.entry(new)}
        elif moves := _moves_in(repo, commit):
            origins = dict(origins)
            origins.update({new: origins.pop(old, old) for old, new in moves})
        known[commit.id] = origins
    return origins


def _moves_in(repo: Repository, commit: Commit) -> list[tuple[str, str]]:
    if len(commit.parents) != 1 or not repo.has(commit.parents[0]):
        return []
    if commit.op not in (None, "capture"):
        return commit.message.moves()
    differences = compare_commits(repo, commit.parents[0], commit.id)
    files = [found for found in differences if not found.path.startswith(CONFLICTS_FOLDER + "/")]
    return [(old, new) for new, old in find_moves(repo, files, commit.message).items()]
