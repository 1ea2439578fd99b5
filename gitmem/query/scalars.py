"""Reads frontmatter values as numbers and dates, to compare and sort them."""

import re
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from gitmem.values import fold, in_local_time

_NUMBER = r"[+-]?(?:[0-9]{1,99}(?:\.[0-9]*)?|\.[0-9]+)(?:e[+-]?[0-9]{1,3})?"
# Obsidian and Logseq often write a day as a link to its daily note.
_DATE = r"(?:\[\[)?([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2})(?:[t ] *([0-9]{1,2}:.+?))?)?)?(?:\]\])?"
_RELATIVE = r"(now|today|tomorrow|yesterday)(?: *([+-]) *([0-9]{1,4}) *(d|days?|w|weeks?))?"


class Period(NamedTuple):
    """A year, a month, a day or a moment, in local time. `end` is just after it."""

    start: datetime
    end: datetime


def number(text: str) -> float | None:
    """Parses a number. A whole one stays exact, so that two long ids stay different."""
    if not re.fullmatch(_NUMBER, text):
        return None
    return int(text) if text.lstrip("+-").isdigit() else float(text)


def period(text: str) -> Period | None:
    """The time that a folded text such as `2026-03` or `2026-03-01t14:30z` stands for."""
    if not (found := re.fullmatch(_DATE, text)):
        return None
    year, month, day, time = found.groups()
    with suppress(ValueError, OverflowError, OSError):
        start = datetime(int(year), int(month or 1), int(day or 1))
        if time:
            time = re.sub(r"^(?=.:)", "0", time).replace(" ", "").replace("utc", "z").upper()
            start = datetime.fromisoformat(f"{start.date()}T{time}")
            return _moment(in_local_time(start).replace(tzinfo=None) if start.tzinfo else start)
        if day:
            return _day(start)
        after = start + timedelta(days=31 if month else 366)
        return Period(start, after.replace(day=1))
    return None


def relative_period(text: str) -> Period | None:
    """`now`, `today`, `tomorrow` or `yesterday`, perhaps moved by days or weeks: `today+7d`."""
    if not (found := re.fullmatch(_RELATIVE, text)):
        return None
    word, sign, count, unit = found.groups()
    days = (word == "tomorrow") - (word == "yesterday")
    if sign:
        days += int(sign + count) * (7 if unit.startswith("w") else 1)
    moment = datetime.now() + timedelta(days=days)
    return _moment(moment) if word == "now" else _day(datetime(moment.year, moment.month, moment.day))


def natural(text: str) -> list[Any]:
    """A key under which `v9` comes before `v10`."""
    return [int(piece) if place % 2 else piece for place, piece in enumerate(re.split("([0-9]{1,99})", text))]


def sort_key(text: str) -> tuple[int, Any]:
    """Numbers by size, then dates by time, then other text."""
    text = fold(text)
    if (size := number(text)) is not None:
        return 0, size
    return (1, time.start) if (time := period(text)) else (2, natural(text))


def _day(start: datetime) -> Period:
    return Period(start, start + timedelta(days=1) if start.date() < datetime.max.date() else datetime.max)


def _moment(start: datetime) -> Period:
    return Period(start, start + timedelta(microseconds=1))
