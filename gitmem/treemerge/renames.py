"""Where one side of a merge has moved the files of the base, over any number of commits."""

from collections.abc import Iterable, Mapping

from gitmem.store.commits import Commit, read_commit
from gitmem.store.renames import find_moves, lives_on
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import Difference, compare_commits
from gitmem.values import CONFLICTS_FOLDER

Trails = dict[str, tuple[str, ...]]
"""The paths that each file has moved to, in order, by its first. Two end alike if a merge made one file of them."""


def moves_since(
    repo: Repository, base: Tree, commits: Iterable[str], changes: Mapping[str, Difference]
) -> dict[str, str]:
    """Each moved file's new path, by its path in the base. `changes` is the net effect of `commits`."""
    moves: dict[str, str] = {}
    trails = _trails(repo, commits)
    for old, (*_, new) in trails.items():
        if old != new and old in changes and base.entry(old) and new in changes and changes[new].new:
            moves[old] = new
    # A merge may have joined a file that passed through a path with the one that was there.
    for old, (*stops, new) in trails.items():
        entry = changes[new].new if new in changes else None
        for stop in (stop for stop in stops if stop in changes and stop not in (*trails, new)):
            if (
                entry
                and entry.is_file
                and lives_on(base.read(stop) or b"", base.read(old) or b"", repo.blob(entry.blob))
            ):
                moves[stop] = new
    # A squash merge, or a removal and an addition in two commits, shows only in the net effect.
    arrived = set(moves.values())
    rest = [
        Difference(path, None if path in moves else old, None if path in arrived else new)
        for path, old, new in changes.values()
    ]
    return moves | {old: new for new, old in find_moves(repo, rest, None).items()}


def _trails(repo: Repository, commits: Iterable[str]) -> Trails:
    """The paths that each moved file has had. Branches are followed separately, as each may use a name differently."""
    known: dict[str, Trails] = {}
    trails: Trails = {}
    for commit in (read_commit(repo, each) for each in commits):
        trails, *others = [known[parent] for parent in commit.parents if known.get(parent)] or [{}]
        if any(other is not trails for other in others):
            trails = _joined(Tree(repo, commit.id), [trails, *others])
        elif moves := dict(_moves_in(repo, commit)):
            trails = _extended(trails, moves)
        known[commit.id] = trails
    return trails


def _extended(trails: Trails, moves: dict[str, str]) -> Trails:
    """Adds one commit's moves to the trails. A new file at a path that another file has left gets no trail."""
    ends = {trail[-1] for trail in trails.values()}
    begun = {old: (new,) for old, new in moves.items() if old not in ends}
    return begun | {old: (*trail, moves[trail[-1]]) if trail[-1] in moves else trail for old, trail in trails.items()}


def _joined(tree: Tree, parents: list[Trails]) -> Trails:
    """Joins the trails of a merge's parents. The longer counts; where they part, the first parent's does."""
    joined: Trails = {}
    for old, trail in (each for trails in reversed(parents) for each in trails.items()):
        if joined.get(old, ())[: len(trail)] != trail and tree.entry(trail[-1]):
            joined[old] = trail
    return joined


def _moves_in(repo: Repository, commit: Commit) -> list[tuple[str, str]]:
    if len(commit.parents) != 1 or not repo.has(commit.parents[0]):
        return []
    if commit.op not in (None, "capture"):
        return commit.message.moves()
    differences = compare_commits(repo, commit.parents[0], commit.id)
    files = [found for found in differences if not found.path.startswith(CONFLICTS_FOLDER + "/")]
    return [(old, new) for new, old in find_moves(repo, files, commit.message).items()]
