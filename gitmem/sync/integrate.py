"""Makes the commit that joins the local tip and the remote's. It is stored, but no ref moves."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gitmem.commit.publish import store_draft
from gitmem.config import Config
from gitmem.draft.draft import Draft
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store import trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.commits import read_commit, write_commit
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import build_tree
from gitmem.sync.lost_links import lost_links
from gitmem.sync.rebase import Rebased, rebase
from gitmem.treemerge.trees import FollowUps, Point, common_ancestor, merge_commits, merge_trees, with_records
from gitmem.values import CONFIG_FILE, Actor
from gitmem.workspace.workspace import Workspace

SYNC = (trailers.OP, "sync")


class Merge(NamedTuple):
    """A merge that a sync has made."""

    local: str
    """Its second parent."""
    tip: str
    """Itself, or the commit on it that mends links."""
    conflicted: list[str]


@dataclass(frozen=True)
class Integrated:
    """A stored commit that has both sides' work, and what making it turned up."""

    commit: str
    conflicted: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    follow_ups: FollowUps = field(default_factory=FollowUps)
    merge: Merge | None = None
    rebased: Rebased | None = None
    sides: tuple[str, str] | None = None
    """The two tips that were merged or replayed."""


def combine(
    repo: Repository,
    local: str | None,
    remote: str,
    subject: str,
    reason: str = "",
    *,
    replay: bool = False,
    no_ff: bool = False,
) -> Integrated:
    """The remote's side is a merge's first parent, so first parents are the same line of commits in every clone.

    A merge is no agent's doing, whoever ran it, so it is credited to the git user. With `replay` it merges only where
    it must. `no_ff` is as in git: it merges or replays even if `local` contains `remote`.
    """
    if local is None or repo.contains(remote, local):
        return Integrated(remote)
    if repo.contains(local, remote) and not no_ff:
        return Integrated(local)
    merged = merge_commits(repo, remote, local)
    conflicted = [conflict.path for conflict in merged.conflicts]
    result = Integrated(remote, conflicted, merged.warnings, merged.follow_ups, sides=(remote, local))
    if replay and not merged.conflicts and (rebased := rebase(repo, local, remote, merged)):
        return replace(result, commit=rebased.tip, rebased=rebased)
    tree = with_records(repo, merged, remote, local)
    commit = write_commit(repo, tree, [remote, local], Message(subject, reason, (SYNC,)))
    return replace(result, commit=commit, merge=Merge(local, commit, conflicted))


def merge_again(
    workspace: Workspace, earlier: Merge, local: str, remote: str, subject: str, reason: str
) -> Integrated | None:
    """For a sync that lost the race to push its merge: a new merge takes its place, so that it makes no second one.

    What was written since is replayed on top, whatever conflicts. None if that cannot be done.
    """
    repo = workspace.repo
    if repo.contains(local, remote) or not repo.contains(local, earlier.tip):
        return None
    fresh = with_links_checked(workspace, combine(repo, earlier.local, remote, subject, reason, no_ff=True))
    later = merge_trees(repo, Point.at(repo, earlier.tip), Point.at(repo, fresh.commit), Point.at(repo, local))
    if not (rebased := rebase(repo, local, fresh.commit, later, instead_of=earlier.tip)):
        return None
    tip = _with_tree(repo, rebased.tip, with_records(repo, later, fresh.commit, local))
    conflicted = [*fresh.conflicted, *(conflict.path for conflict in later.conflicts)]
    result = Integrated(tip, conflicted, fresh.warnings + later.warnings, later.follow_ups, fresh.merge, rebased)
    return _with_links_following(workspace, result)


def ends_in_pull(repo: Repository, local: str, remote: str) -> bool:
    """Whether `local` has `remote` only through the merge of a plain `git pull`, which puts the remote's side second.

    Pushed as it is, it would take the team's commits off the line of first parents, which `--at DATE` reads.
    """
    unpushed, at, has_pulled = set(commits_between(repo, [local], [remote])), local, False
    while at in unpushed and (commit := read_commit(repo, at)).parents:
        has_pulled |= len(commit.parents) > 1 and commit.op is None
        at = commit.parents[0]
    return has_pulled and at != remote


def _with_tree(repo: Repository, tip: str, tree: str) -> str:
    """A replay that went on despite conflicts lacks their records."""
    if Tree(repo, tip).id == tree:
        return tip
    return write_commit(repo, tree, [tip], Message("Record conflicts with what was pushed meanwhile", "", (SYNC,)))


def with_links_checked(workspace: Workspace, integrated: Integrated) -> Integrated:
    """Make links follow moves, and warn of those that lost their targets in other ways."""
    if not (sides := integrated.sides):
        return integrated
    result = _with_links_following(workspace, integrated)
    lost = lost_links(workspace, sides, result.commit, result.follow_ups.moves)
    merge = result.merge and result.merge._replace(tip=result.commit)
    return replace(result, warnings=[*result.warnings, *lost], merge=merge)


def _with_links_following(workspace: Workspace, integrated: Integrated) -> Integrated:
    """Add a commit that mends the links which one side wrote while the other moved their notes, if there are any."""
    if not integrated.follow_ups.unaware:
        return integrated
    from gitmem.refactor.after_merge import follow_moves

    merged = Tree(workspace.repo, integrated.commit)
    draft = Draft(workspace, merged, merged, Request("sync", Actor(), automatic=True))
    draft.subject = "Point links at the notes that were moved meanwhile"
    follow_moves(draft, integrated.follow_ups)
    commit = store_draft(draft, merged)[0] if draft.changes() or draft.needs_commit else integrated.commit
    return replace(integrated, commit=commit, warnings=[*integrated.warnings, *draft.warnings])


def restart(repo: Repository, local: str, remote: str, former: list[str], backup: str) -> Integrated:
    """After the remote's history was rewritten, puts all unpushed work on top of it as one commit.

    Conflicts are not recorded, since a record might hold the very text that the rewrite removed.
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
    message = Message("Carry unpushed work over to the new history", "", (SYNC, *sorted(overrides)))
    return Integrated(write_commit(repo, tree, [remote], message), [], merged.warnings + warnings)


def require_usable(repo: Repository, commit: str) -> None:
    """Refuses a remote commit whose config is missing or invalid, since every command would then fail."""
    mend = f"Take it with `git pull --no-rebase`, correct {CONFIG_FILE} in an editor, then: " + command("sync")
    if (data := Tree(repo, commit).read(CONFIG_FILE)) is None:
        raise GitmemError("remote", f"The remote has removed {CONFIG_FILE}, so nothing was merged.", mend)
    try:
        Config.parse(data)
    except GitmemError as error:
        newer = error.code == "unsupported_repo"
        message = f"The remote's settings stop this sync, and nothing was merged. {error.message}"
        raise GitmemError(error.code if newer else "remote", message, error.hint if newer else mend) from None
