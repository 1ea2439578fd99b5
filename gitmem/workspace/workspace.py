"""An open vault. It keeps what is dear to open, and nothing that could go stale between two operations."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.history.times import parse_time
from gitmem.index.commits import CommitIndex
from gitmem.store.journal import is_interrupted, recover
from gitmem.store.locks import VAULT_WAIT_SECONDS, vault_lock
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.staging import Staging
from gitmem.store.worktree import WorkTree
from gitmem.values import CONFIG_FILE, Progress, no_progress
from gitmem.workspace.view import View

if TYPE_CHECKING:
    from gitmem.index.notes import NoteIndex


class Workspace:
    def __init__(self, root: Path, *, agent: str | None = None, scope: str = "vault") -> None:
        self.root = root.resolve()
        self.repo = Repository(self.root)
        self.disk = WorkTree(self.repo)
        self.staging = Staging(self.repo)
        self.agent = agent
        """The agent that every write is by, unless it names one."""
        self.scope = scope
        """`global`, `project`, a name from the user's config, or `vault` for any other."""
        self.companions: list[Workspace] = []
        """The vaults that `search` and `recall` cover as well."""
        self.others: Callable[[str], Workspace | None] = lambda name: None
        """Opens another vault by name; a vault that was asked for by its folder reaches none."""
        self.progress: Progress = no_progress
        self.notices: list[str] = []
        """Warnings that belong to no operation, waiting for the next result to carry them."""
        self.turn = threading.RLock()
        """Held for the length of an operation, since libgit2 serves one thread at a time."""
        self._locked = False

    @cached_property
    def commits(self) -> CommitIndex:
        return CommitIndex(self.repo, self._report)

    @cached_property
    def notes(self) -> "NoteIndex":
        from gitmem.index.notes import NoteIndex

        return NoteIndex(self.repo.state_dir, self._report)

    @property
    def config(self) -> Config:
        return Config.parse(self.disk.read(CONFIG_FILE))

    def view(self, at: str | None = None) -> View:
        """The vault as it is on disk, or as it was at a revision or a time."""
        return (
            View(self, self.disk, Tree(self.repo, self.repo.tip())) if at is None else self.view_of(self.commit_at(at))
        )

    def view_of(self, commit: str | None) -> View:
        tree = Tree(self.repo, commit)
        return View(self, tree, tree)

    def commit_at(self, at: str) -> str:
        if commit := self.commit_by(at):
            return commit
        raise GitmemError("not_found", f"The vault's history begins after {at}.", "gitmem log")

    def commit_by(self, at: str) -> str | None:
        """As `commit_at`, but None for a time before the vault began."""
        if commit := self.repo.find_commit(at):
            return commit
        try:
            moment = parse_time(at, end=True)
        except GitmemError as error:
            raise GitmemError("not_found", f"{at!r} is neither a revision nor a time.", error.hint) from None
        commit = self.view().history.commit_at(moment)
        if commit is None and self.repo.shallow_commits():
            raise GitmemError("not_found", f"This clone's history begins after {at}.", "git fetch --unshallow")
        return commit

    @contextmanager
    def locked(self, wait: float = VAULT_WAIT_SECONDS) -> Iterator[None]:
        """Exclude other writers, having finished the work of a dead one. It may be entered again from inside."""
        if self._locked:
            yield
            return
        with vault_lock(self.repo, wait):
            self.notices += recover(self.repo, self.staging)
            self._locked = True
            try:
                yield
            finally:
                self._locked = False

    def refresh(self) -> None:
        """Start an operation: notice changed settings, and what a crash left, without waiting for anyone."""
        self.repo.settings.refresh()
        if is_interrupted(self.repo):
            with suppress(GitmemError, OSError), self.locked(wait=0):
                pass

    def wrote(self, paths: list[str]) -> None:
        if "notes" in self.__dict__:
            self.notes.touch(paths)

    def take_notices(self) -> list[str]:
        taken, self.notices = self.notices, []
        return taken

    def close(self) -> None:
        for name in ("commits", "notes"):
            if opened := self.__dict__.pop(name, None):
                opened.close()
        for companion in self.companions:
            companion.close()

    def _report(self, task: str, done: int, total: int) -> None:
        self.progress(task, done, total)
