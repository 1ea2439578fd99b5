"""The single rules. `judge.py` says which of them apply to a write, a hand edit and a commit."""

from collections.abc import Iterator
from dataclasses import replace

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.hints import command, flag
from gitmem.markdown.document import Document
from gitmem.markdown.labels import is_locked, label
from gitmem.markdown.links import has_concept
from gitmem.policy import globs
from gitmem.policy.findings import Finding, Severity
from gitmem.policy.markers import marker_lines
from gitmem.policy.secrets import Secret, new_secret
from gitmem.values import CONFIG_FILE, MAX_NOTE_BYTES, Actor, Change, fold, is_note, is_note_or_settings

MESSAGE = "the message"
"""Stands for the path in a finding about a commit message."""
CONCEPT_RULES = ("no_concept", "orphaned")
MAX_FILE_BYTES = 100 * 2**20
"""GitHub refuses every push that holds a larger file, even if a later commit deletes it."""


def untouchable(path: str, data: bytes | None, actor: Actor) -> Iterator[Finding]:
    """The rules that forbid changing, deleting or superseding this note."""
    if is_immutable(data):
        hint = "Amend it with a new note: " + command("write", "NEW", "--meta", f"corrects={path}")
        yield Finding("immutable", path, f"{path} is episodic, so it cannot be changed.", hint)
    yield from locked(path, data, actor)


def is_protected(path: str, config: Config) -> bool:
    return fold(path) == CONFIG_FILE or any(globs.matches(pattern, path) for pattern in config.protected)


def is_immutable(data: bytes | None) -> bool:
    doc = _readable(data)
    return doc is not None and "episodic" in doc.head.lower() and label(doc, "layer") == "episodic"


def secret_in(change: Change) -> Iterator[Finding]:
    if secret := new_secret(change.old, change.new):
        yield secret_finding(change.path, secret)


def secret_in_text(text: str, name: str = MESSAGE) -> Iterator[Finding]:
    """Finds a secret in text that is in no file, such as a commit message."""
    return secret_in(Change(name, None, text.encode("utf-8", "replace")))


def too_large(path: str, data: bytes | None) -> Iterator[Finding]:
    if is_note(path) and len(data or b"") > MAX_NOTE_BYTES:
        yield Finding("too_large", path, f"{path} is larger than 16 MiB.", "Split it into smaller notes.")


def too_large_to_push(path: str, stored: bytes | None) -> Iterator[Finding]:
    """Finds a file that is too large for git hosts. `stored` is as git would store it, which LFS makes small."""
    if len(stored or b"") > MAX_FILE_BYTES:
        message = f"{path} is larger than 100 MiB, and git hosts refuse such a file."
        yield Finding("too_large", path, message, "Store it with Git LFS (`git lfs track`), or link to it elsewhere.")


def new_conflict_markers(change: Change) -> Iterator[Finding]:
    def lines(data: bytes | None) -> list[int]:
        doc = _readable(data)
        return list(marker_lines(doc)) if doc else []

    if is_note_or_settings(change.path) and (found := lines(change.new)) and len(found) > len(lines(change.old)):
        message = f"Line {found[0]} of {change.path} is a conflict marker that a merge left."
        yield Finding("conflict", change.path, message, "Keep the text that you want, and delete the markers.")


def secret_finding(path: str, secret: Secret) -> Finding:
    message = f"Line {secret.line} of {path} looks like {secret.kind}, and history keeps what it is given."
    hint = "Take it out. If it is no secret, a person can pass " + flag("--force") + "."
    return Finding("secret", path, message, hint)


def missing_concept(path: str, content: str, config: Config) -> Iterator[Finding]:
    if config.require_concepts and not has_concept(Document(content)):
        message = f"This vault requires a [[concept]] in new content, and that for {path} has none."
        yield Finding("no_concept", path, message, "Put a key term in double brackets, such as [[billing]].")


def against_agent(change: Change, config: Config, proposing: bool) -> Iterator[Finding]:
    """The paths that only a person may change."""
    for path in filter(None, (change.path, change.moved_from)):
        if fold(path) == CONFIG_FILE:
            yield Finding("protected", path, f"Agents cannot change {CONFIG_FILE}.", "Ask a person to change it.")
        elif not proposing and is_protected(path, config):
            hint = "Run it again with " + flag("--propose") + " NAME, for a person to accept."
            yield Finding("protected", path, f"{path} is protected: agents may only propose changes to it.", hint)


def against_note_change(change: Change, actor: Actor, config: Config) -> Iterator[Finding]:
    """The rules on immutable and locked notes, and on concepts."""
    source = change.source
    if change.old == change.new and is_note(change.path):
        yield from locked(source, change.old, actor)
        return
    yield from untouchable(source, change.old, actor)
    old, new = _readable(change.old), _readable(change.new)
    if new is None:
        return
    if change.old is None:
        yield from missing_concept(change.path, new.text, config)
    elif old and _loses_last_concept(old, new):
        severity: Severity = "error" if config.require_concepts else "warning"
        message = f"This removes the last [[concept]] from {change.path}."
        yield Finding("orphaned", change.path, message, "Keep one, or add another.", severity)


def locked(path: str, data: bytes | None, actor: Actor) -> Iterator[Finding]:
    if actor.agent and (doc := _readable(data)) and is_locked(doc):
        hint = "Ask a person to change or unlock it: " + command("edit", path, "set_metadata", "--unset", "locked")
        yield Finding("locked", path, f"{path} is locked against agents.", hint)


def _loses_last_concept(old: Document, new: Document) -> bool:
    # What is added after a link cannot unmake it, which spares an append the parse.
    if "[[" not in old.text or new.text.startswith(old.text):
        return False
    return has_concept(old) and not has_concept(new)


def _readable(data: bytes | None) -> Document | None:
    try:
        return None if data is None else Document.parse(data)
    except GitmemError:
        return None


def against_config_change(change: Change) -> Iterator[Finding]:
    """The config must stay, and stay usable."""
    if change.source == CONFIG_FILE and change.old is not None and (change.moved_from or change.new is None):
        yield Finding(
            "protected", CONFIG_FILE, f"Removing {CONFIG_FILE} would switch every rule off.", "Keep the file."
        )
    elif change.path == CONFIG_FILE and (change.old or b"").strip() and not (change.new or b"").strip():
        message = f"{CONFIG_FILE} is empty, which would switch every rule off."
        yield Finding("protected", CONFIG_FILE, message, f"To put it back: git checkout HEAD -- {CONFIG_FILE}")
    elif change.path == CONFIG_FILE:
        try:
            Config.parse(change.new)
        except GitmemError as error:
            yield Finding("usage", CONFIG_FILE, error.message, error.hint)


def with_rules_of(config: Config, other: Config) -> Config:
    """Returns `config` with every rule on that is on in either."""
    return replace(
        config,
        protected=tuple(dict.fromkeys(config.protected + other.protected)),
        require_concepts=config.require_concepts or other.require_concepts,
        require_session=config.require_session or other.require_session,
    )


def extends_transcript(change: Change) -> bool:
    """Whether a change only starts a session's transcript, or adds to its end."""
    path, old, new = change.path, change.old, change.new
    if change.moved_from or not is_note(path) or new is None or not new.startswith(old or b""):
        return False
    doc = _readable(old or new)
    return doc is not None and label(doc, "type") == "transcript" and (old is not None or path.startswith("sessions/"))
