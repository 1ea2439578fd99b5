"""Where a link leads. The answer depends only on the link, the note it is in, and the names of the vault's files."""

import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Protocol

from gitmem.index.links import LinkTable, Mention
from gitmem.index.names import Kind, Name, key, path_names
from gitmem.store.snapshot import Snapshot
from gitmem.values import URI_SCHEME, fold, slug, without_suffix

ZOLA_ROOT = "@/"

_DECLARED: tuple[Kind, ...] = ("title", "alias", "id")


class WrittenLink(Protocol):
    """A link from a parsed note or from the index."""

    @property
    def kind(self) -> str: ...
    @property
    def target(self) -> str: ...


class _Namesakes:
    """The names that share a key, indexed by each way that a link may spell them.

    A vault can have thousands of READMEs.
    """

    def __init__(self, names: list[Name]) -> None:
        self.declared = [name for name in names if name.kind in _DECLARED]
        self.folders = defaultdict[str, list[str]](list)
        self.endings = defaultdict[str, list[str]](list)  # A whole path starts with "/".
        self.loose_endings = defaultdict[str, list[str]](list)
        for kind, text, path in names:
            if kind == "folder":
                self.folders[text].append(path)
            for spelt in {path, without_suffix(path)} if kind in ("stem", "file") else ():
                for endings, normal in ((self.endings, fold(spelt)), (self.loose_endings, _loose(spelt))):
                    steps = ["", *normal.split("/")]
                    for start in range(len(steps)):
                        endings["/".join(steps[start:])].append(path)


class Resolver:
    """Finds the file that a link leads to. It caches its answers, so it holds for one state of the vault."""

    def __init__(
        self,
        named: Callable[[str], list[Name]],
        is_superseded: Callable[[str], object] = lambda path: False,
        prefix: str = "",
    ) -> None:
        """`named` gives the names that share a text's key, as `index.links.named` does.

        `prefix` is an in-repo vault's folder, such as `docs/`, since its links may start at the repository's root.
        """
        self._prefix = prefix
        self._named = named
        self._is_superseded = is_superseded
        self._namesakes: dict[str, _Namesakes] = {}
        self._answers: dict[tuple[str, str, str], str | None] = {}

    @classmethod
    def of(cls, names: Iterable[Name], prefix: str = "") -> "Resolver":
        """A resolver over a given set of names, such as `path_names` and `declared_names` give."""
        by_key = _by_key(names)
        return cls(lambda text: by_key.get(key(text), []), prefix=prefix)

    def after(self, moves: Mapping[str, str | None], added: Iterable[Name] = ()) -> "Resolver":
        """The resolver of the vault as it would be with some files moved, removed (None) or added."""
        fresh = _by_key([*added, *(name for path in moves.values() if path for name in path_names(path))])
        origins = {new: old for old, new in moves.items() if new}

        def named(text: str) -> list[Name]:
            kept = [
                name._replace(path=path)
                for name in self._named(text)
                if (path := moves.get(name.path, name.path))
                and (name.path not in moves or name not in path_names(name.path))
            ]
            return kept + fresh.get(key(text), [])

        return Resolver(named, lambda path: self._is_superseded(origins.get(path, path)), self._prefix)

    def resolve(self, link: WrittenLink, from_path: str) -> str | None:
        """The note or attachment that a link leads to."""
        question = (link.kind, link.target, posixpath.dirname(from_path))
        if question not in self._answers:
            self._answers[question] = self._resolve(*question) or self.at_address(link)
        return self._answers[question]

    def find(self, name: str, from_path: str = "") -> str | None:
        """Where `[[name]]` leads."""
        return self._resolve("wiki", name, posixpath.dirname(from_path))

    def at_address(self, link: WrittenLink) -> str | None:
        """The note whose frontmatter gives a rooted link's target as its address on a web site."""
        if link.kind != "markdown" or not link.target.startswith("/"):
            return None
        names = (name for name in self._named(link.target) if name.kind == "address")
        return min((name.path for name in names if name.text == link.target.strip("/")), default=None)

    def _resolve(self, kind: str, target: str, folder: str) -> str | None:
        if (wanted := key(target)) not in self._namesakes:
            self._namesakes[wanted] = _Namesakes(self._named(target))
        known = self._namesakes[wanted]
        if target.startswith(URI_SCHEME):
            target, folder = target.removeprefix(URI_SCHEME), ""
        for paths in _readings(known, kind, target, folder, self._prefix):
            if paths:
                return _nearest(paths, folder, target)
        return self._by_declared_name(known.declared, target, folder) if kind == "wiki" else None

    def _by_declared_name(self, names: list[Name], target: str, folder: str) -> str | None:
        for normal in (fold, slug):
            for kind in _DECLARED:
                paths = [name.path for name in names if name.kind == kind and normal(name.text) == normal(target)]
                if len(paths) > 1:  # A title that is shared along a chain means its live note.
                    paths = [path for path in paths if not self._is_superseded(path)] or paths
                if paths:
                    return _nearest(paths, folder, target)
        return None


