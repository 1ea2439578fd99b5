"""Adds changed files to the index. A file is parsed only if its content has changed.

A file is read while the index is locked, so of several processes the last to write has seen the newest bytes.
"""

from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import closing

from gitmem.errors import GitmemError
from gitmem.index.cache import Cache
from gitmem.index.names import path_names
from gitmem.index.parsing import Job, Parser
from gitmem.index.tables import Writer, name_rows, stored, writing
from gitmem.store.snapshot import Snapshot
from gitmem.values import Progress, is_note

# Files per transaction: an interrupted first index keeps what it has done, and others get their turn.
_BATCH = 1000
_REPORT_EVERY = 50
_KNOWN = "SELECT id, stamp, ignored, checksum FROM files LEFT JOIN notes USING (id) WHERE files.path = ?"


class Intake:
    """One update of the index: reads the files that may have changed, and writes their rows."""

    def __init__(
        self,
        snapshot: Snapshot,
        alias_first: bool,
        stamps: Mapping[str, str | None],
        flipped: set[str],
        progress: Progress,
    ) -> None:
        """`stamps` has the files to look at. `flipped` are those that git has started or stopped ignoring."""
        self._snapshot = snapshot
        self._alias_first = alias_first
        self._stamps = stamps
        self._flipped = flipped
        self._progress = progress
        self._paths = sorted(stamps)
        self._awaited: deque[int] = deque()  # the ids of the notes that are being parsed

    def into(self, cache: Cache) -> None:
        with closing(Parser(sum(map(is_note, self._paths)))) as parser:
            for start in range(0, len(self._paths), _BATCH):
                with writing(cache) as writer:
                    for rows in parser.rows(self._jobs(writer, start)):
                        writer.insert(self._awaited.popleft(), rows)

    def _jobs(self, writer: Writer, start: int) -> Iterator[Job]:
        total = len(self._paths)
        for done, path in enumerate(self._paths[start : start + _BATCH], start + 1):
            if job := self._renew(writer, path, self._stamps[path] or "", path in self._flipped):
                yield job
            if total >= _REPORT_EVERY and (done % _REPORT_EVERY == 0 or done == total):
                self._progress("Indexing notes", done, total)

    def _renew(self, writer: Writer, path: str, stamp: str, flipped: bool) -> Job | None:
        """Records a file's present state, and returns the job of parsing it if that is needed."""
        file, old_stamp, ignored, old_checksum = writer.db.execute(_KNOWN, (stored(path),)).fetchone() or [None] * 4
        if stamp and stamp == old_stamp and not flipped:
            return None  # Another process was quicker.
        if flipped or file is None:
            ignored = self._snapshot.is_ignored(path)
        content, checksum = self._read(path, is_note(path) and not ignored)
        is_same = bool(checksum) and checksum == old_checksum
        if file is not None and not is_same:
            writer.remove(file)
        if content is None:
            writer.db.execute("DELETE FROM files WHERE id = ?", (file,))
            return None
        row = (file, stored(path), "" if isinstance(content, str) else stamp, ignored)  # A fault may pass.
        file = writer.db.execute("REPLACE INTO files VALUES (?, ?, ?, ?)", row).lastrowid or 0
        if ignored or is_same:
            return None
        if not is_note(path):
            writer.insert(file, {"names": name_rows(path_names(path))})
            return None
        self._awaited.append(file)
        return path, content, checksum, self._alias_first

    def _read(self, path: str, wanted: bool) -> tuple[bytes | str | None, str]:
        """A file's content and checksum.

        The content is None if the file is gone, an error message if it cannot be read, and empty if it is not `wanted`.
        """
        try:
            if not wanted:
                return b"" if self._snapshot.exists(path) else None, ""
            data = self._snapshot.read(path)
            return data, "" if data is None else self._snapshot.checksum(path, data)
        except OSError as error:
            return f"The note cannot be read: {error.strerror}.", ""
        except GitmemError as error:  # A content filter failed.
            return error.message, ""
