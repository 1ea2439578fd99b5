"""From the local tip and the remote's to the commit that both should have. It is stored, not published."""

from dataclasses import dataclass, field

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store import trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.commits import read_commit, write_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Entry, build_tree
from gitmem.treemerge.trees import FollowUps, Point, common_ancestor, merge_commits, merge_trees, with_records
from gitmem.values import CONFIG_FILE
from gitmem.workspace.view import View

_SYNC = (trailers.OP, "sync")


@dataclass(frozen=True)
class Integrated:
    commit: str
    conflicted: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    follow_ups: FollowUps = field(default_factory=FollowUps)


def merge_tips(repo: Repository, local: str | None, remote: str, subject: str, reason: str = "") -> Integrated:
    """A merge is no agent's doing, whoever ran it, so it is credited to the git user."""
    if local is None or repo.contains(remote, local):
        return Integrated(remote)
    if repo.contains(local, remote):
        return Integrated(local)
    merged = merge_commits(repo, remote, local)
    tree = with_records(repo, merged, remote, local)
    commit = write_commit(repo, tree, [local, remote], Message(subject, reason, (_SYNC,)))
    return Integrated(commit, [conflict.path for conflict in merged.conflicts], merged.warnings, merged.follow_ups)


def restart(repo: Repository, local: str, remote: str, former: list[str], backup: str) -> Integrated:
    """What was never pushed, as one commit on the remote's new history.

    A conflict is not recorded, since the versions in its record might hold just what was purged.
    """
    base = common_ancestor(repo, local, [remote, *former])
    merged = merge_trees(repo, base, Point.at(repo, remote), Point.at(repo, local))
    removed = {conflict.path: None for conflict in merged.conflicts if conflict.versions.current is None}
    tree = build_tree(repo, merged.tree, removed)
    warnings = [
        f"Your change to {path} touches what the remote's new history changed. It is only on the branch {backup}."
        for path, *_ in merged.conflicts
    ]
    if tree == Tree(repo, remote).id:
        return Integrated(remote, [], warnings)
    unpushed = (read_commit(repo, commit) for commit in commits_between(repo, [local], [remote, *former]))
    overrides = {(trailers.OVERRIDE, rule) for each in unpushed for rule in each.message.values(trailers.OVERRIDE)}
    message = Message("Carry unpushed work over to the new history", "", (_SYNC, *sorted(overrides)))
    return Integrated(write_commit(repo, tree, [remote], message), [], merged.warnings + warnings)


def with_records_moved(view: View) -> str | None:
    """A commit that brings conflict records after the notes that were moved without them, if any were."""
    entries: dict[str, Entry | None] = {}
    for path, record in view.conflicts():
        if path != record.path:
            entries |= dict.fromkeys(record.entries()) | record.entries(path)
    if not (entries and view.committed.commit):
        return None
    message = Message("Move conflict records after their notes", "", (_SYNC,))
    return write_commit(view.repo, build_tree(view.repo, view.committed.id, entries), [view.committed.commit], message)


def require_usable(repo: Repository, commit: str) -> None:
    """Every command reads the config, so one that cannot be read must not arrive."""
    mend = f"Take it with `git pull --no-rebase`, correct {CONFIG_FILE} in an editor, then: " + command("sync")
    if (data := Tree(repo, commit).read(CONFIG_FILE)) is None:
        raise GitmemError("remote", f"The remote has removed {CONFIG_FILE}, so nothing was merged.", mend)
    try:
        Config.parse(data)
    except GitmemError as error:
        newer = error.code == "unsupported_repo"
        message = f"The remote's settings stop this sync, and nothing was merged. {error.message}"
        raise GitmemError(error.code if newer else "remote", message, error.hint if newer else mend) from None
