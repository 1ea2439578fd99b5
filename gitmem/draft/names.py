"""The names and links of a draft's files. They come from the index, except that changed files are parsed on demand."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

from gitmem.errors import GitmemError
from gitmem.index.names import Name, declared_names, key, path_names
from gitmem.markdown.document import Document, text_list
from gitmem.markdown.labels import Labels
from gitmem.markdown.links import Link, links
from gitmem.store.overlay import Overlay
from gitmem.values import is_note
from gitmem.workspace.view import View

T = TypeVar("T")


class DraftNames:
    """Answers "which files have this name?" and "which notes link to it?" as the vault would after a draft."""

    def __init__(self, view: View, files: Overlay) -> None:
        self._view, self._files = view, files
        self._names = _Table(lambda path: [(key(name.text), name) for name in self.of(path)])
        self._mentions = _Table(lambda path: [(key(target), path) for target in self._targets(path)])
        self._corrections: defaultdict[str, list[str]] | None = None

    def touch(self, path: str) -> None:
        self._names.stale[path] = self._mentions.stale[path] = None

    def named(self, text: str) -> list[Name]:
        """The names that share a text's key."""
        changed = self._files.changed
        kept = [name for name in self._view.index.links.named(text) if name.path not in changed]
        return kept + self._names.get(key(text))

    def of(self, path: str) -> list[Name]:
        if not self._files.exists(path):
            return []
        doc = self.document(path)
        return path_names(path) + (declared_names(path, doc, Labels.of(doc, path)) if doc else [])

    def mentioning(self, texts: Iterable[str]) -> set[str]:
        """The notes whose links, or `corrects`, could lead to a file with one of these names."""
        texts = list(texts)
        found = {link.source for link in self._view.index.links.towards(texts)}
        if self._corrections is None:
            self._corrections = defaultdict(list)
            for path, value in self._view.index.labelled("corrects"):
                self._corrections[key(value)].append(path)
        for wanted in set(map(key, texts)):
            found.update(self._corrections.get(wanted, ()), self._mentions.get(wanted))
        return set(filter(self._files.exists, found))

    def document(self, path: str) -> Document | None:
        """The parsed note at a path. None for an attachment, and for a note that is missing or unreadable."""
        try:
            return self._view.load(path).doc if is_note(path) else None
        except (GitmemError, OSError):
            return None

    def links_in(self, path: str) -> list[Link]:
        doc = self.document(path)
        return links(doc, alias_first=self._view.config.alias_first) if doc else []

    def _targets(self, path: str) -> list[str]:
        doc = self.document(path)
        return [*(link.target for link in self.links_in(path)), *text_list(doc and doc.metadata.get("corrects"))]


class _Table(Generic[T]):
    """Looks up by key what is in the draft's changed files. A file is read again only when it changes again."""

    def __init__(self, read: Callable[[str], list[tuple[str, T]]]) -> None:
        self.stale: dict[str, None] = {}
        self._read = read
        self._rows: dict[str, list[tuple[str, T]]] = {}
        self._by_key: defaultdict[str, dict[T, None]] = defaultdict(dict)

    def get(self, wanted: str) -> list[T]:
        stale, self.stale = self.stale, {}
        for path in stale:
            for row_key, value in self._rows.get(path, ()):
                self._by_key[row_key].pop(value, None)
            self._rows[path] = self._read(path)
            for row_key, value in self._rows[path]:
                self._by_key[row_key][value] = None
        return list(self._by_key.get(wanted, ()))
