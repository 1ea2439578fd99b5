"""Changes that merge cleanly, though each side made its own unaware of the other's."""

from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.treemerge.trees import FollowUps
from gitmem.values import Change


def follow_moves(draft: Draft, follow_ups: FollowUps) -> None:
    """In a draft of the merged vault, point the links and claims that now lead nowhere at where their notes went."""
    exists = draft.files.exists
    waiting = {old: new for old, new in follow_ups.moves.items() if exists(new) and not exists(old)}
    for old, new in [(claim.old, claim.new) for claim in draft.claims.recorded]:
        if (old in waiting or new in waiting) and all(map(exists, now := [waiting.get(at, at) for at in (old, new)])):
            supersede.end(draft, old, new)
            supersede.record(draft, *now)
    while waiting:  # A file that both sides moved has two old names, and one round follows one.
        olds = {new: old for old, new in waiting.items()}.values()
        _relink(draft, {old: waiting.pop(old) for old in olds}, follow_ups.unaware)


def _relink(draft: Draft, moves: dict[str, str], notes: dict[str, str]) -> None:
    from gitmem.refactor.move import forbidding_rule, listed
    from gitmem.refactor.relink import Relinker

    relinker, texts, left = Relinker.since(draft, moves, only_broken=True), {}, []
    for path, written_as in sorted(notes.items()):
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
