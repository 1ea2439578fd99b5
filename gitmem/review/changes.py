"""What a review lists: each changed note, with what changed in it and who changed it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from gitmem.config import Config, changed_settings
from gitmem.errors import GitmemError
from gitmem.policy.rules import is_protected
from gitmem.review.follow import Step
from gitmem.review.versions import NoteVersion
from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Tree
from gitmem.values import CONFIG_FILE, Change, Progress, is_note

Kind = Literal["added", "edited", "moved", "superseded", "deleted"]


@dataclass
class NetChange:
    """What became of one file, in sum. `old` and `new` are blob ids."""

    old_path: str
    old: str | None
    path: str
    new: str | None
    steps: Sequence[Step] = ()
    """The changes under review that led there."""
    commits: list[str] = field(default_factory=list)
    superseded_by: str | None = None

    def __post_init__(self) -> None:
        # A file that was moved on its way in or out is known by the one name that it has at either end.
        self.old_path, self.path = self.old_path if self.old else self.path, self.path if self.new else self.old_path

    @property
    def is_empty(self) -> bool:
        return self.old == self.new and (self.old_path == self.path or not self.new) and not self.superseded_by

    @property
    def kind(self) -> Kind:
        if not (self.old and self.new):
            return "added" if self.new else "deleted"
        return "superseded" if self.superseded_by else "edited" if self.old_path == self.path else "moved"

    def texts(self, repo: Repository) -> Change:
        moved_from = self.old_path if self.old_path != self.path else None
        return Change(self.path, _read(repo, self.old_path, self.old), _read(repo, self.path, self.new), moved_from)


@dataclass(frozen=True)
class Reviewed:
    """The commits under review, in sum."""

    before: Tree
    """The vault whose rules were in force when they began."""
    after: Tree
    files: list[NetChange]
    credits: dict[str, tuple[str, str | None]]
    """Each commit's author and agent."""
    is_cut: bool = False
    """Whether a shallow clone lacks some of them."""

    @property
    def notes(self) -> list[NetChange]:
        return [each for each in self.files if is_note(each.path)]


@dataclass(frozen=True, kw_only=True)
class ChangedNote:
    """One note in a review: how it changed, who changed it, and whether it is guarded."""

    path: str
    change: Kind
    sections: list[str]
    """The selectors of those that were added, changed or removed."""
    labels: list[str]
    """The frontmatter keys that changed."""
    authors: list[str]
    """As in `log`: an agent's commit has the agent as its author."""
    agents: list[str]
    mandatory: bool
    protected: bool
    locked: bool
    """Each of the three is true if it held before or holds after."""
    moved_from: str | None
    superseded_by: str | None
    commits: list[str]

    @property
    def rules(self) -> list[str]:
        """Why it deserves a closer look."""
        marks = {"mandatory": self.mandatory, "protected": self.protected, "locked": self.locked}
        return [name for name, holds in marks.items() if holds]


def describe_notes(reviewed: Reviewed, progress: Progress) -> list[ChangedNote]:
    """Describes each changed note. Those that touch a rule come first."""
    configs, notes = [*_configs([reviewed.before, reviewed.after])], reviewed.notes
    found = []
    for number, net in enumerate(notes, 1):
        found.append(_described(reviewed, net, configs))
        progress("Comparing notes", number, len(notes))
    return sorted(found, key=lambda note: (not note.rules, note.path))


def settings_changed(reviewed: Reviewed) -> list[str]:
    changes = (each.texts(reviewed.after.repo) for each in reviewed.files if each.path == CONFIG_FILE)
    return [name for change in changes for name in changed_settings(change.old, change.new)]


def _described(reviewed: Reviewed, net: NetChange, configs: list[Config]) -> ChangedNote:
    repo = reviewed.after.repo
    change = net.texts(repo)
    old, new = NoteVersion(change.old), NoteVersion(change.new)
    sections, labels = new.sections_unlike(old), new.labels_unlike(old)
    if net.old and net.new and not _explains(net):
        sections, labels = _of_steps(repo, net.steps, sections, labels)
    credits = [reviewed.credits[commit] for commit in net.commits]
    return ChangedNote(
        path=net.path,
        change=net.kind,
        sections=sections,
        labels=labels,
        authors=list(dict.fromkeys(author for author, _ in credits)),
        agents=list(dict.fromkeys(agent for _, agent in credits if agent)),
        mandatory=old.is_mandatory or new.is_mandatory,
        protected=any(is_protected(path, config) for config in configs for path in (net.old_path, net.path)),
        locked=old.is_locked or new.is_locked,
        moved_from=change.moved_from,
        superseded_by=net.superseded_by,
        commits=net.commits,
    )


def _explains(net: NetChange) -> bool:
    """Whether the steps under review lead from the old version to the new with nothing between them."""
    olds, news = [step.old for step in net.steps], [step.revision.new for step in net.steps]
    return not net.steps or [*olds, net.new] == [net.old, *news]


def _of_steps(
    repo: Repository, steps: Sequence[Step], sections: list[str], labels: list[str]
) -> tuple[list[str], list[str]]:
    """Leave out the sections and labels that only other commits changed, such as the reviewer's own."""
    touched, keys = set[str](), set[str]()
    for revision, old_path, old_blob in reversed(steps):
        old, new = NoteVersion(_read(repo, old_path, old_blob)), NoteVersion(_read(repo, revision.path, revision.new))
        touched.update(new.sections_unlike(old))
        keys.update(new.labels_unlike(old))
        if touched.issuperset(sections) and keys.issuperset(labels):
            break
    return [each for each in sections if each in touched], [each for each in labels if each in keys]


def _configs(trees: Iterable[Tree]) -> Iterable[Config]:
    for tree in trees:
        try:
            yield Config.parse(tree.read(CONFIG_FILE))
        except GitmemError:  # `check` reports it.
            continue


def _read(repo: Repository, path: str, blob: str | None) -> bytes | None:
    return filters.smudge(repo, path, blob) if blob else None
