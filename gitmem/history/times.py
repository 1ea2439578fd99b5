"""Parses the dates, times and ages that people and agents type."""

import re
from datetime import datetime, timedelta

from gitmem.errors import GitmemError
from gitmem.values import in_local_time

_AGO = re.compile(r"(\d+(?:\.\d+)?)[ .]*([a-z]+?)s?(?:[ .]+ago)?")
_SECONDS = {
    **dict.fromkeys(("s", "sec", "second"), 1),
    **dict.fromkeys(("m", "min", "minute"), 60),
    **dict.fromkeys(("h", "hr", "hour"), 3600),
    **dict.fromkeys(("d", "day"), 86400),
    **dict.fromkeys(("w", "week"), 7 * 86400),
    **dict.fromkeys(("mo", "month"), 30 * 86400),
    **dict.fromkeys(("y", "year"), 365 * 86400),
}


def parse_time(text: str, *, end: bool = False) -> datetime:
    """ISO 8601 (local time unless it names a zone), `today`, `yesterday`, or an age such as `2h` or `3 days ago`.

    A day alone means its start, or with `end` its last second.
    """
    try:
        return in_local_time(_parse(text.strip(), end))
    except (ValueError, OverflowError, OSError):
        hint = "Give a date (2026-03-01), a time (2026-03-01T14:30) or an age (2h, 3d, '1 week ago')."
        raise GitmemError("usage", f"{text!r} is not a time.", hint) from None


def _parse(text: str, end: bool) -> datetime:
    now, word = datetime.now(), re.sub(r"^(?:last|an?) ", "1 ", text.lower())
    if word == "now":
        return now
    if (age := _AGO.fullmatch(word)) and age[2] in _SECONDS:
        return now.astimezone() - timedelta(seconds=float(age[1]) * _SECONDS[age[2]])
    if word in ("today", "yesterday"):
        text = (now - timedelta(days=word == "yesterday")).date().isoformat()
    moment = datetime.fromisoformat(text)
    return moment.replace(hour=23, minute=59, second=59) if end and len(text) <= len("2026-03-01") else moment
