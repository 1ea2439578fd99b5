"""Reverts commits in a draft, newest first. Later changes are kept, or else the conflict is reported."""

from gitmem.draft import supersede
from gitmem.draft.draft import Draft
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.effects import Effect, PathChange
from gitmem.history.patch import patch
from gitmem.index.trails import Fate, Trails
from gitmem.markdown.supersession import Copies
from gitmem.policy.rules import is_immutable
from gitmem.refactor.follow import Tracer
from gitmem.refactor.move import Skipped, relocate
from gitmem.store.snapshot import Tree
from gitmem.treemerge.conflicts import is_record
from gitmem.values import Change, conflict_folder, is_note
from gitmem.wording import first_few


class Reversal:
    """Reverts one commit. All the reversals in one draft share a `tracer`."""

    def __init__(self, draft: Draft, tracer: Tracer, effect: Effect, *, skip_immutable: bool) -> None:
        self._draft = draft
        self._tracer = tracer
        self._effect = effect
        self._skip_immutable = skip_immutable
        self._rank = Trails(draft.history).rank(effect.commit.id) or 0
        self._fates = {step: self._fate(step) for step in effect.steps}
        self._before = {step.old: fate for step, fate in self._fates.items() if step.old}
        self._after = {step.new: fate for step, fate in self._fates.items() if step.new}
        self.skipped: list[Skipped] = []

    def run(self) -> bool:
        """Reverts the commit in the draft. Returns False if all its files had to be skipped."""
        steps = [step for step in self._effect.steps if not self._is_skipped(step)]
        if self._effect.steps and not steps:
            return False
        if self._effect.commit.op == "move":  # What has been deleted since has no place or link to put back.
            steps = [step for step in steps if self._where(step)]
        # Decided before anything moves, since that rewrites links.
        untouched = {step for step in steps if step.new and self._is_untouched(step)}
        claims = self._ending_claims()
        created = [step for step in steps if not step.old]
        doomed = [path for step in created if (path := self._doomed(step, step in untouched))]
        for path in doomed:
            self._draft.put(path, None)
        self._move_back([step for step in steps if step.old and step.new and step.old != step.new])
        returned = [step for step in steps if not step.new and self._bring_back(step)]
        for step in steps:
            if step.old and (step.new or step in returned):
                self._revert_text(step, is_untouched=step in untouched or not step.new)
        for step in created:
            self._tracer.place(self._fates[step], None)
        self._revert_claims(claims)
        if self._effect.others:
            self._draft.warnings.append(f"Symlinks and submodules are left to git: {first_few(self._effect.others)}.")
        return True

    def _fate(self, step: PathChange) -> Fate:
        if step.new:
            return self._tracer.fate(step.new, self._rank)
        path = step.old or ""
        if self._effect.after.exists(path):  # Another file took its place in the same commit.
            return Fate(path, self._effect.commit.id)
        fate = self._tracer.fate(path, self._rank - 1)
        return fate if fate.deleted_in or self._draft.committed.exists(fate.path) else self._lost(path)

    def _lost(self, path: str) -> Fate:
        """The fate of a file that was deleted by one of the commits that a merge brought in."""
        last = self._draft.history.last_change(path)
        return Fate(path, last.commit if last and not last.new else self._effect.commit.id)

    def _where(self, step: PathChange) -> str | None:
        return self._tracer.where(self._fates[step])

    def _is_skipped(self, step: PathChange) -> bool:
        path = self._where(step) if self._skip_immutable and step.new else None
        if path is None or not is_note(path) or not is_immutable(self._draft.files.read(path)):
            return False
        if step.old and self._effect.before.blob(step.old) == self._effect.after.blob(step.new or ""):
            return False  # Moving it back changes none of its bytes.
        self.skipped.append(Skipped(path, "immutable"))
        return True

    def _is_untouched(self, step: PathChange) -> bool:
        """Whether nothing has changed the file since, except moves and the links that they rewrote."""
        if (path := self._where(step)) is None:
            return False
        current, name = self._draft.files.read(path), step.new or ""
        if self._draft.files.checksum(path, current or b"") == self._effect.after.blob(name):
            return True
        return current in (self._effect.after.read(name), self._version(self._effect.after, name, path))

    def _version(self, tree: Tree, name: str, path: str) -> bytes:
        """A file of the commit or of its parent, with its links as they would be today."""
        known = self._before if tree is self._effect.before else self._after
        return self._tracer.carried(tree.read(name) or b"", name, path, tree, self._rank, known)

    def _doomed(self, step: PathChange, is_untouched: bool) -> str | None:
        path = self._where(step)
        if path and not is_untouched:
            made, now = self._effect.after.read(step.new or ""), self._draft.files.read(path)
            hint = "Undo the later changes first, or delete it with them: " + command("delete", path)
            raise self._conflict(path, "it created the file, which has been edited since", hint, made, now)
        return path

    def _move_back(self, steps: list[PathChange]) -> None:
        moves = {step.new or "": step.old or "" for step in steps if self._where(step) == step.new}
        for step in steps:
            if (path := self._where(step)) is None:
                raise self._deleted_since(step)
            if path not in (step.old, step.new):
                hint = "To move it back all the same: " + command("move", path, step.old or "")
                raise self._conflict(path, f"{step.new} has been moved again since", hint)
        for target in moves.values():
            if self._draft.files.exists(target) and target not in moves:
                raise self._taken(target)
        self._tracer.note_moves(moves.items())
        if moves:  # A note that is as the commit left it gets its earlier bytes, whatever their links say.
            after, files = self._effect.after, self._draft.files
            relocate(self._draft, moves, spared=lambda path: files.read(path) == after.read(path))
        for step in steps:
            self._tracer.place(self._fates[step], step.old)

    def _bring_back(self, step: PathChange) -> bool:
        if self._where(step):
            return False
        path = self._home(step.old or "")
        if self._draft.files.exists(path):
            raise self._taken(path)
        self._draft.put(self._draft.vacant(path, portable=False), self._effect.before.read(step.old or ""))
        self._tracer.place(self._fates[step], path)
        return True

    def _home(self, path: str) -> str:
        """Where a deleted file returns. A conflict record joins its note, which may have moved since."""
        if not is_record(path):
            return path
        note, _, name = path.removeprefix(conflict_folder("")).rpartition("/")
        fate = self._before.get(note) or self._tracer.fate(note, self._rank)
        return f"{conflict_folder(self._tracer.where(fate) or fate.path)}/{name}"

    def _revert_text(self, step: PathChange, *, is_untouched: bool) -> None:
        if (path := self._where(step)) is None:
            raise self._deleted_since(step)
        data = earlier = self._version(self._effect.before, step.old or "", path)
        if not is_untouched:
            data = self._merged(path, self._version(self._effect.after, step.new or "", path), data)
        if data != self._draft.files.read(path):
            self._draft.put(path, data)
        if data == earlier:
            self._draft.mark_restored(path)
        was, became = self._effect.before.entry(step.old or ""), self._effect.after.entry(step.new or "")
        if was and (became is None or became.mode != was.mode):
            self._draft.modes[path] = was.mode

    def _merged(self, path: str, made: bytes, earlier: bytes) -> bytes:
        from gitmem.merge import merge

        current = self._draft.files.read(path) or b""
        merged = merge(made, current, earlier)
        if merged.clean:
            return merged.render()
        if self._effect.commit.op == "move":
            return current  # It changed only links, and those lead back by now.
        hint = "Undo the later change first, or edit the note. To see who made it: " + command("blame", path)
        error = self._conflict(path, "the same place has been changed since", hint, made, current)
        error.details["conflicts"] = [{"current": found.ours, "other": found.theirs} for found in merged.conflicts]
        raise error

    def _note(self, name: str) -> str | None:
        """The present path of the note that had this name after the commit, or that the commit deleted."""
        deleted = self._before[name] if PathChange(name, None) in self._fates else None
        return self._tracer.where(deleted or self._after.get(name) or self._tracer.fate(name, self._rank))

    def _ending_claims(self) -> list[tuple[str, str]]:
        """Ends the claims that the commit made, and those of the notes that it created.

        Frontmatter is updated later.
        """
        claims, created = self._draft.claims, [self._where(step) for step in self._effect.steps if not step.old]
        skipped = {found.path for found in self.skipped}
        pairs = [(self._note(old), self._note(new)) for old, new in self._effect.made]
        ending = [(old, new) for old, new in pairs if old and new and new in claims.successors(old)]
        for path in created:
            if path and path not in skipped and is_note(path):
                ending += ((claim.old, claim.new) for claim in claims.around(path))
        return list(dict.fromkeys(ending))

    def _revert_claims(self, ending: list[tuple[str, str]]) -> None:
        draft = self._draft
        moved = {step.new: step.old for step in self._effect.steps if step.old and step.new}
        for pair in ending:
            self._end(*(moved.get(path) or path for path in pair))
        for names in self._effect.ended:
            old, new = map(self._note, names)
            if old is None or new is None:
                supersede.drop_copies(draft, old or names[0], new or names[1])
                draft.warnings.append(f"{names[1]} does not supersede {names[0]} again, as one of them is gone.")
            elif reason := supersede.obstacle(draft, old, new):
                raise self._conflict(old, f"{new} cannot supersede it again, as {reason}", command("chain", old))
            else:
                if draft.files.original(old) is not None:
                    supersede.require_linkable(draft, old, new)
                supersede.record(draft, old, new)

    def _end(self, old: str, new: str) -> None:
        """Ends a claim. Reverting the text has usually removed it from the frontmatter, which is then left alone."""
        supersede.end(self._draft, old, new)
        if any((old, new) in Copies.of(self._draft.files.read(path)).pairs(path) for path in (old, new)):
            supersede.drop_copies(self._draft, old, new)

    def _deleted_since(self, step: PathChange) -> GitmemError:
        path = self._fates[step].path
        return self._conflict(path, "it has been deleted since", "Bring it back first: " + command("restore", path))

    def _taken(self, path: str) -> GitmemError:
        hint = "Move that one away first: " + command("move", path, "NEW")
        return self._conflict(path, "another file has taken that path since", hint)

    def _conflict(
        self, path: str, reason: str, hint: str, then: bytes | None = None, now: bytes | None = None
    ) -> GitmemError:
        commit = self._effect.commit
        return GitmemError(
            "conflict",
            f"Commit {commit.id[:12]} ({commit.message.subject}) cannot be undone in {path}: {reason}.",
            hint,
            path=path,
            commit=commit.id,
            diff=patch([Change(path, then, now)]) if then != now else "",
        )
