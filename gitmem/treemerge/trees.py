"""The three-way merge of trees. It always gives a tree, and costs as much as the two sides changed.

`current` is the side whose text stands in a conflict: the remote's in a sync, the vault's when accepting a proposal.
"""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import NamedTuple

from gitmem.markdown.supersession import Copies
from gitmem.paths import twin_of
from gitmem.store.ancestry import commits_between, last_author, merge_bases
from gitmem.store.renames import lives_on
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.store.trees import EMPTY_TREE, Difference, Entry, build_tree, compare, tree_of
from gitmem.treemerge.conflicts import Record, is_record, new_record, records_in
from gitmem.treemerge.files import merge_file
from gitmem.treemerge.renames import moves_since
from gitmem.treemerge.versions import Favour, Kind, Version, Versions
from gitmem.values import fold, is_note


class Point(NamedTuple):
    """One input of a merge: a tree, and the commits that it stands for."""

    tree: str
    commits: tuple[str, ...]

    @classmethod
    def at(cls, repo: Repository, commit: str | None) -> "Point":
        return cls(tree_of(repo, commit), (commit,) if commit else ())


class PathConflict(NamedTuple):
    path: str
    kind: Kind
    versions: Versions
    appended: bool


class Unaware(NamedTuple):
    """What one side wrote while the other moved files."""

    notes: dict[str, tuple[Version, Version | None]]
    """By each note's path in the result: this side's version, and the other's."""
    names: dict[str, str | None]
    """Where the result's paths differ from this side's: its own name for each file, or None if it had no such file."""


@dataclass
class FollowUps:
    """What a merge leaves for its caller to do or tell."""

    moves: dict[str, str] = field(default_factory=dict)
    """Where each moved file is in the result, by each name that a side knew."""
    unaware: list[Unaware] = field(default_factory=list)
    joined: bool = False
    """Whether a file was moved to a name that another got, and the two became one."""
    outdated: list[str] = field(default_factory=list)
    """The notes that one side edited while the other superseded them."""


@dataclass
class MergedTree:
    tree: str = EMPTY_TREE
    conflicts: list[PathConflict] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    follow_ups: FollowUps = field(default_factory=FollowUps)


def merge_commits(repo: Repository, current: str, other: str, favour: Favour = "current") -> MergedTree:
    base = common_ancestor(repo, other, [current])
    return merge_trees(repo, base, Point.at(repo, current), Point.at(repo, other), favour)


def merge_trees(repo: Repository, base: Point, current: Point, other: Point, favour: Favour = "current") -> MergedTree:
    if base.tree in (current.tree, other.tree):
        return MergedTree(other.tree if base.tree == current.tree else current.tree)
    return _TreeMerge(repo, base, current, other, favour).run()


def common_ancestor(repo: Repository, one: str, others: Sequence[str]) -> Point:
    """The base for a merge. Several ancestors are merged first; where they conflict, their own base's text is kept."""
    first, *rest = merge_bases(repo, one, others) or [""]
    point = Point.at(repo, first)
    for commit in rest:
        base = common_ancestor(repo, commit, point.commits)
        point = Point(merge_trees(repo, base, point, Point.at(repo, commit), "base").tree, (*point.commits, commit))
    return point


def with_records(repo: Repository, merged: MergedTree, current: str, other: str) -> str:
    """The merged tree, with a record of each conflict between these two commits."""
    entries: dict[str, Entry] = {}
    for path, kind, versions, appended in merged.conflicts:
        tips = [current, other]
        if versions.current is None:  # The edited file stays, so that is the current one.
            versions, tips = Versions(versions.base, versions.other, None), [other, current]
        lines = _disputed_lines(repo, path, versions, appended) if kind == "passage" else ["", ""]
        names = [(version or versions.base or Version(path, Entry(""))).path for version in versions[1:]]
        authors = [last_author(repo, [tip], name, line) for tip, name, line in zip(tips, names, lines, strict=True)]
        entries |= new_record(repo, path, kind, versions, authors, appended).entries()
    return build_tree(repo, merged.tree, entries) if entries else merged.tree


