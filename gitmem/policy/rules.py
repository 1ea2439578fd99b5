"""The rules themselves. The write path, the hooks and `check` all judge by these functions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from gitmem.config import Config
from gitmem.errors import Code, GitmemError, command
from gitmem.markdown.document import Document
from gitmem.markdown.labels import is_locked, label
from gitmem.markdown.links import concepts
from gitmem.policy import globs
from gitmem.policy.secrets import Secret, new_secret
from gitmem.values import CONFIG_FILE, Actor, Change, fold, is_note

_MOST_NAMED = 20


@dataclass(frozen=True)
class Finding:
    code: Code
    path: str
    message: str
    hint: str
    blocks: bool = True
    """False for a warning."""

    def error(self) -> GitmemError:
        return GitmemError(self.code, self.message, self.hint, path=self.path)


def refusal(findings: list[Finding], actor: Actor) -> GitmemError:
    """The first finding as an error. It names the other files too, so that one round mends them all."""
    first, error = findings[0], findings[0].error()
    if others := [*dict.fromkeys(f"{each.path} ({each.code})" for each in findings if each.path != first.path)]:
        more = f" and {len(others) - _MOST_NAMED:,} more" if len(others) > _MOST_NAMED else ""
        error.message += f" Also refused: {', '.join(others[:_MOST_NAMED])}{more}."
        error.details["paths"] = [*dict.fromkeys(each.path for each in findings)]
    if first.code == "immutable" and not actor.agent:
        error.hint = f"To override the rule, on record, add --force. {error.hint}"
    return error


def judge(changes: Iterable[Change], actor: Actor, config: Config, *, proposing: bool = False) -> list[Finding]:
    """Everything that stands against these changes. Whether a person's `--force` lifts it is the caller's affair."""
    return [
        finding
        for change in changes
        for finding in (*breaches(change, actor, config, proposing=proposing), *secret_in(change))
    ]


def breaches(change: Change, actor: Actor, config: Config, *, proposing: bool = False) -> Iterator[Finding]:
    """As `judge`, less secrets: these a later commit can put right, while a secret stays in history."""
    if actor.agent:
        yield from _reserved(change, config, proposing)
    if is_note(change.moved_from or change.path):
        yield from _note_rules(change, actor, config)


def against_superseding(
    path: str, data: bytes | None, actor: Actor, config: Config, *, proposing: bool = False
) -> Iterator[Finding]:
    """What stands against a claim on this note, which takes it out of recall even if no byte of it changes."""
    yield from untouchable(path, data, actor)
    if actor.agent and data is not None:
        yield from _reserved(Change(path, data, data), config, proposing)


def untouchable(path: str, data: bytes | None, actor: Actor) -> Iterator[Finding]:
    """What stands against changing, deleting or superseding this note."""
    if is_immutable(data):
        hint = f"Amend it with a new note: {command('write', 'NEW', '--meta', f'corrects={path}')}"
        yield Finding("immutable", path, f"{path} is episodic, so it cannot be changed.", hint)
    yield from _locked(path, data, actor)


def is_protected(path: str, config: Config) -> bool:
    return fold(path) == CONFIG_FILE or any(globs.matches(pattern, path) for pattern in config.protected)


def is_immutable(data: bytes | None) -> bool:
    doc = _readable(data)
    return doc is not None and "episodic" in doc.head.lower() and label(doc, "layer") == "episodic"


def secret_in(change: Change) -> Iterator[Finding]:
    if secret := new_secret(change.old, change.new):
        yield secret_finding(change.path, secret)


def secret_finding(path: str, secret: Secret) -> Finding:
    message = f"Line {secret.line} of {path} looks like {secret.kind}, and history keeps what it is given."
    return Finding("secret", path, message, "Take it out. If it is no secret, a person can pass --force.")


def missing_concept(path: str, content: str, config: Config) -> Iterator[Finding]:
    if config.require_concepts and not concepts(Document(content)):
        message = f"This vault requires a [[concept]] in new content, and that for {path} has none."
        yield Finding("no_concept", path, message, "Put a key term in double brackets, such as [[billing]].")


def _reserved(change: Change, config: Config, proposing: bool) -> Iterator[Finding]:
    for path in filter(None, (change.path, change.moved_from)):
        if fold(path) == CONFIG_FILE:
            yield Finding("protected", path, f"Agents cannot change {CONFIG_FILE}.", "Ask a person to change it.")
        elif not proposing and is_protected(path, config):
            hint = "Run it again with --propose NAME, for a person to accept."
            yield Finding("protected", path, f"{path} is protected: agents may only propose changes to it.", hint)


def _note_rules(change: Change, actor: Actor, config: Config) -> Iterator[Finding]:
    source = change.moved_from or change.path
    if change.old == change.new and is_note(change.path):
        yield from _locked(source, change.old, actor)
        return
    yield from untouchable(source, change.old, actor)
    old, new = _readable(change.old), _readable(change.new)
    if new is None:
        return
    if change.old is None:
        yield from missing_concept(change.path, new.text, config)
    elif old and _loses_last_concept(old, new):
        message = f"This removes the last [[concept]] from {change.path}."
        yield Finding("orphaned", change.path, message, "Keep one, or add another.", config.require_concepts)


def _locked(path: str, data: bytes | None, actor: Actor) -> Iterator[Finding]:
    if actor.agent and (doc := _readable(data)) and is_locked(doc):
        hint = f"Ask a person to change or unlock it: {command('edit', path, 'set_metadata', '--unset', 'locked')}"
        yield Finding("locked", path, f"{path} is locked against agents.", hint)


def _loses_last_concept(old: Document, new: Document) -> bool:
    # What is added after a link cannot unmake it, which spares an append the parse.
    if "[[" not in old.text or new.text.startswith(old.text):
        return False
    return not concepts(new) and bool(concepts(old))


def _readable(data: bytes | None) -> Document | None:
    try:
        return None if data is None else Document.parse(data)
    except GitmemError:
        return None
