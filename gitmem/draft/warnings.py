"""Warnings about a write that is allowed, but is more often a mistake than meant."""

import re
from collections.abc import Iterator

from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.document import Document
from gitmem.markdown.expiry import expiry_problem
from gitmem.paths import length_warnings
from gitmem.store.outside import code_files_naming
from gitmem.values import Change, is_note
from gitmem.wording import first_few

# As when a rewrite says "[rest unchanged]", or is made from a `read` that was cut short.
_LOSS_LINES, _LOSS_BYTES, _LOSS_LINES_AT_ANY_SHARE = 20, 2_000, 100
_SPELT_LINE_END = re.compile(r"\\n(?:\\n|[-*] |#+ )")


def likely_mistakes(draft: Draft, commit: str | None) -> Iterator[str]:
    if draft.request.op in ("undo", "restore"):
        return
    content = draft.request.arguments.get("content")
    if isinstance(content, str) and "\n" not in content.strip() and _SPELT_LINE_END.search(content):
        yield r"The text is one line with `\n` in it, and was kept so. For several lines, pipe them in or use --file."
    if draft.repo.in_repo:
        yield from _beside_code(draft)
    for change in draft.changes():
        if change.old is None or change.moved_from:
            yield from length_warnings(change.path)
        if change.new is not None and is_note(change.path):
            if loss := lost_text(change.old or b"", change.new):
                undo = " To undo it: " + command("undo", commit[:12]) if commit and draft.on_disk else ""
                yield f"{change.path} {loss}." + undo
            if problem := _new_expiry_problem(change):
                yield f"{change.path}: {problem}"


def _beside_code(draft: Draft) -> Iterator[str]:
    place = draft.repo.place
    doubled = next((path for path in draft.changed_paths() if place.from_work_tree(path)), None)
    if doubled and not draft.committed.children(place.prefix[:-1]):
        hint = command("move", doubled, place.from_work_tree(doubled) or "")
        yield f"Paths start at {place.prefix}, so this file is {place.prefix}{doubled}. If that was not meant: " + hint
    if draft.moves and (naming := code_files_naming(place, draft.moves.values())):
        yield f"The old path is still in files that are not the vault's: {first_few(naming)}."


def lost_text(old: bytes, new: bytes) -> str | None:
    """Says how much a note lost, if that is much."""
    if len(old) <= len(new):
        return None
    before, after = len(old.splitlines()), len(new.splitlines())
    is_halved = len(new) * 2 < len(old) and (before - after >= _LOSS_LINES or len(old) - len(new) >= _LOSS_BYTES)
    if not is_halved and before - after < _LOSS_LINES_AT_ANY_SHARE:
        return None
    return f"lost {100 * (len(old) - len(new)) // len(old)}% of its text, going from {before} lines to {after}"


def _new_expiry_problem(change: Change) -> str | None:
    def problem(data: bytes | None) -> str | None:
        try:
            # Looking for the key first spares most writes a parse. In UTF-16 its letters are NULs apart.
            return expiry_problem(Document.parse(data)) if data and b"valid_until" in data.replace(b"\0", b"") else None
        except GitmemError:
            return None

    found = problem(change.new)
    return found if found and found != problem(change.old) else None
