"""A review as a pull-request comment.

Whatever comes from a note or a commit goes in a code span, where hosts make no mention, link, emoji or HTML of it.
"""

import re
from collections.abc import Iterator, Sequence

from gitmem.policy.secrets import redacted
from gitmem.review.changes import ChangedNote
from gitmem.values import CONFIG_FILE
from gitmem.wording import first_few

# GitHub refuses a comment of more than 65,536 characters.
_MOST_CHARACTERS = 45_000
_MOST_ITEMS = 8
_LONGEST_TEXT = 160


def comment(
    notes: Sequence[ChangedNote], settings: Sequence[str], others: Sequence[str], stale: Sequence[tuple[str, str]]
) -> str:
    """The review as Markdown.

    `others` are the files that are no notes, and `stale` pairs a note with a changed source.
    """
    parts = [f"### Notes: {summary(notes)}"]
    if settings:
        parts.append(f"**The vault's settings change**, in {_code(CONFIG_FILE)}: {_listed(settings)}")
    if notes:
        parts.append("\n".join(_table(notes)))
    if others:
        parts.append(f"Other files: {_listed(others)}")
    if stale:
        lines = [f"- {_code(path)} cites {_code(source)}" for path, source in stale[: 5 * _MOST_ITEMS]]
        lines += [f"- and {len(stale) - len(lines):,} more"] if len(stale) > len(lines) else []
        parts += ["**This change to the code may have outdated these notes:**", "\n".join(lines)]
    return "\n\n".join(parts) + "\n"


def summary(notes: Sequence[ChangedNote]) -> str:
    """A review's counts, such as `3 changed, 2 by agents, 1 touching a rule`."""
    by_agents, rules = sum(bool(note.agents) for note in notes), sum(bool(note.rules) for note in notes)
    counts = ((len(notes), "changed"), (by_agents, "by agents"), (rules, "touching a rule"))
    return ", ".join(f"{count:,} {what}" for count, what in counts if count) or "none changed"


def _table(notes: Sequence[ChangedNote]) -> Iterator[str]:
    yield "| Note | Change | Sections | By |\n|---|---|---|---|"
    room = _MOST_CHARACTERS
    for shown, note in enumerate(notes):
        # A table's cells are split before code spans are read, so a bar must be escaped even inside one.
        row = "| " + " | ".join(cell.replace("|", "\\|") for cell in _cells(note)) + " |"
        if (room := room - len(row)) < 0:
            yield f"\nAnd {len(notes) - shown:,} more, which `gitmem review` lists."
            return
        yield row


def _cells(note: ChangedNote) -> tuple[str, str, str, str]:
    name = _code(note.path) + (f" **{', '.join(note.rules)}**" if note.rules else "")
    change: str = note.change
    if note.moved_from:
        change += f"{'' if note.change == 'moved' else ', moved'} from {_code(note.moved_from)}"
    if note.superseded_by:
        change += f"{'' if change == 'superseded' else ', superseded'} by {_code(note.superseded_by)}"
    labels = f"labels: {_listed(note.labels)}" if note.labels and note.change not in ("added", "deleted") else ""
    people = [_code(name) for name in note.authors if name not in note.agents]
    writers = first_few([*people, *(f"{_code(name)} (agent)" for name in note.agents)], _MOST_ITEMS)
    return name, change, "; ".join(filter(None, [_listed(note.sections), labels])), writers


def _listed(texts: Sequence[str]) -> str:
    return first_few([*map(_code, texts[:_MOST_ITEMS]), *texts[_MOST_ITEMS:]], _MOST_ITEMS)


def _code(text: str) -> str:
    plain = "".join(letter if letter.isprintable() else " " for letter in redacted(text))
    plain = plain[: _LONGEST_TEXT - 1] + "…" if len(plain) > _LONGEST_TEXT else plain
    fence = "`" * (max(map(len, re.findall("`+", plain)), default=0) + 1)
    gap = " " if "`" in plain or not plain else ""
    return f"{fence}{gap}{plain}{gap}{fence}"
