"""What changed, by note: in a range of commits, or since this clone's last review."""

import re
from functools import partial

from gitmem.errors import GitmemError
from gitmem.ops.review import Review
from gitmem.ops.review import review as summarise
from gitmem.review.changes import NetChange
from gitmem.review.commits import of_range, unseen
from gitmem.review.ranges import ranges_named, split_range
from gitmem.store.reviewed import seen_tips
from gitmem.web import diffs
from gitmem.web.visit import Page, Visit

# A branch, tag or id, with `~` and `^`. Git's other revisions could name a stash, or search every ref.
_REVISION = re.compile(r"(?!(?:refs/)?stash(?![\w-]))[^\s:~^{}\\*?\[]+(?:[~^][0-9]*)*")


def news(visit: Visit) -> Review:
    """What agents and teammates changed since the last `review --done`."""
    tips = visit.view.committed.commit, seen_tips(visit.view.repo)
    return visit.remembered("news", tips, lambda: summarise(visit.workspace))


def review(visit: Visit) -> Page:
    name = visit.rest or visit.query.get("range", "").strip()
    try:
        found, files = _of_range(visit, name) if name else (news(visit), unseen(visit.view).files)
    except GitmemError as error:
        if error.code not in ("usage", "not_found"):
            raise
        return Page("review", {"range": name, "mistake": error}, 400 if error.code == "usage" else 404)
    notes = {note.path: note for note in found.notes}
    order = {path: place for place, path in enumerate(notes)}
    files = sorted(files, key=lambda net: (order.get(net.path, len(order)), net.path))
    changes = diffs.paged(visit, {net.path: partial(diffs.of_net, visit.view.repo, net) for net in files})
    return Page("review", {"range": name, "mistake": None, "review": found, "notes": notes, "changes": changes})


def _of_range(visit: Visit, name: str) -> tuple[Review, list[NetChange]]:
    """One revision alone means the commits since it."""
    start, end = split_range(name)
    if not (_REVISION.fullmatch(start) and _REVISION.fullmatch(end)):
        hint = "Give two branches, tags or commits, as in main..HEAD or HEAD~5..HEAD."
        raise GitmemError("usage", f"{name!r} is not a range.", hint)
    commits = ranges_named(visit.workspace, start, end).notes
    files = of_range(visit.workspace, commits.start, commits.end).files if commits else []
    return summarise(visit.workspace, f"{start}..{end}"), files
