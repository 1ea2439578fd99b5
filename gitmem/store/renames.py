"""Rename detection: which files a commit moved, by its trailers or else by their content.

libgit2's `find_similar` takes only a whole diff of two stored trees, so it cannot leave out code, attachments and the
moves that are known already. It is no more exact: both found 100 of 100 real notes that were moved and edited, and of
200 pairs of unrelated notes it took one for a move, and this module none.
"""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from gitmem.store import trailers
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message
from gitmem.store.trees import Difference, FileEdit
from gitmem.values import is_note

# Likeness costs a comparison for each pair of a removed and an added note; git gives up near here too.
_MOST_PAIRS = 10_000
_MOST_REWRITES = 100
_ALIKE = 0.5

_Read = Callable[[str], bytes | None]


def find_moves(repo: Repository, differences: Sequence[Difference], message: Message | None) -> dict[str, str]:
    """Maps each moved file's new path to its old one. gitmem's moves are in trailers; others are found by content."""
    moves = _recorded(differences, message) if message else {}
    if message and message.value(trailers.OP) not in (None, "capture", "sync"):
        return moves
    # Over many commits, a note that was copied and then rewritten would look moved.
    replaced = _replaced(repo, differences) if message else set()
    gone = {path: old.blob for path, old, new in differences if old and old.is_file and (not new or path in replaced)}
    come = {path: new.blob for path, old, new in differences if new and new.is_file and (not old or path in replaced)}
    if not (gone and come):
        return moves
    by_blob: dict[str, list[str]] = {}
    for path in sorted(gone.keys() - moves.values()):
        by_blob.setdefault(gone[path], []).append(path)
    for path in sorted(come.keys() - moves.keys()):
        if by_blob.get(come[path]):
            moves[path] = by_blob[come[path]].pop(0)
    sources, targets = (list(filter(is_note, paths)) for paths in (gone.keys() - moves.values(), come.keys() - moves))
    return moves | alike(sources, targets, lambda path: repo.blob(gone[path]), lambda path: repo.blob(come[path]))


def edits_of(repo: Repository, differences: Sequence[Difference], message: Message | None) -> list[FileEdit]:
    """The differences as edits, with moves detected.

    A path that passes to another file has a deletion and an arrival.
    """
    moves = find_moves(repo, differences, message)
    before, left = {path: old for path, old, _ in differences}, set(moves.values())
    edits = []
    for path, old, new in differences:
        own = None if path in left else old
        if path in moves:
            edits += [FileEdit(path, own, None)] if own else []
            edits.append(FileEdit(path, before[moves[path]], new, moves[path]))
        elif own or new:
            edits.append(FileEdit(path, own, new))
    return edits


def _recorded(differences: Sequence[Difference], message: Message) -> dict[str, str]:
    """The moves in a commit's trailers that its tree confirms."""
    were = {path for path, old, _ in differences if old and old.is_file}
    are = {path for path, _, new in differences if new and new.is_file}
    moves = {}
    for old, new in message.moves():
        if old != new and old in were and new in are:
            moves[new] = old
            were.remove(old)
            are.remove(new)
    return moves


def _replaced(repo: Repository, differences: Sequence[Difference]) -> set[str]:
    """The changed notes that may be other notes than before, as after `mv a b; mv c a`."""
    notes = [each for each in differences if is_note(each.path)]
    changed = {path: (old.blob, new.blob) for path, old, new in notes if old and new and old.is_file and new.is_file}
    olds = {old.blob for _, old, new in notes if old and (not new or old.blob != new.blob)}
    # One that now has the very bytes of another has given way to it, however alike the two are.
    found = {path for path, (old, new) in changed.items() if old != new and new in olds}
    if len(changed) < len(notes) <= _MOST_REWRITES:
        present = {path: map(repo.blob, blobs) for path, blobs in changed.items() if all(map(repo.has, blobs))}
        found.update(path for path, texts in present.items() if _likeness(*map(_DistinctLines.of, texts)) < _ALIKE)
    return found


class _DistinctLines(NamedTuple):
    """A file's distinct lines and their total size, for comparing it with another."""

    lines: set[bytes]
    size: int

    @classmethod
    def of(cls, data: bytes | None) -> "_DistinctLines":
        lines = set((data or b"").splitlines())
        return cls(lines, sum(map(len, lines)) or 1)


def _likeness(one: _DistinctLines, other: _DistinctLines) -> float:
    return sum(map(len, one.lines & other.lines)) / max(one.size, other.size)


def lives_on(old: bytes, arrival: bytes, new: bytes) -> bool:
    """Whether a file was joined with one that moved to its path, and not replaced: half of its own text is left."""
    own, left = {*old.splitlines()} - {*arrival.splitlines()}, {*new.splitlines()}
    return sum(map(len, own & left)) >= _ALIKE * (sum(map(len, own)) or 1)


def alike(sources: Collection[str], targets: Collection[str], read_old: _Read, read_new: _Read) -> dict[str, str]:
    """Pair notes that share half their text, the most alike first, as git's rename detection does."""
    if not 0 < len(sources) * len(targets) <= _MOST_PAIRS:
        return {}
    before = {path: _DistinctLines.of(read_old(path)) for path in sources}
    after = {path: _DistinctLines.of(read_new(path)) for path in targets}
    scored = [(_likeness(before[old], after[new]), old, new) for old in sources for new in targets]
    moves: dict[str, str] = {}
    for likeness, old, new in sorted(scored, reverse=True):
        if likeness >= _ALIKE and old != new and new not in moves and old not in moves.values():
            moves[new] = old
    return moves
