"""What one commit does to supersession: its moves, its trailers, and the frontmatter copies it adds or removes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.store import trailers
from gitmem.store.repository import Repository
from gitmem.store.trailers import Message, named_path
from gitmem.store.trees import Difference, Edit
from gitmem.values import is_note

Pair = tuple[str, str]
Kind = Literal["move", "uncopy", "delete", "reinstate", "copy", "claim"]

# Likeness costs a comparison for each pair of a removed and an added note; git gives up near here too.
_MOST_PAIRS = 10_000
_TRACES = tuple("supersede".encode(name) for name in ("utf-8", "utf-16-le"))


class Event(NamedTuple):
    kind: Kind
    old: str
    new: str = ""


class Copies(NamedTuple):
    """The paths that a note's frontmatter names under each of the two supersession keys."""

    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: bytes | None) -> "Copies":
        if not data or not any(trace in data for trace in _TRACES):
            return NO_COPIES
        from gitmem.markdown.labels import text_list

        try:
            values = Document.parse(data).metadata
        except GitmemError:
            return NO_COPIES
        return cls(*(tuple(map(named_path, text_list(values.get(key)))) for key in cls._fields))

    def pairs(self, path: str) -> set[Pair]:
        """The (old, new) claims that these make when they stand in the note at `path`."""
        return {(old, path) for old in self.supersedes} | {(path, new) for new in self.superseded_by}


NO_COPIES = Copies()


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


def edits_of(repo: Repository, differences: Sequence[Difference], message: Message | None) -> list[Edit]:
    """A path that passes from one file to another has the edits of both, a deletion first."""
    moves = find_moves(repo, differences, message)
    before, left = {path: old for path, old, _ in differences}, set(moves.values())
    edits = []
    for path, old, new in differences:
        own = None if path in left else old
        if path in moves:
            edits += [Edit(path, own, None)] if own else []
            edits.append(Edit(path, before[moves[path]], new, moves[path]))
        elif own or new:
            edits.append(Edit(path, own, new))
    return edits


def events_of(edits: Sequence[Edit], message: Message, copies: Callable[[str], Copies]) -> list[Event]:
    """In the order in which they take effect. `copies` looks up a blob."""
    renamed = {edit.moved_from: edit.path for edit in edits if edit.moved_from}
    removed: set[Pair] = set()
    added: set[Pair] = set()
    filled = {edit.path for edit in edits if edit.new}
    vacated = {old: new for old, new in renamed.items() if old not in filled}
    for path, old, new, moved_from in edits:
        if new and is_note(path):
            was = copies(old.blob).pairs(moved_from or path) if old else set()
            before, after = _renamed(was, renamed), _renamed(copies(new.blob).pairs(path), vacated)
            removed |= before - after
            added |= after - before
    return [
        *(Event("delete", edit.path) for edit in edits if not edit.new and is_note(edit.path)),
        *(Event("move", *pair) for pair in _one_by_one({old: new for old, new in renamed.items() if is_note(old)})),
        *(Event("uncopy", *pair) for pair in sorted(removed)),
        *(Event("reinstate", named_path(path)) for path in message.values(trailers.REINSTATES)),
        *(Event("copy", *pair) for pair in sorted(added)),
        *(Event("claim", *pair) for pair in message.claims()),
    ]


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


def _one_by_one(renamed: dict[str, str]) -> list[Pair]:
    """A note bound for a path that another leaves waits under a name that no file can have."""
    first = [(old, f"/{new}" if new in renamed else new) for old, new in renamed.items()]
    return first + [(f"/{new}", new) for new in renamed.values() if new in renamed]


def _renamed(pairs: Iterable[Pair], names: dict[str, str]) -> set[Pair]:
    return {(names.get(old, old), names.get(new, new)) for old, new in pairs}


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
