"""The vault at one moment, for the length of one operation. Each cache is caught up only if it is asked for."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.history.claims import replay
from gitmem.history.supersession import Supersession
from gitmem.index.commits import CommitIndex
from gitmem.markdown.document import Document
from gitmem.store.snapshot import Snapshot, Tree
from gitmem.values import CONFLICTS_FOLDER, fold
from gitmem.workspace import lookup

if TYPE_CHECKING:
    from gitmem.index.notes import NoteIndex
    from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True)
class Note:
    path: str
    data: bytes
    doc: Document


class View:
    def __init__(self, workspace: "Workspace", files: Snapshot, committed: Tree) -> None:
        self.workspace = workspace
        self.repo = workspace.repo
        self.files = files
        self.committed = committed
        """The commit that `files` stand on, or are."""
        self.base = files
        """What `index` describes: `files`, less a draft's changes."""
        self.on_disk = files is workspace.disk
        self.config: Config = workspace.config

    @cached_property
    def history(self) -> CommitIndex:
        shared = self.workspace.commits
        shared.catch_up()
        if self.on_disk or self.committed.commit == self.repo.tip():
            return shared
        private = shared.fork()
        private.catch_up(self.committed.commit or "")
        return private

    @cached_property
    def index(self) -> "NoteIndex":
        shared = self.workspace.notes
        shared.catch_up(self.workspace.disk, self.config)
        if self.on_disk:
            return shared
        private = shared.fork()
        private.catch_up(self.base, self.config)
        return private

    @cached_property
    def claims(self) -> Supersession:
        return Supersession(replay(self.history.events()), self.committed, self.files)

    @cached_property
    def conflicted(self) -> set[str]:
        """The files with an open conflict, under their present names."""
        if not self.files.children(CONFLICTS_FOLDER):
            return set()
        from gitmem.workspace.conflicts import open_records

        return {path for path, _ in open_records(self)}

    def find(self, identifier: str) -> str:
        """The path of the one note that an identifier means."""
        return lookup.find(self, identifier).path

    def named(self, name: str) -> dict[str, list[str]]:
        """The notes that have this `id`, `title` or `stem`."""
        return {str(kind): paths for kind, paths in self.index.named(name).items()}

    def paths(self) -> list[str]:
        """Every note."""
        return self.index.paths()

    def spellings(self, folder: str, name: str) -> list[str]:
        """The names in a folder that differ from this one at most by case or normal form."""
        wanted = fold(name)
        return [child for child in self.files.children(folder) if fold(child) == wanted]

    def load(self, path: str) -> Note:
        data = self.files.read(path)
        if data is None:
            raise GitmemError("not_found", f"There is no note {path}.", "gitmem list")
        try:
            return Note(path, data, Document.parse(data))
        except GitmemError as error:
            raise GitmemError(error.code, f"{path}: {error.message}", error.hint, path=path) from None

    def checksum(self, note: Note) -> str:
        return self.files.checksum(note.path, note.data)
