"""An open proposal as the vault stands now: what it would change, and drafting its acceptance."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gitmem.draft.draft import Draft
from gitmem.draft.supersede import require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store import trailers
from gitmem.store.ancestry import commits_between
from gitmem.store.commits import Commit, changes_code, read_commit, write_commit
from gitmem.store.proposals import PREFIX, REPEATS, TRAILER, branches, open_commits
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import Difference, compare, compare_commits
from gitmem.treemerge.conflicts import is_record
from gitmem.treemerge.renames import moves_since
from gitmem.treemerge.trees import MergedTree, Point, common_ancestor, merge_trees
from gitmem.values import Change


@dataclass(frozen=True)
class Pending:
    """A proposal that is not accepted yet, compared with the vault's present commit."""

    repo: Repository
    name: str
    tip: str
    head: Tree

    @cached_property
    def commits(self) -> list[str]:
        return open_commits(self.repo, self.tip)

    @cached_property
    def own(self) -> list[Commit]:
        """Its open commits, less those of another branch that it was made on."""
        commits = [read_commit(self.repo, commit) for commit in self.commits]
        proposed = [each for each in commits if len(each.parents) == 1 and each.message.value(TRAILER)]
        if not proposed:  # Its branch was made with plain git.
            return commits
        name, own = proposed[-1].message.value(TRAILER), set[str]()  # The branch may have been renamed.
        for each in commits:
            if each.op == "accept" and each.message.value(TRAILER) == name:  # That was an earlier one of this name.
                own.clear()
            elif each.message.value(TRAILER) == name or not own.isdisjoint(each.parents):
                own.add(each.id)
        return [each for each in commits if each.id in own]

    @cached_property
    def made_on(self) -> list[str]:
        """The commits that it stands on and that this branch lacks, such as a feature branch's."""
        own = {each.id for each in self.own}
        below = dict.fromkeys(parent for each in self.own for parent in each.parents if parent not in own)
        return [commit for commit in below if commit in self.commits]

    @cached_property
    def writes(self) -> list[Commit]:
        return [commit for commit in self.own if len(commit.parents) < 2]

    @cached_property
    def merged(self) -> MergedTree:
        repo, head = self.repo, self.head.commit or self.tip
        base = common_ancestor(repo, self.tip, [head, *self.made_on])
        return merge_trees(repo, base, Point.at(repo, head), Point.at(repo, self.tip), "other")

    @cached_property
    def differences(self) -> list[Difference]:
        return compare(self.repo, self.head.id, self.merged.tree)

    @property
    def conflicts(self) -> list[str]:
        return list(dict.fromkeys(conflict.path for conflict in self.merged.conflicts))

    @property
    def is_open(self) -> bool:
        """Whether accepting it would still change anything.

        After a squash merge it would not, though its commits remain.
        """
        return bool(self.own and (self._changes_an_untouched_file() or self.differences or self.conflicts))

    def _changes_an_untouched_file(self) -> bool:
        """The usual case. Every sync and `status` asks, and a merge would read all the commits since its start."""
        start = self.own[0].parents
        if len(start) != 1 or len(self.writes) < len(self.own) or not self.repo.has(start[0]):
            return False
        changes = compare_commits(self.repo, start[0], self.tip)
        return any(old and self.head.entry(path) == old for path, old, _ in changes)

    def changes(self) -> Iterator[Change]:
        """The changes that accepting it would make. A move is one change."""
        after = Tree(self.repo, self.merged.tree)
        changed = {each.path: each for each in self.differences}
        files = {path: each for path, each in changed.items() if not is_record(path)}
        brought = commits_between(self.repo, [self.tip], [self.head.commit, *self.made_on])
        moves = moves_since(self.repo, self.head, brought, files)
        sources = {new: old for old, new in moves.items() if not changed[new].old}
        left = set(sources.values())
        for path in sorted(changed):
            if path not in left:
                yield Change(path, self.head.read(sources.get(path, path)), after.read(path), sources.get(path))
            elif changed[path].new:  # A new file has taken the path of one that moved.
                yield Change(path, None, after.read(path))


def pending(repo: Repository) -> list[Pending]:
    head = Tree(repo, repo.tip())
    return [found for name, tip in branches(repo).items() if (found := Pending(repo, name, tip, head)).is_open]


def find_pending(repo: Repository, name: str) -> Pending:
    name = name.removeprefix(PREFIX)
    if (tip := branches(repo).get(name)) and (found := Pending(repo, name, tip, Tree(repo, repo.tip()))).is_open:
        return found
    names = [each.name for each in pending(repo)]
    message = f"There is no open proposal {name!r}." + (f" Open: {', '.join(names)}." if names else "")
    raise GitmemError("not_found", message, command("proposals") if names else command("sync"), candidates=names)