def _disputed_lines(repo: Repository, path: str, versions: Versions, appended: bool) -> list[str]:
    """For each side, a line that it wrote or removed in the first conflict."""
    from gitmem.treemerge.files import merge_texts

    first = merge_texts(path, *versions.texts(repo), appended).conflicts[0]
    old = set(first.base.splitlines())
    return [max({*text.splitlines()} - old or old or {""}, key=len)[:200] for text in (first.ours, first.theirs)]


class _Side:
    """What one side has done to the base."""

    def __init__(self, repo: Repository, base: Point, point: Point) -> None:
        self.tree = Tree(repo, point.tree)
        self.commits = point.commits
        found = compare(repo, base.tree, point.tree)
        self.changes: dict[str, Difference] = {each.path: each for each in found if not is_record(each.path)}
        self.records = records_in(self.tree)
        self.moves: dict[str, str] = {}
        self.arrived: set[str] = set()
        """The paths that moves lead to."""
        self.replaced: set[str] = set()
        """Those of them whose file in the base is gone."""
        self.ends_at: dict[str, str] = {}
        """Where each of its files is in the result."""

    def follow_moves(self, base: Point) -> None:
        repo = self.tree.repo
        commits = commits_between(repo, self.commits, base.commits)
        self.moves = moves_since(repo, Tree(repo, base.tree), commits, self.changes)
        self.arrived = set(self.moves.values())
        for old, new in self.moves.items():
            if (change := self.changes[new]).old and new not in self.moves:
                entries = (change.old, self.changes[old].old, change.new)
                if not lives_on(*(Version(new, entry).read(repo) if entry else b"" for entry in entries)):
                    self.replaced.add(new)

    def version_of(self, base: Version) -> Version | None:
        """What has become of the base's file."""
        if (path := base.path) not in self.changes:
            return base
        if path in self.replaced:
            return None
        return self.version_at(self.moves.get(path, path))

    def version_at(self, path: str | None) -> Version | None:
        return Version(path, entry) if path and (entry := self.entry(path)) else None

    def written_notes(self) -> Iterator[Version]:
        return (Version(path, new) for path, _, new in self.changes.values() if new and new.is_file and is_note(path))

    def may_link(self) -> bool:
        """Whether a note that it wrote may hold a link. Notes that swap names show in no other way."""
        return any(b"[" in note.read(self.tree.repo) for note in self.written_notes())

    def entry(self, path: str) -> Entry | None:
        return self.changes[path].new if path in self.changes else self.tree.entry(path)

    def additions(self) -> Iterator[Version]:
        for path, old, new in self.changes.values():
            if new and path not in self.arrived and (old is None or path in self.moves):
                yield Version(path, new)


