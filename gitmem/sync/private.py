"""Keeps a teammate's change to `.gitignore` from publishing the files that it hid in this clone."""

import posixpath
from collections.abc import Iterable

from gitmem.store.ignoring import IGNORE_FILE, ignored_under, keep_out, kept_private, untracked_files
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import compare_commits
from gitmem.sync.last_seen import LastSeen
from gitmem.sync.upstream import configured
from gitmem.wording import first_few


def keep_private(repo: Repository, before: Iterable[str], theirs: str) -> list[str]:
    """Exclude the files that the remote's rules ignored at a commit of `before`, and do not at `theirs`.

    It goes by the remote's history and not by the checkout, since a plain `git pull` may have brought the change.
    Returns warnings.
    """
    if not (changed := [commit for commit in dict.fromkeys(before) if _rules_differ(repo, commit, theirs)]):
        return []
    files = {*untracked_files(repo)} - kept_private(repo)
    hidden = {path for commit in changed for path in ignored_under(repo, _rules(repo, commit), files)}
    if not (exposed := sorted(hidden - ignored_under(repo, _rules(repo, theirs), hidden))):
        return []
    keep_out(repo, exposed)
    return [
        f"The team's {IGNORE_FILE} has stopped hiding {first_few(exposed)}, so this clone keeps that private itself."
        " To share a file, remove its line from .git/info/exclude."
    ]


def keep_private_after_pull(repo: Repository) -> list[str]:
    """The same for a commit that is made between a plain `git pull` and the next sync."""
    if not (upstream := configured(repo)) or repo.in_repo or not (theirs := repo.tip(upstream.tracking)):
        return []
    return keep_private(repo, LastSeen(repo, upstream).recent_tips(), theirs)


def _rules_differ(repo: Repository, old: str, new: str) -> bool:
    return any(posixpath.basename(path) == IGNORE_FILE for path, _, _ in compare_commits(repo, old, new))


def _rules(repo: Repository, commit: str) -> dict[str, bytes]:
    tree = Tree(repo, commit)
    return {path: tree.read(path) or b"" for path in tree.files() if posixpath.basename(path) == IGNORE_FILE}
