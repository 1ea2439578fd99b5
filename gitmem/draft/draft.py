"""A commit in the making. Operations change a draft; nothing reaches the disk until it is published."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from functools import cached_property

from gitmem import paths
from gitmem.code.cited import CitedCode
from gitmem.config import Config
from gitmem.draft.names import DraftNames
from gitmem.draft.request import Request
from gitmem.errors import Code, GitmemError
from gitmem.hints import command
from gitmem.history.claims import replay
from gitmem.history.supersession import DraftClaims
from gitmem.index.names import notes_called
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.policy.findings import Finding, refusal
from gitmem.policy.judge import Policy
from gitmem.policy.rules import locked, with_rules_of
from gitmem.store import trailers
from gitmem.store.overlay import Overlay
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Snapshot, Tree
from gitmem.store.trailers import Trailer
from gitmem.values import CONFIG_FILE, MAX_NOTE_BYTES, Actor, Change, fold, is_note, without_suffix
from gitmem.workspace import lookup
from gitmem.workspace.view import Note, View
from gitmem.workspace.workspace import Workspace


class Draft(View):
    """The vault with changes that are not committed yet.

    Reads see those changes, so a batch's steps see one another.
    """

    def __init__(self, workspace: Workspace, base: Snapshot, committed: Tree, request: Request) -> None:
        super().__init__(workspace, base, committed)
        self.files: Overlay = Overlay(self.repo, base)
        self.request = request
        self.actor: Actor = request.actor
        if self.actor.agent:  # It may have edited the file on disk, so the committed rules bind it too.
            head = Tree(self.repo, self.repo.tip())
            self.config = with_rules_of(self.config, Config.parse(head.read(CONFIG_FILE)))
        self.policy = Policy(self.config, proposing=request.proposal is not None)
        self.subject = ""
        self.trailers: list[Trailer] = []
        self.warnings: list[str] = []
        self.overrides: dict[str, None] = {}
        self.moves: dict[str, str] = {}
        """Each moved file's old path, by its new one."""
        self.restored: set[str] = set()
        """The notes that need no concept, since their text comes from history."""
        self.author: Identity | None = None
        """Whom to credit, if not the actor."""
        self.merged: list[str] = []
        """Further parents of the commit."""
        self.needs_commit = False
        """Whether to commit even if no file changes, because the trailers or the parents are the change."""
        self.modes: dict[str, int] = {}
        """The git mode of a file that does not keep its own."""
        self.hand_edits: list[str] | None = None
        """Files to commit as they are on disk. A draft that has these changes nothing itself."""
        self._unreviewed: dict[str, Change] = {}
        self._waived: set[tuple[str, str]] = set()
        self.names = DraftNames(self, self.files)

    @cached_property
    def claims(self) -> DraftClaims:
        return DraftClaims(replay(self.history.events()), self.committed, self.files)

    @cached_property
    def code(self) -> CitedCode:
        return CitedCode(self)

    @property
    def new_claims(self) -> list[tuple[str, str | None, str]]:
        """The supersessions made in this draft, each as the old note, its checksum and the new note."""
        made = self.claims.made if "claims" in self.__dict__ else {}
        return [(claim.old, blob, claim.new) for claim, blob in made.items()]

    def target(self, identifier: str) -> Note:
        """Finds and loads the note to write to. Unlike a read, it refuses a moved note's old address."""
        return self.load(self.target_path(identifier))

    def target_path(self, identifier: str) -> str:
        """As `target`, for a write that need not be able to read the note."""
        path, old_address = lookup.find(self, identifier)
        if old_address:
            message = f"{old_address} has moved to {path}."
            raise GitmemError("not_found", message, "Use the new address: " + command("read", path), moved_to=path)
        return path

    def new_note_path(self, given: str) -> str:
        """The path for a note that does not exist yet."""
        return self.vacant(paths.new_note_path(self.repo.root, given))

    def vacant(self, path: str, *, portable: bool = True) -> str:
        """Returns the path if a new file may be put there, and raises if not.

        With `portable` false, any legal name will do.
        """
        if self.on_disk:
            self.workspace.disk.real_path(path)
        if self.files.exists(path) and not paths.twin_of(path, self.files.spellings):
            checksum = self.files.checksum(path, self.files.read(path) or b"")
            hint = "Choose another name, or replace it: " + command("write", path, "--expect", checksum[:12])
            raise GitmemError("exists", f"{path} already exists.", hint, path=path, checksum=checksum)
        if portable and (reason := paths.unportable(path)):
            raise paths.refusal(path, reason, paths.portable(path))
        if twin := paths.twin_of(path, self.files.spellings):
            better = f"{without_suffix(twin)}-2{twin[len(without_suffix(twin)) :]}" if self.files.exists(twin) else twin
            raise paths.refusal(path, f"some systems cannot tell it from {twin}", better)
        if reason := self._in_the_way(path):
            raise GitmemError("invalid_path", f"{path} cannot be created: {reason}.", "Choose another path.")
        return path

    def put(self, path: str, data: bytes | None) -> None:
        """Sets a file's bytes. None removes the file."""
        if not self.repo.place.holds(path):
            message = f"{path} is no note or attachment, and beside code gitmem changes nothing else."
            raise GitmemError("invalid_path", message, "Change it with git.", path=path)
        before = self._unreviewed.get(path) or Change(path, self.files.read(path), None)
        self._unreviewed[path] = Change(path, before.old, data, before.moved_from)
        self.files.put(path, data)
        self.names.touch(path)
        if data is None:
            self.moves.pop(path, None)

    def save(self, path: str, doc: Document) -> None:
        """Put an edited note, stamping it if the vault asks for that."""
        if doc.encode() == self.files.read(path):
            return
        if self.config.stamp and not doc.problem:
            doc = set_metadata(doc, {self.config.stamp: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")})
        self.put(path, doc.encode())

    def mark_restored(self, path: str) -> None:
        """Exempts a note that is restored from history from the rules on concepts, which are for new content."""
        if self.config.require_concepts and is_note(path):
            self.restored.add(path)
            self.waive(path, "no_concept", "orphaned")

    def move(self, source: str, target: str) -> None:
        """Rename a file and no more: links to it stay as they are."""
        self.move_all({source: target})

    def move_all(self, targets: Mapping[str, str]) -> None:
        """Rename files all at once, so that one may take another's place, or change only its case."""
        lifted = []
        for source, target in targets.items():
            data, origin = self.files.read(source), self.moves.get(source, source)
            if is_note(source) and len(data or b"") > MAX_NOTE_BYTES:  # Only its start has been read.
                hint = "Split it into smaller notes, or move it with `git mv`."
                raise GitmemError("too_large", f"{source} is larger than 16 MiB.", hint, path=source)
            is_refill = source in self.files.changed and source not in self.moves and source in self.moves.values()
            is_new = is_refill or self.files.original(origin) is None
            self.put(source, None)
            lifted.append((Change(target, self._unreviewed.pop(source).old, data, source), None if is_new else origin))
        for change, came_from in lifted:
            if deleted := self._unreviewed.get(change.path):
                self._judge([deleted])  # Now, since the move takes its place on the list.
            self.put(self.vacant(change.path, portable=False), change.new)
            self._unreviewed[change.path] = change
            if came_from and came_from != change.path:
                self._require_distinct(came_from, change.path)
                self.moves[change.path] = came_from
        self.modes.update({new: self.modes.pop(old) for old, new in targets.items() if old in self.modes})
        restored = [old for old in targets if old in self.restored]
        self.restored.difference_update(restored)
        for old in restored:
            self.mark_restored(targets[old])
        if self.claims.move(targets):
            self.trailers = [
                (key, targets.get(value, value) if key == trailers.REINSTATES else value)
                for key, value in self.trailers
            ]

    def capture(self, paths: list[str]) -> None:
        """Commit these hand edits. Each is judged on its own, and one that breaks a rule stays uncommitted."""
        self.hand_edits = paths

    def changed_paths(self) -> list[str]:
        return [path for path, data in self.files.changed.items() if data != self.files.original(path)]

    def changes(self) -> list[Change]:
        """The draft's net changes. A move is one change."""
        sources = {source for source in self.moves.values() if not self.files.exists(source)}
        found = (
            Change(path, self.files.original(self.moves.get(path, path)), data, self.moves.get(path))
            for path, data in self.files.changed.items()
            if path not in sources
        )
        return [change for change in found if change.moved_from or change.old != change.new]

    def waive(self, path: str, *rules: Code) -> None:
        """Exempt a file from rules until the next review."""
        self._waived.update((path, rule) for rule in rules)

    def review(self) -> None:
        """Checks the changes since the last review against the policy, and raises if they are refused."""
        self._judge(self._unreviewed.values())
        self._unreviewed.clear()
        self._waived.clear()

    def enforce(self, findings: Iterable[Finding]) -> None:
        """Raises for findings that block the write, and keeps the others as warnings.

        A person's `--force` is recorded.
        """
        refused = []
        for finding in findings:
            if (finding.path, finding.code) in self._waived:
                continue
            if not finding.blocks:
                self.warnings.append(finding.message)
            elif self.actor.overrides_rules:
                self.overrides[finding.code] = None
            else:
                refused.append(finding)
        if refused:
            raise refusal(refused, self.actor)

    def named(self, name: str) -> dict[str, list[str]]:
        return notes_called(name, self.names.named(name))

    def spellings(self, folder: str, name: str) -> list[str]:
        return self.files.spellings(folder, name)

    def paths(self) -> list[str]:
        changed = self.files.changed
        added = (path for path, data in changed.items() if data is not None and is_note(path))
        return [*(path for path in super().paths() if path not in changed), *added]

    def _judge(self, changes: Iterable[Change]) -> None:
        real = [change for change in changes if change.moved_from or change.old != change.new]
        self.enforce(self.policy.against_changes(real, self.actor))
        for change in real if self.actor.agent else ():
            # An uncommitted edit, or deletion, that takes the label away does not unlock a note.
            if is_note(change.source) and (committed := self.committed.read(change.source)) != change.old:
                self.enforce(locked(change.source, committed, self.actor))

    def _require_distinct(self, source: str, target: str) -> None:
        """Refuses a move between two names that this file system treats as one, which would be taken for a deletion."""
        if fold(source) == fold(target) and self.files.original(target) is not None:
            message = f"This file system cannot tell {source} from {target}."
            raise GitmemError("invalid_path", message, "Move it to some other name first, and from there to this one.")

    def _in_the_way(self, path: str) -> str | None:
        folder, _, name = path.rpartition("/")
        if self.files.spellings(folder, name):
            return "a folder or a symlink has that name"
        while folder:
            if self.files.exists(folder):
                return f"{folder} is a file"
            folder = folder.rpartition("/")[0]
        if self.on_disk and (obstacle := self.workspace.disk.obstacle(path)):
            return f"{obstacle} is a symlink or another repository"
        return "git is set to ignore it" if self.workspace.disk.is_ignored(path) else None