class _TreeMerge:
    """One merge: it finds each file's three versions, merges them, and gives the result a path."""

    def __init__(self, repo: Repository, base: Point, current: Point, other: Point, favour: Favour) -> None:
        self.repo, self.favour = repo, favour
        self.base = Tree(repo, base.tree)
        self.current, self.other = self.sides = _Side(repo, base, current), _Side(repo, base, other)
        self.unshared = [*current.commits, *other.commits, "--not", *base.commits]
        self.result = MergedTree()
        self.entries: dict[str, Entry | None] = {}
        """How the result differs from the current side."""
        self._spellings = cache(self._listing)
        removes = any(not change.new for side in self.sides for change in side.changes.values())
        overlap = self.current.changes.keys() & self.other.changes.keys()
        for mover, writer in (self.sides, self.sides[::-1]):
            if removes or overlap or self.current.records or self.other.records or writer.may_link():
                mover.follow_moves(base)

    def run(self) -> MergedTree:
        files = list(self._files())
        self.entries = {versions.current.path: None for _, versions in files if versions.current}
        for path, versions in files:
            self._place(path, versions)
        self._part_files_from_folders()
        self._merge_records()
        self._note_moves()
        news = {path: entry for path, entry in self.entries.items() if not entry or entry != self.current.entry(path)}
        self.result.tree = build_tree(self.repo, self.current.tree.id, news)
        return self.result

    def _files(self) -> Iterator[tuple[str, Versions]]:
        """Each file that either side touched, and where it should be. The current side's come first."""
        yield from ((new.path, Versions(None, new, None)) for new in self.current.additions())
        changed = {path: old for side in self.sides for path, old, _ in side.changes.values() if old}
        for path, entry in sorted(changed.items(), key=lambda item: item[0] in self.other.moves):
            base = Version(path, entry)
            current, other = (side.version_of(base) for side in self.sides)
            moved = list(dict.fromkeys(each.path for each in (current, other) if each and each.path != path))
            if len(moved) > 1:
                self.result.warnings.append(f"{path} was moved to both {moved[0]} and {moved[1]}; it is at the first.")
            yield next(iter(moved), None) or self._own_path(base, current or other), Versions(base, current, other)
        yield from ((new.path, Versions(None, None, new)) for new in self.other.additions())

    def _own_path(self, base: Version, kept: Version | None) -> str:
        """An edit outlives a deletion. It needs another name if the side that deleted it gave its name away."""
        path = base.path
        if kept in (None, base) or sum(path in side.replaced for side in self.sides) != 1:
            return path
        free = free_name(path, lambda name: any(side.entry(name) for side in self.sides))
        self.result.warnings.append(f"{path} was edited while another file took its place; the edited one is {free}.")
        return free

    def _place(self, path: str, versions: Versions) -> None:
        if versions.other and not (versions.current and versions.current.path == path):
            path = self._respelt(path)
        path, versions = self._resumed(path, versions)
        entry = self._merged(path, versions)
        if successor := late_successor(self.repo, path, versions):
            self.result.follow_ups.outdated.append(path)
            self.result.warnings.append(f"{path} was edited while {successor} superseded it; the edit is not in that.")
        if entry and (rival := self.entries.get(path)):
            if rival != entry and any(path in side.arrived for side in self.sides):
                self.result.follow_ups.joined = True
                self.result.warnings.append(f"A file was moved to {path} while another got that name; it holds both.")
            # Two files want one name. They have no common past, but are most likely about one thing.
            entry = self._merged(path, Versions(None, Version(path, rival), Version(path, entry)))
        if entry:
            self.entries[path] = entry
        for side, version in zip(self.sides, versions[1:], strict=True):
            side.ends_at.update({version.path: path} if version else {})

    def _resumed(self, path: str, versions: Versions) -> tuple[str, Versions]:
        """Handles two files that one side made into one: the second is merged into the result of the first."""
        for name, side, version in zip(("current", "other"), self.sides, versions[1:], strict=True):
            if version and (placed := side.ends_at.get(version.path)) and (entry := self.entries.get(placed)):
                self.entries[placed] = None
                return placed, versions._replace(**{name: Version(placed, entry)})
        return path, versions

    def _merged(self, path: str, versions: Versions) -> Entry | None:
        entry, kind = merge_file(self.repo, path, versions, self.favour)
        if appended := kind == "passage" and is_note(path) and self._rivals_were_appended(versions):
            entry, kind = merge_file(self.repo, path, versions, self.favour, appended)
        if kind:
            self.result.conflicts.append(PathConflict(path, kind, versions, appended))
        return entry

    def _rivals_were_appended(self, versions: Versions) -> bool:
        from gitmem.merge import merge
        from gitmem.treemerge.appends import rivals_were_appended

        return rivals_were_appended(self.repo, merge(*versions.texts(self.repo)), self.unshared)

    def _respelt(self, path: str) -> str:
        """The path in the current side's spelling, if they differ only by case. Many systems cannot hold both."""
        if not (twin := twin_of(path, lambda folder, name: self._spellings(folder)[fold(name)] or [name])):
            return path
        self.result.warnings.append(f"{path} is now {twin}: some systems cannot tell the two spellings apart.")
        return twin

    def _listing(self, folder: str) -> defaultdict[str, list[str]]:
        """The names in a folder that only the current side has made, by folded name."""
        names: defaultdict[str, list[str]] = defaultdict(list)
        for name in sorted({*self.current.tree.children(folder)} - {*self.base.children(folder)}):
            names[fold(name)].append(name)
        return names

    def _part_files_from_folders(self) -> None:
        """Where one side made a file and the other a folder, the file takes another name."""
        files = {path: entry for path, entry in self.entries.items() if entry}
        folders = {path[:at] for path in files for at, letter in enumerate(path) if letter == "/"}
        for path in sorted(folders & files.keys()):
            free = free_name(path, lambda name: name in folders or name in self.entries or self._is_named(name))
            self.entries[path], self.entries[free] = None, files[path]
            self.result.warnings.append(f"{path} is a file on one side and a folder on the other; the file is {free}.")
            self.result.conflicts = [
                each._replace(path=free) if each.path == path else each for each in self.result.conflicts
            ]

    def _is_named(self, path: str) -> bool:
        return bool(self.current.tree.entry(path) or self.current.tree.children(path))

    def _note_moves(self) -> None:
        found = self.result.follow_ups
        for mover, writer in (self.sides, self.sides[::-1]):
            for old, new in mover.moves.items():
                found.moves |= dict.fromkeys((old, new), mover.ends_at.get(new, new))
            written = set(writer.written_notes()) if mover.moves else set()
            while written:  # Of several notes that were joined into one, each round takes one.
                own, others = ({end: path for path, end in side.ends_at.items()} for side in (writer, mover))
                ends = {writer.ends_at.get(note.path, note.path): note for note in sorted(written)}
                written -= {*ends.values()}
                own |= {end: note.path for end, note in ends.items()}
                notes = {end: (note, mover.version_at(others.get(end))) for end, note in ends.items()}
                found.unaware.append(Unaware(notes, {end: own.get(end) for end in own | others if own.get(end) != end}))

    def _merge_records(self) -> None:
        """A record that either side resolved is gone; the others go where their notes went."""
        shared = records_in(self.base)
        resolved = shared.keys() - (self.current.records.keys() & self.other.records.keys())
        twice = shared.keys() - self.current.records.keys() - self.other.records.keys()
        for path in sorted({shared[name].path for name in twice}):
            if self.current.entry(path) != self.other.entry(path):
                self.result.warnings.append(f"Both sides resolved {path}, and what each changed is merged. Check it.")
        kept: dict[str, tuple[Record, str]] = {}
        for side in reversed(self.sides):
            kept |= {name: (each, side.ends_at.get(each.path, each.path)) for name, each in side.records.items()}
        for record in self.current.records.values():
            self.entries.update(dict.fromkeys(record.entries()))
        for name in kept.keys() - resolved:
            record, path = kept[name]
            self.entries.update(record.entries(path))


def free_name(path: str, is_taken: Callable[[str], bool]) -> str:
    """`plan-2.md` for `plan.md`, or the first such name that is free."""
    name, suffix = posixpath.splitext(path)
    return next(found for number in count(2) if not is_taken(found := f"{name}-{number}{suffix}"))


def late_successor(repo: Repository, path: str, versions: Versions) -> str | None:
    """The note that supersedes this one on one side, if the other side edited it."""
    if not is_note(path) or len({each.entry for each in versions if each and each.entry.is_file}) < len(versions):
        return None
    base, current, other = (Copies.of(text).superseded_by for text in versions.texts(repo))
    return (current or other)[0] if not base and bool(current) != bool(other) else None
