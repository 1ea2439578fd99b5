"""Stores objects, and knows whether they are really there. libgit2's word is not enough:

- it returns an id for a commit that it failed to write;
- `git gc` removes an empty folder just as an object is about to go in, and prunes what no ref reaches yet;
- in a partial clone, only the git program fetches what is missing.
"""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

import pygit2

from gitmem.errors import GitmemError
from gitmem.store.sharing import Sharing

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

_ATTEMPTS = 5
_PAUSE_SECONDS = 0.005
_FETCH_SECONDS = 120
_UNATTENDED = {"GIT_TERMINAL_PROMPT": "0"}


class Objects:
    """The object database of one open repository."""

    def __init__(self, lib: pygit2.Repository, folder: Path, git: Callable[..., bytes], sharing: Sharing) -> None:
        self._lib, self._folder, self._git, self._sharing = lib, folder, git, sharing
        self.promisor = _promisor(lib.config)
        """In a partial clone, the remote that has what is missing."""
        self.written: set[str] = set()
        """What this operation has stored. No ref may reach it yet."""

    def write(self, store: Callable[[], object]) -> str:
        """Call `store`, which writes one object and returns its id, until the object is there."""
        for _ in range(_ATTEMPTS - 1):
            with suppress(pygit2.GitError, OSError):
                return self._write(store)
            time.sleep(_PAUSE_SECONDS)
        return self._write(store)

    def is_whole(self, commit: str) -> bool:
        """Whether everything that a new commit needs is on disk at this moment."""
        if all(os.path.exists(self._loose(each)) for each in self.written):
            return True
        try:  # Some are in packs, or have been pruned. libgit2 still reads from a pack that was deleted.
            self._git("rev-list", "--objects", "--quiet", "--missing=allow-promisor", commit, "--not", "--all")
        except GitmemError:
            return False
        return True

    def read(self, object_id: str) -> bytes:
        try:
            return bytes(self._lib.odb.read(object_id)[1])
        except KeyError:
            self.fetch([object_id])
            return bytes(self._lib.odb.read(object_id)[1])

    def require_tree(self, tree: str) -> None:
        """In a partial clone that lacks this tree, fetch all missing trees, since history needs the others next."""
        if self.promisor and tree != EMPTY_TREE and not self._lib.odb.exists(tree):
            listing = self._git("rev-list", "--objects", "--quiet", "--filter=blob:none", "--missing=print", "--all")
            self.fetch({tree, *listing.decode().replace("?", "").split()})

    def fetch(self, ids: Iterable[str]) -> None:
        """Fetch missing objects in one request, as git itself would."""
        if not (ids := list(ids)):
            return
        if self.written.intersection(ids):
            raise GitmemError("busy", "A `git gc` removed what was being written. Nothing is lost.", "Try again.")
        if self.promisor is None:
            raise GitmemError("io", f"The repository lacks the object {ids[0]}.", "See what is damaged: git fsck")
        options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--no-auto-gc")
        try:
            fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--filter=blob:none", "--stdin")
            wanted = "".join(f"{each}\n" for each in ids).encode()
            self._git(*fetch, "--", self.promisor, stdin=wanted, env=_UNATTENDED, timeout=_FETCH_SECONDS)
        except GitmemError:
            message = f"This is a partial clone, and what it lacks could not be fetched from {self.promisor}."
            hint = f"Try again when the remote answers. To get it all: git fetch --refetch --no-filter {self.promisor}"
            raise GitmemError("remote", message, hint) from None

    def _write(self, store: Callable[[], object]) -> str:
        object_id = str(store())
        file = self._loose(object_id)
        if not (os.path.exists(file) or self._lib.odb.exists(object_id)):
            raise OSError(f"the object {object_id} could not be stored")
        self._sharing.share(file.parent, file)
        self.written.add(object_id)
        return object_id

    def _loose(self, object_id: str) -> Path:
        return self._folder / object_id[:2] / object_id[2:]


def _promisor(config: pygit2.Config) -> str | None:
    for entry in config:
        name = entry.name
        if name == "extensions.partialclone":
            return str(entry.value)
        if name.startswith("remote.") and name.endswith(".promisor") and config.get_bool(name):
            return str(name.removeprefix("remote.").removesuffix(".promisor"))
    return None
