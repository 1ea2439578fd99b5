"""`recall`: what an agent should know, within a budget. Only what is mandatory may pass the budget."""

import heapq
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Annotated, TypeVar, Unpack

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import NOT_IN_JSON, Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.ops.options import Subject
from gitmem.query.recall import VaultRecall
from gitmem.query.source import Source, sources
from gitmem.search.budget import tokens
from gitmem.search.bundle import (
    Area,
    Indexed,
    Omitted,
    Recalled,
    Recent,
    heading,
    index_line,
    index_text,
    map_text,
    note_text,
    omitted_text,
    recent_text,
)
from gitmem.search.floor import Floor
from gitmem.search.packing import Candidate, pack
from gitmem.search.query import respelt
from gitmem.wording import counted
from gitmem.workspace.workspace import Workspace

T = TypeVar("T")

_MOST_RECENT, _MOST_NAMED = 10, 5
_FOOTER = 40  # tokens kept back to say what was left out


@dataclass(frozen=True, kw_only=True)
class Bundle(Result):
    query: str | None
    corrected: str | None = None
    """The query as it was searched, if a word in it was misspelt."""
    notes: list[Recalled]
    recent: list[Recent]
    map: list[Area]
    index: list[Indexed] = field(default_factory=list)
    """With no query: as many notes as the rest of the budget can name, the most useful first."""
    omitted: list[Omitted]
    tokens: int
    """An estimate for `markdown`, never under a quarter of its characters."""
    budget: int
    hint: str | None = None
    """What to try, if no note was about the query, or none fitted."""
    markdown: str = field(metadata=NOT_IN_JSON, repr=False)
    """The bundle as text for a prompt; "" if there is nothing to say."""


@operation
def recall(
    workspace: Workspace,
    query: Annotated[str | None, Argument("The task or question. Without one: a start-of-work brief.")] = None,
    *,
    for_: Annotated[list[str] | None, Option("The notes on this code file; repeat for more.", metavar="FILE")] = None,
    budget: Annotated[int, Option("About how many tokens it may take.", metavar="TOKENS")] = 4000,
    include_superseded: Annotated[bool, Option("Add the text of what each note superseded.")] = False,
    **subject: Unpack[Subject],
) -> Bundle:
    """Gather what to know for a task, within a token budget.

    Mandatory notes and MEMORY.md are always there, whole, whatever the query and the filters.

    Example:
        gitmem recall
        gitmem recall "rotate the database password" --budget 1500
        gitmem recall --for src/db.py
    """
    if budget < 1:
        raise GitmemError("usage", "--budget must be at least 1.", command("recall", "--budget", "4000"))
    query = query if query and query.strip() else None
    with sources(workspace) as vaults:
        recalls = [VaultRecall(source, subject, include_superseded) for source in vaults]
        rules = [note for each in recalls for note in each.mandatory()]
        opening = heading(query or ", ".join(for_ or ()))
        text = opening + "".join(map(note_text, rules))
        required = tokens(text)
        room = budget - required
        recent, areas = ([], []) if query or for_ else _overview(recalls, room // 3)
        overview = recent_text(recent) + map_text(areas)
        candidates = _about_files(vaults[0], recalls, for_) if for_ else []
        if query:
            candidates += _relevant(recalls, query)
        elif not for_:
            candidates += [c for each in recalls for c in each.identity()]
        hint = None if candidates else recalls[0].paraphrase_hint()
        candidates += [older for each in recalls for older in each.behind(rules)]
        notes, left_out = pack(candidates, room - tokens(overview) - min(_FOOTER, max(room, 0) // 10))
        omitted = [*left_out, *(note for each in recalls for note in each.omitted.values())]
        text += "".join(map(note_text, notes)) + overview
        room = budget - tokens(text)
        footers = (omitted_text(omitted, named) for named in range(_MOST_NAMED, -1, -1))
        footer = next((footer for footer in footers if tokens(footer) <= room), "")
        shown = {note.uri for group in (rules, notes, recent) for note in group}
        index, listing = ([], "") if query or for_ else _index(recalls, shown, room - tokens(footer))
    text += listing + footer
    text = "" if text == opening else text.rstrip("\n") + "\n"
    if left_out and not text:
        hint = f"Notes were found, but none fits in {counted(budget, 'token')}. Raise --budget."
    warnings = [warning for source in vaults for warning in source.warnings]
    if rules and required > budget:
        warnings.append(f"The mandatory notes alone take about {required:,} tokens, over the budget of {budget:,}.")
    return Bundle(
        query=query,
        corrected=respelt(query or "", (each.corrected for each in recalls)),
        notes=[*rules, *notes],
        recent=recent,
        map=areas,
        index=index,
        omitted=omitted,
        tokens=tokens(text),
        budget=budget,
        hint=hint,
        markdown=text,
        warnings=warnings,
    )


def _relevant(recalls: list[VaultRecall], query: str) -> list[Candidate]:
    found = [each.search(query) for each in recalls]
    floor = Floor([hit for hits in found for hit in hits])
    candidates = [c for each, hits in zip(recalls, found, strict=True) for c in each.matches(hits, floor.objection)]
    return sorted(candidates, key=lambda candidate: -(candidate.note.score or 0))


def _about_files(first: Source, recalls: list[VaultRecall], given: list[str]) -> list[Candidate]:
    files = [first.code.inner_path(file) or PurePath(file).as_posix() for file in given if file.strip()]
    return [*recalls[0].covering(given), *(candidate for each in recalls for candidate in each.naming(files))]


def _overview(recalls: list[VaultRecall], room: int) -> tuple[list[Recent], list[Area]]:
    changes = [pair for each in recalls for pair in each.recent(_MOST_RECENT)]
    recent = [change for _, change in sorted(changes, key=lambda pair: -pair[0])][:_MOST_RECENT]
    areas = _fitting([area for each in recalls for area in each.areas()], map_text, room // 3)
    return _fitting(recent, recent_text, room - tokens(map_text(areas))), areas


def _index(recalls: list[VaultRecall], shown: set[str], room: int) -> tuple[list[Indexed], str]:
    """The index, and its text. A note that the bundle shows already is in the index, but gets no second line."""
    room -= tokens(index_text([""], is_whole=False))
    index, lines = list[Indexed](), list[str]()
    for _, note in heapq.merge(*(each.index() for each in recalls), key=lambda pair: -pair[0]):
        if note.uri not in shown:
            if (room := room - tokens(line := index_line(note))) < 0:
                return index, index_text(lines, is_whole=False)
            lines.append(line)
        index.append(note)
    return index, index_text(lines, is_whole=True)


def _fitting(items: list[T], render: Callable[[Sequence[T]], str], room: int) -> list[T]:
    while items and tokens(render(items)) > room:
        items = items[:-1]
    return items
