"""Rewrites a note's links so that each leads where it did before some files moved. No other byte changes."""

import posixpath
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from gitmem.draft.draft import Draft
from gitmem.encoding import WINDOWS_1252
from gitmem.errors import GitmemError
from gitmem.index.names import key
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.lines import spliced
from gitmem.markdown.links import Link, links
from gitmem.markdown.supersession import Copies
from gitmem.refactor.link_style import Style, escaped
from gitmem.search.links import Resolver
from gitmem.values import fold, named_path, without_suffix


class Target(NamedTuple):
    kind: str
    target: str


class Relinked(NamedTuple):
    data: bytes
    changed: int = 0
    stuck: int = 0
    """How many links could not be written so that they keep their targets."""


@dataclass
class Relinker:
    """Rewrites links for one set of moves, by resolving each link before and after them."""

    draft: Draft
    before: Resolver
    after: Resolver
    moves: Mapping[str, str]
    """Each file's new path, by its old one."""
    folders: Mapping[str, str] = field(default_factory=dict)
    """The same for folders."""
    only_broken: bool = False
    """For text that is partly from before the moves and partly from after: a link that leads somewhere stays."""
    only_on: Container[str] | None = None
    """For such text too: the lines that are known to be from before the moves. No others change."""

    def __post_init__(self) -> None:
        self._involved = {*self.moves, *self.moves.values()}
        self._arrived = {_file_name(new) for old, new in self.moves.items() if _file_name(old) != _file_name(new)}

    @classmethod
    def for_move(cls, draft: Draft, moves: Mapping[str, str], folders: Mapping[str, str] | None = None) -> "Relinker":
        """A relinker for moves that are about to be made. Use it before the files move, since it reads the draft."""
        before = resolver_of(draft)
        return cls(draft, before, before.after(moves), moves, folders or {})

    @classmethod
    def since(cls, draft: Draft, moves: Mapping[str, str], *, only_broken: bool = False) -> "Relinker":
        """A relinker for text that was written before moves that have already been made."""
        after = resolver_of(draft)
        return cls(draft, after.after({new: old for old, new in moves.items()}), after, moves, {}, only_broken)

    def relink(self, data: bytes, old: str, new: str) -> Relinked:
        """Rewrites the links in a note that was at `old` and is at `new`."""
        try:
            doc = Document.parse(data)
        except GitmemError:
            return Relinked(data)
        found = self._links(doc)
        chosen = (link for link in found if self.only_on is None or _line_of(doc, link) in self.only_on)
        wanted = {link: self.retarget(link, old, new) for link in chosen}
        edits = {link: target for link, target in wanted.items() if target and target != link.target}
        stuck = sum(target is None for target in wanted.values())
        relinked = self._spliced(doc, found, edits)
        if relinked is None:  # Some name has a character that its link cannot hold.
            possible = {link: target for link, target in edits.items() if _can_hold(doc, link, target)}
            relinked = self._spliced(doc, found, possible)
            possible = {} if relinked is None else possible
            stuck, edits, relinked = stuck + len(edits) - len(possible), possible, relinked or doc
        values = self._renamed_values(relinked, old, new) if self.only_on is None else {}
        try:
            return Relinked(set_metadata(relinked, values).encode(), len(edits) + len(values), stuck)
        except GitmemError:
            return Relinked(relinked.encode(), len(edits), stuck + len(values))

    def retarget(self, link: Link | Target, old: str, new: str) -> str | None:
        """What a link's target must become; None if nothing would lead there."""
        path = self.before.resolve(link, old)
        if self.only_broken and (path is None or self.after.resolve(link, new)):
            return link.target
        place = self._place(link.target, old) if link.kind == "markdown" else ""
        if path is None:
            return self._to_place(link, place, old, new) if place else link.target
        goal = self.moves.get(path, path)
        if self.after.at_address(link) == goal:
            return link.target
        if self.only_on is not None and link.kind == "wiki" and self._leads(link.kind, link.target, new, goal):
            return link.target
        if place and place == posixpath.dirname(path) and key(place) != key(path):  # A folder, for its README.
            if self._leads(link.kind, target := self._to_place(link, place, old, new), new, goal):
                return target
            style = Style("relative", suffix=True)
        else:
            style = Style.of(link.kind, link.target, old, path)
            is_same = style.form == "name" or style.spell(old, path) == style.spell(new, goal)
            is_blurred = style.form == "tail" and style.depth == 1 and self._is_crowded(goal)
            if is_same and not is_blurred and self._leads(link.kind, link.target, new, goal):
                return link.target
        spellings = style.spellings(link.kind, new, goal, crowded=self._is_crowded(goal))
        return next((target for target in spellings if self._leads(link.kind, target, new, goal)), None)

    def _place(self, target: str, source: str) -> str:
        """The path that a Markdown link spells out."""
        if not target.startswith("/"):
            return posixpath.normpath(posixpath.join(posixpath.dirname(source), target))
        rooted = posixpath.normpath(target.lstrip("/"))
        return self.draft.repo.place.from_work_tree(rooted) or rooted

    def _leads(self, kind: str, target: str, source: str, goal: str) -> bool:
        return self.after.resolve(Target(kind, target), source) == goal

    def _is_crowded(self, path: str) -> bool:
        """Whether the move gives this file's name to two files, which other tools may not tell apart."""
        if _file_name(path) not in self._arrived:
            return False
        staying = (name.path for name in self.draft.names.named(path) if name.path not in self._involved)
        return any(_file_name(other) == _file_name(path) for other in staying)

    def _to_place(self, link: Link | Target, place: str, old: str, new: str) -> str:
        """The new target of a Markdown link to what the index lacks: a folder, a hidden or ignored file, or an outside
        path.
        """
        goal = self.moves.get(place) or self.folders.get(place, place)
        files = self.draft.files
        is_inside = not {"..", ".git"} & set(place.split("/"))
        is_meant = link.target.partition("/")[0] in (".", "..") or (
            is_inside and (files.exists(place) or bool(files.children(place)))
        )
        style = Style.of(link.kind, link.target, old, place)
        if not is_meant or style.form == "name" or style.spell(old, place) == style.spell(new, goal):
            return link.target
        return style.spell(new, goal)

    def _links(self, doc: Document) -> list[Link]:
        return links(doc, alias_first=self.draft.config.alias_first)

    def _spliced(self, doc: Document, found: list[Link], edits: dict[Link, str]) -> Document | None:
        """The edited note, if it reads back with just these links changed."""
        if not edits:
            return doc
        patches = ((link.start, link.end, _written(doc, link, target)) for link, target in edits.items())
        edited = doc.with_text(spliced(doc.text, patches))
        expected = [(edits.get(link, link.target), link.anchor) for link in found]
        try:
            edited.encode()
        except GitmemError:
            return None
        is_sound = doc.problem or not edited.problem
        return edited if is_sound and [(link.target, link.anchor) for link in self._links(edited)] == expected else None

    def _renamed_values(self, doc: Document, old: str, new: str) -> dict[str, object]:
        """New values for the frontmatter keys that name notes without brackets."""

        def copy(value: str) -> str:
            path = named_path(value)
            if path not in self.moves or "[[" in value:
                return value
            spell = str if value.rstrip().endswith(path) else without_suffix
            return value.rstrip().removesuffix(spell(path)) + spell(self.moves[path])

        def correction(value: str) -> str:
            name, mark, anchor = value.partition("#")
            if not name or "[[" in name:
                return value
            return (self.retarget(Target("wiki", name), old, new) or name) + mark + anchor

        renamers = {"corrects": correction, **dict.fromkeys(Copies._fields, copy)}
        present = {name: doc.metadata[name] for name in renamers if name in doc.metadata}
        values = {name: _mapped(value, renamers[name]) for name, value in present.items()}
        return {name: value for name, value in values.items() if value != present[name]}


