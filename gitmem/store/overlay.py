"""Changes held in memory over a snapshot, which read as if they had been made."""

from itertools import chain

from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Snapshot
from gitmem.values import fold


class Overlay:
    """A snapshot with changes on top of it, held in memory."""

    def __init__(self, repo: Repository, base: Snapshot) -> None:
        self._repo = repo
        self._base = base
        self.changed: dict[str, bytes | None] = {}
        self._originals: dict[str, bytes | None] = {}
        self._names: dict[str, dict[str, list[str]]] = {}
        self._unlisted: dict[str, None] = {}

    def original(self, path: str) -> bytes | None:
        """A file as it was first read, so that a guard and its edit see the same bytes."""
        if path not in self._originals:
            self._originals[path] = self._base.read(path)
        return self._originals[path]

    def put(self, path: str, data: bytes | None) -> None:
        self.original(path)
        self.changed[path] = data
        self._unlisted[path] = None

    def read(self, path: str) -> bytes | None:
        return self.changed[path] if path in self.changed else self.original(path)

    def exists(self, path: str) -> bool:
        return self.changed[path] is not None if path in self.changed else self._base.exists(path)

    def checksum(self, path: str, data: bytes) -> str:
        return filters.checksum(self._repo, path, data) if path in self.changed else self._base.checksum(path, data)

    def children(self, folder: str) -> list[str]:
        self._update_listings()
        return list(chain.from_iterable(self._listing(folder).values()))

    def spellings(self, folder: str, name: str) -> list[str]:
        """The names in a folder that differ from this one at most by case or normal form."""
        self._update_listings()
        return list(self._listing(folder).get(fold(name), ()))

    def scan(self) -> dict[str, str]:
        stamps = self._base.scan() | dict.fromkeys(self.changed, "")
        return {path: stamp for path, stamp in stamps.items() if self.changed.get(path, b"") is not None}

    def is_ignored(self, path: str) -> bool:
        return self._base.is_ignored(path)

    def ignore_stamp(self) -> str:
        return self._base.ignore_stamp()

    def _listing(self, folder: str) -> dict[str, list[str]]:
        if folder not in self._names:
            listing = self._names[folder] = {}
            for name in self._base.children(folder):
                listing.setdefault(fold(name), []).append(name)
        return self._names[folder]

    def _update_listings(self) -> None:
        """Brings the folder listings up to date with the changes.

        It waits until one is needed, which an edit never does.
        """
        waiting, self._unlisted = self._unlisted, {}
        for path in waiting:
            present = self.changed[path] is not None or bool(self._names.get(path))
            while path:
                path, _, name = path.rpartition("/")
                listing = self._listing(path)
                others = [other for other in listing.pop(fold(name), []) if other != name]
                if spelt := [*others, name] if present else others:
                    listing[fold(name)] = spelt
                present = bool(listing) or self.changed.get(path) is not None
