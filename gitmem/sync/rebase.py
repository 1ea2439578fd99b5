"""Replays the commits that no remote has on top of the remote's tip. The copies are stored, not published.

A replay must end in the very tree that a merge gives. So it changes the shape of history and never what the notes say.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from gitmem.check.commit import CommitCheck, config_at
from gitmem.policy.judge import Policy
from gitmem.store import proposals, trailers
from gitmem.store.ancestry import commits_between, present_id
from gitmem.store.commits import Commit, is_signed, message_text, read_commit, write_commit
from gitmem.store.replay_journal import MovedRef
from gitmem.store.replayed import ReplayedCommit
from gitmem.store.repository import Repository
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message
from gitmem.store.trees import Difference, Entry, build_tree, compare_commits
from gitmem.treemerge.files import merge_file
from gitmem.treemerge.trees import MergedTree, Point, merge_trees
from gitmem.treemerge.versions import Version, Versions

_NAME_A_PATH = (trailers.NOTE, trailers.RESTORED, trailers.REINSTATES)
_NAMES_A_COMMIT = re.compile(rf"(?m)(^{trailers.UNDOES}: |^This reverts commit |\bUndo )([0-9a-f]{{7,40}})\b")
_MOST_BLOBS = 20


class _CannotReplay(Exception):
    pass


@dataclass
class Rebased:
    tip: str
    copies: list[ReplayedCommit] = field(default_factory=list)
    proposals: list[MovedRef] = field(default_factory=list)
    """The proposals that stood on a replayed commit."""


def rebase(
    repo: Repository, local: str, remote: str, goal: MergedTree, *, instead_of: str | None = None
) -> Rebased | None:
    """None where the two must be merged. `goal` is their merge.

    `instead_of` is a commit whose place `remote` takes, as in `git rebase --onto`. The commits after it are then
    replayed whatever conflicts, so the tip's tree may differ from `goal`.
    """
    try:
        return _Rebase(repo, local, remote, goal, instead_of).run()
    except _CannotReplay:
        return None


class _Rebase:
    """One replay of a branch's first parents. A merge among them keeps its other parent."""

    def __init__(self, repo: Repository, local: str, remote: str, goal: MergedTree, instead_of: str | None) -> None:
        self._repo, self._local, self._remote, self._goal = repo, local, remote, goal
        self._insist, self._behind = instead_of is not None, [remote, instead_of]
        self._unpushed = set(commits_between(repo, [local], self._behind))
        self._copies: dict[str, ReplayedCommit] = {}
        self._places: dict[str, str] = {}
        """What the children of each old commit stand on: its copy or, if it was left out, the copy before."""
        if instead_of and not repo.contains(remote, instead_of):
            self._copies[instead_of], self._places[instead_of] = ReplayedCommit(instead_of, remote), remote

    def run(self) -> Rebased:
        tip = self._remote
        for commit in self._first_parents():
            if not self._is_pull(commit):
                others = [self._carried(parent) for parent in commit.parents[1:]]
                tip = self._copy(commit, [tip, *others], insist=self._insist)
            self._places[commit.id] = tip
        if not self._insist and Tree(self._repo, tip).id != self._goal.tree:
            raise _CannotReplay
        tips = proposals.branches(self._repo).items()
        moved = [MovedRef(proposals.PROPOSALS + name, old, self._carried(old)) for name, old in tips]
        return Rebased(tip, list(self._copies.values()), [ref for ref in moved if ref.old != ref.new])

    def _first_parents(self) -> list[Commit]:
        """The unpushed ones, oldest first. If another remote branch has any of them, it has the oldest."""
        repo, line, at = self._repo, list[Commit](), self._local
        while at in self._unpushed:
            line.append(commit := read_commit(repo, at))
            if not commit.parents or at in repo.shallow_commits():
                raise _CannotReplay
            at = commit.parents[0]
        shared = set(repo.refs("refs/remotes/").values()) - {self._remote}
        if line and any(repo.contains(tip, line[-1].id) for tip in shared):
            raise _CannotReplay
        return line[::-1]

    def _is_pull(self, commit: Commit) -> bool:
        """Whether it only merged in what the remote has, as `git pull` does. A replay has no need of it."""
        merged = commit.parents[1:]
        return bool(merged) and self._unpushed.isdisjoint(merged) and commit.op in (None, "sync")

    def _carried(self, tip: str) -> str:
        """A side line, moved to the copies of the commits that it stands on."""
        for commit in (read_commit(self._repo, each) for each in self._beside(tip)):
            parents = [self._places.get(parent, parent) for parent in commit.parents]
            if tuple(parents[1:]) != commit.parents[1:]:  # Its tree would lack what that parent has gained.
                raise _CannotReplay
            if tuple(parents) != commit.parents:
                self._places[commit.id] = self._copy(commit, parents)
        return self._places.get(tip, tip)

    def _beside(self, tip: str) -> list[str]:
        found = commits_between(self._repo, [tip], self._behind)
        return [commit for commit in found if commit not in self._places]

    def _copy(self, commit: Commit, parents: list[str], *, insist: bool = False) -> str:
        repo = self._repo
        if is_signed(repo, commit.id) and commit.committer.email != repo.settings.person("committer").email:
            raise _CannotReplay
        changes, onto = compare_commits(repo, commit.parents[0], commit.id), Tree(repo, parents[0])
        is_contested = any(onto.entry(path) != old for path, old, _ in changes)
        tree, moves = self._applied(commit, changes, onto, insist)
        if not (copy := self._on_remote.get(_fingerprint(commit)) if tree == onto.id else None):
            author = Identity.of(commit.author.name, commit.author.email)
            copy = write_commit(repo, tree, parents, self._message(commit, moves), author, commit.time)
            if is_contested and not insist:
                self._require_allowed(commit.id, copy)
        blobs = [new.blob for _, _, new in changes[:_MOST_BLOBS] if new]
        self._copies[commit.id] = ReplayedCommit(commit.id, copy, blobs)
        return copy

    def _applied(
        self, commit: Commit, changes: list[Difference], onto: Tree, insist: bool
    ) -> tuple[str, dict[str, str]]:
        """The commit's tree on its new parent, and where the remote has moved files to."""
        repo = self._repo
        if (entries := self._in_place(changes, onto)) is not None:
            return build_tree(repo, onto.id, entries), {}
        base, own = Point.at(repo, commit.parents[0]), Point.at(repo, commit.id)
        merged = merge_trees(repo, base, Point(onto.id, (self._remote,)), own)
        moves, own_moves = merged.follow_ups.moves, commit.message.moves()
        # A copy that joined two files would show only a deletion, and other clones could not follow that move.
        hides_move = merged.follow_ups.joined or any(moves.get(old, new) != new for old, new in own_moves)
        if not insist and (merged.conflicts or hides_move):
            raise _CannotReplay
        return merged.tree, {old: new for old, new in moves.items() if all(old not in move for move in own_moves)}

    def _in_place(self, changes: list[Difference], onto: Tree) -> dict[str, Entry | None] | None:
        """The usual case, at the cost of the commit's own files: none of them has moved, and none conflicts."""
        entries: dict[str, Entry | None] = {}
        for path, old, new in changes:
            there = onto.entry(path)
            if (old and not new) or (there != old and not (old and there)) or path in self._goal.follow_ups.moves:
                return None
            versions = Versions(*(Version(path, entry) if entry else None for entry in (old, there, new)))
            # Rival drafts cannot pass for log entries here, since the tree at the end would then miss the goal.
            entries[path], conflict = merge_file(self._repo, path, versions, "current", appended=True)
            if conflict:
                return None
        return entries

    def _message(self, commit: Commit, moves: Mapping[str, str]) -> str:
        """A commit's message, with the present names of the notes and commits that it speaks of."""
        old = commit.message.trailers
        new = tuple((key, moves.get(value, value) if key in _NAME_A_PATH else value) for key, value in old)
        text = message_text(self._repo, commit.id) if new == old else replace(commit.message, trailers=new).render()
        return _NAMES_A_COMMIT.sub(lambda found: found[1] + self._new_id(found[2]), text)

    def _new_id(self, named: str) -> str:
        commit = self._repo.find_commit(named)
        copy = self._copies.get(present_id(self._repo, commit, self._local)) if commit else None
        return copy.new[: len(named)] if copy else named

    def _require_allowed(self, commit: str, copy: str) -> None:
        """An edit to a note that has been locked since was allowed where it was made, and must stay there."""
        if (broken := self._broken_rules(copy)) and broken - self._broken_rules(commit):
            raise _CannotReplay

    def _broken_rules(self, commit: str) -> set[str]:
        check = CommitCheck.read(self._repo, commit)
        return {finding.code for edit in check.edits for finding in check.breaches(edit, self._policy)}

    @cached_property
    def _policy(self) -> Policy:
        return Policy(config_at(self._repo, self._remote))

    @cached_property
    def _on_remote(self) -> dict[tuple[Identity, datetime, Message], str]:
        """The remote's new commits. One that is replayed to no effect, and is among these, is left out."""
        incoming = commits_between(self._repo, [self._remote], [self._local])
        return {_fingerprint(read_commit(self._repo, commit)): commit for commit in incoming}


def _fingerprint(commit: Commit) -> tuple[Identity, datetime, Message]:
    """What a rebase or a cherry-pick leaves as it was."""
    return commit.author, commit.time, commit.message