def resolver_of(draft: Draft) -> Resolver:
    return Resolver(draft.names.named, lambda path: draft.claims.successor(path), draft.repo.prefix)


def _line_of(doc: Document, link: Link) -> str:
    end = doc.text.find("\n", link.start)
    return doc.text[doc.text.rfind("\n", 0, link.start) + 1 : None if end < 0 else end].strip()


def _file_name(path: str) -> str:
    return fold(posixpath.basename(path))


def _mapped(value: object, rename: Callable[[str], str]) -> object:
    if isinstance(value, list):
        return [_mapped(item, rename) for item in value]
    return rename(value) if isinstance(value, str) else value


def _written(doc: Document, link: Link, target: str) -> str:
    if link.kind == "markdown" and link.is_url:
        bracketed, was = doc.text[link.start - 1] == "<", doc.text[link.start : link.end]
        return escaped(target, was, bracketed=bracketed, ascii_only=doc.encoding == WINDOWS_1252)
    if link.in_frontmatter and "'" in target and not doc.problem:
        plain = Document(doc.head[: link.start] + target + doc.head[link.end :])
        return target.replace("'", "''") if plain.problem else target
    return target


def _can_hold(doc: Document, link: Link, target: str) -> bool:
    alone = doc.with_text(f"[[{target}]]")
    try:
        alone.encode()
    except GitmemError:
        return link.kind == "markdown"
    return link.kind == "markdown" or [found.target for found in links(alone)] == [target]
