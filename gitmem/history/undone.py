"""Which commits are undone today, by `undo` or `git revert`. An undo that was itself undone counts for nothing."""

from gitmem.index.trails import Trails
from gitmem.store.ancestry import brought_in
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository


def undone_since(repo: Repository, trails: Trails, rank: int) -> dict[str, str]:
    """Maps each undone commit from this rank on to the commit that undid it.

    Undoing a merge undoes what it brought in.
    """
    undone: dict[str, str] = {}
    for undoer in trails.undoers_since(rank):
        if undoer in undone:
            continue
        for target in map(repo.find_commit, read_commit(repo, undoer).message.undoes()):
            if target and trails.rank(target) is not None:  # A rebase leaves ids that name nothing.
                for commit in (target, *brought_in(repo, read_commit(repo, target).parents)):
                    undone.setdefault(commit, undoer)
    return undone
