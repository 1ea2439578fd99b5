"""How near each note is to a query in meaning: the cosine of its nearest passage.

A note's vectors depend only on its blob and its title, and are made when a search first needs them.
"""

import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection
from gitmem.index.vectors import Embedded, VectorStore
from gitmem.search.model import Model

_PASSAGE = 400  # characters; a small model blurs a longer text
_MAX_PASSAGES = 500  # per note, so that one huge log cannot hold up a search for minutes
_SCALE = 127  # Kept as one byte a number, a cosine is off by about 0.002.
_BATCH = 20


class Nearness(NamedTuple):
    cosine: float
    part: int  # counted within the note
    start: int  # of the passage, in that part


class Meaning:
    """Search by meaning in one vault: keeps the notes' embeddings up to date, and compares them with a query's."""

    def __init__(self, index: NoteIndex, model: Model) -> None:
        self._index = index
        self._model = model
        self._store = VectorStore(index.folder)

    def catch_up(self, selection: Selection) -> dict[str, list[str]]:
        """Embeds the selected notes that lack vectors, and returns the paths of the notes that have each version."""
        notes = self._versions(selection)
        known = self._store.versions(self._model.id)
        missing = [paths[0] for version, paths in notes.items() if version not in known]
        for start in range(0, len(missing), _BATCH):
            batch = missing[start : start + _BATCH]
            self._store.add(self._model.id, list(filter(None, map(self._embed, batch))))
            if len(missing) > _BATCH:
                self._index.progress("Embedding notes", start + len(batch), len(missing))
        if missing and not self._index.is_fork:  # A fork does not know what is wanted now.
            self._store.trim(self._model.id, self._versions(Selection()))
        return notes

    def counts(self) -> tuple[int, int]:
        """How many notes have their vectors, and how many do not yet."""
        notes, known = self._versions(Selection()), self._store.versions(self._model.id)
        embedded = sum(len(paths) for version, paths in notes.items() if version in known)
        return embedded, sum(map(len, notes.values())) - embedded

    def knows(self, language: str) -> bool:
        return self._model.knows(language)

    def nearness(self, query: str, selection: Selection) -> dict[str, Nearness]:
        notes = self.catch_up(selection)
        wanted = self._model.embed(query) / _SCALE
        found = {}
        for page in self._store.pages(self._model.id, list(notes)):
            for version, places, vectors in page:
                cosines = np.frombuffer(vectors, np.int8).reshape(-1, len(wanted)) @ wanted
                best = int(cosines.argmax())
                part, start = np.frombuffer(places, np.int32)[2 * best : 2 * best + 2].tolist()
                found.update(dict.fromkeys(notes[version], Nearness(float(cosines[best]), part, start)))
        return found

    def _versions(self, selection: Selection) -> dict[str, list[str]]:
        notes: dict[str, list[str]] = {}
        for note in self._index.select(selection):
            if not note.problem:
                notes.setdefault(_version(note.checksum, note.title), []).append(note.path)
        return notes

    def _embed(self, path: str) -> Embedded | None:
        if not (parts := self._index.text.bodies(path)):
            return None
        checksum, title, _ = parts[0]
        passages = [(number, *found) for number, part in enumerate(parts) for found in _passages(part[2])]
        passages = passages[:_MAX_PASSAGES] or [(0, 0, "")]
        vectors = np.array([self._model.embed(f"{title[:100]}\n{text}") for _, _, text in passages])
        places = np.array([passage[:2] for passage in passages], np.int32)
        rounded = np.round(vectors * _SCALE).astype(np.int8)
        return Embedded(_version(checksum, title), places.tobytes(), rounded.tobytes())


def _version(checksum: str, title: str) -> str:
    return f"{checksum} {zlib.crc32(title.encode()):x}"


def _passages(body: str) -> Iterator[tuple[int, str]]:
    """Runs of whole lines, each with its start. A heading begins a new one, and a long line is split."""
    start = end = 0
    for line in re.finditer(rf"\S(?:.{{0,{_PASSAGE}}}(?!\S)|.{{0,{_PASSAGE}}})", body):
        if end > start and (line.end() - start > _PASSAGE or line[0].startswith("#")) and end - start > 60:
            yield start, body[start:end]
            start = line.start()
        end = line.end()
    if end > start:
        yield start, body[start:end]
