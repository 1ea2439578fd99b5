"""Follows each file through a run of commits, whatever it is called on the way."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

from gitmem.index.commits import Revision


class Step(NamedTuple):
    """One commit's change to a file, with the path and blob that the file had before it."""

    revision: Revision
    old_path: str
    old: str | None


@dataclass(eq=False)
class Trail:
    """One file's changes, oldest first."""

    steps: list[Step] = field(default_factory=list)
    path: str = ""
    """Its last name."""
    is_displaced: bool = False
    """Whether another file has taken that name."""


def trails_of(revisions: Iterable[Revision]) -> list[Trail]:
    """Follows each file through the revisions, which come oldest first, with those of one commit together."""
    trails: dict[Trail, None] = {}
    here: dict[str, Trail] = {}
    moved_away: dict[str, Trail] = {}
    for _, group in groupby(revisions, lambda revision: revision.commit):
        rows = list(group)
        sources = {row.moved_from for row in rows}
        # Every file leaves its path before any arrives, since one may take another's place.
        leaving = {
            row.path: (here.pop(row.path, Trail()), row.old) for row in rows if not row.new and row.path in sources
        }
        for row in sorted(rows, key=lambda row: bool(row.new)):
            if row.moved_from:
                trail, old = leaving[row.moved_from]
                if row.path in here:
                    here[row.path].is_displaced = True
                here[row.path] = moved_away[row.moved_from] = trail
                trail.path = row.path
            elif not row.new and row.path in leaving:
                continue
            elif row.old and row.path not in here and row.path in moved_away:  # Its writer had not seen the move.
                trail, old = moved_away[row.path], row.old
            else:
                trail, old = here.setdefault(row.path, Trail(path=row.path)), row.old
            trail.steps.append(Step(row, row.moved_from or row.path, old))
            trails[trail] = None
    return list(trails)
