"""The timeline, one commit in full, and the hand edits that no commit holds yet."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from gitmem.commit.hand_edits import hand_edits
from gitmem.commit.session import RECORDING
from gitmem.errors import GitmemError
from gitmem.history.changes import parent_of
from gitmem.history.undone import undone_since
from gitmem.index.commits import CommitFilter
from gitmem.index.trails import Trails
from gitmem.ops.log import Log, LogEntry, entry_of, log
from gitmem.store import trailers
from gitmem.store.ancestry import brought_in
from gitmem.store.commits import Commit, read_commit
from gitmem.store.proposals import TRAILER
from gitmem.values import Change
from gitmem.web import diffs
from gitmem.web.pages.review import news
from gitmem.web.visit import Page, Visit, as_mistake
from gitmem.workspace.view import View

PER_PAGE = 20
FILTERS = ("author", "agent", "folder", "since", "until", "session")
_RECENT = 300  # commits in which to look for the writers to offer


@dataclass(frozen=True)
class Activity:
    commit: LogEntry
    changes: diffs.Changes
    can_undo: bool
    undone_by: str | None
    accepted_in: str | None
    """For a proposal's commit, the merge on the same page that shows its change."""
    proposal: str | None
    accepted_by: str | None


def timeline(visit: Visit) -> Page:
    view, filters = visit.view, visit.given(*FILTERS)
    offset, mistake = visit.offset(PER_PAGE), None
    try:
        found = log(visit.workspace, limit=PER_PAGE, offset=offset, **filters)
    except GitmemError as error:
        found, mistake = Log(entries=[], more=False, shallow=False), as_mistake(error)
    folder, folders = filters.get("folder", "").strip("/"), view.index.folders()
    recent = [read_commit(view.repo, sha) for sha in view.history.commits(CommitFilter(), _RECENT)]
    values = {
        "entries": entries(view, found.entries, lambda path: not folder or path.startswith(f"{folder}/")),
        "pager": visit.pager(found.more),
        "filters": filters,
        "shallow": found.shallow,
        "people": _commonest([each.committer.name if each.agent else each.author.name for each in recent]),
        "agents": _commonest([each.agent for each in recent if each.agent]),
        "folders": sorted(filter(None, folders)),
        "top_folders": sorted({name.partition("/")[0] for name in folders if name}),
        "has_notes": bool(folders),
        "uncommitted": len(hand_edits(visit.workspace)),
        "news": None if filters or offset else news(visit),
        "mistake": mistake,
    }
    return Page("activity", values, 400 if mistake else 200)


def commit(visit: Visit) -> Page:
    view = visit.view
    found = read_commit(view.repo, visit.commit(visit.rest))
    changes = diffs.paged(visit, diffs.of_commit(view, found))
    is_here = view.repo.contains(view.committed.commit or found.id, found.id)
    entry = _activity(view, entry_of(view, found.id), found, changes, undoers(view, [found.id]).get(found.id), None)
    entry = entry if is_here else replace(entry, can_undo=False)
    return Page("commit", {"entry": entry, "parents": found.parents, "is_here": is_here})


def uncommitted(visit: Visit) -> Page:
    view = visit.view

    def load(path: str) -> Change:
        return Change(path, view.committed.read(path), view.files.read(path))

    loaders = {path: partial(load, path) for path in sorted(hand_edits(visit.workspace))}
    return Page("uncommitted", {"changes": diffs.paged(visit, loaders)})


def entries(view: View, found: Sequence[LogEntry], wanted: Callable[[str], bool]) -> list[Activity]:
    """Each commit with a glance at its changes to the wanted paths. No change is shown twice."""
    commits = [read_commit(view.repo, entry.commit) for entry in found]
    undone = undoers(view, [each.id for each in commits])
    accepts = (each for each in commits if each.op == "accept")
    accepted = {sha: each.id for each in accepts for sha in brought_in(view.repo, each.parents)}
    shown = []
    for entry, each in zip(found, commits, strict=True):
        # What a sync's merge brought in is on the timeline already, under its writers' names.
        is_repeat = (len(each.parents) > 1 and each.op != "accept") or each.id in accepted
        changes = diffs.glance({} if is_repeat else diffs.of_commit(view, each), wanted)
        shown.append(_activity(view, entry, each, changes, undone.get(each.id), accepted.get(each.id)))
    return shown


def undoers(view: View, commits: Sequence[str]) -> dict[str, str]:
    """For each of these commits that is undone today, the commit that undid it."""
    trails = Trails(view.history)
    ranks = [rank for sha in commits if (rank := trails.rank(sha)) is not None]
    undone = undone_since(view.repo, trails, min(ranks)) if ranks else {}
    # `undo --by` takes back an accepted proposal commit by commit, and does not name its merge.
    for merge in [read_commit(view.repo, sha) for sha in commits if undone and sha not in undone]:
        writes = brought_in(view.repo, merge.parents) if merge.op == "accept" else []
        if writes and all(sha in undone for sha in writes):
            undone[merge.id] = undone[writes[-1]]
    return undone


def accepter_of(found: Commit) -> str | None:
    person = found.message.value(trailers.ACCEPTED_BY)
    return person and person.partition(" <")[0]


def _activity(
    view: View, entry: LogEntry, found: Commit, changes: diffs.Changes, undone_by: str | None, accepted_in: str | None
) -> Activity:
    is_reversible = found.op not in ("init", *RECORDING) and parent_of(view.repo, found.id) is not None
    can_undo = is_reversible and bool(changes.total) and not undone_by
    return Activity(entry, changes, can_undo, undone_by, accepted_in, found.message.value(TRAILER), accepter_of(found))


def _commonest(names: list[str]) -> list[str]:
    return [name for name, _ in Counter(names).most_common(30)]
