"""What waits for a person: proposals and conflicts, each with the commands that settle it."""

from collections.abc import Callable
from dataclasses import dataclass

from gitmem.errors import GitmemError
from gitmem.history.words import Line
from gitmem.ops.conflicts import conflicts as open_conflicts
from gitmem.ops.proposals import proposals as open_proposals
from gitmem.ops.result_parts import OpenConflict
from gitmem.proposals import find_pending, pending
from gitmem.store.proposals import branches
from gitmem.values import Change
from gitmem.web import diffs
from gitmem.web.visit import Page, Visit, is_hidden
from gitmem.workspace.view import View

_PER_PAGE = 20
_MOST_SHOWN = 20_000  # characters of one side of a conflict


@dataclass(frozen=True)
class Rivals:
    key: str | None
    base: str
    current: list[Line]
    other: list[Line]
    is_cut: bool


class Waiting:
    """How much waits, for every page's menu. Counting merges each proposal, so it is done only when a ref moves."""

    def __init__(self) -> None:
        self._tips: object = None
        self._counts: dict[str, int] = {}

    def counts(self, view: View) -> dict[str, int]:
        if (tips := (view.committed.commit, branches(view.repo))) != self._tips:
            self._counts = {"proposals": len(pending(view.repo)), "conflicts": len(view.conflicts())}
            self._tips = tips
        return self._counts


def proposals(visit: Visit) -> Page:
    found, start = open_proposals(visit.workspace).proposals, visit.offset(_PER_PAGE)
    shown = []
    for each in found[start : start + _PER_PAGE]:
        tip, loaders = _proposed(visit, each.name)
        shown.append((each, tip, diffs.glance(loaders, lambda path: True)))
    return Page("proposals", {"proposals": shown, "pager": visit.pager(start + _PER_PAGE < len(found))})


def proposal(visit: Visit) -> Page:
    """Not from `review`, which makes the diff of every file at once."""
    summary = next((each for each in open_proposals(visit.workspace).proposals if each.name == visit.rest), None)
    if summary is None:
        raise GitmemError("not_found", f"There is no open proposal {visit.rest!r}. It may have been settled.")
    tip, loaders = _proposed(visit, summary.name)
    return Page("proposal", {"proposal": summary, "tip": tip, "changes": diffs.paged(visit, loaders)})


def conflicts(visit: Visit) -> Page:
    every, start = open_conflicts(visit.workspace).conflicts, visit.offset(_PER_PAGE)
    found = [each for each in every if visit.query.get("note", each.path) == each.path]
    paths = [each.path for each in found]
    shown = [(each, _rivals(each), paths.count(each.path) > 1) for each in found[start : start + _PER_PAGE]]
    return Page("conflicts", {"conflicts": shown, "pager": visit.pager(start + _PER_PAGE < len(found))})


def _proposed(visit: Visit, name: str) -> tuple[str, diffs.Loaders]:
    """The tip comes with the changes, so that `accept --expect` takes exactly what was shown."""
    found = find_pending(visit.workspace.repo, name)
    return found.tip, {change.path: _given(change) for change in found.changes()}


def _given(change: Change) -> Callable[[], Change]:
    return lambda: change


def _rivals(conflict: OpenConflict) -> list[Rivals]:
    if is_hidden(conflict.path) or conflict.current is conflict.other is None:
        return []
    passages = [(each.key, each.base, each.current, each.other) for each in conflict.passages]
    return [
        Rivals(
            key,
            base[:_MOST_SHOWN],
            *diffs.side_by_side(current[:_MOST_SHOWN], other[:_MOST_SHOWN]),
            is_cut=max(len(current), len(other)) > _MOST_SHOWN,
        )
        for key, base, current, other in passages or [(None, "", conflict.current or "", conflict.other or "")]
    ]
