"""Reads `supersedes` and `superseded_by`, the copies of supersession that a note keeps in its frontmatter."""

from typing import NamedTuple

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document, text_list
from gitmem.values import named_path

Pair = tuple[str, str]
_TRACES = tuple("supersede".encode(name) for name in ("utf-8", "utf-16-le"))


class Copies(NamedTuple):
    """The paths that a note's frontmatter names under each of the two supersession keys."""

    supersedes: tuple[str, ...] = ()
    superseded_by: tuple[str, ...] = ()

    @classmethod
    def of(cls, data: bytes | None) -> "Copies":
        if not data or not any(trace in data for trace in _TRACES):
            return NO_COPIES
        try:
            values = Document.parse(data).metadata
        except GitmemError:
            return NO_COPIES
        return cls(*(tuple(map(named_path, text_list(values.get(key)))) for key in cls._fields))

    def pairs(self, path: str) -> set[Pair]:
        """The (old, new) claims that these keys make in the note at `path`."""
        return {(old, path) for old in self.supersedes} | {(path, new) for new in self.superseded_by}


NO_COPIES = Copies()
