"""Follows the files of an earlier commit to their present paths, and updates the links in their old text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import chain

from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.index.names import key, path_names
from gitmem.index.trails import Fate, Trails
from gitmem.markdown.document import Document, text_list
from gitmem.markdown.links import links
from gitmem.markdown.supersession import Copies
from gitmem.policy.rules import is_immutable
from gitmem.refactor.relink import Relinker
from gitmem.store.snapshot import Tree
from gitmem.values import is_note


class Tracer:
    """Follows files from the commit of a given rank to the draft. Call `place` when the draft moves a traced file."""

    def __init__(self, draft: Draft, since: int) -> None:
        self._draft = draft
        self._trails = Trails(draft.history)
        self._places: dict[Fate, str | None] = {Fate(old): new for new, old in draft.moves.items()}
        self._moved: defaultdict[str, set[str]] = defaultdict(set)
        """Both ends of each move, by the keys of the links that could lead to them."""
        moves = [(row.path, row.moved_from or row.path) for row in self._trails.moves_since(since)]
        self.note_moves([*moves, *draft.moves.items()])

    def note_moves(self, moves: Iterable[tuple[str, str]]) -> None:
        for path in chain.from_iterable(moves):
            for name in path_names(path):
                self._moved[key(name.text)].add(path)

    def fate(self, path: str, rank: int) -> Fate:
        fate = self._trails.fate(path, rank)
        if fate.deleted_in or self._draft.committed.exists(fate.path):
            return fate
        # Another clone moved it earlier by the clock, and a merge brought the two together.
        move = self._trails.last_move(fate.path)
        fate = self._trails.fate(move.path, move.rank) if move else fate
        if fate.deleted_in or self._draft.committed.exists(fate.path):
            return fate
        return Fate(self._draft.history.moved_to(fate.path) or fate.path)  # Both moved it, and the other's name won.

    def place(self, fate: Fate, path: str | None) -> None:
        self._places[fate] = path

    def where(self, fate: Fate) -> str | None:
        path = self._places.get(fate, None if fate.deleted_in else fate.path)
        return path if path and self._draft.files.exists(path) else None

    def carried(self, data: bytes, path: str, now: str, tree: Tree, rank: int, known: Mapping[str, Fate]) -> bytes:
        """The old text of a file at `path` in `tree`, with its links rewritten for the later moves and its new path
        `now`.

        `known` has the fates of files that cannot be traced from that rank by their names in the tree.
        """
        if not (is_note(path) and (self._moved or path != now)) or is_immutable(data):
            return data
        wanted = {source for target in self._targets(data) for source in self._moved.get(key(target), ())}
        fates = {source: known.get(source) or self.fate(source, rank) for source in wanted if tree.exists(source)}
        places = {source: self.where(fate) for source, fate in fates.items()}
        moves = {source: place for source, place in (places | {path: now}).items() if place and place != source}
        return Relinker.since(self._draft, moves).relink(data, path, now).data if moves else data

    def _targets(self, data: bytes) -> list[str]:
        try:
            doc = Document.parse(data)
        except GitmemError:
            return []
        named = [name for label in ("corrects", *Copies._fields) for name in text_list(doc.metadata.get(label))]
        return [*named, *(link.target for link in links(doc, alias_first=self._draft.config.alias_first))]
