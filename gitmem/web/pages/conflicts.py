"""Open conflicts: each passage as the note has it today, beside the version that was set aside."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice

from gitmem.errors import GitmemError
from gitmem.history.words import Line
from gitmem.history.writers import Writers
from gitmem.index.commits import Revision
from gitmem.markdown.document import Document
from gitmem.markdown.lines import split_lines
from gitmem.markdown.sections import outline
from gitmem.merge.resolve import places_today
from gitmem.ops.result_parts import OpenConflict, describe_conflict
from gitmem.treemerge.conflicts import Record
from gitmem.treemerge.resolve import Keep, keeping, merged_again
from gitmem.values import is_note
from gitmem.web import diffs
from gitmem.web.visit import Page, Visit, is_hidden
from gitmem.workspace.view import View

_PER_PAGE = 20
_MOST_PASSAGES = 50  # of one conflict
_MOST_SHOWN = 20_000  # characters of one side of a conflict
_AROUND = 2  # lines of text above and below a passage


@dataclass(frozen=True)
class ConflictSide:
    rows: list[Line]
    writers: list[Revision]
    """The commits that made this side of the passage, one for each writer. Empty if history does not say."""


@dataclass(frozen=True)
class Rivals:
    """One passage in conflict."""

    key: str | None
    base: str
    current: ConflictSide
    other: ConflictSide
    is_cut: bool
    when_merged: str | None = None
    """What the current side was at the sync, if it has been edited since."""
    section: str | None = None
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Case:
    conflict: OpenConflict
    passages: list[Rivals]
    choices: list[Keep]
    """Those that `resolve --keep` would take today."""
    is_one_of_several: bool


def conflicts(visit: Visit) -> Page:
    """Where `note` names one without a conflict, all are shown."""
    view, wanted = visit.view, visit.query.get("note")
    every = view.conflicts()
    paths = [path for path, _ in every]
    found, pager = visit.page_of([each for each in every if each[0] == wanted] or every, _PER_PAGE)
    values = {
        "cases": [_case(view, path, record, paths.count(path) > 1) for path, record in found],
        "pager": pager,
        "wanted": wanted,
        "is_wanted_open": wanted in paths,
        "unfinished": view.repo.unfinished(),
    }
    return Page("conflicts", values)


def _case(view: View, path: str, record: Record, is_one_of_several: bool) -> Case:
    conflict, today = describe_conflict(view.repo, path, record), view.files.read(path)
    choices: list[Keep] = ["current"]
    for keep in ("other", "both") if conflict.kind == "passage" else ("other",):
        with suppress(GitmemError):
            keeping(view.repo, record, today, keep)
            choices.append(keep)
    is_text = not is_hidden(path) and not (conflict.current is conflict.other is None)
    passages = islice(_passages(view, conflict, record, _document(today)), _MOST_PASSAGES if is_text else 0)
    return Case(conflict, list(passages), choices, is_one_of_several)


def _passages(view: View, conflict: OpenConflict, record: Record, today: Document) -> Iterator[Rivals]:
    lineage = view.history.lineage(conflict.path)
    blobs = (version and version.entry.blob for version in record.versions()[1:])
    at_sync, set_aside = (Writers(view.repo, lineage, blob) for blob in blobs)
    since = Writers(view.repo, lineage, view.committed.blob(conflict.path))

    def rivals(key: str | None, base: str, current: str, other: str, now: str) -> Rivals:
        is_edited = now.split() != current.split()
        left, right = diffs.side_by_side(now[:_MOST_SHOWN], other[:_MOST_SHOWN])
        writers = since.of_change(current, now) if is_edited else at_sync.of_change(base, current)
        sides = ConflictSide(left, writers), ConflictSide(right, set_aside.of_change(base, other))
        is_cut = max(len(now), len(other)) > _MOST_SHOWN
        return Rivals(key, base[:_MOST_SHOWN], *sides, is_cut, current[:_MOST_SHOWN] if is_edited else None)

    if not conflict.passages:
        yield rivals(None, "", conflict.current or "", conflict.other or "", today.text)
        return
    lines, sections = split_lines(today.text), outline(today) if is_note(conflict.path) else []
    for each, place in zip(conflict.passages, places_today(merged_again(view.repo, record), lines), strict=True):
        found = rivals(each.key, each.base, each.current, each.other, "".join(lines[place]))
        yield replace(
            found,
            section=next((part.selector for part in reversed(sections) if part.line <= place.start), None),
            above=_text_lines(lines[: place.start][::-1])[::-1],
            below=_text_lines(lines[place.stop :]),
        )


def _text_lines(lines: list[str]) -> list[str]:
    return list(islice((line.rstrip()[:300] for line in lines if line.strip()), _AROUND))


def _document(data: bytes | None) -> Document:
    with suppress(GitmemError):
        return Document.parse(data or b"")
    return Document("")
