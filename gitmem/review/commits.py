"""Sums up the commits under review: those of a range, or those that this clone's person has not seen."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator

from gitmem.history.changes import changes_between, parent_of
from gitmem.history.claims import replay
from gitmem.index.commits import CommitIndex
from gitmem.index.credits import authored_at, credits_of, merges_among
from gitmem.review.changes import NetChange, Reviewed
from gitmem.review.follow import Trail, trails_of
from gitmem.store import trailers
from gitmem.store.ancestry import commits_between, fork_point
from gitmem.store.commits import read_commit
from gitmem.store.log import node_of
from gitmem.store.renames import edits_of
from gitmem.store.repository import Repository
from gitmem.store.reviewed import seen_tips
from gitmem.store.snapshot import Tree
from gitmem.store.trees import Entry, compare
from gitmem.values import CONFLICTS_FOLDER
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


def of_range(workspace: Workspace, start: str, end: str) -> Reviewed:
    """What `end` has done since it parted from `start`, as a pull request shows it."""
    repo, cut = workspace.repo, workspace.repo.shallow_commits()
    before, after = Tree(repo, fork_point(repo, start, end)), Tree(repo, end)
    commits = commits_between(repo, [end], [start])
    whole = [commit for commit in commits if commit not in cut]  # Where history is cut, every file seems new.
    history = workspace.commits.excerpt([node_of(repo, commit, cut) for commit in whole])
    credits, merges = credits_of(history, whole), merges_among(history, whole)
    files = []
    for trail in trails_of(history.changes_in(whole)):
        source = trail.steps[0].old_path if trail.steps[0].old else None
        old = before.blob(source) if source else None
        files.append(NetChange(source or trail.path, old, trail.path, _last_blob(trail, after)))
        files[-1].commits = _without_merges([step.revision.commit for step in trail.steps], merges)
    files += _unexplained(before, after, files)
    for lone in (read_commit(repo, commit) for commit in commits if commit in cut):
        named = set(lone.message.values(trailers.NOTE))
        credits[lone.id] = lone.author.name, lone.agent
        for net in files:
            net.commits += [lone.id] if net.path in named or (lone.parents == (start,) and not net.commits) else []
    return Reviewed(before, after, _finished(files, history, credits, after), credits, is_cut=whole != commits)


def unseen(view: View) -> Reviewed:
    """What agents and teammates have changed since the last `review --done`."""
    repo, after, cut = view.repo, view.committed, view.repo.shallow_commits()
    seen = seen_tips(repo)
    commits = commits_between(repo, [after.commit], seen) if seen or after.commit is None else None
    if commits is None or (commits and view.workspace.commits.is_loaded()):
        history = view.history
    else:
        history = view.workspace.commits.excerpt([node_of(repo, commit, cut) for commit in commits])
    credits = credits_of(history, commits, other_than=repo.settings.person("author"))
    apart = commits_between(repo, seen, [after.commit]) if credits else []
    for commit in (*cut, *_copies_among(repo, history, credits, apart)):
        credits.pop(commit, None)
    merges = merges_among(history, credits)
    trails = trails_of(history.changes_in(commits)) if credits else []
    files = [net for trail in trails if (net := _unseen_part(trail, after, credits, merges))]
    squashed = {each for tip in seen if tip in apart for each in _branch_changes(after, tip)}
    files = [net for net in files if (net.path, net.old, net.new) not in squashed]
    before = Tree(repo, seen[0] if seen else None)
    return Reviewed(before, after, _finished(files, history, credits, after), credits)


def _unseen_part(trail: Trail, after: Tree, commits: Collection[str], merges: set[str]) -> NetChange | None:
    theirs = [step for step in trail.steps if step.revision.commit in commits]
    kept = set(_without_merges([step.revision.commit for step in theirs], merges))
    steps, new = [step for step in theirs if step.revision.commit in kept], _last_blob(trail, after)
    if not steps or (new is None and steps[-1].revision.new):  # The reviewer has deleted it since.
        return None
    is_moved = any(step.revision.moved_from for step in steps)
    old_path = steps[0].old_path if is_moved else trail.path
    return NetChange(old_path, steps[0].old, trail.path, new, steps, [step.revision.commit for step in steps])


def _last_blob(trail: Trail, after: Tree) -> str | None:
    return None if trail.is_displaced else after.blob(trail.path)


def _without_merges(commits: list[str], merges: set[str]) -> list[str]:
    """Drops the merges, unless nothing else explains a change. Whoever merged two edits of a note wrote neither."""
    return [commit for commit in commits if commit not in merges] or commits


def _unexplained(before: Tree, after: Tree, files: list[NetChange]) -> Iterator[NetChange]:
    """Changes that no commit in reach shows: a shallow clone lacks it, or a merge dropped one side."""
    known = {path for net in files for path in (net.old_path, net.path)}
    rest = [each for each in compare(before.repo, before.id, after.id) if each.path not in known]
    for edit in edits_of(before.repo, rest, None):
        yield NetChange(edit.source, _blob(edit.old), edit.path, _blob(edit.new))


def _blob(entry: Entry | None) -> str | None:
    return entry.blob if entry and entry.is_file else None


def _finished(files: list[NetChange], history: CommitIndex, commits: Collection[str], after: Tree) -> list[NetChange]:
    """Add supersession, which may change no byte of the old note, and drop what comes to nothing."""
    present = {net.path: net for net in files if net.new}
    for claim in replay(history.events()) if commits else ():
        if claim.commit and claim.commit in commits and (blob := after.blob(claim.old)) and after.exists(claim.new):
            if claim.old not in present:
                files.append(present.setdefault(claim.old, NetChange(claim.old, blob, claim.old, blob)))
            net = present[claim.old]
            net.superseded_by, net.commits = claim.new, [*dict.fromkeys([*net.commits, claim.commit])]
    return [net for net in files if not net.is_empty and not net.path.startswith(CONFLICTS_FOLDER + "/")]


def _copies_among(repo: Repository, history: CommitIndex, commits: Collection[str], seen: Iterable[str]) -> list[str]:
    """The commits that a sync or a rebase has made from seen ones: the same author, time, message and lines."""
    originals = [read_commit(repo, commit) for commit in seen]
    times = {int(commit.time.timestamp()) for commit in originals}
    candidates = authored_at(history, commits, times) if times else []
    subjects = {read_commit(repo, commit).message.subject for commit in candidates}
    unmatched = Counter(_likeness(repo, each.id) for each in originals if each.message.subject in subjects)
    copies = []
    for commit in candidates:
        if unmatched[likeness := _likeness(repo, commit)]:
            unmatched[likeness] -= 1
            copies.append(commit)
    return copies


def _likeness(repo: Repository, commit_id: str) -> tuple[object, ...]:
    commit, lines = read_commit(repo, commit_id), set[bytes]()
    for change in changes_between(repo, parent_of(repo, commit_id), commit_id):
        lines |= set((change.old or b"").splitlines()) ^ set((change.new or b"").splitlines())
    return commit.author, commit.time, commit.message.subject, frozenset(filter(bytes.strip, lines))


def _branch_changes(after: Tree, tip: str) -> Iterator[tuple[str, str | None, str | None]]:
    """What a reviewed branch did in sum, which a squash merge brings again under another name."""
    repo = after.repo
    if after.commit and (fork := repo.merge_base(after.commit, tip)):
        for path, old, new in compare(repo, Tree(repo, fork).id, Tree(repo, tip).id):
            yield path, _blob(old), _blob(new)
