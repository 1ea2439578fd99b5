"""When a note expires. A `valid_until` that names a day, a month or a year lasts to the end of it."""

from datetime import datetime

from gitmem.markdown.document import Document, text_list
from gitmem.values import in_local_time


def valid_until(metadata: dict[str, object]) -> str | None:
    return next(iter(text_list([value for key, value in metadata.items() if key.lower() == "valid_until"])), None)


def is_expired(until: str | None) -> bool:
    """Whether the time has passed. Text that is not a time never expires."""
    return bool(until and _has_passed(until))


def expiry_problem(doc: Document) -> str | None:
    if (until := valid_until(doc.metadata)) and _has_passed(until) is None:
        return f"`valid_until` is {until!r:.60}, not a date such as 2027-01-31, so the note never expires."
    return None


def _has_passed(until: str) -> bool | None:
    now = datetime.now().astimezone()
    if len(until) in (4, 7) and until.replace("-", "").isdecimal():
        return until < now.isoformat()[: len(until)]
    try:
        moment = datetime.fromisoformat(until.replace("/", "-"))
        return moment.date() < now.date() if len(until) <= 10 else in_local_time(moment) < now
    except (ValueError, OverflowError, OSError):
        return None
