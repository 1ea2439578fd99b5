"""One file's rows in the index. They depend on its path, its bytes and `alias_first`, and on no other file."""

import json
import sqlite3

from gitmem.errors import GitmemError
from gitmem.index import names
from gitmem.index.selection import scalars
from gitmem.index.tables import PART_BITS, part_range, stored
from gitmem.index.words import GAP, respellings, searchable
from gitmem.markdown.document import Document
from gitmem.markdown.labels import Labels
from gitmem.markdown.links import links
from gitmem.markdown.sections import outline
from gitmem.values import fold, slug, stem

_PART_SIZE = 12_000  # characters
# Searched as the note's names, or about other notes.
_UNSEARCHED_KEYS = ("title", "aliases", "alias", "tags", "supersedes", "superseded_by")


def remove(db: sqlite3.Connection, file: int) -> None:
    db.execute("DELETE FROM notes WHERE id = ?", (file,))
    db.execute("DELETE FROM parts WHERE rowid BETWEEN ? AND ?", part_range(file))
    for table in ("labels", "names", "links", "outlines"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def add_attachment(db: sqlite3.Connection, file: int, path: str) -> None:
    _add_names(db, file, names.path_names(path))


def add_note(
    db: sqlite3.Connection, file: int, path: str, data: bytes | OSError, checksum: str, alias_first: bool
) -> None:
    """A note that cannot be read is kept as an empty one, with its problem."""
    doc, problem = _parse(data)
    labels = Labels.of(doc, path)
    known_as = [*names.path_names(path), *names.declared_names(path, doc, labels)]
    texts = (path, checksum, labels.title, labels.type, labels.status, labels.authority, labels.layer)
    db.execute(
        "INSERT INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            file,
            *map(stored, texts),
            _optional(labels.valid_until),
            json.dumps(labels.tags),
            _optional(problem),
        ),
    )
    _add_names(db, file, known_as)
    _add_labels(db, file, doc, labels)
    _add_links(db, file, doc, alias_first)
    _add_text(db, file, path, doc, labels, known_as)
    if sections := [(section.line, section.level, section.selector) for section in outline(doc)]:
        db.execute("INSERT INTO outlines VALUES (?, ?)", (file, json.dumps(sections)))


def _parse(data: bytes | OSError) -> tuple[Document, str | None]:
    if isinstance(data, OSError):
        return Document(""), f"The note cannot be read: {data.strerror}."
    try:
        return Document.parse(data), None
    except GitmemError as error:
        return Document(""), error.message


def _add_names(db: sqlite3.Connection, file: int, known_as: list[names.Name]) -> None:
    db.executemany(
        "INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)",
        [(file, name.kind, stored(name.text), stored(names.key(name.text))) for name in known_as],
    )


def _add_labels(db: sqlite3.Connection, file: int, doc: Document, labels: Labels) -> None:
    pairs = [pair for key, value in doc.metadata.items() if key != "tags" for pair in scalars(key, value)]
    pairs += [("tags", tag) for tag in labels.tags]
    db.executemany(
        "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)",
        [(file, stored(key), stored(fold(text))) for key, text in pairs],
    )


def _add_links(db: sqlite3.Connection, file: int, doc: Document, alias_first: bool) -> None:
    rows = (
        (
            file,
            place,
            stored(names.key(link.target)),
            stored(slug(link.target)) if link.kind == "wiki" else None,
            *map(_optional, (link.target, link.anchor, link.alias)),
            link.embed,
            _optional(link.relation),
            link.line,
        )
        for place, link in enumerate(links(doc, alias_first=alias_first))
    )
    db.executemany("INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)


def _add_text(
    db: sqlite3.Connection, file: int, path: str, doc: Document, labels: Labels, known_as: list[names.Name]
) -> None:
    titles = {slug(name.text): name.text for name in known_as if name.kind in ("stem", "title", "alias")}
    title = searchable("\n".join(titles.values()) or stem(path))[:_PART_SIZE]
    about = [path.rpartition("/")[0], *labels.tags]
    for key, value in doc.metadata.items():
        if key not in _UNSEARCHED_KEYS and (texts := [text for _, text in scalars(key, value) if text]):
            about.append(f"{key}: {', '.join(texts)}")
    labelled = _parts(searchable("\n".join(filter(None, about))))
    bodies = _parts(searchable(doc.body))
    line = doc.body_line + 1
    for number in range(min(max(len(labelled), len(bodies)), 2**PART_BITS)):
        label, body = (parts[number] if number < len(parts) else "" for parts in (labelled, bodies))
        others = " ; ".join(respellings(f"{title}\n{label}\n{body}"))
        db.execute(
            "INSERT INTO parts (rowid, names, labels, body, respellings, line) VALUES (?, ?, ?, ?, ?, ?)",
            ((file << PART_BITS) + number, title, label, body, others, line),
        )
        line += body.count("\n")


def _parts(text: str) -> list[str]:
    """Stretches of about `_PART_SIZE`, cut where a phrase is least likely to be."""
    parts, start = [], 0
    while len(text) - start > _PART_SIZE:
        low, high = start + _PART_SIZE // 2, start + _PART_SIZE
        cuts = (text.rfind(sign, low, high) for sign in ("\n#", "\n\n", "\n", ". ", "。", " ", GAP))
        end = next((cut + 1 for cut in cuts if cut >= 0), high)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def _optional(text: str | None) -> str | None:
    return text and stored(text)
