"""Assembles the rules. The write path, the git hooks and `check` all judge changes through `Policy`."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from gitmem.config import Config
from gitmem.markdown.supersession import Copies
from gitmem.policy import rules
from gitmem.policy.findings import Finding
from gitmem.values import CONFLICTS_FOLDER, Actor, Change, is_note

Committed = Callable[[str], bytes | None]
"""Reads a file as it was committed before the change."""

# `sync --restart` carries unpushed work over in one commit, transcripts included.
_TRANSCRIBING = ("session_open", "session_log", "session_close", "sync")


@dataclass(frozen=True)
class Policy:
    """A vault's rules. It only finds; whether a person's `--force` lifts a finding is for the caller to say."""

    config: Config
    proposing: bool = False
    """Whether the change goes to a proposal, where an agent may touch protected paths."""

    def violations(self, change: Change, actor: Actor) -> Iterator[Finding]:
        """Checks every rule except secrets. A later commit can fix these violations."""
        if actor.agent:
            yield from rules.against_agent(change, self.config, self.proposing)
        if is_note(change.source):
            yield from rules.against_note_change(change, actor, self.config)

    def against_changes(self, changes: Iterable[Change], actor: Actor) -> list[Finding]:
        """Everything that stands against the changes of a draft."""
        return [found for change in changes for found in (*self.violations(change, actor), *rules.secret_in(change))]

    def against_superseding(self, path: str, data: bytes | None, actor: Actor) -> Iterator[Finding]:
        """The rules that forbid superseding a note.

        That takes it out of recall, so it is a change though no byte changes.
        """
        yield from rules.untouchable(path, data, actor)
        if actor.agent and data is not None:
            yield from rules.against_agent(Change(path, data, data), self.config, self.proposing)

    def against_hand_edit(self, versions: Sequence[Change], actor: Actor, committed: Committed) -> list[Finding]:
        """The errors in one file's uncommitted versions: the staged one, if it differs, and the one on disk."""
        found = [found for change in versions for found in rules.too_large(change.path, change.new)]
        found = found or [
            *self.against_changes(versions, actor),
            *self._new_claims(versions[-1], actor, committed),
            *rules.new_conflict_markers(versions[-1]),
            *rules.against_config_change(versions[-1]),
        ]
        return [finding for finding in found if finding.blocks]

    def against_committed(self, change: Change, actor: Actor, committed: Committed) -> list[Finding]:
        """The errors in a change that git has committed, or is about to. Secrets are looked for in the whole commit."""
        if all(path.startswith(f"{CONFLICTS_FOLDER}/") for path in (change.source, change.path)):
            return []
        found = [*self.violations(change, actor), *self._new_claims(change, actor, committed)]
        found += rules.against_config_change(change)
        return [replace(finding, path=change.path) for finding in found if finding.blocks]

    def _new_claims(self, change: Change, actor: Actor, committed: Committed) -> Iterator[Finding]:
        """What stands against superseding the notes that the change adds to `supersedes`."""
        if is_note(change.path):
            for old in sorted({*Copies.of(change.new).supersedes} - {*Copies.of(change.old).supersedes}):
                yield from (replace(f, path=change.path) for f in self.against_superseding(old, committed(old), actor))


def is_waived(rule: str, op: str | None, change: Change, *, is_restored: bool, had_config: bool) -> bool:
    """Whether the write path lifts a rule for this operation, so that its commits must pass the hooks too."""
    if rule in rules.CONCEPT_RULES and is_restored:
        return True
    if op == "resolve":
        return rule in ("immutable", *rules.CONCEPT_RULES)
    if op == "init":
        return rule == "no_concept" or (rule == "protected" and not had_config)
    return op in _TRANSCRIBING and rules.extends_transcript(change)
