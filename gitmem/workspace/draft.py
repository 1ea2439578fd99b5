"""A commit in the making. Operations change a draft; nothing reaches the disk until it is published."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from gitmem.errors import Code, GitmemError, command
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.labels import Labels
from gitmem.policy.rules import Finding, judge
from gitmem.store.settings import Identity
from gitmem.store.snapshot import Snapshot, Tree
from gitmem.store.trailers import Trailer
from gitmem.values import Actor, Change, fold, is_note, slug, stem, without_suffix
from gitmem.workspace import paths, resolver
from gitmem.workspace.overlay import Overlay
from gitmem.workspace.view import Note, View

if TYPE_CHECKING:
    from gitmem.workspace.workspace import Workspace
    from gitmem.workspace.writing import Request


class Draft(View):
    """Reads as the vault would after the changes so far, so the steps of a batch see one another."""

    def __init__(self, workspace: "Workspace", base: Snapshot, committed: Tree, request: "Request") -> None:
        super().__init__(workspace, base, committed)
        self.files: Overlay = Overlay(self.repo, base)
        self.request = request
        self.actor: Actor = request.actor
        self.subject = ""
        self.trailers: list[Trailer] = []
        self.warnings: list[str] = []
        self.overrides: dict[Code, None] = {}
        self.moves: dict[str, str] = {}
        """Each moved file's old path, by its new one."""
        self.new_claims: list[tuple[str, str | None, str]] = []
        """(old note, its checksum, new note), for the trailers."""
        self.author: Identity | None = None
        """Whom to credit, if not the actor."""
        self.merged: list[str] = []
        """Further parents of the commit."""
        self.needs_commit = False
        """Whether to commit even if no file changes, because the trailers or the parents are the change."""
        self.modes: dict[str, int] = {}
        """The git mode of a file that does not keep its own."""
        self._unreviewed: dict[str, Change] = {}
        self._waived: set[tuple[str, Code]] = set()
        self._labels: dict[str, dict[str, set[str]]] = {}

    def target(self, identifier: str) -> Note:
        """The note that a write means. Unlike a read, it does not follow an old address."""
        path, old_address = resolver.find(self, identifier)
        if old_address:
            message = f"{old_address} has moved to {path}."
            raise GitmemError("not_found", message, f"Use the new address: {command('read', path)}", moved_to=path)
        return self.load(path)

    def new_note_path(self, given: str) -> str:
        """The path for a note that does not exist yet."""
        return self.vacant(paths.new_note_path(self.repo.root, given))

    def vacant(self, path: str) -> str:
        """The same path, if a new file may be put there."""
        if self.on_disk:
            self.workspace.disk.real_path(path)
        if self.files.exists(path) and not paths.twin_of(path, self.files.spellings):
            checksum = self.files.checksum(path, self.files.read(path) or b"")
            hint = f"Choose another name, or replace it: {command('write', path, '--expect', checksum[:12])}"
            raise GitmemError("exists", f"{path} already exists.", hint, path=path, checksum=checksum)
        if reason := paths.unportable(path):
            raise paths.refusal(path, reason, paths.portable(path))
        if twin := paths.twin_of(path, self.files.spellings):
            better = f"{without_suffix(twin)}-2{twin[len(without_suffix(twin)) :]}" if self.files.exists(twin) else twin
            raise paths.refusal(path, f"some systems cannot tell it from {twin}", better)
        if reason := self._in_the_way(path):
            raise GitmemError("invalid_path", f"{path} cannot be created: {reason}.", "Choose another path.")
        return path

    def put(self, path: str, data: bytes | None) -> None:
        """Set a file's bytes, or remove it."""
        before = self._unreviewed.get(path) or Change(path, self.files.read(path), None)
        self._unreviewed[path] = Change(path, before.old, data, before.moved_from)
        self.files.put(path, data)
        self._labels.pop(path, None)
        if data is None:
            self.moves.pop(path, None)
            self.new_claims = [claim for claim in self.new_claims if path not in (claim[0], claim[2])]

    def save(self, path: str, doc: Document) -> None:
        """Put an edited note, stamping it if the vault asks for that."""
        if doc.encode() == self.files.read(path):
            return
        if self.config.stamp and not doc.problem:
            doc = set_metadata(doc, {self.config.stamp: datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")})
        self.put(path, doc.encode())

    def move(self, source: str, target: str) -> None:
        """Rename a file. Check the target with `vacant` first."""
        data, origin = self.files.read(source), self.moves.get(source, source)
        self.new_claims = [
            (target if old == source else old, blob, target if new == source else new)
            for old, blob, new in self.new_claims
        ]
        self.put(source, None)
        self.put(target, data)
        self._unreviewed[target] = Change(target, self._unreviewed.pop(source).old, data, source)
        if origin != target and self.files.original(origin) is not None:
            self.moves[target] = origin

    def changes(self) -> list[Change]:
        """The net effect, in which a move is one change."""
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
        """Hold what has changed since the last review to the policy."""
        changes = [change for change in self._unreviewed.values() if change.moved_from or change.old != change.new]
        self.enforce(judge(changes, self.actor, self.config, proposing=self.request.proposal is not None))
        self._unreviewed.clear()
        self._waived.clear()

    def enforce(self, findings: Iterable[Finding]) -> None:
        """Refuse the write, unless a person forces it; that is then recorded."""
        for finding in findings:
            if (finding.path, finding.code) in self._waived:
                continue
            if not finding.blocks:
                self.warnings.append(finding.message)
            elif self.actor.force and not self.actor.agent:
                self.overrides[finding.code] = None
            else:
                raise finding.error()

    def named(self, name: str) -> dict[str, list[str]]:
        keys = {"id": fold(name), "title": fold(name), "stem": slug(name)}
        return {
            kind: [
                *(path for path in found if path not in self.files.changed),
                *(path for path in self._changed_notes() if keys[kind] in self._names_of(path)[kind]),
            ]
            for kind, found in super().named(name).items()
        }

    def paths(self) -> list[str]:
        return [*(path for path in super().paths() if path not in self.files.changed), *self._changed_notes()]

    def _changed_notes(self) -> list[str]:
        return [path for path, data in self.files.changed.items() if data is not None and is_note(path)]

    def _names_of(self, path: str) -> dict[str, set[str]]:
        if path not in self._labels:
            try:
                labels = Labels.of(self.load(path).doc, path)
            except GitmemError:
                labels = Labels.of(Document(""), path)
            titles = set(map(fold, (labels.title, *labels.aliases)))
            self._labels[path] = {
                "id": set(map(fold, labels.ids)),
                "title": titles,
                "stem": {slug(stem(path))},
            }
        return self._labels[path]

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
