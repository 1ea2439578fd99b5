"""The site's addresses. Whatever goes into one is percent-encoded, so it is safe in an attribute or a header."""

import re
import unicodedata
from urllib.parse import quote, urlencode

from gitmem.values import fold, slug

# The site's own ids hold a `_`, which no heading's can.
FOUND = "_found"


def page(path: str, /, **query: object) -> str:
    given = {name: value for name, value in query.items() if value}
    return _quoted(path) + ("?" + urlencode(given, errors="surrogateescape") if given else "")


def note(path: str, *, at: str | None = None, anchor: str | None = None, line: int | None = None) -> str:
    """The address of a note's page. With `line`, the page opens at the block that holds that line, and marks it."""
    fragment = FOUND if line else anchor_id(anchor or "")
    return page(f"/notes/{path}", at=at, line=line) + (f"#{_quoted(fragment)}" if fragment else "")


def folder(path: str) -> str:
    return page(f"/notes/{path}/" if path not in ("", ".") else "/notes/")


def file(path: str) -> str:
    return page(f"/files/{path}")


def commit(sha: str, **query: object) -> str:
    return page(f"/commits/{sha}", **query)


def concept(name: str) -> str:
    return page("/concept", name=name)


def heading_id(heading: str) -> str:
    """The HTML id of a heading. It is the same for its text and for the slug that GitHub or an editor makes of it."""
    kept = (sign for sign in fold(heading) if sign in "-_" or unicodedata.category(sign)[0] in "LMNZ")
    return slug("".join(kept))


def anchor_id(anchor: str) -> str:
    """The id that a link's anchor means: `Heading`, `Parent#Heading` or `^block`."""
    last = re.split(r"#(?=\S)", without_range(anchor))[-1]
    return "^" * last.startswith("^") + heading_id(last)


def without_range(anchor: str) -> str:
    """Strips the range that Dendron writes after a heading in an embed, as in `heading,1:#*`."""
    return re.sub(r"(,[0-9]{1,2})?(:#.*)?$", "", anchor[:500], count=1)


def _quoted(text: str) -> str:
    return quote(text, errors="surrogateescape")