def copy_writes(repo: Repository, commits: Iterable[Commit], tip: str) -> tuple[str, bool]:
    """Store a proposal's commits again on top of `tip`. Returns the last copy, and whether none conflicted."""
    clean = True
    for commit in (each for each in commits if len(each.parents) == 1):
        base, onto, write = (Point.at(repo, each) for each in (commit.parents[0], tip, commit.id))
        merged = merge_trees(repo, base, onto, write, "other")
        block = (*commit.message.trailers, (REPEATS, commit.id))
        tip = write_commit(repo, merged.tree, [tip], replace(commit.message, trailers=block), commit.author)
        clean &= not merged.conflicts
    return tip, clean


def draft_acceptance(draft: Draft, proposal: Pending) -> list[str]:
    """Make the draft a merge of the proposal, hand edits included. Returns the paths that it changes."""
    if any(entry and not entry.is_file for each in proposal.differences for entry in each[1:]):
        message = f"The proposal {proposal.name} changes a symlink or a submodule, which `review` cannot show."
        raise GitmemError("invalid_path", message, f"Look at it with git, then: git merge {PREFIX}{proposal.name}")
    if any(changes_code(draft.repo, commit.id) for commit in proposal.own):
        message = f"The proposal {proposal.name} changes code too, which gitmem never merges."
        raise GitmemError("invalid_path", message, f"Look at it with git, then: git merge {PREFIX}{proposal.name}")
    follow_ups = proposal.merged.follow_ups
    for path in follow_ups.outdated:
        require_editable(draft, path)
    changes = sorted(proposal.changes(), key=lambda change: (change.new is not None, not change.moved_from))
    conflicts = proposal.conflicts or [change.path for change in changes if not _apply(draft, change)]
    if conflicts:
        raise GitmemError(
            "conflict",
            f"The proposal {proposal.name} conflicts with later changes to {', '.join(conflicts)}; nothing changed.",
            "See it with `"
            + command("review", proposal.name)
            + "`. Make the note or the proposal agree, or reject it.",
            path=conflicts[0],
            paths=conflicts,
        )
    draft.modes.update({path: new.mode for path, old, new in proposal.differences if new and old != new})
    for path in (path for write in proposal.writes for path in write.message.values(trailers.RESTORED)):
        draft.mark_restored(path)
    draft.warnings += proposal.merged.warnings
    if follow_ups.unaware:
        from gitmem.refactor.after_merge import follow_moves

        follow_moves(draft, follow_ups)
    _credit(draft, proposal)
    return [change.path for change in changes]


def _apply(draft: Draft, change: Change) -> bool:
    """Applies one of the proposal's changes to the draft. Returns False if it conflicts with a hand edit."""
    from gitmem.treemerge.files import merge_texts

    source, new = change.source, change.new
    if (on_disk := draft.files.read(source)) not in (change.old, new) or (change.moved_from and on_disk is None):
        if on_disk is None or new is None:
            return False
        if not (merged := merge_texts(change.path, change.old or b"", on_disk, new)).clean:
            return False
        new = merged.render()
    if change.moved_from:
        if draft.files.exists(change.path):
            return False
        draft.move(source, change.path)
    elif on_disk is None and new is not None and not is_record(change.path):
        draft.vacant(change.path, portable=False)
    draft.put(change.path, new)
    return True


def _credit(draft: Draft, proposal: Pending) -> None:
    """Makes the proposal a parent of the draft's commit. If it has only one writer, that writer is the author."""
    person = draft.repo.settings.person("committer")
    if proposal.made_on and proposal.head.commit:  # As a parent, its tip would mark that branch as merged.
        draft.merged.append(copy_writes(draft.repo, proposal.writes, proposal.head.commit)[0])
        made_on = proposal.made_on[-1][:12]
        draft.warnings.append(f"It was made on {made_on}, which this branch lacks. Only its own changes were taken.")
    else:
        draft.merged.append(proposal.tip)
    draft.needs_commit = True
    draft.trailers += [(TRAILER, proposal.name), (trailers.ACCEPTED_BY, f"{person.name} <{person.email}>")]
    if len(writers := {(write.author, write.agent) for write in proposal.writes}) == 1:
        draft.author, agent = writers.pop()
        draft.trailers += [(trailers.AGENT, agent)] if agent else []
