"""`--expect`: a write goes ahead only if the note is as its writer last saw it, or can be merged with it."""

import re
from collections.abc import Callable

from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.patch import patch
from gitmem.markdown.document import Document
from gitmem.markdown.sections import Section, find_section, outline, same_heading
from gitmem.store import filters
from gitmem.store.repository import blob_id
from gitmem.store.snapshot import Tree
from gitmem.values import Change
from gitmem.workspace.checksums import section_checksum
from gitmem.workspace.view import Note, View

ABSENT = "absent"
_CHECKSUM = re.compile(r"[0-9a-f]{7,64}")
_VERSIONS_SEARCHED = 50  # For the version that a stale section checksum came from.


def require_expected(view: View, note: Note, expect: str | None, *, loses_text: bool = False) -> None:
    """Raises `stale` unless the note is as expected. If the write `loses_text`, a section's checksum is not enough."""
    guarded(view, note, lambda doc: Document("") if loses_text else doc, expect)


def guarded(
    view: View,
    note: Note,
    change: Callable[[Document], Document],
    expect: str | None,
    *,
    merge: bool = False,
    section: str | None = None,
    appended: bool = False,
) -> Document:
    """Applies `change` to a note if it is as expected, and otherwise raises `stale`.

    With `merge`, a stale change is applied to the expected version and merged with the current one. If it is
    `appended`, it is kept beside a similar addition, and does not conflict with it.
    """
    if merge and expect is None:
        raise GitmemError("usage", "--merge needs the version to merge from.", "Add --expect CHECKSUM, from `read`.")
    is_repeat = isinstance(view, Draft) and view.request.is_repeat and not merge
    if expect is None or is_repeat or _holds(view, note, parse_expect(expect)):
        return change(note.doc)

    def confined(doc: Document) -> Document:
        changed, vouched = change(doc), _sections_with(doc, parse_expect(expect), section)
        if vouched and not any(_keeps_the_rest(doc, each, changed) for each in vouched):
            raise _beyond(view, note, vouched[0])
        return changed

    if _sections_with(note.doc, parse_expect(expect), section):
        return confined(note.doc)
    base = _expected_version(view, note.path, parse_expect(expect), section)
    if not merge or base is None:
        raise _stale(view, note, expect, base)
    from gitmem.merge import merge as merge_three_ways

    merged = merge_three_ways(base, note.data, confined(Document.parse(base)).encode(), appended=appended)
    if not merged.clean:
        raise GitmemError(
            "conflict",
            f"{note.path} has changed in the very place that this write changes.",
            command("read", note.path),
            path=note.path,
            checksum=view.checksum(note),
            diff=patch([Change(note.path, base, note.data)]),
            conflicts=[{"current": conflict.ours, "other": conflict.theirs} for conflict in merged.conflicts],
        )
    return Document.parse(merged.render())


def parse_expect(expect: str) -> str:
    value = expect.strip().lower()
    if value != ABSENT and not _CHECKSUM.fullmatch(value):
        message = f"--expect takes `absent` or a checksum of 7 or more hex digits, not {expect!r}."
        raise GitmemError("usage", message, "Take the checksum from: " + command("read", "NOTE", "--json"))
    return value


def _holds(view: View, note: Note, expect: str) -> bool:
    if expect == ABSENT:
        return False
    if blob_id(note.data).startswith(expect):
        return True
    checksum = view.checksum(note)
    if checksum.startswith(expect):
        return True
    if (commit := _commit(view, expect)) is None:
        return checksum in view.repo.replayed.blobs(expect)
    return Tree(view.repo, commit).blob(note.path) in (checksum, blob_id(note.data))


def _commit(view: View, prefix: str) -> str | None:
    """The commit with this id. Never a sync's copy of it, which has teammates' changes that the writer has not seen."""
    commit = view.repo.find_commit(prefix)
    return commit if commit and commit.startswith(prefix) else None


def _sections_with(doc: Document, expect: str, selector: str | None) -> list[Section]:
    found = [section for section in outline(doc) if section_checksum(doc, section).startswith(expect)]
    if not found or selector is None:
        return found
    try:
        target = find_section(doc, selector)
    except GitmemError:
        return found
    # A twin that still has the old text must not vouch for the section being written.
    return found if target in found or not same_heading(target.heading, found[0].heading) else []


def _keeps_the_rest(doc: Document, section: Section, changed: Document) -> bool:
    """Whether a change keeps every line outside the section, in order. The writer may never have read those lines."""
    rest = doc.text[len(doc.head) : section.start] + doc.text[section.end :]
    remaining = iter(changed.body.splitlines())
    return all(line in remaining for line in rest.splitlines() if line.strip())


def _expected_version(view: View, path: str, expect: str, section: str | None) -> bytes | None:
    repo = view.repo
    if expect == ABSENT:
        return None
    if blob := repo.find_blob(expect):
        return filters.smudge(repo, path, blob)
    revisions = view.history.lineage(path)
    if commit := _commit(view, expect):
        then = Tree(repo, commit)
        return next((then.read(name) for name in (path, *(row.path for row in revisions)) if then.exists(name)), None)
    for row in revisions[:_VERSIONS_SEARCHED]:
        try:
            if row.new and _sections_with(Document.parse(data := filters.smudge(repo, path, row.new)), expect, section):
                return data
        except GitmemError:
            continue
    return None


def _beyond(view: View, note: Note, section: Section) -> GitmemError:
    return GitmemError(
        "stale",
        f"That checksum covers only the section {section.heading!r} of {note.path}, and this write drops other text.",
        "Use `edit` with --section, or the checksum of the whole note: " + command("read", note.path),
        path=note.path,
        checksum=view.checksum(note),
        diff="",
    )


def _stale(view: View, note: Note, expect: str, base: bytes | None) -> GitmemError:
    if parse_expect(expect) == ABSENT:
        message = f"{note.path} exists, and was expected not to."
    elif base is None:
        message = f"{note.path} is not at {expect}, and no such version of it is in this clone."
    else:
        message = f"{note.path} has changed since {expect[:12]}."
    return GitmemError(
        "stale",
        message,
        f"Read it again{('' if base is None else ', or add --merge')}: " + command("read", note.path),
        path=note.path,
        checksum=view.checksum(note),
        diff=patch([Change(note.path, base, note.data)]) if base is not None else "",
    )
