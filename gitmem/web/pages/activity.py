"""The timeline, one commit in full, and the hand edits that no commit holds yet."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gitmem.commit.hand_edits import hand_edits
from gitmem.commit.session import RECORDING
from gitmem.history.changes import parent_of
from gitmem.index.commits import CommitFilter
from gitmem.ops.log import Log, LogEntry, entry_of, log
from gitmem.store.commits import Commit, read_commit
from gitmem.values import Change
from gitmem.web import diffs
from gitmem.web.visit import Page, Visit
from gitmem.workspace.view import View

PER_PAGE = 20
FILTERS = ("author", "agent", "folder", "since", "until", "session")
_RECENT = 300  # commits in which to look for the writers to offer


@dataclass(frozen=True)
class Activity:
    commit: LogEntry
    changes: diffs.Changes
    can_undo: bool
    undone_by: str | None = None


def timeline(visit: Visit) -> Page:
    view, filters = visit.view, visit.given(*FILTERS)
    found = log(visit.workspace, limit=PER_PAGE, offset=visit.offset(PER_PAGE), **filters)
    folder, folders = filters.get("folder", "").strip("/"), view.index.folders()
    recent = [read_commit(view.repo, sha) for sha in view.history.commits(CommitFilter(), _RECENT)]
    values = {
        "entries": entries(view, found, lambda path: not folder or path.startswith(f"{folder}/")),
        "pager": visit.pager(found.more),
        "filters": filters,
        "shallow": found.shallow,
        "people": _commonest([each.committer.name if each.agent else each.author.name for each in recent]),
        "agents": _commonest([each.agent for each in recent if each.agent]),
        "folders": sorted(filter(None, folders)),
        "top_folders": sorted({name.partition("/")[0] for name in folders if name}),
        "has_notes": bool(folders),
        "uncommitted": len(hand_edits(visit.workspace)),
    }
    return Page("activity", values)


def commit(visit: Visit) -> Page:
    view = visit.view
    found = read_commit(view.repo, visit.commit(visit.rest))
    changes = diffs.paged(visit, diffs.of_commit(view, found))
    is_here = view.repo.contains(view.committed.commit or found.id, found.id)
    entry = Activity(entry_of(view, found.id), changes, is_here and _can_undo(view, found, changes))
    return Page("commit", {"entry": entry, "parents": found.parents})


def uncommitted(visit: Visit) -> Page:
    view = visit.view

    def load(path: str) -> Change:
        return Change(path, view.committed.read(path), view.files.read(path))

    loaders = {path: partial(load, path) for path in sorted(hand_edits(visit.workspace))}
    return Page("uncommitted", {"changes": diffs.paged(visit, loaders)})


def entries(view: View, found: Log, wanted: Callable[[str], bool]) -> list[Activity]:
    """Each commit with a glance at its changes to the wanted paths."""
    undone = {sha: entry.commit for entry in found.entries for sha in entry.undoes}
    shown = []
    for entry in found.entries:
        each = read_commit(view.repo, entry.commit)
        # What a sync's merge brought in is on the timeline already, under its writers' names.
        is_repeat = len(each.parents) > 1 and each.op != "accept"
        changes = diffs.glance({} if is_repeat else diffs.of_commit(view, each), wanted)
        shown.append(Activity(entry, changes, _can_undo(view, each, changes), undone.get(each.id)))
    return shown


def _can_undo(view: View, found: Commit, changes: diffs.Changes) -> bool:
    return bool(changes.total) and found.op not in ("init", *RECORDING) and parent_of(view.repo, found.id) is not None


def _commonest(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(names).most_common(30)]
