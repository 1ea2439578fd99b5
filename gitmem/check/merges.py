"""Whether a person accepted a commit by merging its branch, as a pull request's merge button does."""

import re

from gitmem.store.ancestry import merge_that_brought
from gitmem.store.commits import Commit, read_commit
from gitmem.store.repository import Repository

# Git's own subjects: `Merge branch 'x' of URL into y`, `Merge remote-tracking branch 'origin/x'`.
_MERGED = re.compile(r"Merge (?:branch '|remote-tracking branch '[^/']+/)([^']+)'.*?(?: into '?([^' ]+)'?)?$")


def is_merged_by_a_person(repo: Repository, commit: str, tip: str) -> bool:
    while merge_id := merge_that_brought(repo, commit, tip):
        merge = read_commit(repo, merge_id)
        if not (merge.agent or merge.op or _only_catches_up(merge)):
            return True
        tip = next(parent for parent in merge.parents[1:] if repo.has(parent) and repo.contains(parent, commit))
    return False


def _only_catches_up(merge: Commit) -> bool:
    """A `git pull`, or a merge of the main branch into another, is no review of what it brings."""
    named = _MERGED.match(merge.message.subject)
    return bool(named and named[1] in (named[2], "main", "master"))
