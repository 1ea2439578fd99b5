"""The conflicts that are open in a vault."""

from typing import Literal

from gitmem.treemerge.conflicts import Record, records_in
from gitmem.workspace.view import View

Keep = Literal["current", "other", "both"]


def open_records(view: View) -> list[tuple[str, Record]]:
    """Each record with its note's present path, which differs from its own after a move by hand."""

    def present(path: str) -> str:
        return path if view.committed.entry(path) else view.history.moved_to(path) or path

    found = [(present(record.path), record) for record in records_in(view.committed).values()]
    return sorted(found, key=lambda each: (each[0], each[1].id))
