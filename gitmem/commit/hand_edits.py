"""Commits what a person changed by hand, as it is: the staged version first, then the one on disk."""

import stat
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

from gitmem.commit.attachments import choose_attachments
from gitmem.commit.out_of_reach import out_of_reach
from gitmem.config import Config
from gitmem.draft.warnings import lost_text
from gitmem.errors import Code
from gitmem.hints import command
from gitmem.paths import length_warnings
from gitmem.policy.findings import Finding
from gitmem.policy.judge import Policy
from gitmem.policy.rules import too_large_to_push
from gitmem.store import filters, trailers
from gitmem.store.commits import write_commit
from gitmem.store.repository import blob_id
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Tree
from gitmem.store.sparse import SparseRules
from gitmem.store.trailers import Message, Trailer
from gitmem.store.trees import EXECUTABLE, FILE, Entry, build_tree
from gitmem.values import CONFIG_FILE, MAX_BATCH, Actor, Change, is_note, is_note_or_settings
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_MANY_DELETED = 10
_BLANK = b"\0 \t\r\n"  # A power cut can leave a file full of NULs.


@dataclass
class Captured:
    """The commits made of hand edits. They are stored, but the branch has not moved yet."""

    tip: str | None
    entries: dict[str, Entry | None] = field(default_factory=dict)
    """What each path that passed holds at `tip`, and on disk."""
    changed: list[str] = field(default_factory=list)
    refused: list[Finding] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass
class Capture:
    """Turns hand edits into commits. Use it with the vault and git's index locked."""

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
        """Stores commits of the hand edits to these paths. A file that breaks the policy is left out, and reported."""
        repo = self.workspace.repo
        head = Tree(repo, repo.tip())
        result = Captured(head.commit)
        self._sparse = SparseRules(repo)
        self._overrides: dict[str, None] = {}
        self._staged: dict[str, Entry | None] = {}
        findings = {path: out_of_reach(self.workspace, path) for path in sorted(paths)}
        result.refused += filter(None, findings.values())
        blobs = self._survey([path for path, finding in findings.items() if not finding], head, result)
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
            if committed and not staged and disk.matches_ignore_rule(path):
                data = None  # After `git rm --cached`, the file that stays is private.
            stored = self._stored(path, data, committed)
            entry = None if stored is None else Entry(blob_id(stored), self._mode(path, staged or committed))
            versions = [data] if entry != committed else []
            if between := staged is not None and staged.is_file and staged not in (committed, entry):
                versions.insert(0, filters.smudge(repo, path, staged.blob))
            if not versions:
                result.entries[path] = entry
                continue
            changes = _changes(path, versions, head, origins.get(path))
            if refused := [*too_large_to_push(path, stored)] or self._refusals(changes, head, Policy(config)):
                result.refused += refused
                continue
            result.entries[path] = entry
            if between:
                self._staged[path] = staged
            result.changed.append(path)
            result.warnings += _likely_accident(changes[-1], head) if committed else length_warnings(path)
            yield from [] if stored is None else [stored]
        deleted = [path for path in result.changed if is_note(path) and not (result.entries[path] or path in origins)]
        result.warnings += _many_deleted(deleted)

    def _renames(self, paths: list[str], head: Tree) -> dict[str, str]:
        """For exact renames, maps the old and new paths to the old path."""
        disk = self.workspace.disk
        gone = {head.blob(path): path for path in paths if head.exists(path) and not disk.exists(path)}
        origins = {}
        for path in paths if gone else ():
            data = None if head.exists(path) else disk.read(path)
            if data is not None and (source := gone.pop(disk.checksum(path, data), None)):
                origins[path] = origins[source] = source
        return origins

    def _refusals(self, changes: list[Change], head: Tree, policy: Policy) -> list[Finding]:
        found = [*policy.against_hand_edit(changes, self.actor, head.read), *self._replaces_unseen(changes[-1])]
        blocking = [finding for finding in found if finding.code not in self.waived]
        if self.actor.overrides_rules and all(finding.code != "too_large" for finding in blocking):
            self._overrides.update(dict.fromkeys(finding.code for finding in blocking))
            return []
        return blocking[:1]

    def _replaces_unseen(self, change: Change) -> Iterator[Finding]:
        """Someone who makes a file outside a sparse checkout may not know that the team has one of that name."""
        path, old, new = change.path, change.old, change.new
        if old and new and not self._sparse.include(path) and _prose(old).isdisjoint(_prose(new)):
            message = f"{path} exists outside this sparse checkout, and this file would replace all its text."
            hint = "Rename your file; or, to replace the other: " + command("commit", path, "--force")
            yield Finding("exists", path, message, hint)

    def _stored(self, path: str, data: bytes | None, committed: Entry | None) -> bytes | None:
        if data is None or (committed and committed.blob == blob_id(data)):
            return data
        previous = committed.blob if committed and committed.is_file else None
        return filters.clean(self.workspace.repo, path, data, previous)

    def _mode(self, path: str, known: Entry | None) -> int:
        if (mode := self.workspace.disk.mode(path)) and self.workspace.repo.settings.is_on("core.filemode", True):
            return EXECUTABLE if mode & stat.S_IXUSR else FILE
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


def _changes(path: str, versions: list[bytes | None], head: Tree, origin: str | None) -> list[Change]:
    """Each version against the committed one. Both ends of a rename count as a move, and not as a deletion."""
    old = head.read(origin or path)
    return [Change(path, old, (version or old) if origin else version, origin) for version in versions]


def _prose(data: bytes) -> set[bytes]:
    """A file's lines, less the blank ones and rules that any two notes have in common."""
    return {line for line in data.splitlines() if line.strip(b"- \t")}


def _likely_accident(change: Change, head: Tree) -> Iterator[str]:
    """Warns of a note that lost its text. It is still committed, though often a program failed to save it."""
    path, old, new = change.path, change.old, change.new
    if is_note(path) and old and new is not None:
        is_emptied = old.strip(_BLANK) and not new.strip(_BLANK)
        if loss := "has been emptied" if is_emptied else lost_text(old, new):
            yield f"{path} {loss}. If nobody meant that: " + command("restore", path, "--at", (head.commit or "")[:12])


def _many_deleted(notes: list[str]) -> Iterator[str]:
    """Warns of many deleted notes, as when a folder is dragged away or a sync service empties it."""
    if len(notes) >= _MANY_DELETED:
        hint = "If nobody meant that, `" + command("list", "--deleted") + "` names them, and this brings one back: "
        yield f"{len(notes):,} notes were deleted by hand. " + hint + command("restore", notes[0])


def commit_trailers(op: str, paths: list[str], agent: str | None, overrides: Iterable[str]) -> list[Trailer]:
    """The trailers that every gitmem commit has. The paths are left out if there are more than a batch may hold."""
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
        if is_note_or_settings(path) and not stat.S_ISLNK(workspace.disk.mode(path))
    ]


def with_attachments(workspace: Workspace, paths: list[str] | None = None) -> list[str]:
    """Some hand edits and the attachments that those notes link to; by default all, and those of any note."""
    status = workspace.disk.uncommitted()
    chosen = hand_edits(workspace, status) if paths is None else paths
    others = sorted(path for path in status.keys() - set(chosen) if not is_note(path))
    taken, warnings = choose_attachments(View.now(workspace), others, paths)
    workspace.notices += warnings
    return [*chosen, *taken]


def left_out(refused: Iterable[Finding]) -> list[str]:
    """A warning for each hand edit that was not committed."""
    return [f"{found.path} stays uncommitted. {found.message} " + found.hint for found in refused]
