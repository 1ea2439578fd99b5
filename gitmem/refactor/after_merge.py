"""Mends what a clean merge leaves wrong because neither side knew of the other, such as new links to a moved note."""

from dataclasses import replace

from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.refactor.move import forbidding_rule
from gitmem.refactor.relink import Relinker, resolver_of
from gitmem.treemerge.trees import FollowUps, Unaware
from gitmem.treemerge.versions import Version
from gitmem.values import Change
from gitmem.wording import first_few


def follow_moves(draft: Draft, follow_ups: FollowUps) -> None:
    """In a draft of the merged vault, point links and claims at where their notes went."""
    exists = draft.files.exists
    waiting = {old: new for old, new in follow_ups.moves.items() if exists(new) and not exists(old)}
    for old, new in [(claim.old, claim.new) for claim in draft.claims.recorded]:
        if (old in waiting or new in waiting) and all(map(exists, now := [waiting.get(at, at) for at in (old, new)])):
            supersede.end(draft, old, new)
            supersede.record(draft, *now)
    left: list[str] = []
    for unaware in follow_ups.unaware:
        left += _relink_new_lines(draft, unaware)
    # A move by hand rewrites no link, so older lines may be broken too.
    written = {path: own.path for unaware in follow_ups.unaware for path, (own, _) in unaware.notes.items()}
    while waiting:  # A file that both sides moved has two old names, and one round follows one.
        olds = {new: old for old, new in waiting.items()}.values()
        relinker = Relinker.since(draft, {old: waiting.pop(old) for old in olds}, only_broken=True)
        left += _relink(draft, [(path, written_as, relinker) for path, written_as in written.items()])
    if left:
        draft.warnings.append(
            f"Links to notes that have moved were left as they were in: {first_few(sorted({*left}))}."
        )


def _relink_new_lines(draft: Draft, unaware: Unaware) -> list[str]:
    """Rewrites the links in lines that only one side has, so that each name means what it did on that side."""
    after = resolver_of(draft)
    moves = {own: path for path, own in unaware.names.items() if own}
    relinker = Relinker(draft, after.after(unaware.names), after, moves)
    work = [
        (path, own.path, replace(relinker, only_on=_lines(draft, own) - _lines(draft, other)))
        for path, (own, other) in unaware.notes.items()
    ]
    return _relink(draft, work)


def _lines(draft: Draft, version: Version | None) -> set[str]:
    try:
        text = Document.parse(version.read(draft.repo)).text if version else ""
    except GitmemError:
        return set()
    return {line.strip() for line in text.split("\n")}


def _relink(draft: Draft, work: list[tuple[str, str, Relinker]]) -> list[str]:
    """`work` has each note's path, the path that its writer knew, and its relinker. Returns the notes left as is."""
    texts, left = {}, []
    for path, written_as, relinker in work:
        if (data := draft.files.read(path)) is None:
            continue
        relinked = relinker.relink(data, written_as, path)
        # A hand edit that is still uncommitted may be so for a reason, and would be committed first.
        is_settled = path in draft.files.changed or draft.base.checksum(path, data) == draft.committed.blob(path)
        if relinked.changed and is_settled and not forbidding_rule(draft, Change(path, data, relinked.data)):
            texts[path] = relinked.data
        if relinked.stuck or (relinked.changed and path not in texts):
            left.append(path)
    for path, data in texts.items():
        draft.put(path, data)
    return left
