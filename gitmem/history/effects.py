"""What one commit did, in a form that `undo` can reverse: the files that it changed or moved, and its claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from gitmem.history.changes import parent_of
from gitmem.history.claims import replay
from gitmem.index.commits import CommitIndex
from gitmem.index.events import SupersessionEvent
from gitmem.markdown.supersession import Pair
from gitmem.store.ancestry import brought_in
from gitmem.store.commits import Commit, read_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import compare


class PathChange(NamedTuple):
    """A file's path before and after; None where it did not exist."""

    old: str | None
    new: str | None


@dataclass(frozen=True)
class Effect:
    """The changes and claims of one commit. For a merge, all that it brought to its first parent."""

    commit: Commit
    before: Tree
    after: Tree
    steps: list[PathChange]
    others: list[str]
    """The symlinks and submodules that it changed."""
    made: list[Pair]
    ended: list[Pair]
    """Like `made`, under the names that the notes had after the commit."""

    @classmethod
    def of(
        cls, repo: Repository, history: CommitIndex, commit_id: str, events: Sequence[tuple[str, SupersessionEvent]]
    ) -> "Effect":
        commit = read_commit(repo, commit_id)
        before, after = Tree(repo, parent_of(repo, commit_id)), Tree(repo, commit_id)
        own = [*brought_in(repo, commit.parents), commit_id]
        moves = {
            old: new for old, new in _moves(repo, history, own).items() if before.exists(old) and after.exists(new)
        }
        differences = compare(repo, before.id, after.id)
        others = [path for path, *entries in differences if any(entry and not entry.is_file for entry in entries)]
        steps, arrived = [PathChange(*move) for move in moves.items()], set(moves.values())
        # A move's old path may have been filled again with the same bytes, which no diff shows.
        for path in sorted({*(found.path for found in differences), *moves, *arrived}.difference(others)):
            old = path if before.exists(path) and path not in moves else None
            new = path if after.exists(path) and path not in arrived else None
            if old or new:
                steps.append(PathChange(old, new))
        return cls(commit, before, after, steps, others, *_claims(events, set(own), moves))


def _moves(repo: Repository, history: CommitIndex, commits: list[str]) -> dict[str, str]:
    """The net moves of a run of commits, leaving out the paths in between."""
    origins: dict[str, str] = {}
    for commit in commits:
        # The trailers also know of a move whose old path the same commit used again.
        moves = {row.path: row.moved_from for row in history.changes(commit) if row.moved_from}
        moves |= {new: old for old, new in read_commit(repo, commit).message.moves()}
        onward = {new: origins.pop(old, old) for new, old in moves.items() if origins.get(new) != old}
        origins.update(onward)
    return {old: new for new, old in origins.items() if old != new}


def _claims(
    events: Sequence[tuple[str, SupersessionEvent]], own: set[str], moves: dict[str, str]
) -> tuple[list[Pair], list[Pair]]:
    end = max((place for place, (commit, _) in enumerate(events, 1) if commit in own), default=0)
    without = replay(event for event in events[:end] if event[0] not in own)
    before = {(moves.get(claim.old, claim.old), moves.get(claim.new, claim.new)) for claim in without}
    after = {(claim.old, claim.new) for claim in replay(events[:end])}
    return sorted(after - before), sorted(before - after)
