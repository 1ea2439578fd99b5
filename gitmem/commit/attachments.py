"""Chooses the images and documents that `commit` and `sync` take along with the notes that link to them."""

import re
from collections.abc import Collection, Iterator

from gitmem.hints import command
from gitmem.policy.judge import Policy
from gitmem.search.links import Resolver, backlinks
from gitmem.values import Actor, Change, is_attachment
from gitmem.workspace.view import View

# Plain text is as often a key or a list of passwords, and the secret rule finds only those of a known format.
_TEXT = re.compile(r"(?is)(?!.*(?:secret|credential|passw|token|\bkeys?\b)).*\.(?:csv|tsv|txt)")


def choose_attachments(view: View, paths: list[str], notes: Collection[str] | None) -> tuple[list[str], list[str]]:
    """Of some uncommitted files, those to commit, and a warning for each other one that teammates will miss.

    Only links from `notes` count; with None, those from any note.
    """
    taken, warnings = [], []
    for path, note in _linked(view, paths, notes):
        if (is_attachment(path) or _TEXT.fullmatch(path)) and not view.committed.exists(path):
            taken.append(path)
        else:
            hint = "To share it: " + command("commit", path)
            warnings.append(f"{path} stays uncommitted, though {note} links to it. " + hint)
    return taken, warnings


def _linked(view: View, paths: list[str], notes: Collection[str] | None) -> Iterator[tuple[str, str]]:
    """Each of these files that a shared note links to, with one such note."""
    if not (paths := [path for path in paths if "/." not in "/" + path and view.files.exists(path)]):
        return  # Then no index is needed.
    links = view.index.links
    resolver = Resolver(links.named, prefix=view.repo.prefix)
    for path in paths:
        sources = (link.source for link in backlinks(links, resolver, path) if notes is None or link.source in notes)
        if note := next((source for source in sources if _is_shared(view, source)), None):
            yield path, note


def _is_shared(view: View, note: str) -> bool:
    """Whether the note on disk is committed, or can be. One that stays behind must not send its attachments."""
    change = Change(note, view.committed.read(note), view.files.read(note))
    return change.old == change.new or not Policy(view.config).against_hand_edit([change], Actor(), view.committed.read)
