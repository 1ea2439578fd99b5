"""A bundle of notes for a prompt, and its Markdown. Tokens are always counted on that Markdown."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from gitmem.values import URI_SCHEME, slug, stem, without_suffix

Role = Literal["mandatory", "identity", "file", "match", "successor", "correction", "superseded"]
Reason = Literal["budget", "cut", "superseded", "status", "expired", "relevance", "unreadable"]

_REASONS: dict[Reason, str] = {
    "budget": "no room",
    "superseded": "superseded",
    "status": "not in force",
    "expired": "expired",
    "unreadable": "unreadable",
}


@dataclass(frozen=True, kw_only=True)
class Recalled:
    path: str
    uri: str
    scope: str
    title: str
    checksum: str
    authority: str
    layer: str
    role: Role
    """Why it is here."""
    score: float | None
    relevance: float | None = None
    """For a match, how much of the query it is about, from 0 to 1."""
    content: str
    is_cut: bool = False
    sections: list[str] = field(default_factory=list)
    """If it is cut, the sections that are here whole."""
    supersedes: list[str]
    is_superseded: bool
    superseded_by: str | None
    corrected_by: list[str]
    valid_until: str | None
    conflicted: bool = False
    modified: str | None = None
    stale: list[str] = field(default_factory=list)
    """The sources whose code has changed since they were pinned."""


@dataclass(frozen=True, kw_only=True)
class Omitted:
    path: str
    uri: str
    scope: str
    reason: Reason
    detail: str
    sections: list[str] = field(default_factory=list)
    """Of a note that is cut, those that are missing."""


@dataclass(frozen=True, kw_only=True)
class Recent:
    path: str
    uri: str
    scope: str
    title: str
    time: str
    author: str
    op: str | None


@dataclass(frozen=True, kw_only=True)
class Indexed:
    """A line in the index of notes."""

    path: str
    uri: str
    title: str


@dataclass(frozen=True, kw_only=True)
class Area:
    """An entry in the map of a vault."""

    kind: Literal["folder", "tag"]
    name: str
    scope: str
    notes: int


def heading(query: str | None) -> str:
    return f"# Memory about: {one_line(query, 100)}\n\n" if query else "# Memory\n\n"


def note_text(note: Recalled) -> str:
    vault = note.uri.removesuffix(without_suffix(note.path))

    def addresses(paths: Sequence[str]) -> str:
        return ", ".join(vault + without_suffix(path) for path in paths)

    opens_with_title = note.content.lstrip().partition("\n")[0].lstrip("# ").strip() == note.title
    facts = [
        note.uri,
        "" if opens_with_title or note.uri.endswith(f"/{note.title}") else f'"{one_line(note.title, 100)}"',
        "**mandatory**" if note.authority == "mandatory" and not note.is_superseded else "",
        note.scope if note.scope == "project" else "",
        f"**superseded by** {addresses([note.superseded_by])}" if note.superseded_by else "",
        f"supersedes {addresses(note.supersedes)}" if note.supersedes else "",
        f"**corrected by** {addresses(note.corrected_by)}" if note.corrected_by else "",
        "**in conflict**: a teammate wrote another version" if note.conflicted else "",
        f"**stale**: the code has changed at {one_line(', '.join(note.stale), 200)}" if note.stale else "",
        f"valid until {one_line(note.valid_until, 40)}" if note.valid_until else "",
        (note.modified or "")[:10],
        "excerpt" if note.is_cut else "",
        f"checksum {note.checksum}",
    ]
    content = note.content.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    return f"---\n> {one_line(' · '.join(filter(None, facts)))}\n\n{content}\n\n"


def recent_text(changes: Sequence[Recent]) -> str:
    lines = (
        f"- {change.time[:10]} {one_line(change.uri)}: {one_line(change.title, 60)} ({one_line(change.author, 40)})\n"
        for change in changes
    )
    return f"---\n## Recent changes\n\n{''.join(lines)}\n" if changes else ""


def index_line(note: Indexed) -> str:
    address = one_line(note.uri.removeprefix(URI_SCHEME))
    return (
        f"- {address}\n" if slug(note.title) == slug(stem(note.path)) else f"- {address}: {one_line(note.title, 80)}\n"
    )


def index_text(lines: Sequence[str], *, is_whole: bool) -> str:
    ending = "" if is_whole else "\nThere are more: `search` finds them.\n"
    return f"---\n## Index of other notes\n\n{''.join(lines)}{ending}\n" if lines else ""


def map_text(areas: Sequence[Area]) -> str:
    groups: dict[str, list[str]] = {}
    several = len({area.scope for area in areas}) > 1
    for area in areas:
        name = f"#{area.name}" if area.kind == "tag" else f"{area.name}/"
        label = f"{area.kind.capitalize()}s" + (f" ({area.scope})" if several else "")
        groups.setdefault(label, []).append(f"{one_line(name, 60)} {area.notes}")
    lines = (f"- {label}: {', '.join(names)}\n" for label, names in groups.items())
    return f"---\n## Map, in notes\n\n{''.join(lines)}\n" if areas else ""


def omitted_text(omitted: Sequence[Omitted], named: int) -> str:
    """The line that names the first few omitted notes. Weak matches and notes that were only cut are not named."""
    worth = [note for note in omitted if note.reason in _REASONS]
    names = [f"{one_line(note.uri)} ({_REASONS[note.reason]})" for note in worth[:named]]
    if len(worth) > named:
        names.append(f"{len(worth) - named} more")
    return f"---\nLeft out: {', '.join(names)}.\n" if worth else ""


def one_line(text: str, limit: int | None = None) -> str:
    text = " ".join(text.split())
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"
