"""Reading and writing commits. Writing honours git's signing settings, which libgit2 ignores."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone

import pygit2

from gitmem.encoding import decode_path
from gitmem.errors import GitmemError
from gitmem.store import trailers
from gitmem.store.repository import Repository
from gitmem.store.settings import Identity
from gitmem.store.trailers import Message
from gitmem.store.trees import vault_tree, whole_tree

_SIGNING_SECONDS = 60  # Time for a person to type a passphrase.
_SIGNATURE = re.compile(r"(.*?) ?<([^>]*)> *(\d+)? *([+-]\d{4})?")
_PARENT = re.compile(rb"\nparent (\w+)")
_LAST_SECOND = 253_402_000_000  # Near the end of year 9999, where datetime stops.


@dataclass(frozen=True)
class Commit:
    """A commit as gitmem reads it."""

    id: str
    tree: str
    """The vault's."""
    parents: tuple[str, ...]
    author: Identity
    committer: Identity
    time: datetime
    """When it was authored, in the author's zone."""
    committed: datetime
    message: Message

    @property
    def op(self) -> str | None:
        return self.message.value(trailers.OP)

    @property
    def agent(self) -> str | None:
        return self.message.value(trailers.AGENT)


def parents_of(repo: Repository, commit_id: str) -> tuple[str, ...]:
    """A commit's parents. It takes a fraction of the time of `read_commit`, which matters in a walk."""
    header = bytes(repo.lib.odb.read(commit_id)[1]).partition(b"\n\n")[0]
    return tuple(parent.decode() for parent in _PARENT.findall(header))


def read_commit(repo: Repository, commit_id: str) -> Commit:
    """Parses a commit from its raw object, since pygit2 raises on the odd names and encodings of old histories."""
    raw = bytes(repo.lib.odb.read(commit_id)[1])
    header, _, text = raw.decode("utf-8", "replace").partition("\n\n")
    fields: dict[str, list[str]] = {}
    for line in header.split("\n"):
        name, _, value = line.partition(" ")
        fields.setdefault(name, []).append(value)
    author, time = _signature(fields.get("author", [""])[0])
    committer, committed = _signature(fields.get("committer", [""])[0])
    parents = tuple(fields.get("parent", ()))
    tree = vault_tree(repo, fields["tree"][0])
    return Commit(commit_id, tree, parents, author, committer, time, committed, Message.parse(text))


def message_text(repo: Repository, commit_id: str) -> str:
    """A commit's message as its author wrote it. `Commit.message` has only what gitmem reads from it."""
    commit = repo.lib[commit_id].peel(pygit2.Commit)
    try:
        return commit.raw_message.decode(commit.message_encoding or "utf-8", "replace")
    except LookupError:
        return commit.raw_message.decode("utf-8", "replace")


def changes_code(repo: Repository, commit_id: str) -> bool:
    """Whether a commit itself changes a file of the repository around an in-repo vault."""
    if not repo.in_repo:
        return False
    paths = decode_path(repo.git("diff-tree", "-r", "-c", "-z", "--root", "--no-commit-id", "--name-only", commit_id))
    return not all(
        path.startswith(repo.prefix) and repo.place.holds(path.removeprefix(repo.prefix))
        for path in paths.split("\0")[:-1]
    )


def is_signed(repo: Repository, commit_id: str) -> bool:
    return repo.lib[commit_id].peel(pygit2.Commit).gpg_signature[0] is not None


def write_commit(
    repo: Repository,
    tree: str,
    parents: Sequence[str],
    message: Message | str,
    author: Identity | None = None,
    authored: datetime | None = None,
) -> str:
    """Store a commit of the vault's tree, by the git user and of this moment unless told otherwise. No ref moves."""
    text = message if isinstance(message, str) else message.render()
    tree = whole_tree(repo, tree, next(iter(parents), None))
    author = author or repo.settings.person("author")
    committer = repo.settings.person("committer")
    signed = repo.settings.is_on("commit.gpgsign")
    if not (signed or "GIT_AUTHOR_DATE" in os.environ or "GIT_COMMITTER_DATE" in os.environ):
        people = [pygit2.Signature(who.name, who.email) for who in (author, committer)]
        if authored:
            zone = (authored.utcoffset() or timedelta()) // timedelta(minutes=1)
            people[0] = pygit2.Signature(author.name, author.email, int(authored.timestamp()), zone)
        return repo.objects.write(lambda: repo.lib.create_commit(None, people[0], people[1], text, tree, list(parents)))
    env = {
        "GIT_AUTHOR_NAME": author.name,
        "GIT_AUTHOR_EMAIL": author.email,
        "GIT_COMMITTER_NAME": committer.name,
        "GIT_COMMITTER_EMAIL": committer.email,
        **({"GIT_AUTHOR_DATE": f"@{authored.timestamp():.0f} {authored:%z}"} if authored else {}),
    }
    options = [*(["-S"] if signed else []), *(word for parent in parents for word in ("-p", parent))]
    arguments = [
        "-c",
        "core.fsync=loose-object",
        "-c",
        "i18n.commitEncoding=UTF-8",
        "commit-tree",
        *options,
        tree,
    ]
    try:
        printed = repo.git(*arguments, stdin=text.encode(), env=env, timeout=_SIGNING_SECONDS)
    except GitmemError as error:
        if not signed:
            raise
        raise GitmemError(
            "io",
            f"Signing the commit failed (commit.gpgsign is on), so nothing was written. {error.message}",
            "Set user.signingkey to a working key, or run: git config commit.gpgsign false",
        ) from None
    return repo.objects.write(lambda: printed.decode().strip())


def _signature(line: str) -> tuple[Identity, datetime]:
    match = _SIGNATURE.match(line)
    name, email, seconds, zone = match.groups("") if match else (line, "", "", "")
    minutes = int(zone[0] + "1") * (int(zone[1:3]) * 60 + int(zone[3:])) if zone else 0
    offset = timezone(timedelta(minutes=minutes)) if abs(minutes) < 24 * 60 else UTC
    return Identity(name, email), datetime.fromtimestamp(min(int(seconds or 0), _LAST_SECOND), offset)
