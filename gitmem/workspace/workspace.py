"""An open vault. It caches the repository and database handles, and nothing that could go stale."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.index.commits import CommitIndex
from gitmem.store.journal import is_interrupted, recover
from gitmem.store.locks import VAULT_WAIT_SECONDS, vault_lock
from gitmem.store.place import Place
from gitmem.store.repository import Repository
from gitmem.store.staging import Staging
from gitmem.store.worktree import WorkTree
from gitmem.values import CONFIG_FILE, Progress, no_progress

if TYPE_CHECKING:
    from gitmem.index.notes import NoteIndex
    from gitmem.index.removed import RemovedText
    from gitmem.index.verdicts import Verdicts

_WAITING = "Waiting for another writer"


class Workspace:
    """One vault's repository, work tree and caches, and the lock that writers take. Read it through a `View`."""

    def __init__(self, root: Path | Place, *, agent: str | None = None, scope: str = "vault") -> None:
        self.repo = Repository(root if isinstance(root, Place) else root.resolve())
        self.root = self.repo.root
        self.disk = WorkTree(self.repo)
        self.staging = Staging(self.repo)
        self.turn = threading.RLock()
        """Held for the length of an operation, since libgit2 serves one thread at a time."""
        self._locked = False
        self.give_back: Callable[[Workspace], None] | None = None
        """For a vault that the resident process keeps open, what `close` does in place of closing it."""
        self.start_use(agent, scope)

    def start_use(self, agent: str | None, scope: str) -> None:
        """Set everything that belongs to one user of the vault. The handles and caches outlast it."""
        self.agent = agent
        """The agent that every write is by, unless it names one."""
        self.scope = scope
        """`global`, `project`, a name from the user's config, or `vault` for any other."""
        self.start = self.root
        """The folder that the caller works in. It says which of the code's linked worktrees they see."""
        self.companions: list[Workspace] = []
        """The vaults that `search` and `recall` cover as well."""
        self.others: Iterable[Workspace] = ()
        """The other vaults that `NAME/path` reaches from here. A vault that the caller chose reaches none."""
        self.progress: Progress = no_progress
        self.notices: list[str] = []
        """Warnings that belong to no operation, waiting for the next result to carry them."""

    @cached_property
    def commits(self) -> CommitIndex:
        return CommitIndex(self.repo, self._report)

    @cached_property
    def notes(self) -> "NoteIndex":
        from gitmem.index.notes import NoteIndex

        return NoteIndex(self.repo.state_dir, self._report, prefix=self.repo.prefix)

    @cached_property
    def removed(self) -> "RemovedText":
        from gitmem.index.removed import RemovedText

        return RemovedText(self.repo, self._report)

    @cached_property
    def verdicts(self) -> "Verdicts":
        from gitmem.index.verdicts import Verdicts

        return Verdicts(self.repo.state_dir)

    @property
    def config(self) -> Config:
        return Config.parse(self.disk.read(CONFIG_FILE))

    @contextmanager
    def locked(self, wait: float = VAULT_WAIT_SECONDS) -> Iterator[None]:
        """Holds the vault lock, after finishing the write of a process that died. It can be nested."""
        if self._locked:
            yield
            return
        self.progress(_WAITING, 0, 0)
        with vault_lock(self.repo, wait):
            self.progress(_WAITING, 1, 1)
            self.notices += recover(self.repo, self.staging)
            self._locked = True
            try:
                yield
            finally:
                self._locked = False

    def refresh(self) -> None:
        """Prepares for an operation: reloads changed settings, and recovers from a crash if the lock is free."""
        self.repo.refresh()
        if is_interrupted(self.repo):
            with suppress(GitmemError, OSError), self.locked(wait=0):
                pass
        if self.repo.in_repo and not self.disk.exists(CONFIG_FILE):  # It was opened before a `git switch`.
            message = f"The branch that is checked out has no vault at {self.root}."
            raise GitmemError("not_found", message, "Switch back, or merge the branch that has it.")

    def wrote(self, paths: list[str]) -> None:
        if "notes" in self.__dict__:
            self.notes.touch(paths)

    def take_notices(self) -> list[str]:
        taken, self.notices = self.notices, []
        return taken

    def close(self) -> None:
        with suppress(GitmemError):  # The vault may have been deleted.
            self.repo.sharing.share_all()
        for companion in self.companions:
            companion.close()
        if self.give_back:
            self.give_back(self)
            return
        for name in ("commits", "notes", "removed", "verdicts"):
            if opened := self.__dict__.pop(name, None):
                opened.close()
        self.repo.close()

    def _report(self, task: str, done: int, total: int) -> None:
        self.progress(task, done, total)
