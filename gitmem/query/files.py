"""The notes about a file of the code: those whose sources cover it, and those whose text names it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from posixpath import basename

from gitmem.errors import GitmemError
from gitmem.index.selection import Selection
from gitmem.query.source import Source

_MOST_READ = 60  # notes, for each of a file's two names


def naming(source: Source, selection: Selection, file: str) -> list[str]:
    """The notes that mention a file, those with the most of its path first. `web/db.py` is no name for `src/db.py`."""
    names = dict.fromkeys(name.replace('"', " ") for name in (file, basename(file)))
    hits = (hit for name in names for hit in source.ranking(f'"{name}"', selection, semantic=False).top(_MOST_READ))
    paths = dict.fromkeys(hit.path for hit in hits)
    depths = {path: max(_mentions(source, path, file), default=0) for path in paths}
    return sorted(filter(depths.get, paths), key=lambda path: -depths[path])


def _mentions(source: Source, note: str, file: str) -> Iterator[int]:
    """For each mention of the file in a note, how many of the path's names it gives."""
    wanted = file.split("/")
    with suppress(GitmemError, OSError):
        body = source.view.load(note).doc.body.replace("\\", "/")
        for match in re.finditer(rf"(?<![\w.-]){re.escape(wanted[-1])}(?![\w/-]|\.\w)", body):
            if body.endswith(file, 0, match.end()):
                yield len(wanted)
            else:
                before = re.split(r"[^\w./@+-]", body[max(match.start() - 500, 0) : match.start()])[-1]
                given = [*(name for name in before.split("/") if name.strip(".")), wanted[-1]]
                yield len(given) if wanted[-len(given) :] == given else 0
