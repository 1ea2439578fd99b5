"""An open git repository: its folders, refs and blobs. Ids are hex strings, so pygit2's types stay in this package."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import IO

import pygit2
from pygit2.enums import ObjectType, RepositoryOpenFlag

from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.disk import stamp
from gitmem.store.formats import cannot_open
from gitmem.store.gitdir import git_dir_of
from gitmem.store.objects import Objects
from gitmem.store.place import Place
from gitmem.store.program import run_git
from gitmem.store.replayed import Replayed
from gitmem.store.settings import Settings
from gitmem.store.sharing import Sharing

# Everything that pygit2 raises for a fault of the disk or the repository.
GIT_FAULTS = (pygit2.GitError, OSError)

# A loose blob costs two disk syncs, about 1 ms; starting git to write one pack costs about 20.
_PACK_FROM = 100
_UNFINISHED = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}

pygit2.settings.enable_fsync_gitdir(True)
# By default an object over 4 KB is inflated again for every look-up, such as the tree or the commit of 100 notes.
pygit2.settings.cache_object_limit(ObjectType.TREE, 16 * 2**20)
pygit2.settings.cache_object_limit(ObjectType.COMMIT, 2**20)
pygit2.settings.cache_max_size(24 * 2**20)
# By default every pack that was ever read stays mapped, so memory would grow with the history.
pygit2.settings.mwindow_size = 2 * 2**20
pygit2.settings.mwindow_mapped_limit = 12 * 2**20


def blob_id(data: bytes, algorithm: str = "sha1") -> str:
    # Several times as fast as libgit2's, which also looks for SHA-1 collisions.
    return hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


class Repository:
    """The repository that holds one vault. Use it from one thread at a time."""

    def __init__(self, root: Path | Place, *, quarantine: Path | None = None) -> None:
        """`root` is a vault's folder or a bare repository; `quarantine` holds the objects of a push being judged."""
        self.place = root if isinstance(root, Place) else Place.of(root)
        self.work_tree, self.prefix, self.in_repo = self.place
        self.root = self.place.root
        """The vault's folder. Paths start here, except those given to `git` and `lib`, which need `prefix`."""
        self.git_dir = Path(self.lib.path)
        pointer = self.git_dir / "commondir"
        shared = os.fsdecode(pointer.read_bytes()).strip() if pointer.exists() else "."
        self.common_dir = (self.git_dir / shared).resolve()
        self.state_dir = self.place.state_dir(self.git_dir)
        self.shared_state_dir = self.common_dir / "gitmem"
        """For what all linked worktrees share."""
        self.replayed = Replayed(self.common_dir)
        self.settings = Settings(
            self.git, self.work_tree, [self.common_dir / "config", self.git_dir / "config.worktree"]
        )
        self._env = {"GIT_DIR": str(self.git_dir)} if self.lib.is_bare else {}
        self._loaded_from = self._loaded_once()
        if quarantine:
            self.lib.odb.add_disk_alternate(str(quarantine))
            self._env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = str(quarantine)

    @classmethod
    def create(cls, root: Path) -> "Repository":
        """Make `root` a repository on `main`. Of several processes doing so at once, one wins and all go on."""
        with tempfile.TemporaryDirectory(prefix=".gitmem-init-", dir=root) as scratch:
            pygit2.init_repository(scratch, initial_head="main")
            try:
                os.rename(Path(scratch, ".git"), root / ".git")
            except OSError:
                if not (root / ".git").exists():
                    raise
        return cls(root)

    @cached_property
    def lib(self) -> pygit2.Repository:
        try:
            return pygit2.Repository(str(self.work_tree), RepositoryOpenFlag.NO_SEARCH)
        except (pygit2.GitError, ValueError, KeyError) as error:
            raise cannot_open(self.place, error) from None

    @cached_property
    def objects(self) -> Objects:
        return Objects(self.lib, self.common_dir / "objects", self.git, self.sharing)

    @cached_property
    def sharing(self) -> Sharing:
        config, key = self.lib.config, "core.sharedrepository"  # Asking libgit2 spares a read the start of git.
        return Sharing(self.common_dir, (config[key] or "true") if key in config else "")

    def refresh(self) -> None:
        """Start an operation. The repository is opened anew if something has changed that libgit2 reads only once."""
        self.settings.refresh()
        self.__dict__.pop("objects", None)
        self.__dict__.pop("sharing", None)
        if (sources := self._loaded_once()) != self._loaded_from:
            self._loaded_from = sources
            self.close()

    def _loaded_once(self) -> list[str | None]:
        """Stamps of what libgit2 reads only once: its packs, deleted ones too, and the attributes in git's index."""
        folders = accumulate((name + "/" for name in self.prefix.split("/")[:-1]), initial="")
        attributes = (self._committed_id(folder + ".gitattributes") for folder in folders)
        return [stamp(self.common_dir / "objects" / "pack"), *attributes]

    def _committed_id(self, path: str) -> str | None:
        try:
            return str(self.lib.head.peel(pygit2.Tree)[path].id)
        except (KeyError, ValueError, pygit2.GitError):
            return None

    def close(self) -> None:
        """Close libgit2's files and drop its caches. The next use opens them again."""
        self.__dict__.pop("objects", None)
        if (lib := self.__dict__.pop("lib", None)) is not None:
            lib.free()

    def stamp(self) -> list[object]:
        """A value that changes when this repository must be opened again."""
        files = (self.common_dir / "shallow", self.common_dir / "objects" / "info" / "alternates")
        return [Place.of(self.root), git_dir_of(self.work_tree), *self.settings.stamp(), *map(stamp, files)]

    def git(
        self,
        *arguments: str,
        stdin: bytes | IO[bytes] = b"",
        env: Mapping[str, str] | None = None,
        timeout: float | None = None,
    ) -> bytes:
        return run_git(self.work_tree, *arguments, stdin=stdin, env={**self._env, **(env or {})}, timeout=timeout)

    def head_ref(self) -> str:
        """The ref that a commit would move: a branch, or `HEAD` itself when it is detached."""
        target = self.lib.lookup_reference("HEAD").target
        return target if isinstance(target, str) else "HEAD"

    def branch(self) -> str | None:
        ref = self.head_ref()
        return None if ref == "HEAD" else ref.removeprefix("refs/heads/")

    def tip(self, ref: str = "HEAD") -> str | None:
        try:
            return str(self.lib.lookup_reference(ref).resolve().target)
        except KeyError:
            return None

    def refs(self, prefix: str) -> dict[str, str]:
        """The tips of the refs under a prefix, by the rest of their names."""
        names = (name for name in self.lib.listall_references() if name.startswith(prefix))
        return {name.removeprefix(prefix): tip for name in names if (tip := self.tip(name))}

    @staticmethod
    def is_ref_name(ref: str) -> bool:
        return ref.isprintable() and pygit2.reference_is_valid_name(ref)

    def find_commit(self, revision: str) -> str | None:
        """The commit that a revision names.

        Once git has pruned a commit that a sync replayed, its id gives the copy.
        """
        try:
            return str(self.lib.revparse_single(revision).peel(pygit2.Commit).id)
        except (KeyError, ValueError, pygit2.GitError):
            return next(filter(self.has, self.replayed.copies(revision)), None)

    def find_blob(self, prefix: str) -> str | None:
        try:
            found = self.lib[prefix]
        except (KeyError, ValueError, pygit2.GitError):
            return None
        return str(found.id) if isinstance(found, pygit2.Blob) else None

    def merge_base(self, one: str, other: str) -> str | None:
        base = self.lib.merge_base(one, other)
        return str(base) if base else None

    def contains(self, tip: str, commit: str) -> bool:
        return tip == commit or self.lib.descendant_of(tip, commit)

    def shallow_commits(self) -> frozenset[str]:
        """The commits at which a shallow clone's history is cut."""
        try:
            return frozenset((self.common_dir / "shallow").read_text().split())
        except FileNotFoundError:
            return frozenset()

    def unfinished(self) -> str | None:
        """The git command that a person is in the middle of, such as a merge or a rebase."""
        return next((name for file, name in _UNFINISHED.items() if (self.git_dir / file).exists()), None)

    def has(self, object_id: str) -> bool:
        return self.lib.odb.exists(object_id)

    def blob(self, object_id: str) -> bytes:
        return self.objects.read(object_id)

    def write_blob(self, data: bytes) -> str:
        return self.objects.write(lambda: self.lib.create_blob(data))

    def write_blobs(self, blobs: Iterable[bytes]) -> None:
        """Store any number of blobs, without holding them all in memory."""
        rest = iter(blobs)
        first = list(islice(rest, _PACK_FROM))
        if len(first) < _PACK_FROM:
            for data in first:
                self.write_blob(data)
            return
        with tempfile.TemporaryFile(dir=self.git_dir) as stream:
            for data in chain(first, rest):
                stream.writelines((b"blob\ndata %d\n" % len(data), data))
            stream.seek(0)
            quickly = ("-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1")
            self.git(*quickly, "fast-import", "--quiet", "--depth=0", stdin=stream)
        self.objects.written.add(blob_id(first[0]))


@contextmanager
def faults_as_errors() -> Iterator[None]:
    try:
        yield
    except GIT_FAULTS as error:
        hint = "Check the disk's free space and the vault's permissions, then run: " + command("doctor")
        raise GitmemError("io", f"The vault could not be read or written: {error}", hint) from error
    except UnicodeError as error:
        raise GitmemError("usage", f"Some of the input is not valid Unicode: {error}", "Give it as UTF-8.") from error
