"""Changes that merge cleanly, though each side made its own unaware of the other's."""

from dataclasses import dataclass, field

from gitmem.errors import GitmemError
from gitmem.index.events import Copies
from gitmem.store.repository import Repository
from gitmem.values import Change, is_note
from gitmem.workspace.draft import Draft
from gitmem.workspace.merging.files import Versions


@dataclass
class Crossings:
    moves: dict[str, str] = field(default_factory=dict)
    """Where each moved file is in the result, by its path in the base."""
    unaware: dict[str, str] = field(default_factory=dict)
    """The notes that one side wrote while the other moved files: the writer's path, by the result's."""
    outdated: list[str] = field(default_factory=list)
    """The notes that one side edited while the other superseded them."""


def late_successor(repo: Repository, path: str, versions: Versions) -> str | None:
    """The note that supersedes this one on one side, if the other side edited it."""
    if not is_note(path) or len({each.entry for each in versions if each and each.entry.is_file}) < len(versions):
        return None
    base, current, other = (Copies.of(text).superseded_by for text in versions.texts(repo))
    return (current or other)[0] if not base and bool(current) != bool(other) else None


def follow_moves(draft: Draft, crossings: Crossings) -> None:
    """In a draft of the merged vault, point the links that now lead nowhere at where their targets went."""
    from gitmem.workspace.reorganising.moving import forbidding_rule, listed
    from gitmem.workspace.reorganising.relinking import Relinker

    moves = {old: new for old, new in crossings.moves.items() if draft.files.exists(new)}
    moves = {old: new for old, new in moves.items() if not draft.files.exists(old)}
    relinker, texts, left = Relinker.since(draft, moves, only_broken=True), {}, []
    for path, written_as in sorted(crossings.unaware.items()):
        try:
            data = draft.load(path).data
        except GitmemError:
            continue
        if (relinked := relinker.relink(data, written_as, path)).changed:
            # A hand edit that is still uncommitted may be so for a reason, and would be committed first.
            is_settled = path in draft.files.changed or draft.base.checksum(path, data) == draft.committed.blob(path)
            if not is_settled or forbidding_rule(draft, Change(path, data, relinked.data)):
                left.append(path)
            else:
                texts[path] = relinked.data
    for path, data in texts.items():
        draft.put(path, data)
    if left:
        draft.warnings.append(f"Links to notes that have moved were left as they were in: {listed(left)}.")
