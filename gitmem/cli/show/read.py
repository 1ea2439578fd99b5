"""Shows a note: a few lines about it, then its text."""

import json
from collections.abc import Iterator

from gitmem.cli.text import Line, dim, local_time, styled, table
from gitmem.errors import command
from gitmem.ops.read import Reading

_SHOWN_ELSEWHERE = ("title", "tags", "supersedes", "superseded_by")


def read(result: Reading) -> Iterator[Line]:
    if result.raw is None:
        yield from _header(result)
        yield ""
    if result.sections is not None:
        rows = [(dim(f"{each.line:>5}"), "  " * (each.level - 1) + each.selector) for each in result.sections]
        yield from table(rows) if rows else ["It has no headings."]
    elif result.content:
        yield (result.content.strip("\r\n") if result.lines is None else result.content.removesuffix("\n").rstrip("\r"))


def _header(note: Reading) -> Iterator[Line]:
    vault = f"{note.elsewhere}/" if note.elsewhere else ""
    yield styled(note.title, "bold"), "  ", styled(vault + note.path, "cyan")
    facts = [
        f"checksum {note.checksum[:10]}" if note.checksum else "",
        f"section checksum {note.section_checksum[:10]}" if note.section_checksum else "",
        f"modified {local_time(note.modified)}" if note.modified else "",
        "has uncommitted edits" if note.uncommitted else "",
        " ".join(f"#{tag}" for tag in note.tags),
    ]
    yield dim(" · ".join(filter(None, facts)))
    labels = [
        f"{key}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for key, value in note.metadata.items()
        if key not in _SHOWN_ELSEWHERE and value not in (None, "", [])
    ]
    if labels:
        yield dim(" · ".join(labels))
    if note.supersedes:
        yield dim(f"Supersedes {', '.join(vault + path for path in note.supersedes)}")
    if note.superseded_by:
        yield styled(f"Superseded by {vault}{note.superseded_by}", "yellow")
    if note.conflicted:
        hint = command("conflicts", *([vault + note.path] if vault else []))
        yield styled(f"It has a conflict. See both versions: {hint}", "red")
