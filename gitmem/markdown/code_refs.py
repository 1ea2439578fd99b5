"""The places in code that a note's sources name, and the pins that record what stood there."""

import re
from typing import NamedTuple

from gitmem.markdown.document import Document, text_list
from gitmem.values import PINS, fold

# A `#` before `/` or `.` belongs to a name such as `C#`. Editors write `db.py:10`, and test runners `db.py::Pool`.
_REF = r"(?P<path>.+?)(?:(?:#(?![/.])|::)(?P<anchor>.+)|:(?P<lines>[0-9]+(?:-[0-9]+)?)(?::[0-9]+)?)?"
_LINES = r"L([0-9]{1,9})(?:C[0-9]+)?(?:-L?([0-9]{1,9})(?:C[0-9]+)?)?"
_PIN = r"(.+?) @ (?:none|([0-9a-f]{40}|[0-9a-f]{64}) ([0-9a-f]{12})(?:\+([0-9]{1,9}))?(?: (.+))?)"
_LONGEST = 1000  # characters


class CodeRef(NamedTuple):
    """A file, folder or glob from the code's root, and perhaps a definition, a heading or lines in that file."""

    path: str
    anchor: str = ""

    @classmethod
    def of(cls, source: str) -> "CodeRef | None":
        """Parses a source.

        None for one that cannot be in the code: an address, or a path that leaves the repository.
        """
        match = re.fullmatch(_REF, source) if len(source) <= _LONGEST and source.isprintable() else None
        if not match or not (path := inner_path(match["path"])):
            return None
        return cls(path, f"L{match['lines']}" if match["lines"] else (match["anchor"] or "").strip())

    @classmethod
    def whole(cls, source: str) -> "CodeRef | None":
        """Reads the whole source as a path, for a file that has a `#` in its name."""
        return cls(path) if (path := inner_path(source)) else None

    @classmethod
    def of_lines(cls, path: str, first: int, last: int) -> "CodeRef":
        return cls(path, f"L{first}" if first == last else f"L{first}-L{last}")

    @property
    def lines(self) -> tuple[int, int] | None:
        """The first and last line, counted from 1, if the anchor is a range."""
        if not (match := re.fullmatch(_LINES, self.anchor)):
            return None
        first, last = sorted((int(match[1]), int(match[2] or match[1])))
        return first, last

    def __str__(self) -> str:
        return f"{self.path}#{self.anchor}" if self.anchor else self.path


class Pin(NamedTuple):
    """What a source cited when it was last given or verified."""

    source: str
    ref: CodeRef | None = None
    """Where that text was: the full name of a bare one, or the present lines and path. None once its file is gone."""
    blob: str = ""
    """Git's checksum of the whole file."""
    checksum: str = ""
    """The start of git's checksum of the cited text, less its layout."""
    size: int = 0
    """For a range of lines, how many tokens it has, by which it is found again after a shift."""

    @classmethod
    def parse(cls, text: str) -> "Pin | None":
        if len(text) > 3 * _LONGEST or not (match := re.fullmatch(_PIN, text)):
            return None
        source, blob, checksum, size, ref = match.groups()
        if not blob:
            return cls(source)
        path, _, anchor = (ref or "").partition("#")
        whole = CodeRef.whole(path.replace("%23", "#"))
        return cls(
            source, whole._replace(anchor=anchor) if whole else CodeRef.of(source), blob, checksum, int(size or 0)
        )

    def __str__(self) -> str:
        if self.ref is None:
            return f"{self.source} @ none"
        size = f"+{self.size}" if self.size else ""
        exact = self.ref._replace(path=self.ref.path.replace("#", "%23"))
        ref = "" if self.ref == CodeRef.of(self.source) else f" {exact}"
        return f"{self.source} @ {self.blob} {self.checksum}{size}{ref}"


class Citation(NamedTuple):
    """One of a note's sources that may name code."""

    source: str
    path: str
    """The file, folder or glob: as pinned, or else as typed."""
    pins: tuple[str, ...]
    """As text, since most are only looked up in a cache. A merge of two verifications leaves two."""


def sources_of(doc: Document) -> list[str]:
    return list(dict.fromkeys(text_list(doc.value("sources"))))


def pins_of(doc: Document) -> dict[str, list[Pin]]:
    """The pins of each source that has any."""
    found: dict[str, list[Pin]] = {}
    for pin in filter(None, map(Pin.parse, text_list(doc.value(PINS)))):
        found.setdefault(pin.source, []).append(pin)
    return found


def citations(doc: Document) -> list[Citation]:
    found, pins = [], pins_of(doc)
    for source in sources_of(doc):
        own = pins.get(source, [])
        if ref := own[-1].ref if own else CodeRef.of(source):
            found.append(Citation(source, ref.path, tuple(map(str, own))))
    return found


def inner_path(text: str) -> str | None:
    """A path in git's spelling; None if it is absolute, an address, climbs with `..`, or enters `.git`."""
    text = text.strip().replace("\\", "/")
    names = [name for name in text.split("/") if name not in ("", ".")]
    if text.startswith("/") or ":" in text or any(fold(name) in ("..", ".git") for name in names):
        return None
    return "/".join(names) or None
