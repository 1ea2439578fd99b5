"""`revise`, `supersede` and `reinstate`: a newer note takes an older one's place, and both stay readable."""

import re
from dataclasses import dataclass
from itertools import count
from typing import Annotated, Unpack

from gitmem import paths
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import require_expected
from gitmem.draft.pins import carried_over, pinned
from gitmem.draft.supersede import honour_copies, link, require_linkable, require_live, unlink
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.edits import overwrite
from gitmem.ops.labels import LabelOptions, given_sources, inherited, labelled
from gitmem.ops.options import Content, ContentFile, Expect, NoteName, required
from gitmem.policy.rules import untouchable
from gitmem.values import without_suffix


@dataclass(frozen=True, kw_only=True)
class Revised(Written):
    supersedes: list[str]


@writes
def revise(
    draft: Draft,
    note: NoteName,
    content: Content = None,
    *,
    file: ContentFile = None,
    to: Annotated[str | None, Option("The new note's path; by default `db-v2` follows `db`.", metavar="PATH")] = None,
    expect: Expect = None,
    **labels: Unpack[LabelOptions],
) -> Revised:
    """Write a new note that supersedes an old one, which stays readable.

    The new note inherits the labels, but not ids, aliases or expiry. With labels and no content, it keeps the text.

    Example:
        gitmem revise db --content "We use [[Postgres]] 17." -m "Upgraded in March"
    """
    old = draft.target(note)
    require_live(draft, old.path)
    require_expected(draft, old, expect)
    draft.enforce(untouchable(old.path, old.data, draft.actor))
    path = _next_version(draft, old.path) if to is None else _chosen_path(draft, old.path, to)
    doc = carried_over(draft, inherited(draft, old), old)
    if content is not None or not (labels or to):
        doc = overwrite(doc, required(content))
    draft.subject = f"Revise {old.path} as {path}"
    is_new_text = doc.body != old.doc.body  # That is written for today's code.
    draft.save(path, pinned(draft, labelled(doc, labels), old, given=given_sources(labels), verified=is_new_text))
    honour_copies(draft, path, None)
    if path not in draft.claims.successors(old.path):
        link(draft, old.path, path)
    return Revised(path=path, supersedes=draft.claims.predecessors(path))


@writes
def supersede(
    draft: Draft,
    old: Annotated[str, Argument("The note that is out of date.")],
    new: Annotated[str, Argument("The note that takes its place.")],
    *,
    expect: Expect = None,
    **options: Unpack[WriteOptions],
) -> Revised:
    """Record that one existing note supersedes another.

    Example:
        gitmem supersede plans/q3 plans/q4
    """
    older, newer = draft.target(old), draft.target(new)
    require_expected(draft, older, expect)
    draft.subject = f"Supersede {older.path} with {newer.path}"
    if draft.claims.successors(older.path) != [newer.path]:
        require_live(draft, older.path)
        require_linkable(draft, older.path, newer.path)
        link(draft, older.path, newer.path)
    return Revised(path=newer.path, supersedes=[older.path])


@writes
def reinstate(draft: Draft, note: NoteName, *, expect: Expect = None, **options: Unpack[WriteOptions]) -> Written:
    """Make a superseded note live again; its successor stays too.

    Example:
        gitmem reinstate db
    """
    old = draft.target(note)
    require_expected(draft, old, expect)
    if not (successors := draft.claims.successors(old.path)):
        raise GitmemError("usage", f"{old.path} is not superseded.", command("chain", old.path))
    draft.subject = f"Reinstate {old.path}"
    for successor in successors:
        unlink(draft, old.path, successor)
    return Written(path=old.path)


def _chosen_path(draft: Draft, old: str, to: str) -> str:
    try:
        return draft.new_note_path(to)
    except GitmemError as error:
        if error.code == "exists" and error.path == old:
            error.hint = "A revision is a new note: choose another name, or leave out --to."
        elif error.code == "exists":
            error.hint = "Choose another name, or let that note take over: " + command("supersede", old, error.path)
        raise


def _next_version(draft: Draft, path: str) -> str:
    base = without_suffix(paths.portable(path) if paths.unportable(path) else path)
    numbered = re.fullmatch(r"(.+)-v([0-9]{1,6})", base)
    name, last = (numbered[1], int(numbered[2])) if numbered else (base, 1)
    names = (f"{name}-v{number}.md" for number in count(last + 1))
    return draft.vacant(next(found for found in names if not draft.files.spellings(*found.rpartition("/")[::2])))
