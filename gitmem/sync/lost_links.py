"""Finds the links that one side of a merge wrote while the other deleted, renamed or outranked their targets.

Links follow a move by themselves. What these others should become is for a person to say.
"""

from collections.abc import Iterator
from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.index.names import declared_names, key, path_names
from gitmem.markdown.anchors import Anchors
from gitmem.markdown.document import Document
from gitmem.markdown.labels import Labels
from gitmem.markdown.links import Link, links
from gitmem.search.links import Resolver
from gitmem.store.repository import Repository
from gitmem.store.trees import Difference, Entry, compare, tree_of
from gitmem.treemerge.trees import common_ancestor
from gitmem.treemerge.versions import Version
from gitmem.values import is_note
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


class _NewLink(NamedTuple):
    source: str
    link: Link


def lost_links(workspace: Workspace, tips: tuple[str, str], merged: str, moves: dict[str, str]) -> Iterator[str]:
    """Warns of new links whose targets the other side took away.

    The index is asked only about those, which are rare.
    """
    repo = workspace.repo
    base = common_ancestor(repo, tips[0], tips[1:]).tree
    changes = {tip: compare(repo, base, tree_of(repo, tip)) for tip in tips}
    for writer, other in (tips, tips[::-1]):
        if not (written := [each for change in changes[writer] for each in _new_links(workspace, change)]):
            continue
        renamed, rewritten = _changed_names(repo, changes[other])
        if doubtful := [
            each for each in written if key(each.link.target) in (rewritten if each.link.anchor else renamed)
        ]:
            before, after = _State(workspace, writer), _State(workspace, merged)
            yield from filter(None, (_warning(each, before, after, moves) for each in doubtful))


def _new_links(workspace: Workspace, change: Difference) -> list[_NewLink]:
    """The links in a change's new lines. Only those lines are parsed, so some links may turn out to be code."""
    old, new = (_document(workspace.repo, change.path, entry).text for entry in (change.old, change.new))
    known = set(old.splitlines())
    text = "\n\n".join(line.strip() for line in new.splitlines() if "[" in line and line not in known)
    found = links(Document.parse(text.encode()), alias_first=workspace.config.alias_first) if text else []
    return [_NewLink(change.path, link) for link in found]


def _changed_names(repo: Repository, changes: list[Difference]) -> tuple[set[str], set[str]]:
    """The keys of the names that came or went, and of all names of the files that may have lost a heading."""
    renamed, rewritten = set[str](), set[str]()
    for path, *entries in changes:
        old, new = docs = [_document(repo, path, entry) for entry in entries]
        if not (old.text and new.text.startswith(old.text)):
            had, has = (_keys(path, doc) if entry else set() for entry, doc in zip(entries, docs, strict=True))
            renamed |= had ^ has
            rewritten |= had | has
    return renamed, rewritten


def _keys(path: str, doc: Document) -> set[str]:
    return {key(name.text) for name in path_names(path) + declared_names(path, doc, Labels.of(doc, path))}


def _document(repo: Repository, path: str, entry: Entry | None) -> Document:
    """A parsed note; an empty one for anything but a readable note."""
    try:
        return Document.parse(Version(path, entry).read(repo) if entry and entry.is_file and is_note(path) else b"")
    except GitmemError:
        return Document.parse(b"")


class _State:
    """The notes of one commit, and where links lead among them."""

    def __init__(self, workspace: Workspace, commit: str) -> None:
        self._view = view = View.of(workspace, commit)
        self.resolve = Resolver(view.index.links.named, lambda path: view.claims.successor(path)).resolve

    def has_link(self, path: str, link: Link) -> bool:
        found = links(self._load(path), alias_first=self._view.config.alias_first)
        return any((each.target, each.anchor) == (link.target, link.anchor) for each in found)

    def lacks_heading(self, path: str, anchor: str) -> bool:
        return Anchors(self._load(path).body).is_missing(anchor)

    def _load(self, path: str) -> Document:
        return _document(self._view.repo, path, self._view.committed.entry(path))


def _warning(written: _NewLink, before: _State, after: _State, moves: dict[str, str]) -> str | None:
    link, source = written.link, moves.get(written.source, written.source)
    meant = before.resolve(link, written.source)
    if meant is None or not after.has_link(source, link):
        return None
    lead = f"A new link in {source} was to {meant}, but after the other side's changes"
    if (found := after.resolve(link, source)) not in (meant, moves.get(meant, meant)):
        return f"{lead} {link.target!r} leads {f'to {found}' if found else 'nowhere'}."
    if link.anchor and after.lacks_heading(found or meant, link.anchor) > before.lacks_heading(meant, link.anchor):
        return f"{lead} that note has no heading {link.anchor!r}."
    return None
