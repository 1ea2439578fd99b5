"""Changes held in memory over a snapshot, which read as if they had been made."""

from collections import defaultdict

from gitmem.store import filters
from gitmem.store.repository import Repository
from gitmem.store.snapshot import Snapshot
from gitmem.values import fold


class Overlay:
    def __init__(self, repo: Repository, base: Snapshot) -> None:
        self._repo = repo
        self._base = base
        self.changed: dict[str, bytes | None] = {}
        self._originals: dict[str, bytes | None] = {}
        self._names: dict[str, defaultdict[str, list[str]]] = {}

    def original(self, path: str) -> bytes | None:
        """A file as it was first read, so that a guard and its edit see the same bytes."""
        if path not in self._originals:
            self._originals[path] = self._base.read(path)
        return self._originals[path]

    def put(self, path: str, data: bytes | None) -> None:
        self.original(path)
        self.changed[path] = data
        while path:
            path, _, name = path.rpartition("/")
            if data is None:
                self._names.pop(path, None)
            elif path in self._names and name not in (spelt := self._names[path][fold(name)]):
                spelt.append(name)

    def read(self, path: str) -> bytes | None:
        return self.changed[path] if path in self.changed else self.original(path)

    def exists(self, path: str) -> bool:
        return self.changed[path] is not None if path in self.changed else self._base.exists(path)

    def checksum(self, path: str, data: bytes) -> str:
        return filters.checksum(self._repo, path, data) if path in self.changed else self._base.checksum(path, data)

    def children(self, folder: str) -> list[str]:
        return [name for names in self._listing(folder).values() for name in names]

    def spellings(self, folder: str, name: str) -> list[str]:
        """The names in a folder that differ from this one at most by case or normal form."""
        return self._listing(folder).get(fold(name), [])

    def scan(self) -> dict[str, str]:
        stamps = self._base.scan() | dict.fromkeys(self.changed, "")
        return {path: stamp for path, stamp in stamps.items() if self.changed.get(path, b"") is not None}

    def is_ignored(self, path: str) -> bool:
        return self._base.is_ignored(path)

    def ignore_stamp(self) -> str:
        return self._base.ignore_stamp()

    def _listing(self, folder: str) -> defaultdict[str, list[str]]:
        if folder not in self._names:
            prefix = folder and folder + "/"
            kept = (name for name in self._base.children(folder) if self.changed.get(prefix + name, b"") is not None)
            added = (
                path[len(prefix) :].partition("/")[0]
                for path, data in self.changed.items()
                if data is not None and path.startswith(prefix)
            )
            listing = self._names[folder] = defaultdict(list)
            for name in dict.fromkeys([*kept, *added]):
                listing[fold(name)].append(name)
        return self._names[folder]
