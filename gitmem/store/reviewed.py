"""The commits up to which this clone's person has reviewed. They are refs, so they outlive caches and git's pruning."""

import os
from contextlib import suppress

from gitmem.store.commits import read_commit
from gitmem.store.refs import set_ref
from gitmem.store.repository import Repository, blob_id

_MOST = 16  # One for each branch that was reviewed and not merged.


def seen_tips(repo: Repository) -> list[str]:
    """The commits that were last reviewed. Before a first review, it is the commit that was cloned."""
    return list(repo.refs(_folder(repo)).values()) or _cloned_tip(repo)


def mark_seen(repo: Repository, commit: str) -> None:
    """Records that a commit has been reviewed. Call with the vault locked."""
    tips = seen_tips(repo)
    if any(repo.contains(tip, commit) for tip in tips):
        return
    apart = [tip for tip in tips if not repo.contains(commit, tip)]
    kept = [commit, *sorted(apart, key=lambda tip: read_commit(repo, tip).committed, reverse=True)][:_MOST]
    for tip in dict.fromkeys([*kept, *tips]):
        set_ref(repo, _folder(repo) + tip, tip if tip in kept else None)


def _folder(repo: Repository) -> str:
    """The prefix of this vault's refs. It has a hash of the vault's folder, whose name need not be fit for a ref."""
    return f"refs/gitmem/reviewed/{blob_id(os.fsencode(repo.prefix))[:10]}/"


def _cloned_tip(repo: Repository) -> list[str]:
    with suppress(OSError), open(repo.common_dir / "logs" / "HEAD", "rb") as reflog:
        ids, _, reason = reflog.readline().partition(b"\t")
        if reason.startswith(b"clone: ") and (commit := repo.find_commit(ids.split()[1].decode())):
            return [commit]
    return []