def backlinks(table: LinkTable, resolver: Resolver, path: str) -> list[Mention]:
    """The links that lead to a file, its own included."""
    candidates = table.towards(name.text for name in table.names([path]))
    return [link for link in candidates if resolver.resolve(link, link.source) == path]


def broken_links(
    table: LinkTable, resolver: Resolver, paths: Iterable[str] | None = None, files: Snapshot | None = None
) -> list[Mention]:
    """The links that lead nowhere, in some notes or in all. A wikilink among them is still a concept."""
    unresolved = (link for link in table.within(paths) if resolver.resolve(link, link.source) is None)
    return [link for link in unresolved if not (files and other_file(link, files))]


def other_file(link: Mention, files: Snapshot) -> str | None:
    """What a Markdown link leads to that the index leaves out: a folder, or a hidden or ignored file."""
    places = _places(link.kind, link.target, posixpath.dirname(link.source)) if link.kind == "markdown" else []
    for place in places:
        with suppress(OSError):
            if not {"..", ".git"} & set(place.split("/")) and (
                place in ("", ".") or files.exists(place) or files.children(place)
            ):
                return place or "."
    return None


def _by_key(names: Iterable[Name]) -> dict[str, list[Name]]:
    found = defaultdict(list)
    for name in names:
        found[key(name.text)].append(name)
    return found


def _places(kind: str, target: str, folder: str) -> list[str]:
    """The paths that a target may spell out, the likelier first."""
    relative, rooted = (
        posixpath.normpath(posixpath.join(folder, target)),
        posixpath.normpath(target).lstrip("/"),
    )
    if kind == "markdown" and target.startswith(("/", ZOLA_ROOT)):
        rooted = posixpath.normpath(target.removeprefix(ZOLA_ROOT)).lstrip("/")
        return [posixpath.join(root, rooted) for root in site_roots(folder)]
    if target.startswith("/"):
        return [rooted]
    if target.startswith(("./", "../")):
        return [relative]
    if kind == "markdown":
        return [relative, *(posixpath.join(root, rooted) for root in (site_roots(folder) if "/" in target else [""]))]
    return [rooted, relative] if "/" in target else [relative]


def site_roots(folder: str) -> list[str]:
    """Where a rooted link in this folder may start: the vault's root, or a site's, such as `content` or `docs`."""
    names = folder.split("/") if folder else []
    above = ["/".join(names[:depth]) for depth in range(len(names) + 1)]
    return [*above, *(posixpath.join(root, files) for root in above for files in ("static", "public"))]


def _readings(known: _Namesakes, kind: str, target: str, folder: str, prefix: str) -> Iterator[list[str]]:
    """The files that a target may mean as a path or a file name, by each reading in turn."""
    places = _places(kind, target, folder)
    if prefix:
        in_repository = _places(kind, target, prefix + folder)
        places += [place.removeprefix(prefix) for place in in_repository if place.startswith(prefix)]
    yield from (known.endings.get("/" + fold(place), []) for place in places)
    if kind == "markdown":
        yield from (known.folders.get(place, []) for place in places)
    if not target.startswith(("./", "../", "/", ZOLA_ROOT)):
        yield known.endings.get(fold(target), [])
        if kind == "wiki":
            yield known.loose_endings.get(_loose(target), [])


def _loose(path: str) -> str:
    return "/".join(map(slug, path.split("/")))


def _nearest(paths: list[str], folder: str, target: str) -> str | None:
    """The best of several matches: fewest folders up, then fewest down, then the exact spelling, then a note."""
    here = folder.split("/") if folder else []

    def distance(path: str) -> tuple[int, int, bool, bool, str]:
        there = path.split("/")[:-1]
        shared = len(posixpath.commonprefix([here, there]))
        exact = path.endswith(target) or without_suffix(path).endswith(target)
        return -shared, len(there), not exact, without_suffix(path) == path, path

    return min(paths, key=distance, default=None)
