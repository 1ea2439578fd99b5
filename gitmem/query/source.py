"""What `list`, `search` and `recall` share: their filters, the vaults they cover, and how they describe a note."""

import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gitmem.code.cited import CitedCode
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.commits import CommitFilter, Revision
from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection, Summary
from gitmem.markdown.expiry import is_expired
from gitmem.query.filters import by_history, by_labels, conditions, unknown_folder
from gitmem.query.where import unknown_keys
from gitmem.search.standing import Standing
from gitmem.values import fold, uri, with_suffix
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.search.meaning import Meaning
    from gitmem.search.ranking import Ranking

# In the clone's own git config, so that no teammate can switch on a download.
MODEL_NAME, MODEL_FOLDER = "gitmem.semanticmodel", "gitmem.semanticfolder"


@dataclass(frozen=True, kw_only=True)
class Described:
    path: str
    uri: str
    scope: str
    title: str
    checksum: str
    type: str
    status: str
    authority: str
    layer: str
    tags: list[str]
    is_superseded: bool
    superseded_by: str | None
    valid_until: str | None
    is_expired: bool
    conflicted: bool


class Source:
    """One vault that an operation looks in."""

    def __init__(self, view: View, is_companion: bool = False) -> None:
        self.view = view
        self.index = view.index
        self.scope = view.workspace.scope
        self.warnings: list[str] = []
        self.beside: list[NoteIndex] = []
        """The indexes of the other vaults that the operation looks in."""
        self._prefix = f"{self.scope}/" if is_companion else ""
        self._last_changes: dict[str, Revision | None] = {}

    @cached_property
    def standing(self) -> Standing:
        view = self.view
        return Standing(self.index, view.stated_claims, lambda name: view.history.moved_to(with_suffix(name)))

    @cached_property
    def code(self) -> CitedCode:
        return CitedCode(self.view)

    def address(self, path: str) -> str:
        """What `read` takes for a note of this vault."""
        return self._prefix + path

    def describe(self, note: Summary) -> dict[str, Any]:
        """The fields of `Described`."""
        fields, successor = note._asdict(), self.standing.successor(note.path)
        del fields["problem"]
        return fields | {
            "uri": uri(self.address(note.path)),
            "scope": self.scope,
            "is_superseded": successor is not None,
            "superseded_by": successor,
            "is_expired": is_expired(note.valid_until),
            "conflicted": self.is_conflicted(note.path),
        }

    def is_conflicted(self, path: str) -> bool:
        return path in self.view.conflicted

    def selection(self, filters: Mapping[str, Any]) -> Selection:
        selection = self.labelled(filters, self.index)
        if (changed := by_history(filters)) != CommitFilter():
            return selection._replace(only=self.view.history.touched(changed) | self._edited(changed))
        return selection

    def labelled(self, filters: Mapping[str, Any], index: NoteIndex) -> Selection:
        """The notes of an index that pass the filters on folder and frontmatter."""
        selection = by_labels(filters, self.view.repo.root, index.labels)
        if not self._prefix:  # The first vault speaks for all.
            keys = (condition.key for condition in conditions(filters))
            self.warnings += unknown_keys(keys, (each.labels for each in (index, self.index, *self.beside)))
        if selection.folders and not self.view.files.children(selection.folders[0]):
            if not self._prefix:
                folders = (folder for each in (index, self.index, *self.beside) for folder in each.folders())
                self.warnings += unknown_folder(selection.folders[0], folders)
            wanted, depth = fold(selection.folders[0]), selection.folders[0].count("/") + 1
            tops = {"/".join(folder.split("/")[:depth]) for folder in index.folders()}
            selection = selection._replace(folders=[top for top in tops if fold(top) == wanted] or selection.folders)
        return selection

    def searchable(self, selection: Selection) -> Selection:
        """The selection without the notes that the config's `exclude` names."""
        return selection._replace(exclude=self.view.config.exclude)

    def modified(self, note: Summary) -> str | None:
        """When a commit last changed a note."""
        last = self._last_changes.get(note.path)
        if last is None or last.new != note.checksum:
            last = self.view.history.last_change(note.path, note.checksum)
        return last.time if last else None

    def look_up_changes(self, paths: Iterable[str]) -> None:
        """In one query, so that `modified` and `recency` need none for these notes."""
        if fresh := [path for path in paths if path not in self._last_changes]:
            self._last_changes |= dict.fromkeys(fresh) | self.view.history.last_changes(fresh)

    def recency(self, path: str, checksum: str) -> float:
        """A number that is greater for a note that changed later.

        A version that no commit holds is the newest of all.
        """
        self.look_up_changes([path])
        last = self._last_changes[path]
        if last is None or (last.new not in (None, checksum) and self.view.committed.blob(path) != checksum):
            return math.inf
        return int(datetime.fromisoformat(last.time).timestamp()) << 64 | last.rank  # Commits share a second.

    def ranking(self, query: str, selection: Selection, semantic: bool = True) -> "Ranking":
        from gitmem.search.ranking import Ranking

        def times(paths: Collection[str]) -> dict[str, float]:
            self.look_up_changes(paths)
            checksums = self.index.checksums(Selection(only=paths))
            return {path: self.recency(path, checksum) for path, checksum in checksums.items()}

        meaning = self._meaning() if semantic else None
        return Ranking(self.index, query, selection, meaning, times=times, beside=self.beside)

    def paraphrase_hint(self, ranking: "Ranking") -> str | None:
        """For a query that found nothing: what to try if the notes may say it in other words."""
        if self.view.repo.settings.get(MODEL_FOLDER) or not ranking.may_be_paraphrase():
            return None
        return "The notes may say it in other words. To search by meaning too: " + command("semantic", "on")

    def _meaning(self) -> "Meaning | None":
        if not (folder := self.view.repo.settings.get(MODEL_FOLDER)):
            return None
        from gitmem.search.model import load

        try:
            model = load(Path(folder))
        except GitmemError as error:
            self.warnings.append(f"Only words were searched. {error.message} " + error.hint)
            return None
        from gitmem.search.meaning import Meaning

        return Meaning(self.index, model)

    def _edited(self, wanted: CommitFilter) -> set[str]:
        """The notes with uncommitted edits that match the filter. They count as this person's, at the file's time."""
        person = self.view.repo.settings.person("author")
        is_theirs = fold(wanted.author or "") in fold(f"{person.name} <{person.email}>")
        if not self.view.on_disk or wanted.agent is not None or not is_theirs:
            return set()
        committed, found = self.view.committed.scan(), set()
        for path, checksum in self.index.checksums(Selection()).items():
            if committed.get(path) != checksum:
                with suppress(OSError, ValueError, OverflowError):
                    moment = datetime.fromtimestamp(os.path.getmtime(self.view.repo.root / path)).astimezone()
                    if (wanted.since or moment) <= moment <= (wanted.until or moment):
                        found.add(path)
        return found


@contextmanager
def sources(workspace: Workspace, at: str | None = None) -> Iterator[list[Source]]:
    """The vaults to look in: this one, then its companions.

    With `at` there is only this one, as a revision is its own.
    """
    with ExitStack() as stack:
        found = [Source(View.at(workspace, at))]
        for companion in workspace.companions if at is None else ():
            stack.enter_context(companion.turn)
            companion.progress = workspace.progress
            try:
                companion.refresh()
                found.append(Source(View.now(companion), is_companion=True))
            except GitmemError as error:
                found[0].warnings.append(f"The {companion.scope} vault was left out: {error.message}")
        for source in found:
            source.beside = [other.index for other in found if other is not source]
        yield found
