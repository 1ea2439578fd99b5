"""Finds an earlier version of a file and puts it back, with the supersession that it was part of."""

from contextlib import suppress
from typing import NamedTuple

from gitmem import paths
from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.changes import parent_of
from gitmem.history.effects import Effect
from gitmem.index.trails import Trails
from gitmem.markdown.document import Document
from gitmem.markdown.labels import Labels
from gitmem.markdown.supersession import Copies, Pair
from gitmem.refactor.follow import Tracer
from gitmem.store.commits import read_commit
from gitmem.store.snapshot import Tree
from gitmem.store.trees import FILE
from gitmem.values import fold, is_note, slug, stem, with_suffix
from gitmem.workspace.view import commit_at

_MOST_TITLES_READ = 2_000


class OldVersion(NamedTuple):
    tree: Tree
    path: str
    """The file's name in that tree."""
    target: str
    """Where it goes."""
    deleted_in: str | None = None


def find_version(draft: Draft, name: str, at: str | None) -> OldVersion:
    target = _deleted_path(draft, name) or _present_or_deleted(draft, name, at)
    rows = draft.history.lineage(target)
    last = rows[0].commit if rows and not draft.committed.exists(target) else None
    if at is not None:
        tree = Tree(draft.repo, commit_at(draft.workspace, at))
        rank = Trails(draft.history).rank(tree.commit or "")
        names = [row.path for row in rows if rank is None or row.rank <= rank]
        if path := next(filter(tree.exists, [*names, target]), None):
            return OldVersion(tree, path, target, last)
        raise GitmemError("not_found", f"{target} did not exist at {at}.", command("log", target))
    if draft.files.exists(target):
        hint = "For an earlier version, add --at with a commit from: " + command("log", target)
        raise GitmemError("exists", f"{target} is not deleted.", hint, path=target)
    if last is None:
        return OldVersion(draft.committed, target, target)
    # The last change is an edit where a merge set it against a deletion, and the deletion won.
    for commit in (last, *read_commit(draft.repo, last).parents):
        if (tree := Tree(draft.repo, commit)).exists(target):
            return OldVersion(tree, target, target, last)
    raise GitmemError("not_found", f"History has no version of {target} that is a file.", command("log", target))


def bring_back(draft: Draft, version: OldVersion) -> None:
    tree, path, target, _ = version
    rank = Trails(draft.history).rank(tree.commit or "") or 0
    tracer, data, current = Tracer(draft, rank), tree.read(path) or b"", draft.files.read(target)
    held = {(claim.old, claim.new) for claim in draft.claims.around(target)} if is_note(target) else set()
    if current is None:
        draft.vacant(target, portable=False)
        draft.modes[target] = entry.mode if (entry := tree.entry(path)) else FILE
    draft.put(target, data)
    draft.put(target, data := tracer.carried(data, path, target, tree, rank, {}))
    if not is_note(target):
        return
    draft.mark_restored(target)
    copies = Copies.of(data).pairs(target)
    for old, new in sorted((Copies.of(current).pairs(target) - copies) & held):
        supersede.unlink(draft, old, new)
        draft.warnings.append(f"This version is from before {new} superseded {old}, so {old} is live again.")
    ended = _ended_by_deletion(draft, version, tracer) if current is None else set()
    for old, new in sorted((copies | ended) - held):
        _revive(draft, version, tracer, rank, (old, new))


def _revive(draft: Draft, version: OldVersion, tracer: Tracer, rank: int, claim: Pair) -> None:
    old, new = claim
    partner = new if old == version.target else old
    if not draft.files.exists(partner) and not draft.history.last_change(partner):
        return  # Other tools keep ids under these keys.
    is_stranger = version.tree.exists(partner) and tracer.where(tracer.fate(partner, rank)) is None
    if reason := supersede.obstacle(draft, old, new) or (is_stranger and f"{partner} is another note now"):
        draft.claims.end(old, new)
        supersede.drop_copies(draft, old, new)
        draft.warnings.append(f"{new} does not supersede {old} again, as {reason}.")
        return
    if partner == old:
        supersede.require_linkable(draft, old, new)
    supersede.record(draft, old, new)
    key = supersede.SUPERSEDED_BY if partner == old else supersede.SUPERSEDES
    if Copies.of(version.tree.read(version.path)).pairs(version.path):
        supersede.write_copy(draft, partner, key, add=version.target)


def _ended_by_deletion(draft: Draft, version: OldVersion, tracer: Tracer) -> set[Pair]:
    """The claims that ended when the note was deleted, under today's names. It includes those only in trailers."""
    target, commit = version.target, version.deleted_in
    if commit is None:
        return {(claim.old, claim.new) for claim in draft.claims.recorded if target in (claim.old, claim.new)}
    if version.tree.commit != parent_of(draft.repo, commit):
        return set()
    rank = Trails(draft.history).rank(commit) or 0

    def now(path: str) -> str:
        return path if path == target else tracer.where(tracer.fate(path, rank)) or path

    ended = Effect.of(draft.repo, draft.history, commit, draft.history.events()).ended
    return {(now(old), now(new)) for old, new in ended if target in (old, new)}


def _deleted_path(draft: Draft, name: str) -> str | None:
    """The path that a name spells, if a file there was deleted, by a commit or just on disk."""
    with suppress(GitmemError):
        given = paths.inside(draft.repo.root, name)
        for path in (with_suffix(given), given):
            if draft.files.exists(path):
                return path
            if draft.committed.exists(path):
                return None if path in draft.moves.values() else path
            if (last := draft.history.last_change(path)) and not draft.history.moved_to(path):
                return Trails(draft.history).fate(path, last.rank - 1).path  # It may have moved before it went.
    return None


def _present_or_deleted(draft: Draft, name: str, at: str | None) -> str:
    """The path of the note to restore.

    Without `--at` a deleted note of that name is preferred; with it, a present one.
    """
    if at is None and (found := _deleted_named(draft, name)):
        return found
    try:
        return draft.target_path(name)
    except GitmemError as error:
        if error.code == "not_found" and (found := _deleted_named(draft, name)):
            return found
        if error.code == "not_found" and "moved_to" not in error.details:
            error.hint = command("list", "--deleted")
        raise


def _deleted_named(draft: Draft, name: str) -> str | None:
    rows = [row for row in draft.history.deleted() if not draft.files.exists(row.path)]
    found = [row.path for row in rows if slug(name) in (slug(stem(row.path)), slug(row.path), slug(row.path[:-3]))]
    for row in [] if found else rows[:_MOST_TITLES_READ]:
        with suppress(GitmemError):
            labels = Labels.of(Document.parse(draft.repo.blob(row.old or "")), row.path)
            found += [row.path] * (fold(name) in map(fold, (labels.title, *labels.aliases, *labels.ids)))
    if len(found) > 1:
        message = f"{name!r} fits {len(found)} deleted notes: {', '.join(found[:20])}."
        raise GitmemError("ambiguous", message, command("restore", found[0]), candidates=found[:20])
    return next(iter(found), None)
