"""Makes and ends supersession in a draft: the trailers that are the record, and their copies in frontmatter."""

from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.document import text_list
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.supersession import Copies
from gitmem.policy.rules import is_immutable
from gitmem.store import trailers
from gitmem.values import named_path

SUPERSEDES, SUPERSEDED_BY = Copies._fields


def require_live(draft: Draft, path: str) -> None:
    if draft.claims.successor(path):
        current = draft.claims.current(path)
        message = f"{path} is superseded; the current note is {current}."
        raise GitmemError("superseded", message, command("read", current), path=path, current=current)


def require_editable(draft: Draft, path: str) -> None:
    """Refuses an edit to a superseded note, unless a person forces it."""
    if draft.actor.overrides_rules and draft.claims.successor(path):
        draft.overrides["superseded"] = None
    else:
        require_live(draft, path)


def link(draft: Draft, old: str, new: str) -> None:
    """Record that `new` supersedes `old`. The caller has checked that it may."""
    record(draft, old, new)
    write_copy(draft, old, SUPERSEDED_BY, add=new)
    write_copy(draft, new, SUPERSEDES, add=old)


def record(draft: Draft, old: str, new: str) -> None:
    """Records a claim in the commit's trailers, and leaves the frontmatter alone."""
    before = draft.files.original(old)
    draft.claims.begin(old, new, None if before is None else draft.base.checksum(old, before))
    draft.needs_commit = True


def unlink(draft: Draft, old: str, new: str) -> None:
    """End a claim, whether or not both notes still exist."""
    end(draft, old, new)
    drop_copies(draft, old, new)


def end(draft: Draft, old: str, new: str) -> None:
    """Records the end of a claim in the commit's trailers, and leaves the frontmatter alone."""
    forks = [other for other in draft.claims.successors(old) if other != new]
    draft.claims.end(old, new)
    draft.trailers.append((trailers.REINSTATES, old))
    draft.needs_commit = True
    for other in forks:  # `Reinstates` ends every claim on a note.
        record(draft, old, other)


def drop_copies(draft: Draft, old: str, new: str) -> None:
    write_copy(draft, old, SUPERSEDED_BY, remove=new)
    write_copy(draft, new, SUPERSEDES, remove=old)


def obstacle(draft: Draft, old: str, new: str) -> str | None:
    """The reason why an ended claim cannot be restored; None if it can."""
    if gone := [path for path in (old, new) if not draft.files.exists(path)]:
        return f"{gone[0]} is gone"
    if others := [other for other in draft.claims.successors(old) if other != new]:
        return f"{others[0]} has superseded {old} since"
    return f"{old} has superseded {new} since" if old in draft.claims.onward(new) else None


def require_linkable(draft: Draft, old: str, new: str) -> None:
    if old in draft.claims.onward(new):
        message = f"{old} cannot be superseded by {'itself' if old == new else new + ', which it supersedes'}."
        raise GitmemError("superseded", message, command("chain", old), current=draft.claims.current(old))
    draft.enforce(draft.policy.against_superseding(old, draft.files.read(old), draft.actor))


def honour_copies(draft: Draft, path: str, before: bytes | None) -> None:
    """Treats a new `supersedes` or `superseded_by` in a note's frontmatter as a claim: checks it, and records it."""
    for old, new in sorted(Copies.of(draft.files.read(path)).pairs(path) - Copies.of(before).pairs(path)):
        if not (draft.files.exists(old) and draft.files.exists(new)):
            draft.warnings.append(f"The frontmatter of {path} names {new if old == path else old}, which is no note.")
            continue
        if set(draft.claims.successors(old)) - {new}:
            require_live(draft, old)
        require_linkable(draft, old, new)
        link(draft, old, new)


def write_copy(draft: Draft, path: str, key: str, *, add: str | None = None, remove: str | None = None) -> None:
    """Adds or removes a path under a supersession key, and drops those of deleted notes.

    Warns if it cannot be written.
    """
    data = draft.files.read(path)
    if data is None or (is_immutable(data) and data == draft.files.original(path) and not draft.actor.force):
        return
    doc = draft.load(path).doc
    given = text_list(doc.metadata.get(key))
    kept = [name for name in given if named_path(name) != remove and not _is_stale(draft, name)]
    names = [*kept, add] if add and add not in map(named_path, kept) else kept
    if names == given:
        return
    if doc.problem:
        draft.warnings.append(
            f"{path} has invalid frontmatter, so `{key}` was not changed in it; history has the record."
        )
        return
    values = {key: names if len(names) > 1 else names[0]} if names else {}
    draft.put(path, set_metadata(doc, values, [] if names else [key]).encode())


def _is_stale(draft: Draft, name: str) -> bool:
    # Other tools keep ids under these keys; only a path that history knows is ours to drop.
    path = named_path(name)
    return not draft.files.exists(path) and draft.history.last_change(path) is not None
