"""Changes as rows to show, with the changed words marked. The work follows what is shown, not the commit's size."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.history.changes import parent_of
from gitmem.history.patch import patch
from gitmem.history.words import DiffSpan, Line, marked_lines
from gitmem.review.changes import NetChange
from gitmem.store import filters
from gitmem.store.commits import Commit
from gitmem.store.renames import find_moves
from gitmem.store.repository import Repository
from gitmem.store.trees import Entry, compare_commits
from gitmem.treemerge.conflicts import is_record
from gitmem.values import CONFIG_FILE, MAX_NOTE_BYTES, Change, is_note
from gitmem.web.visit import Pager, Visit
from gitmem.workspace.view import View

Loaders = Mapping[str, Callable[[], Change]]
"""Some changes by their paths, each read only if it is shown."""

_LARGE = 256 * 2**10  # bytes; a list of changes does not wait for the diff of more
_HUNK = re.compile(r"@@ -\S+ \+(\d+)\S* @@ ?(.*)")


class Budget(NamedTuple):
    files: int
    rows: int
    width: int
    """Of a row, in characters."""
    outlined: int
    """The largest note, in bytes, whose changes are named by section: that takes parsing all of it."""


GLANCE = Budget(files=3, rows=14, width=600, outlined=8_000)
WHOLE = Budget(files=25, rows=150, width=4_000, outlined=50_000)
ONE_FILE = Budget(files=1, rows=1_500, width=MAX_NOTE_BYTES, outlined=_LARGE)


@dataclass(frozen=True)
class FileChange:
    path: str
    moved_from: str | None
    is_new: bool
    is_deleted: bool
    rows: list[Line] = field(default_factory=list)
    added: int = 0
    removed: int = 0
    is_cut: bool = False
    remark: str = ""
    """Why there are no rows."""


@dataclass(frozen=True)
class Changes:
    files: list[FileChange]
    total: int
    pager: Pager | None = None


def of_commit(view: View, commit: Commit) -> Loaders:
    """A commit's changes, notes first. A move is one change, and a merge's are all that it brought in."""
    repo = view.repo
    found: dict[str, tuple[str | None, str | None]]
    if len(commit.parents) < 2 and (rows := view.history.changes(commit.id)):
        olds = {row.path: row.old for row in rows if row.old}
        found = {row.path: (olds.get(row.path), row.new) for row in rows}
        moves = {row.path: row.moved_from for row in rows if row.moved_from}
    else:
        differences = compare_commits(repo, parent_of(repo, commit.id), commit.id)
        found = {path: (_blob(old), _blob(new)) for path, old, new in differences}
        moves = find_moves(repo, differences, commit.message)
    sources = set(moves.values())

    def load(path: str) -> Change:
        blobs = (found.get(moves.get(path, path), found[path])[0], found[path][1])
        old, new = (_read(repo, path, blob) if blob else None for blob in blobs)
        return Change(path, None if path in sources and path not in moves else old, new, moves.get(path))

    kept = (path for path, (_, new) in found.items() if new or path not in sources)
    return {path: partial(load, path) for path in sorted(kept, key=lambda path: not is_note(path))}


def of_net(repo: Repository, net: NetChange) -> Change:
    """What some commits did to one file, in sum."""
    old, new = (
        _read(repo, path, blob) if blob else None for path, blob in ((net.old_path, net.old), (net.path, net.new))
    )
    return Change(net.path, old, new, net.old_path if net.old_path != net.path else None)


def of_code(diff: str) -> tuple[list[Line], bool]:
    """The first rows of a unified diff, and whether it has more."""
    found = list(islice(_rows("@@" + diff.partition("\n@@")[2], is_edit=True), WHOLE.rows + 1)) if diff else []
    return [_shortened(row, WHOLE.width) for row in found[: WHOLE.rows]], len(found) > WHOLE.rows


def glance(loaders: Loaders, wanted: Callable[[str], bool]) -> Changes:
    """The start of the first few changes that are wanted."""
    paths = islice(filter(wanted, loaders), GLANCE.files)
    return Changes([_shown(loaders[path](), GLANCE) for path in paths], len(loaders))


def paged(visit: Visit, loaders: Loaders) -> Changes:
    """A page of files; or, if the address names a file, a page of its rows."""
    if path := visit.query.get("file"):
        if path not in loaders:
            raise GitmemError("not_found", f"{path} is not among these changes.")
        file = _shown(loaders[path](), ONE_FILE, visit.offset(ONE_FILE.rows))
        return Changes([file], len(loaders), visit.pager(file.is_cut))
    start = visit.offset(WHOLE.files)
    files = [_shown(load(), WHOLE) for load in islice(loaders.values(), start, start + WHOLE.files)]
    return Changes(files, len(loaders), visit.pager(start + WHOLE.files < len(loaders)))


def side_by_side(current: str, other: str) -> tuple[list[Line], list[Line]]:
    """Two rival texts, each with the words marked that the other lacks."""
    old, new = (text.replace("\r\n", "\n").strip("\n").split("\n") if text.strip() else [] for text in (current, other))
    signed = "".join(f"{sign}{line}\n" for sign, lines in (("-", old), ("+", new)) for line in lines)
    rows = list(marked_lines(f"@@ -1,{len(old)} +1,{len(new)} @@\n{signed}"))
    return [row for row in rows if row.kind == "removed"], [row for row in rows if row.kind == "added"]


def _blob(entry: Entry | None) -> str | None:
    return entry.blob if entry and entry.is_file else None


def _has_diff(path: str) -> bool:
    return is_note(path) or path == CONFIG_FILE


def _read(repo: Repository, path: str, blob: str) -> bytes:
    return filters.smudge(repo, path, blob) if _has_diff(path) else b""


def _shown(change: Change, budget: Budget, offset: int = 0) -> FileChange:
    described = partial(FileChange, change.path, change.moved_from, change.old is None, change.new is None)
    if not _has_diff(change.path):
        return described(remark="A conflict’s record." if is_record(change.path) else "Not a note.")
    size = max(len(change.old or b""), len(change.new or b""))
    if size > _LARGE and budget is GLANCE:
        return described(is_cut=True, remark="A large note.")
    _, marker, hunks = (text := patch([change], headings=size <= budget.outlined)).partition("\n@@")
    if not marker:
        return described(
            remark="Not text." if text.endswith("differ\n") else "The text is the same." * bool(change.old)
        )
    rows = _rows(f"@@{hunks}", is_edit=bool(change.old and change.new))
    found = list(islice(_close_up(rows) if budget is GLANCE else rows, offset, offset + budget.rows + 1))
    shown = [_shortened(row, budget.width) for row in found[: budget.rows]]
    return described(shown, hunks.count("\n+"), hunks.count("\n-"), is_cut=shown != found)


def _rows(hunks: str, is_edit: bool) -> Iterator[Line]:
    for row in marked_lines(hunks):
        if row.kind == "hunk" and is_edit and (found := _HUNK.match(row.spans[0].text)) and found[1] != "0":
            yield Line("hunk", [DiffSpan(found[2] or f"From line {found[1]}")])
        elif row.kind in ("context", "removed", "added"):
            yield row


def _close_up(rows: Iterator[Line]) -> Iterator[Line]:
    """Drops the unchanged lines, except the one just before each change."""
    before: list[Line] = []
    for row in rows:
        if row.kind != "context":
            yield from before if row.kind != "hunk" else ()
            yield row
            before = []
        elif (text := row.spans[0].text).strip() and not text.startswith(("#", "---")):
            before = [row]


def _shortened(row: Line, width: int) -> Line:
    """Cuts a long row to width, keeping the place where it first changed."""
    if sum(len(span.text) for span in row.spans) <= width:
        return row
    first, *rest = row.spans
    if rest and not first.changed and len(first.text) > width // 4:
        first = DiffSpan("…" + first.text[-width // 4 :])
    spans: list[DiffSpan] = []
    for text, changed in (first, *rest):
        if len(text) > width:
            return Line(row.kind, [*spans, DiffSpan(text[:width] + "…", changed)])
        spans.append(DiffSpan(text, changed))
        width -= len(text)
    return Line(row.kind, spans)
