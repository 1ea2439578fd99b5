"""The code at one moment, for the length of one operation, with the files that it has parsed so far."""

from functools import lru_cache

from gitmem.code.file import CodeFile
from gitmem.markdown.code_refs import Pin
from gitmem.store.code import CodeRepository

_KEPT = 16  # parsed files; one of 3,000 lines holds about 10 MB


class CodeTree:
    """Reads each file once, however many sources cite it."""

    def __init__(self, repo: CodeRepository) -> None:
        self.repo = repo
        self.file = lru_cache(_KEPT)(self._file)
        self.version = lru_cache(_KEPT)(self._version)
        self.blob_of = lru_cache(None)(repo.blob_of)
        self.is_ignored = lru_cache(None)(repo.is_ignored)
        self.removal = lru_cache(None)(repo.removal)

    def pinned_version(self, pin: Pin) -> CodeFile | None:
        """The file as it was pinned; None if this clone does not have that version."""
        return self.version(pin.ref.path, pin.blob) if pin.ref else None

    def _file(self, path: str) -> CodeFile | None:
        data = self.repo.read(path)
        return None if data is None else CodeFile(path, data)

    def _version(self, path: str, blob: str) -> CodeFile | None:
        data = self.repo.blob(blob)
        return None if data is None else CodeFile(path, data)
