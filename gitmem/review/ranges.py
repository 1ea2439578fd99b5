"""What `A..B` names: commits of the vault, of its project's code, or of both."""

from typing import NamedTuple

from gitmem.code.cited import code_root
from gitmem.errors import GitmemError
from gitmem.store.ancestry import fork_point
from gitmem.store.code import CodeRepository
from gitmem.store.repository import Repository
from gitmem.workspace.workspace import Workspace


class Range(NamedTuple):
    start: str
    end: str
    fork: str
    """Where the two parted."""


class Ranges(NamedTuple):
    """The commits to review, of the notes and of the code.

    At least one is given; in an in-repo vault they are the same.
    """

    notes: Range | None
    code: Range | None


def split_range(text: str) -> tuple[str, str]:
    """The two names in `A..B` or `A...B`. As in git, one that is left out is HEAD."""
    start, _, end = text.partition("..." if "..." in text else "..")
    return start or "HEAD", end or "HEAD"


def ranges_named(workspace: Workspace, start: str, end: str) -> Ranges:
    """A project's vault that has its own repository takes the names of the code's branches too."""
    repo, root = workspace.repo, code_root(workspace)
    code = _in_code(CodeRepository(root), start, end) if root and not repo.in_repo else None
    if code and not (repo.find_commit(start) and repo.find_commit(end)):
        return Ranges(None, code)
    first, last = revision_named(repo, start), revision_named(repo, end)
    notes = Range(first, last, fork_point(repo, first, last))
    return Ranges(notes, notes if repo.in_repo else code)


def revision_named(repo: Repository, name: str) -> str:
    if commit := repo.find_commit(name):
        return commit
    if repo.shallow_commits():
        hint = "It is shallow. Fetch all: git fetch --unshallow origin '+refs/heads/*:refs/remotes/origin/*'"
    else:
        hint = "See the branches with: git branch --all"
    raise GitmemError("not_found", f"This clone has no revision {name!r}.", hint)


def _in_code(code: CodeRepository, start: str, end: str) -> Range | None:
    first, last = code.find_commit(start), code.find_commit(end)
    return Range(first, last, code.merge_base(first, last) or first) if first and last else None
