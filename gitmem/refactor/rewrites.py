"""Gathers the notes that a rename rewrites, and warns of those that it must leave as they are."""

from gitmem.draft.draft import Draft
from gitmem.markdown.document import Document
from gitmem.refactor.move import Skipped, forbidding_rule
from gitmem.values import Change
from gitmem.wording import first_few


class Rewrites:
    """The new text of many notes. It stays out of the draft, so that each note is judged by the old names."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._docs: dict[str, Document] = {}
        self.changed: dict[str, int] = {}
        """How many places were rewritten in each note."""
        self.left: list[Skipped] = []

    def add(self, path: str, old: Document, new: Document, changed: int, stuck: int = 0) -> None:
        """Records a note's rewritten text. `stuck` counts the places that could not be rewritten."""
        if changed and (rule := forbidding_rule(self._draft, Change(path, old.encode(), new.encode()))):
            self.leave(path, rule)
            return
        if changed:
            self._docs[path], self.changed[path] = new, changed
        if stuck:
            self.leave(path)

    def leave(self, path: str, reason: str = "cannot hold the new name") -> None:
        self.left.append(Skipped(path, reason))

    def finish(self, what: str) -> dict[str, Document]:
        """The notes to put in the draft. `what` starts the warning about those that were left."""
        if self.left:
            named = first_few([f"{left.path} ({left.reason})" for left in self.left])
            self._draft.warnings.append(f"{what} were left as they were in: {named}.")
        return self._docs
