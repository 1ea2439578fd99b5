"""`mcp --compact`: replies as short Markdown, and arguments as a model that fills in every field means them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

from gitmem.dispatch.json_calls import our_name
from gitmem.errors import GitmemError
from gitmem.mcp.fitting import as_text
from gitmem.values import PINS, URI_SCHEME, stem, without_suffix

Json = Mapping[str, Any]

_DIGITS = 10  # of a checksum or commit; `expect` takes 7 or more
_EMPTY: tuple[object, ...] = (None, "", [], {})
_EDITS_THAT_DELETE = ("find_replace", "replace_section")
_LABELS_SHOWN_APART = ("title", "supersedes", "superseded_by", "authority", PINS)
_IN_A_WRITES_FIRST_LINE = ("path", "uri", "checksum", "commit", "subject", "dry_run", "replayed", "proposal", "step")
_NOT_WORTH_SHOWING = ("paths", "scope", "op", "results", "diff", "similar", "hint", "warnings", "truncated")


def without_empty(call: Json, optional: Collection[str]) -> dict[str, Any]:
    """A call, less the `optional` arguments that are empty. An empty guard is never taken for no guard."""
    named = {our_name(name): value for name, value in call.items() if value not in _EMPTY}
    if any(our_name(name) == "expect" and value == "" for name, value in call.items()):
        raise GitmemError("usage", "`expect` is empty.", "Give the checksum that you read, or leave `expect` out.")
    deletes = str(named.get("operation")).lower().replace("-", "_") in _EDITS_THAT_DELETE and "content" not in named
    return {
        name: value
        for name, value in call.items()
        if value not in _EMPTY or our_name(name) not in optional or (deletes and our_name(name) == "content")
    }


def compact_text(tool: str, reply: Json) -> str:
    if "error" in reply:
        return "\n".join(_error(reply["error"]))
    warnings = (f"Warning: {warning}" for warning in reply["warnings"])
    # A note's text comes last and ends the reply, so that nothing can be taken for a part of it.
    lines = [*warnings, *_read(reply)] if tool == "read" else [*_WRITERS.get(tool, _written)(reply), *warnings]
    return "\n".join(lines)


def _error(error: Json) -> Iterator[str]:
    yield f"Error ({error['code']}): {error['message']}"
    yield from [f"Hint: {error['hint']}"] if error["hint"] else ()
    yield from _fields(error, ("code", "message", "hint", "diff", "path", "truncated"))
    yield from _diff(error)


def _read(note: Json) -> Iterator[str]:
    labels = (
        f"{key}: {_value(value)}"
        for key, value in note["metadata"].items()
        if key not in _LABELS_SHOWN_APART and value not in _EMPTY
    )
    opens_with_title = note["content"].lstrip().partition("\n")[0].strip("# \r") == note["title"]
    yield _joined(
        note["uri"],
        not opens_with_title and _title(note),
        _short("checksum", note["checksum"]),
        _short("section checksum", note["section_checksum"]),
        note["lines"] and "lines {}-{}".format(*note["lines"]),
        *_marks(note),
        note["supersedes"] and f"supersedes {', '.join(_beside(note, path) for path in note['supersedes'])}",
        *labels,
    )
    yield ""
    if note["sections"] is None:
        yield note["content"]
    else:
        rows = [f"{'  ' * (each['level'] - 1)}- {each['selector']} (line {each['line']})" for each in note["sections"]]
        yield from rows or ["It has no headings."]


def _found(reply: Json) -> Iterator[str]:
    """The results of `search` and `list`."""
    yield from _fields(reply, ("query", "results", "more", "total", "next_offset", "hint", "warnings", "truncated"))
    for note in reply["results"]:
        yield "- " + _joined(
            note["uri"],
            _title(note),
            note.get("section") and f"section: {note['section']}",
            _short("checksum", note.get("checksum")),
            _short("removed in", note.get("commit") or note.get("deleted_in")),
            note.get("status", "active") != "active" and f"status: {note['status']}",
            *_marks(note),
            *_fields(note.get("fields") or {}),
        )
        yield from ["  " + " ".join(note["snippet"].split())] if note.get("snippet") else ()
    if not reply["results"]:
        yield f"No note matches. {reply.get('hint') or ''}".rstrip()
    yield from _more(reply)


def _context(reply: Json) -> Iterator[str]:
    for note in reply["notes"]:
        through = note["through"] and f"through {note['through']}"
        yield "- " + _joined(note["uri"], _title(note), note["via"], through, *_marks(note))
    if not reply["notes"]:
        yield "No note is connected to it."
    yield from _fields(reply, ("path", "concept", "depth", "notes", "edges", "warnings"))


def _log(reply: Json) -> Iterator[str]:
    for entry in reply["entries"]:
        author = f"{entry['agent']} (agent)" if entry["agent"] else entry["author"]
        paths = any(path not in entry["subject"] for path in entry["paths"]) and _value(entry["paths"])
        reason = " ".join(entry["message"].split())
        yield "- " + _joined(entry["commit"][:_DIGITS], entry["time"][:16], author, entry["subject"], paths, reason)
    if not reply["entries"]:
        yield "No commit matches."
    yield from _more(reply)


def _stale(reply: Json) -> Iterator[str]:
    for row in reply["results"]:
        now = row["now"] not in (None, row["source"]) and f"now at {row['now']}"
        yield _joined(row["uri"], f"{row['source']} is {row['state']}", now)
        yield from _diff(row)
    if not reply["results"]:
        yield "No note is stale."


def _written(reply: Json) -> Iterator[str]:
    outcome = "dry run" if reply["dry_run"] else _short("commit", reply["commit"]) or "nothing changed"
    proposal = reply["proposal"] and f"proposed in {reply['proposal']}"
    yield _joined(*_what_was_written(reply), outcome, proposal, reply["replayed"] and "replayed")
    yield from _fields(reply, (*_IN_A_WRITES_FIRST_LINE, *_NOT_WORTH_SHOWING))
    for step in reply.get("results", ()):
        details = _fields(step, (*_IN_A_WRITES_FIRST_LINE, *_NOT_WORTH_SHOWING))
        yield f"{step['step']}. " + _joined(*_what_was_written(step), *details)
    yield from ("similar: " + _joined(note["uri"], _title(note)) for note in reply.get("similar", ()))
    yield from [f"Hint: {reply['hint']}"] if reply.get("hint") else ()
    yield from _diff(reply)


def _recalled(reply: Json) -> Iterator[str]:
    yield reply["markdown"].rstrip("\n") or f"There is nothing to recall. {reply.get('hint') or ''}".rstrip()


def _what_was_written(reply: Json) -> tuple[object, ...]:
    return reply["subject"], reply["uri"], _short("checksum", reply["checksum"])


_WRITERS: dict[str, Callable[[Json], Iterator[str]]] = {
    "recall": _recalled,
    "search": _found,
    "list": _found,
    "context": _context,
    "log": _log,
    "stale": _stale,
}


def _marks(note: Json) -> tuple[object, ...]:
    """Its date, and what a reader must know before trusting it."""
    return (
        (note.get("modified") or "")[:10],
        note.get("authority") == "mandatory" and "**mandatory**",
        note.get("superseded_by") and f"**superseded by** {_beside(note, note['superseded_by'])}",
        note.get("stale") and f"**stale**: the code has changed at {_value(note['stale'])}",
        note.get("conflicted") and "**in conflict**",
        note.get("is_expired") and "**expired**",
    )


def _title(note: Json) -> str:
    title = note.get("title")
    return f'"{title}"' if title and title != stem(note["path"]) else ""


def _beside(note: Json, path: str) -> str:
    """The address of another note in the same vault."""
    vault: str = note["uri"].removesuffix(without_suffix(note["path"]))
    return (vault or URI_SCHEME) + without_suffix(path)


def _more(reply: Json) -> Iterator[str]:
    if reply["more"]:
        total = f" ({reply['total']:,} in all)" if "total" in reply else ""
        yield f"There are more{total}: give offset {reply.get('next_offset') or 'or a higher limit'}."


def _fields(values: Json, leaving: Collection[str] = ()) -> Iterator[str]:
    for name, value in values.items():
        if name not in leaving and value is not False and value not in _EMPTY:
            yield f"{name}: {_value(value)}"


def _value(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_value, value))
    return value if isinstance(value, str) else as_text(value)


def _diff(values: Json) -> Iterator[str]:
    # No line of a diff starts with a backtick, so none can close the fence early.
    yield from ["```diff", values["diff"].rstrip("\n"), "```"] if values.get("diff") else ()


def _short(label: str, checksum: str | None) -> str:
    return f"{label} {checksum[:_DIGITS]}" if checksum else ""


def _joined(*facts: object) -> str:
    """One line of the facts that are there."""
    return " · ".join(" ".join(str(fact).splitlines()) for fact in facts if fact)
