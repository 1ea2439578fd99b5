"""A note's values by key, for `--fields` and `--sort`."""

from collections.abc import Mapping, Sequence
from typing import Any

from gitmem.index.labels import LabelTable
from gitmem.index.selection import BUILT_IN, Summary, scalars
from gitmem.query.scalars import sort_key
from gitmem.values import fold


def fields_of(notes: Sequence[Summary], keys: Sequence[str], labels: LabelTable) -> dict[str, dict[str, Any]]:
    """For each note, its value for each key, or None. A label has its default, and `tags` those of the text too."""
    heads = labels.frontmatter(note.path for note in notes) if keys else {}

    def value(note: Summary, key: str) -> Any:
        return note._asdict()[key] if key in (*BUILT_IN, "tags") else _inside(heads.get(note.path), key)

    return {note.path: {key: value(note, fold(key)) for key in keys} for note in notes}


def sorted_by(notes: Sequence[Summary], key: str, labels: LabelTable, *, descending: bool) -> list[Summary]:
    """Sorts notes by a key. A list counts as its first item, and notes with no value come last in either direction."""
    values = fields_of(notes, [key], labels)
    texts = {path: next((text for _, text in scalars(key, found[key]) if text), "") for path, found in values.items()}
    having = [note for note in notes if texts[note.path]]
    having.sort(key=lambda note: sort_key(texts[note.path]), reverse=descending)
    return having + [note for note in notes if not texts[note.path]]


def _inside(value: Any, key: str) -> Any:
    """The value of a folded key, whose dots may lead into nested values."""
    if isinstance(value, list):
        return [found for item in value if (found := _inside(item, key)) is not None] or None
    for name, inner in value.items() if isinstance(value, Mapping) else ():
        if fold(name) == key:
            return inner
        if key.startswith(f"{fold(name)}.") and (found := _inside(inner, key[len(fold(name)) + 1 :])) is not None:
            return found
    return None
