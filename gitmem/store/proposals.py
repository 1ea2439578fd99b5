"""Proposals: branches that hold writes until a person accepts or rejects them.

It is commits that are closed, not names. A commit is closed once the vault's history contains it, or the ledger (a ref
that lists closed commits) does. So an old clone cannot reopen a proposal, and its name can be used again.
"""

import shlex
from collections.abc import Iterable, Iterator

from gitmem.errors import GitmemError
from gitmem.paths import unportable
from gitmem.store import trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.commits import Commit, read_commit, write_commit
from gitmem.store.refs import move_ref
from gitmem.store.repository import Repository
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Entry, build_tree, compare
from gitmem.values import fold

PREFIX = "proposals/"
"""What the name of a proposal's branch starts with."""
PROJECT_PREFIX = "gitmem-proposals/"
"""The same on a remote that is the code's."""
PROPOSALS = f"refs/heads/{PREFIX}"
LEDGER = "refs/gitmem/closed"
"""A history of its own, with one file for each commit that was closed without being merged."""
TRAILER = "Gitmem-Proposal"
REPEATS = "Gitmem-Repeats"
"""Names the closed commit that a commit makes again, and so gives it another id."""

LEDGER_BRANCH = "gitmem-closed"


def is_proposal(name: str) -> bool:
    """Whether a ref or a branch is a proposal's."""
    return name.removeprefix("refs/heads/").startswith((PREFIX, PROJECT_PREFIX))


def proposal_base(repo: Repository, name: str) -> str | None:
    """The commit that the next write to a proposal builds on."""
    if "/" in name or not repo.is_ref_name(PROPOSALS + name):
        hint = "Use letters, digits and dashes, such as --propose tidy-rules."
        raise GitmemError("usage", f"{name!r} cannot name a proposal.", hint)
    if repo.head_ref() == PROPOSALS + name:
        raise GitmemError("usage", f"The proposal {name} is checked out.", "Write without --propose, or: git switch -")
    tip = repo.tip(PROPOSALS + name)
    if tip is None and (twin := next((other for other in branches(repo) if fold(other) == fold(name)), None)):
        message = f"{name!r} cannot name a proposal: some systems cannot tell it from {twin!r}."
        raise GitmemError("usage", message, f"Choose another name, or add to that one: --propose {shlex.quote(twin)}")
    if tip is None and (reason := unportable(name)):  # A ref is a file, so one such name would stop every fetch there.
        raise GitmemError("usage", f"{name!r} cannot name a proposal: {reason}.", "Use letters, digits and dashes.")
    return tip if tip and open_commits(repo, tip) else repo.tip()


def branches(repo: Repository) -> dict[str, str]:
    """The tip of each proposal's branch, open or not."""
    return {name: tip for name, tip in sorted(repo.refs(PROPOSALS).items()) if "/" not in name}


def own_commits(repo: Repository, tip: str) -> list[str]:
    """A proposal's commits that the vault's history lacks, oldest first."""
    return commits_between(repo, [tip], [repo.tip()])


def open_commits(repo: Repository, tip: str) -> list[str]:
    return [commit for commit in own_commits(repo, tip) if not is_listed(repo, commit)]


def is_listed(repo: Repository, commit: str) -> bool:
    return Tree(repo, repo.tip(LEDGER)).exists(_ledger_path(commit))


def close(
    repo: Repository, name: str, commits: Iterable[str], message: Message, author: Identity | None = None
) -> str | None:
    """List commits in the ledger, and return its new commit. Call with the vault locked."""
    if not (paths := [_ledger_path(commit) for commit in commits if not is_listed(repo, commit)]):
        return None
    ledger = Tree(repo, repo.tip(LEDGER))
    entry = Entry(repo.write_blob(f"{name}\n".encode()))
    tree = build_tree(repo, ledger.id, dict.fromkeys(paths, entry))
    commit = write_commit(repo, tree, [ledger.commit] if ledger.commit else [], message, author)
    move_ref(repo, LEDGER, ledger.commit, commit, message.subject)
    return commit


def closings(repo: Repository) -> Iterator[Commit]:
    """The ledger's commits that closed a proposal, newest first."""
    for commit_id in reversed(commits_between(repo, [tip], [])) if (tip := repo.tip(LEDGER)) else ():
        if (commit := read_commit(repo, commit_id)).message.value(TRAILER):
            yield commit


def closed_in(repo: Repository, closing: Commit) -> list[str]:
    """The commits that one of the ledger's commits listed. A clone may lack them."""
    before = Tree(repo, closing.parents[0] if closing.parents else None)
    ids = (each.path.replace("/", "") for each in compare(repo, before.id, Tree(repo, closing.id).id))
    return [commit for name in ids if (commit := repo.find_commit(name))]


def closing_message(name: str, why: str) -> Message:
    return Message(f"Close proposal {name}", why, ((trailers.OP, "sync"), (TRAILER, name)))


def _ledger_path(commit: str) -> str:
    return f"{commit[:2]}/{commit[2:]}"
