"""Tells whether conflicting texts are separate log entries. Their wording cannot show it, but an `append` does."""

from collections.abc import Sequence

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.lines import split_lines
from gitmem.merge import Merged
from gitmem.store import trailers
from gitmem.store.ancestry import commits_with_trailer
from gitmem.store.commits import read_commit
from gitmem.store.repository import Repository
from gitmem.store.trees import Entry, compare_commits
from gitmem.treemerge.versions import Version
from gitmem.values import is_note

_APPENDS = {"append", "prepend"}


def rivals_were_appended(repo: Repository, merged: Merged, revisions: Sequence[str]) -> bool:
    """Whether the conflicts are all over new text that `append` commits among `revisions` wrote."""
    new = (each for each in merged.conflicts if not each.base and each.key is None)
    if not (wanted := {line for each in new for line in _lines(each.ours + each.theirs)}):
        return False
    for name in commits_with_trailer(repo, ["--no-merges", *revisions], trailers.EDIT):
        if not (wanted := wanted - _appended_by(repo, name)):
            return True
    return False


def _appended_by(repo: Repository, name: str) -> set[str]:
    commit = read_commit(repo, name)
    if not (_APPENDS.intersection(commit.message.values(trailers.EDIT)) and commit.parents):
        return set()
    added: set[str] = set()
    for path, old, new in compare_commits(repo, commit.parents[0], name) if repo.has(commit.parents[0]) else ():
        if is_note(path):
            added |= _lines(_text(repo, path, new)) - _lines(_text(repo, path, old))
    return added


def _text(repo: Repository, path: str, entry: Entry | None) -> str:
    try:
        return Document.parse(Version(path, entry).read(repo)).text if entry else ""
    except GitmemError:
        return ""


def _lines(text: str) -> set[str]:
    return {line.rstrip() for line in split_lines(text)} - {""}
