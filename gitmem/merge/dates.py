"""Of two modification dates the later wins, in the spellings that editors' plugins and site generators write."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime

from gitmem.markdown.lines import split_lines
from gitmem.merge.diff import ThreeWay, disputed, pick
from gitmem.merge.result import Conflict, TextOrConflict

_KEY = re.compile(
    r"(file|note)?(date|time)?(last)?"
    r"(modified|modify|updated?|edit(ed)?|changed|accessed|reviewed|revised|seen|viewed|opened|mod)"
    r"(at|on|date|time|datetime|timestamp)?"
    r"|(last)?(modification|revision)(date|time)|mtime"
)
_UNIX_TIME = re.compile(r"1[0-9]{12}(\.[0-9]+)?|1?[0-9]{9}(\.[0-9]+)?")
# `2026.01.05` and `2026年1月5日`, which dateutil reads only in other spellings.
_YEAR_FIRST = re.compile(r"([0-9]{4})[-./年] ?([0-9]{1,2})[-./月] ?([0-9]{1,2})日?_?")
_PROPERTY = re.compile(r"[ \t]*(?:- )?([\w -]+)::[ \t](.*)\s*")


def later(key: str, ours: str, theirs: str) -> int | None:
    """Which value is the later, 0 or 1. None if the key is not a modification date's, or the values do not say."""
    names = (key, key.rpartition(".")[2])
    if not any(_KEY.fullmatch(re.sub(r"[-_. ]", "", name.lower())) for name in names):
        return None
    # `05/01/2026` can be read two ways. One plugin wrote both values, so they are read alike.
    readings = ((_moment(ours, day_first), _moment(theirs, day_first)) for day_first in (False, True))
    answers = {int(right > left) for left, right in readings if left is not None and right is not None}
    return answers.pop() if len(answers) == 1 else None


def with_later_properties(parts: Iterable[TextOrConflict]) -> Iterator[TextOrConflict]:
    """Settles the conflicts that are only over `updated:: DATE`, as Logseq and Dataview write it in the body."""
    for part in parts:
        yield part if isinstance(part, str) else _later_lines(part) or part


def _later_lines(conflict: Conflict) -> str | None:
    base, ours, theirs = map(split_lines, (conflict.base, conflict.ours, conflict.theirs))
    if not len(base) == len(ours) == len(theirs):
        return None
    chosen = []
    for lines in map(ThreeWay, base, ours, theirs):
        first, second = map(_PROPERTY.fullmatch, lines[1:])
        if first and second and first[1] == second[1] and (side := later(first[1], first[2], second[2])) is not None:
            chosen.append(lines[1 + side])
        elif first and not disputed(*lines):
            chosen.append(pick(*lines))
        else:
            return None
    return "".join(chosen)


def _moment(value: str, day_first: bool) -> float | None:
    """Seconds since 1970, if the value is a whole date in this reading. A time with no zone counts as UTC."""
    from dateutil import parser

    value = value.strip("[]\"' \r\n")
    if _UNIX_TIME.fullmatch(value):
        return float(value) / (1000 if float(value) > 1e11 else 1)
    value = _YEAR_FIRST.sub(r"\1-\2-\3 ", value).replace(" T", " ")
    numbers = re.match(r"([0-9]{1,2})([-./])([0-9]{1,2})\2", value)
    if len(value) > 80 or (numbers and int(numbers[3 if day_first else 1]) > 12):
        return None
    try:
        # A part that the value lacks would come from the default.
        moment, again = (
            parser.parse(value, default=default, dayfirst=day_first and bool(numbers), tzinfos=_offset_or_utc)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))
        )
        return moment.timestamp() if moment == again else None
    except (ValueError, OverflowError):
        return None


def _offset_or_utc(name: str | None, offset: int | None) -> int:
    """A zone's name alone, such as `CST`, does not say which zone it is."""
    return offset or 0
