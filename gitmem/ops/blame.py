"""`blame`: who wrote each line of a note, when and why."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Annotated

from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import Result
from gitmem.history.blame import LineRange, blame_lines
from gitmem.markdown.document import split_lines
from gitmem.markdown.sections import find_section
from gitmem.ops.options import At, NoteName
from gitmem.ops.result_parts import CUT_HISTORY, Credit, credit_of
from gitmem.workspace import lookup
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Run(Credit):
    """Neighbouring lines from one commit. Uncommitted lines have no commit, and no other credit."""

    start: int
    end: int
    """The first and last line, counted from 1 in the file."""
    text: str


@dataclass(frozen=True, kw_only=True)
class Blame(Result):
    path: str
    runs: list[Run]


@operation
def blame(
    workspace: Workspace,
    note: NoteName,
    *,
    section: Annotated[str | None, Option("Only this section.", metavar="SELECTOR")] = None,
    at: At = None,
) -> Blame:
    """Show who wrote each line of a note, when and why.

    It follows moves, and sees through merges, encodings and line endings.

    Example:
        gitmem blame plans/q3
        gitmem blame plans/q3 --section Tasks --json
    """
    view = View.at(workspace, at)
    found = view.load(lookup.find_then(view, note).path)
    lines = split_lines(found.doc.text)
    wanted = LineRange(0, len(lines))
    if section is not None:
        part = find_section(found.doc, section)
        wanted = LineRange(part.line - 1, len(split_lines(found.doc.text[: part.end])))
    credit = cache(partial(credit_of, view))
    runs = [
        Run(start=start + 1, end=end, text="".join(lines[start:end]), **vars(credit(commit)))
        for start, end, commit in blame_lines(
            view.committed, found.path, found.data, view.history.lineage(found.path), wanted
        )
    ]
    is_cut = not view.repo.shallow_commits().isdisjoint(run.commit for run in runs)
    return Blame(path=found.path, runs=runs, warnings=[CUT_HISTORY] if is_cut else [])
