"""The code's repository, read only: its files on disk or in a commit, and what its history says of a path.

The git program answers, since libgit2 cannot open every repository that holds code.
"""

import os
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from gitmem.encoding import decode_path, encode_path
from gitmem.errors import GitmemError
from gitmem.store.gitdir import git_dir_of, git_folder, real_path, work_trees
from gitmem.store.program import run_git
from gitmem.values import fold

LARGEST_READ = 2 * 2**20  # bytes; parsing this many takes a few seconds, so a larger file is only compared whole
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1"}  # A partial clone would fetch an old version while someone waits for a note.


class Removal(NamedTuple):
    """How a file left its path: in a commit, or on disk since the last one."""

    blob: str
    renamed_to: str | None
    """Where git says that it went. Git says nothing of files that it does not track yet."""
    added: list[str]
    """The files that appeared at the same time."""


def work_tree_like(home: Path, start: Path) -> Path:
    """The work tree of the repository at `home` in which someone at `start` works: a linked one, or `home` itself."""
    return next((tree for tree in work_trees(start) if tree == home or git_folder(tree) == git_folder(home)), home)


class CodeRepository:
    """The code as it is on disk, or as `commit` has it. Paths start at its root, and never lead out of it."""

    def __init__(self, root: Path, commit: str | None = None) -> None:
        self.root = root
        self.commit = commit
        self._commits_at: dict[datetime, str] = {}

    @cached_property
    def state_files(self) -> list[str]:
        """Git's files that a commit, a `git add` or a checkout rewrites."""
        return [str(git_dir_of(self.root) / name) for name in ("HEAD", "index")]

    def inner_path(self, path: str) -> str | None:
        """Where a path leads after symlinks, from the root; None if that is outside the work tree, or in `.git`."""
        real = real_path(self.root / path)
        if not real.is_relative_to(self.root) or ".git" in map(fold, real.relative_to(self.root).parts):
            return None
        return real.relative_to(self.root).as_posix()

    def read(self, path: str) -> bytes | None:
        """A regular file's bytes, up to just past `LARGEST_READ`."""
        if self.commit:
            return self._object(f"{self.commit}:{path}")
        if (inner := self.inner_path(path)) and os.path.isfile(self.root / inner):
            with suppress(OSError), open(self.root / inner, "rb") as file:
                return file.read(LARGEST_READ + 1)
        return self._object(f":0:{path}") if self._is_sparse(path) else None

    def blob_of(self, path: str) -> str:
        """The id that git gives a file that `read` finds, after its line-ending rules and filters."""
        if self.commit or self._is_sparse(path):
            return self._git("rev-parse", f"{self.commit or ':0'}:{path}").strip()
        return self._git("hash-object", "--", self.inner_path(path) or path).strip()

    def blob(self, blob: str) -> bytes | None:
        """A blob's bytes; None if this clone does not have it."""
        return self._object(blob, _OFFLINE)

    def is_ignored(self, path: str) -> bool:
        ignored = ("check-ignore", "--", f"./{self.inner_path(path) or path}")
        return not self.commit and bool(self._answer(*ignored, env={"GIT_LITERAL_PATHSPECS": "0"}))

    @cached_property
    def files(self) -> dict[str, str]:
        """Each file's blob id as committed or staged; "" for a file that git does not track yet."""
        listing = ("ls-tree", "-r", "-z", self.commit) if self.commit else ("ls-files", "--stage", "-z")
        rows = (record.partition("\t") for record in self._records(*listing))
        tracked = {path: facts.split()[2 if self.commit else 1] for facts, _, path in rows}
        return tracked | dict.fromkeys(self._untracked, "")

    def containing(self, word: str) -> set[str]:
        """The files that hold a word."""
        where = self.commit or "--untracked"
        found = self._records("grep", "-lzIFw", "--no-color", "-e", word, where)
        return {path.removeprefix(f"{where}:") for path in found}

    def removal(self, path: str) -> Removal | None:
        """How a missing file left its path. None if the path never had one, as far as this clone's history goes."""
        tip = self.commit or "HEAD"
        if not self.commit and (blob := self._answer("rev-parse", "--verify", "--quiet", f"HEAD:{path}").strip()):
            renamed_to, added = self._arrivals(path, "diff-index", "HEAD")
            return Removal(blob, renamed_to, [*added, *self._untracked])
        if not (commit := self._answer("rev-list", "-1", tip, "--", path).strip()):
            return None
        blob = self._answer("rev-parse", "--verify", "--quiet", f"{commit}^:{path}").strip()
        return Removal(blob, *self._arrivals(path, "diff-tree", "-r", f"{commit}^", commit))

    def versions(self, path: str, count: int) -> list[str]:
        """The blob ids of a file's latest committed versions."""
        log = ("log", f"-{count}", "--format=", "--raw", "--no-abbrev", "--no-renames", "--diff-filter=AM")
        lines = self._answer(*log, self.commit or "HEAD", "--", path).splitlines()
        return [line.split()[3] for line in lines if line.startswith(":")]

    def commit_at(self, moment: datetime) -> str | None:
        """The commit that this branch was at then."""
        if moment not in self._commits_at:
            before = f"--min-age={int(moment.timestamp())}"
            self._commits_at[moment] = self._answer("rev-list", "-1", "--first-parent", before, self.commit or "HEAD")
        return self._commits_at[moment].strip() or None

    def find_commit(self, revision: str) -> str | None:
        naming = ("rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}")
        return self._answer(*naming).strip() or None if revision.isprintable() else None

    def merge_base(self, one: str, other: str) -> str | None:
        return self._answer("merge-base", one, other).strip() or None

    def changed_since(self, commit: str) -> set[str]:
        """The paths at which another commit differs from this one."""
        return set(self._records("diff-tree", "-r", "-z", "--name-only", commit, self.commit or "HEAD"))

    @cached_property
    def _untracked(self) -> list[str]:
        return [] if self.commit else self._records("ls-files", "-z", "--others", "--exclude-standard")

    def _is_sparse(self, path: str) -> bool:
        """Whether a sparse checkout leaves the file out, which does not make it gone."""
        if not os.path.exists(git_dir_of(self.root) / "info" / "sparse-checkout"):
            return False
        return self._records("ls-files", "-t", "-z", "--", path) == [f"S {path}"]

    def _arrivals(self, path: str, diff: str, *sides: str) -> tuple[str | None, list[str]]:
        """In a diff that removes a path: where its file went, and the files that are new."""
        words = iter(self._records(diff, "-z", "-M", "--name-status", "--diff-filter=AR", *sides))
        renamed_to, added = None, []
        for status, first in zip(words, words, strict=False):
            added.append(first if status == "A" else next(words))
            if status != "A" and first == path:
                renamed_to = added[-1]
        return renamed_to, added

    def _object(self, name: str, env: dict[str, str] | None = None) -> bytes | None:
        with suppress(GitmemError):
            printed = run_git(self.root, "cat-file", "--batch", stdin=encode_path(name) + b"\n", env=env)
            header, _, data = printed.partition(b"\n")
            return data[:-1][: LARGEST_READ + 1] if header.split()[-2:-1] == [b"blob"] else None
        return None

    def _git(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        return decode_path(run_git(self.root, *arguments, env=env))

    def _answer(self, *arguments: str, env: dict[str, str] | None = None) -> str:
        """Git's output, or "" if it fails. That is how it says no to some questions, as before the first commit."""
        with suppress(GitmemError):
            return self._git(*arguments, env=_OFFLINE | (env or {}))
        return ""

    def _records(self, *arguments: str) -> list[str]:
        return self._answer(*arguments).split("\0")[:-1]
