"""Commits what a person changed by hand, as it is: the staged version first, then the one on disk."""

import stat
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field, replace

from gitmem.config import Config
from gitmem.errors import Code
from gitmem.policy.findings import Finding
from gitmem.policy.judge import Policy
from gitmem.store import filters, trailers
from gitmem.store.commits import write_commit
from gitmem.store.repository import blob_id
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.store.trailers import Message, Trailer
from gitmem.store.trees import EXECUTABLE, FILE, Entry, build_tree
from gitmem.values import CONFIG_FILE, MAX_BATCH, Actor, Change, is_note
from gitmem.workspace.workspace import Workspace

_SETTINGS = (CONFIG_FILE, ".gitattributes", ".gitignore")


@dataclass
class Captured:
    """Commits that are stored but not published."""

    tip: str | None
    entries: dict[str, Entry | None] = field(default_factory=dict)
    """What each path that passed holds at `tip`, and on disk."""
    changed: list[str] = field(default_factory=list)
    refused: list[Finding] = field(default_factory=list)


@dataclass
class Capture:
    """Use with the vault and git's index locked."""

    workspace: Workspace
    actor: Actor
    op: str = "capture"
    subject: str = ""
    reason: str = ""
    trailers: list[Trailer] = field(default_factory=list)
    waived: Collection[Code] = ()
    is_actors: bool = True
    """False where an agent commits edits that it does not claim: its rules apply, but the person has the credit."""

    def run(self, paths: Iterable[str], *, store: bool = True) -> Captured:
        """A file that breaks the policy is left out, and reported."""
        repo = self.workspace.repo
        head = Tree(repo, repo.tip())
        result = Captured(head.commit)
        self._overrides: dict[str, None] = {}
        self._staged: dict[str, Entry | None] = {}
        blobs = self._survey(sorted(paths), head, result)
        if not store:
            list(blobs)
            return result
        repo.write_blobs(blobs)
        for entries in (self._staged, result.entries):
            result.tip = self._commit(Tree(repo, result.tip), entries)
        return result

    def _survey(self, paths: list[str], head: Tree, result: Captured) -> Iterator[bytes]:
        """Judge each path, fill in the result, and yield the blobs that must be stored."""
        repo, disk = self.workspace.repo, self.workspace.disk
        # An agent that can edit files could have loosened the rules on disk.
        config = Config.parse(head.read(CONFIG_FILE)) if self.actor.agent else self.workspace.config
        origins = self._renames(paths, head)
        for number, path in enumerate(paths):
            self.workspace.progress("Committing notes", number + 1, len(paths))
            committed, staged, data = head.entry(path), self.workspace.staging.entry(path), disk.read(path)
            stored = self._stored(path, data, committed)
            entry = None if stored is None else Entry(blob_id(stored), self._mode(path, staged or committed))
            versions = [data] if entry != committed else []
            if between := staged is not None and staged.is_file and staged not in (committed, entry):
                versions.insert(0, filters.smudge(repo, path, staged.blob))
            if refused := self._refusals(path, versions, head, origins, Policy(config)):
                result.refused += refused
                continue
            result.entries[path] = entry
            if between:
                self._staged[path] = staged
            if versions:
                result.changed.append(path)
                yield from [] if stored is None else [stored]

    def _renames(self, paths: list[str], head: Tree) -> dict[str, str]:
        """Both ends of each move that changed no byte, each to the old path. Those are no deletions."""
        disk = self.workspace.disk
        gone = {head.blob(path): path for path in paths if head.exists(path) and not disk.exists(path)}
        origins = {}
        for path in paths if gone else ():
            data = None if head.exists(path) else disk.read(path)
            if data is not None and (source := gone.pop(disk.checksum(path, data), None)):
                origins[path] = origins[source] = source
        return origins

    def _refusals(
        self, path: str, versions: list[bytes | None], head: Tree, origins: dict[str, str], policy: Policy
    ) -> list[Finding]:
        if not versions:
            return []
        old = head.read(origins.get(path, path))
        changes = [Change(path, old, version) for version in versions]
        if path in origins:
            changes = [replace(change, new=change.new or old, moved_from=origins[path]) for change in changes]
        found = policy.against_hand_edit(changes, self.actor, head.read)
        blocking = [finding for finding in found if finding.code not in self.waived]
        if self.actor.overrides_rules and all(finding.code != "too_large" for finding in blocking):
            self._overrides.update(dict.fromkeys(finding.code for finding in blocking))
            return []
        return blocking[:1]

    def _stored(self, path: str, data: bytes | None, committed: Entry | None) -> bytes | None:
        if data is None or (committed and committed.blob == blob_id(data)):
            return data
        previous = committed.blob if committed and committed.is_file else None
        return filters.clean(self.workspace.repo, path, data, previous)

    def _mode(self, path: str, known: Entry | None) -> int:
        if self.workspace.repo.settings.is_on("core.filemode", default=True):
            return EXECUTABLE if self.workspace.disk.mode(path) & stat.S_IXUSR else FILE
        return known.mode if known and known.is_file else FILE

    def _commit(self, parent: Tree, entries: dict[str, Entry | None]) -> str | None:
        changed = {path: entry for path, entry in entries.items() if parent.entry(path) != entry}
        if not changed:
            return parent.commit
        repo, agent = self.workspace.repo, self.actor.agent if self.is_actors else None
        what = next(iter(changed)) if len(changed) == 1 else f"{len(changed)} files"
        block = [
            *commit_trailers(self.op, list(changed), agent, self._overrides),
            *self.trailers,
        ]
        message = Message(self.subject or f"Capture hand edits to {what}", self.reason, tuple(block))
        parents = [parent.commit] if parent.commit else []
        author = Identity.of_agent(agent) if agent else None
        return write_commit(repo, build_tree(repo, parent.id, changed), parents, message, author)


def commit_trailers(op: str, paths: list[str], agent: str | None, overrides: Iterable[str]) -> list[Trailer]:
    """What every commit of gitmem's says. Past the size of a batch, the paths are left to the diff."""
    return [
        (trailers.OP, op),
        *((trailers.NOTE, path) for path in (paths if len(paths) <= MAX_BATCH else [])),
        *([(trailers.AGENT, agent)] if agent else []),
        *((trailers.OVERRIDE, rule) for rule in overrides),
    ]


def hand_edits(workspace: Workspace, status: Iterable[str] | None = None) -> list[str]:
    """The uncommitted files that are gitmem's to commit: notes and the vault's settings."""
    return [
        path
        for path in (workspace.disk.uncommitted() if status is None else status)
        if (is_note(path) or path in _SETTINGS) and not stat.S_ISLNK(workspace.disk.mode(path))
    ]


def left_out(refused: Iterable[Finding]) -> list[str]:
    """A warning for each hand edit that was not committed."""
    return [f"{found.path} stays uncommitted. {found.message} " + found.hint for found in refused]
