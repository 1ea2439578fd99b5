"""One note's rows for the index. They depend on its path, its bytes and `alias_first`, and on nothing else."""

import json
from collections.abc import Iterator
from itertools import islice, zip_longest

from gitmem.errors import GitmemError
from gitmem.index import names
from gitmem.index.fulltext import Terms
from gitmem.index.selection import scalars
from gitmem.index.tables import PART_BITS, Row, Rows, name_rows, stored
from gitmem.index.words import analyse, searchable
from gitmem.markdown.code_refs import citations
from gitmem.markdown.document import Document
from gitmem.markdown.labels import Labels
from gitmem.markdown.links import links
from gitmem.markdown.sections import outline
from gitmem.markdown.status import stated_successor
from gitmem.markdown.visible import Visible, visible
from gitmem.values import PINS, fold, slug, stem

_PART_SIZE = 12_000  # characters
# These are searched as the note's names or tags, or are about other notes, or are checksums.
_UNSEARCHED_KEYS = ("title", "aliases", "alias", "tags", "supersedes", "superseded_by", PINS)


def note_rows(path: str, content: bytes | str, checksum: str, alias_first: bool) -> Rows:
    """The index rows of one note. `content` is its bytes, or an error message, in which case it is indexed as empty."""
    doc, problem = parse(content)
    labels = Labels.of(doc, path)
    known_as = [*names.path_names(path), *names.declared_names(path, doc, labels)]
    sections = [(section.line, section.level, section.selector) for section in outline(doc)]
    successor = stated_successor(doc, alias_first=alias_first)
    return {
        **label_rows(path, checksum, doc, labels, problem),
        "heads": [(json.dumps(doc.metadata),)] if doc.metadata else [],
        "names": name_rows(known_as),
        "links": list(_link_rows(doc, alias_first)),
        "successors": [(successor.kind, stored(successor.target))] if successor else [],
        "citations": [
            (place, *map(stored, (each.source, each.path, "\n".join(each.pins))))
            for place, each in enumerate(citations(doc))
        ],
        "outlines": [(json.dumps(sections),)] if sections else [],
        **_text_rows(path, doc, labels, known_as, alias_first),
    }


def opening_terms(path: str, doc: Document, alias_first: bool) -> Terms:
    """The terms of a note's first part, without the work of indexing all of it."""
    doc = doc.with_body(doc.body[:_PART_SIZE])
    labels = Labels.of(doc, path)
    known_as = [*names.path_names(path), *names.declared_names(path, doc, labels)]
    _, *columns = _text_rows(path, doc, labels, known_as, alias_first)["parts"][0]
    return Terms._make(map(str, columns))


def label_rows(path: str, checksum: str, doc: Document, labels: Labels, problem: str | None = None) -> Rows:
    """The rows by which a note is selected."""
    texts = (path, checksum, labels.title, labels.type, labels.status, labels.authority, labels.layer)
    pairs = [pair for key, value in doc.metadata.items() if fold(key) != "tags" for pair in scalars(key, value)]
    pairs += [("tags", tag) for tag in labels.tags]
    return {
        "notes": [tuple(map(_optional, (*texts, labels.valid_until, json.dumps(labels.tags), problem)))],
        "labels": [(stored(fold(key)), stored(fold(text))) for key, text in pairs],
    }


def parse(content: bytes | str) -> tuple[Document, str | None]:
    """A note, or an empty one and why it cannot be read."""
    if isinstance(content, str):
        return Document(""), content
    try:
        return Document.parse(content), None
    except GitmemError as error:
        return Document(""), error.message


def _link_rows(doc: Document, alias_first: bool) -> Iterator[Row]:
    for place, link in enumerate(links(doc, alias_first=alias_first)):
        concept = slug(link.target) if link.kind == "wiki" else None
        texts = (names.key(link.target), concept, link.target, link.anchor, link.alias, link.relation)
        yield place, *map(_optional, texts), link.embed, link.line


def _text_rows(path: str, doc: Document, labels: Labels, known_as: list[names.Name], alias_first: bool) -> Rows:
    titles = {slug(name.text): name.text for name in known_as if name.kind in ("stem", "title", "alias")}
    about = [path.rpartition("/")[0], " ".join(f"#{tag}" for tag in labels.tags)]
    for key, value in doc.metadata.items():
        if key not in _UNSEARCHED_KEYS and (texts := [text for _, text in scalars(key, value) if text]):
            about.append(f"{key}: {', '.join(texts)}")
    title = "\n".join(titles.values()) or stem(path)
    return part_rows(
        title, "\n".join(filter(None, about)), visible(doc.body, alias_first=alias_first), doc.body_line + 1
    )


def part_rows(title: str, labels: str, body: Visible, line: int) -> Rows:
    """What is searched of one text, whose body starts on that line of its file."""
    title = searchable(title)[:_PART_SIZE]
    columns = (_parts(searchable(text)) for text in (labels, body.text, "\n".join(dict.fromkeys(body.addresses))))
    rows: Rows = {"texts": [], "parts": [], "words": []}
    for number, texts in enumerate(islice(zip_longest(*columns, fillvalue=""), 2**PART_BITS)):
        terms, entries = analyse(title, *texts)
        rows["texts"].append((number, line, title, *texts))
        rows["parts"].append((number, *terms))
        rows["words"].append(tuple(entries))
        line += texts[1].count("\n")
    return rows


def _parts(text: str) -> list[str]:
    """Cuts a text into parts of about `_PART_SIZE`, at the places least likely to split a phrase."""
    parts, start = [], 0
    while len(text) - start > _PART_SIZE:
        low, high = start + _PART_SIZE // 2, start + _PART_SIZE
        cuts = (text.rfind(sign, low, high) for sign in ("\n#", "\n\n", "\n", ". ", "。", " "))
        end = next((cut + 1 for cut in cuts if cut >= 0), high)
        parts.append(text[start:end])
        start = end
    return [*parts, text[start:]]


def _optional(text: str | None) -> str | None:
    return text and stored(text)
