"""Printers for writing, reading and listing notes."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.show.parts import address, marks, written
from gitmem.cli.text import Line, diff_lines, dim, local_time, short, styled, table
from gitmem.hints import command
from gitmem.values import CONFIG_FILE, PINS
from gitmem.wording import counted

if TYPE_CHECKING:
    from gitmem.ops.edit import Edited
    from gitmem.ops.init import Initialised
    from gitmem.ops.list_notes import Listing
    from gitmem.ops.read import Reading
    from gitmem.ops.status import Status
    from gitmem.ops.write import NoteWritten

_SHOWN_APART = ("title", "tags", "supersedes", "superseded_by", PINS)

_COLOURS = {"added": "green", "modified": "yellow", "deleted": "red"}


def init(result: Initialised) -> Iterator[Line]:
    create, commit = ("Would create", "Would commit") if result.dry_run else ("Created", "Committed")
    yield from diff_lines(result.diff) if result.diff else ()
    yield f"{create} a vault at {result.root}." if result.created else f"{result.root} is a vault already."
    if result.reconfigured:
        yield f"{commit} new settings in {CONFIG_FILE}."
    if result.adopted:
        yield f"{commit} {counted(result.adopted, 'note')}, unchanged."
    for layout in result.layouts:
        yield f"Recognised {layout.name}: {layout.effect}."


def read(result: Reading) -> Iterator[Line]:
    if result.raw is None:
        yield from _header(result)
        yield ""
    if result.sections is not None:
        rows = [(dim(f"{each.line:>5}"), "  " * (each.level - 1) + each.selector) for each in result.sections]
        yield from table(rows) if rows else ["It has no headings."]
    elif result.content:
        yield (result.content.strip("\r\n") if result.lines is None else result.content.removesuffix("\n").rstrip("\r"))


def _header(note: Reading) -> Iterator[Line]:
    vault = f"{note.other_vault}/" if note.other_vault else ""
    yield styled(note.title, "bold"), "  ", styled(vault + note.path, "cyan")
    facts = [
        f"checksum {note.checksum[:10]}" if note.checksum else "",
        f"section checksum {note.section_checksum[:10]}" if note.section_checksum else "",
        f"modified {local_time(note.modified)}" if note.modified else "",
        "has uncommitted edits" if note.uncommitted else "",
        " ".join(f"#{tag}" for tag in note.tags),
    ]
    yield dim(" · ".join(filter(None, facts)))
    labels = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in note.metadata.items()
        if key not in _SHOWN_APART and value not in (None, "", [])
    ]
    if labels:
        yield dim(" · ".join(labels))
    if note.supersedes:
        yield dim(f"Supersedes {', '.join(vault + path for path in note.supersedes)}")
    if note.superseded_by:
        yield styled(f"Superseded by {vault}{note.superseded_by}", "yellow")
    if note.stale:
        hint = command("stale", vault + note.path)
        yield styled(f"Stale: the code has changed at {', '.join(note.stale)}. See how: {hint}", "yellow")
    if note.conflicted:
        hint = command("conflicts", *([vault + note.path] if vault else []))
        yield styled(f"It has a conflict. See both versions: {hint}", "red")


def list_notes(result: Listing) -> Iterator[Line]:
    if keys := [key for note in result.results[:1] for key in note.fields]:
        rows = [(address(note), *map(_cell, note.fields.values()), note.title) for note in result.results]
        lines = table([[dim(name) for name in ("path", *keys, "title")], *rows])
        yield next(lines)
    else:
        lines = table(
            (address(note), dim(local_time(note.modified) if note.modified else "uncommitted"), note.title)
            for note in result.results
        )
    for note, line in zip(result.results, lines, strict=True):
        assert isinstance(line, list)
        yield [*line, *marks(note), *([dim("  deleted in "), short(note.deleted_in)] if note.deleted_in else [])]
    if not result.results:
        yield "No note matches."
    if result.more:
        yield dim(f"{len(result.results):,} of {result.total:,}; for more, raise --limit or give --offset.")


def _cell(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_cell, value))
    if isinstance(value, str):
        return " ".join(value.split())
    return "-" if value is None else json.dumps(value, ensure_ascii=False)


def write(result: NoteWritten) -> Iterator[Line]:
    yield from written(result)
    for note in result.similar:
        yield styled("Similar: ", "yellow"), styled(note.path, "blue"), f"  {note.title}"
    if result.hint:
        yield dim(result.hint)


def edit(result: Edited) -> Iterator[Line]:
    yield from written(result)
    if result.removed_sections:
        yield f"Removed subsections: {', '.join(result.removed_sections)}"
    if result.relinked:
        yield f"Rewritten: {counted(sum(result.relinked.values()), 'link')} in {counted(len(result.relinked), 'note')}"


def status(result: Status) -> Iterator[Line]:
    yield styled(result.root, "bold"), "" if result.scope == "vault" else f" ({result.scope})"
    yield f"{counted(result.notes, 'note')} on {result.branch or 'no branch'}, at ", short(result.commit)
    if result.upstream:
        apart = (
            f"{result.ahead:,} ahead of and {result.behind:,} behind" if result.ahead or result.behind else "Level with"
        )
        yield f"{apart} {result.upstream}, as of the last sync."
    if result.conflicts:
        yield styled(f"In conflict, for `gitmem conflicts`: {', '.join(result.conflicts)}", "red")
    if result.proposals:
        yield f"Proposals, for `gitmem review`: {', '.join(result.proposals)}"
    if result.unseen:
        yield f"Changed by agents and teammates, for `gitmem review`: {counted(result.unseen, 'note')}"
    if result.in_progress:
        yield styled(f"A git {result.in_progress} is in progress; gitmem cannot write until it ends.", "red")
    if result.uncommitted:
        yield "Hand edits, for `gitmem commit`:"
        yield from table(((styled(each.status, _COLOURS[each.status]), each.path) for each in result.uncommitted), "  ")
    else:
        yield "Every note is committed."
    if result.other_files:
        yield dim(
            f"Not notes, and uncommitted: {counted(len(result.other_files), 'file')}; `gitmem commit PATH` takes one."
        )
