"""Cuts a reply to the size that hosts pass on to a model. Each cut is marked, and says how to get the rest."""

import json
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from gitmem.markdown.lines import count_line_ends, line_start

if TYPE_CHECKING:
    from gitmem.ops.recall import Bundle

MOST_BYTES = 48_000
"""Claude Code stops at 25,000 tokens, and JSON full of checksums takes about one for every 2.5 bytes."""
FEWER_BYTES = 39_000
"""Gemini CLI cuts the middle out of a reply that is over 40,000 characters."""

_FOR_REMARKS = 1_000  # bytes kept back for saying what was cut
_PAGED = ("results", "entries")
_ADVICE = {"sections": "Read it in parts, with `lines`."}
_MOST_OMITTED = 8
_LOWERED = "One reply cannot hold that much, so the budget was lowered to {:,}."


def as_text(value: Any) -> str:
    """Compact JSON. It replaces the lone surrogates of file names that are not UTF-8, which no transport carries."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace").decode()


def fitted(reply: dict[str, Any], most: int = MOST_BYTES, offset: int = 0) -> dict[str, Any]:
    if _size(reply) <= most:
        return reply
    if "error" in reply:
        return {"error": _shrunk(reply["error"], most - _FOR_REMARKS) | {"truncated": True}}
    short = _shrunk(reply, most - _FOR_REMARKS)
    return _marked(short, [_remark(name, reply, short, offset) for name in reply if short[name] != reply[name]])


def page_of(reading: dict[str, Any], whole_text: Callable[[], str], most: int) -> dict[str, Any]:
    """Cuts the result of `read` to size at the end of a line, and says which `lines` to ask for next."""
    if _size(reading) <= most:
        return reading
    short, content = _shrunk(reading, most - _FOR_REMARKS), reading["content"]
    remarks = [
        _remark(name, reading, short, 0) for name in reading if name != "content" and short[name] != reading[name]
    ]
    if short["content"] != content:
        kept = len(short["content"]) - content.startswith("\r\n", len(short["content"]) - 1)
        end = line_start(content, kept)
        short["content"] = content[: end or kept]
        first = reading["lines"][0] if reading["lines"] else _first_line(whole_text(), content)
        following = first + max(1, count_line_ends(content, 0, end))
        last = first + count_line_ends(content) - content.endswith(("\r", "\n"))
        short["lines"] = [first, following - 1]
        short["next_lines"] = f"{following}-{last}" if following <= last else None
        remarks.append("This is only a part of the text, so do not `write` it back.")
        if not end:
            remarks.append(f"Line {first} is cut short; the resource {reading['uri']} has all of it.")
        if short["next_lines"]:
            remarks.append(f'For the rest, read again with lines "{short["next_lines"]}" and no section.')
    return _marked(short, remarks)


def bundle_of(recall: Callable[[int], dict[str, Any]], budget: int, most: int = MOST_BYTES) -> dict[str, Any]:
    """Runs `recall` with smaller budgets until its reply fits. `recall` cuts better, and keeps mandatory notes."""
    bundle = _with_short_lists(recall(budget))
    while _size(bundle) > most - _FOR_REMARKS and any(note["role"] != "mandatory" for note in bundle["notes"]):
        bundle = _with_short_lists(recall(bundle["tokens"] * 3 // 4))
    if bundle["budget"] == budget:
        return bundle
    return _marked(bundle, [_LOWERED.format(bundle["budget"])])


def markdown_of(recall: "Callable[[int], Bundle]", budget: int, most: int) -> dict[str, Any]:
    """What `recall` gives as Markdown alone. That has at most four characters for each token of its budget."""
    bundle = recall(min(budget, (most - _FOR_REMARKS) // 4))
    reply = {"markdown": bundle.markdown, "hint": bundle.hint, "warnings": bundle.warnings}
    return reply if bundle.budget == budget else _marked(reply, [_LOWERED.format(bundle.budget)])


def _with_short_lists(bundle: dict[str, Any]) -> dict[str, Any]:
    """A model reads the JSON, in which these lists would outweigh the budget. A cut shows in its note."""
    omitted = sorted(bundle["omitted"], key=lambda note: (note["reason"] == "relevance", note["reason"] == "cut"))
    short = bundle | {"omitted": omitted[:_MOST_OMITTED], "omitted_total": len(omitted), "index": []}
    return short | {"index": _leading(bundle["index"], min(4 * bundle["budget"], FEWER_BYTES // 2) - _size(short))}


def _first_line(text: str, part: str) -> int:
    return 1 + count_line_ends(text, 0, max(0, text.rfind(part)))


def _marked(short: dict[str, Any], remarks: list[str]) -> dict[str, Any]:
    return short | {"truncated": True, "warnings": [*short["warnings"], *remarks]}


def _remark(name: str, whole: dict[str, Any], short: dict[str, Any], offset: int) -> str:
    """The remark that a field was cut. For a paged list, it also sets `next_offset` in `short`."""
    if not isinstance(whole[name], list) or len(short[name]) == len(whole[name]):
        return f"`{name}` was too long, and is cut short. {_ADVICE.get(name, '')}".strip()
    advice = _ADVICE.get(name, "")
    if name in _PAGED and "more" in whole:
        short.update(more=True, next_offset=offset + len(short[name]))
        advice = f"For the rest, call again with offset {short['next_offset']}."
    return f"`{name}` has only the first {len(short[name]):,} of {len(whole[name]):,}. {advice}".strip()


def _size(value: Any) -> int:
    return len(json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))


def _shrunk(value: Any, room: int) -> Any:
    """The beginning of a value, in about `room` bytes. Small fields stay whole, and large ones share what is left."""
    if isinstance(value, str):
        value = value[: max(room, 0)]
        while value and (size := _size(value)) > room:
            value = value[: min(len(value) - 1, len(value) * room // size)]
        return value
    if isinstance(value, list):
        return _leading(value, room) or [_shrunk(item, room - 2) for item in value[:1]]
    if not isinstance(value, dict):
        return value
    if _size(list(value)) > room // 2:  # A table, such as paths with their counts, rather than a record.
        return dict(_leading(list(value.items()), room))
    room -= _size(list(value)) + len(value)
    sizes, short = {name: _size(item) for name, item in value.items()}, dict(value)
    for done, name in enumerate(sorted(sizes, key=sizes.__getitem__)):
        share = room // (len(value) - done)
        if sizes[name] > share:
            short[name] = _shrunk(value[name], share)
        room -= _size(short[name])
    return short


def _leading(items: list[Any], room: int) -> list[Any]:
    for count, item in enumerate(items):
        room -= _size(item) + 1
        if room < 1:
            return items[:count]
    return items
