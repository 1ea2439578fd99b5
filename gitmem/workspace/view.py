"""The vault at one moment, for the length of one operation. Each cache is caught up only if it is asked for."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.claims import replay
from gitmem.history.supersession import StatedSupersession, Supersession
from gitmem.history.times import parse_time
from gitmem.index.commits import CommitIndex
from gitmem.index.names import notes_called
from gitmem.markdown.document import Document
from gitmem.store.snapshot import Snapshot, Tree, exists_around
from gitmem.values import CONFLICTS_FOLDER, fold
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.index.links import Mention
    from gitmem.index.notes import NoteIndex
    from gitmem.treemerge.conflicts import Record


@dataclass(frozen=True)
class Note:
    path: str
    data: bytes
    doc: Document


class View:
    """The vault's files and history at one moment. Make a new one for each operation."""

    def __init__(self, workspace: Workspace, files: Snapshot, committed: Tree) -> None:
        self.workspace = workspace
        self.repo = workspace.repo
        self.files = files
        self.committed = committed
        """The commit that `files` stand on, or are."""
        self.base = files
        """What `index` describes: `files`, less a draft's changes."""
        self.on_disk = files is workspace.disk
        self.config: Config = workspace.config

    @staticmethod
    def now(workspace: Workspace) -> "View":
        """The vault as it is on disk."""
        return View(workspace, workspace.disk, Tree(workspace.repo, workspace.repo.tip()))

    @staticmethod
    def of(workspace: Workspace, commit: str | None) -> "View":
        """The vault as a commit has it."""
        tree = Tree(workspace.repo, commit)
        return View(workspace, tree, tree)

    @staticmethod
    def at(workspace: Workspace, at: str | None) -> "View":
        """The vault at a revision or a time; with None, as it is on disk."""
        return View.now(workspace) if at is None else View.of(workspace, commit_at(workspace, at))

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
    def stated_claims(self) -> Supersession:
        """As `claims`, with the notes whose status says `Superseded by LINK`. It needs the index."""
        from gitmem.search.successors import stated_successors

        return StatedSupersession(self.claims.recorded, self.committed, self.files, stated_successors(self.index))

    @cached_property
    def conflicted(self) -> set[str]:
        """The files with an open conflict, under their present names."""
        return {path for path, _ in self.conflicts()} if self.files.children(CONFLICTS_FOLDER) else set()

    def conflicts(self) -> "list[tuple[str, Record]]":
        """Each open conflict's record, with its note's present path, which a move by hand may have changed."""
        from gitmem.treemerge.conflicts import records_in

        def present(path: str) -> str:
            return path if self.committed.entry(path) else self.history.moved_to(path) or path

        found = [(present(record.path), record) for record in records_in(self.committed).values()]
        return sorted(found, key=lambda each: (each[0], each[1].id))

    def named(self, name: str) -> dict[str, list[str]]:
        """The notes that have this `id`, `title` or `stem`."""
        return notes_called(name, self.index.links.named(name))

    def paths(self) -> list[str]:
        """Every note."""
        return self.index.paths()

    def spellings(self, folder: str, name: str) -> list[str]:
        """The names in a folder that differ from this one at most by case or normal form."""
        wanted = fold(name)
        return [child for child in self.files.children(folder) if fold(child) == wanted]

    def code_file(self, link: "Mention") -> str | None:
        """The file or folder of the code that a Markdown link in an in-repo vault leads to, such as `../src/db.py`."""
        path = posixpath.join(posixpath.dirname(link.source), link.target)
        commit = None if self.on_disk else self.committed.commit
        return posixpath.normpath(path) if link.kind == "markdown" and exists_around(self.repo, commit, path) else None

    def load(self, path: str) -> Note:
        data = self.files.read(path)
        if data is None:
            raise GitmemError("not_found", f"There is no note {path}.", command("list"))
        try:
            return Note(path, data, Document.parse(data))
        except GitmemError as error:
            raise GitmemError(error.code, f"{path}: {error.message}", error.hint, path=path) from None

    def checksum(self, note: Note) -> str:
        return self.files.checksum(note.path, note.data)


def commit_at(workspace: Workspace, at: str) -> str:
    """The commit that a revision names, or the last one before a time."""
    if commit := commit_by(workspace, at):
        return commit
    raise GitmemError("not_found", f"The vault's history begins after {at}.", command("log"))


def commit_by(workspace: Workspace, at: str) -> str | None:
    """Like `commit_at`, but gives None for a time before the vault began."""
    if commit := workspace.repo.find_commit(at):
        return commit
    try:
        moment = parse_time(at, end=True)
    except GitmemError as error:
        raise GitmemError("not_found", f"{at!r} is neither a revision nor a time.", error.hint) from None
    commit = View.now(workspace).history.commit_at(moment)
    if commit is None and workspace.repo.shallow_commits():
        raise GitmemError("not_found", f"This clone's history begins after {at}.", "git fetch --unshallow")
    return commit
