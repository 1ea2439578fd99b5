"""Rename detection: which files a commit moved, by its trailers or else by their content."""

from collections.abc import Sequence

from gitmem.store import trailers
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message
from gitmem.store.trees import Difference, FileEdit
from gitmem.values import is_note

# Likeness costs a comparison for each pair of a removed and an added note; git gives up near here too.
_MOST_PAIRS = 10_000


def find_moves(repo: Repository, differences: Sequence[Difference], message: Message | None) -> dict[str, str]:
    """Each moved file's old path, by its new one. gitmem records its moves; a person's are known by content."""
    gone = {path: old.blob for path, old, new in differences if old and not new and old.is_file}
    come = {path: new.blob for path, old, new in differences if new and not old and new.is_file}
    moves = _recorded(differences, message) if message else {}
    if not (gone and come) or (message and message.value(trailers.OP) not in (None, "capture", "sync")):
        return moves
    by_blob: dict[str, list[str]] = {}
    for path in sorted(gone.keys() - moves.values()):
        by_blob.setdefault(gone[path], []).append(path)
    for path in sorted(come.keys() - moves.keys()):
        if by_blob.get(come[path]):
            moves[path] = by_blob[come[path]].pop(0)
    sources = {path: gone[path] for path in gone.keys() - moves.values() if is_note(path)}
    targets = {path: come[path] for path in come.keys() - moves.keys() if is_note(path)}
    return moves | _alike(repo, sources, targets)


def edits_of(repo: Repository, differences: Sequence[Difference], message: Message | None) -> list[FileEdit]:
    """A path that passes from one file to another has the edits of both, a deletion first."""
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
    """The trailers' moves that the trees bear out. Either path may hold another file on the other side."""
    were = {path for path, old, _ in differences if old and old.is_file}
    are = {path for path, _, new in differences if new and new.is_file}
    moves = {}
    for old, new in message.moves():
        if old != new and old in were and new in are:
            moves[new] = old
            were.remove(old)
            are.remove(new)
    return moves


def _alike(repo: Repository, sources: dict[str, str], targets: dict[str, str]) -> dict[str, str]:
    """Pair notes that share half their text, the most alike first, as git's rename detection does."""
    if not 0 < len(sources) * len(targets) <= _MOST_PAIRS:
        return {}
    lines = {path: set(repo.blob(blob).splitlines()) for path, blob in (sources | targets).items()}
    size = {path: sum(map(len, found)) or 1 for path, found in lines.items()}
    scored = [
        (sum(map(len, lines[old] & lines[new])) / max(size[old], size[new]), old, new)
        for old in sources
        for new in targets
    ]
    moves: dict[str, str] = {}
    for likeness, old, new in sorted(scored, reverse=True):
        if likeness >= 0.5 and new not in moves and old not in moves.values():
            moves[new] = old
    return moves
