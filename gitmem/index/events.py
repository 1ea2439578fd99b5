"""What one commit does to supersession: its moves, its trailers, and the frontmatter copies it adds or removes."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from gitmem.markdown.supersession import Copies, Pair
from gitmem.store import trailers
from gitmem.store.trailers import Message
from gitmem.store.trees import FileEdit
from gitmem.values import is_note, named_path

Kind = Literal["move", "uncopy", "delete", "reinstate", "copy", "claim"]


class SupersessionEvent(NamedTuple):
    kind: Kind
    old: str
    new: str = ""


def events_of(edits: Sequence[FileEdit], message: Message, copies: Callable[[str], Copies]) -> list[SupersessionEvent]:
    """A commit's events, in the order in which they take effect. `copies` reads the supersession keys of a blob."""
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
        *(SupersessionEvent("delete", edit.path) for edit in edits if not edit.new and is_note(edit.path)),
        *(
            SupersessionEvent("move", *pair)
            for pair in _one_by_one({old: new for old, new in renamed.items() if is_note(old)})
        ),
        *(SupersessionEvent("uncopy", *pair) for pair in sorted(removed)),
        *(SupersessionEvent("reinstate", named_path(path)) for path in message.values(trailers.REINSTATES)),
        *(SupersessionEvent("copy", *pair) for pair in sorted(added)),
        *(SupersessionEvent("claim", *pair) for pair in message.claims()),
    ]


def _one_by_one(renamed: dict[str, str]) -> list[Pair]:
    """Orders simultaneous renames as single steps.

    A note whose new path is still taken goes by a temporary name first.
    """
    first = [(old, f"/{new}" if new in renamed else new) for old, new in renamed.items()]
    return first + [(f"/{new}", new) for new in renamed.values() if new in renamed]


def _renamed(pairs: Iterable[Pair], names: dict[str, str]) -> set[Pair]:
    return {(names.get(old, old), names.get(new, new)) for old, new in pairs}
