"""Text as a page shows it: hidden characters made visible, times in words, and commands that paste safely."""

import re
import shlex
from collections.abc import Iterator
from datetime import datetime
from itertools import groupby
from pathlib import Path

from gitmem.wording import counted
from gitmem.workspace.workspace import Workspace

# Controls, the marks that reorder text, bytes that were not UTF-8, and the invisible tag letters, in which
# instructions can be hidden from people. A region's flag is made of tag letters too, and stays.
_HIDDEN = re.compile(
    "(\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f)"
    "|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)
_SIGNS = re.compile(r"\*\*|`+|!?\[\[|\]\]|!?\[(?=[^\[\]]*\]\()|\]\([^\s)]*\)?")
_AGES = ((86400, "day"), (3600, "hour"), (60, "minute"))


def visible(text: str) -> str:
    """Spells out hidden characters, as in `‹U+200B›`. It is applied to whole pages, so that no place is missed."""
    return _HIDDEN.sub(lambda found: found[1] or f"‹U+{ord(found[0]):04X}›", text)


def marked(snippet: str, spans: list[tuple[int, int]]) -> Iterator[tuple[str, bool]]:
    """Splits a snippet into pieces, each with whether it matched. The noisiest Markdown marks are dropped."""
    matched = {place for start, end in spans for place in range(start, end)}
    signs = (range(*found.span()) for found in _SIGNS.finditer(snippet))
    dropped = {place for sign in signs if matched.isdisjoint(sign) for place in sign}
    kept = (place for place in range(len(snippet)) if place not in dropped)
    for is_match, places in groupby(kept, matched.__contains__):
        yield "".join(snippet[place] for place in places), is_match


def local(iso: str) -> datetime:
    moment = datetime.fromisoformat(iso)
    try:
        return moment.astimezone()
    except (ValueError, OverflowError, OSError):
        return moment


def date(iso: str) -> str:
    moment = local(iso)
    return f"{moment.day} {moment:%b %Y}"


def day(iso: str) -> str:
    moment = local(iso)
    days_ago = (datetime.now().date() - moment.date()).days
    return {0: "Today", 1: "Yesterday"}.get(days_ago, f"{moment:%A} {moment.day} {moment:%B %Y}")


def age(iso: str) -> str:
    seconds = (datetime.now().astimezone() - datetime.fromisoformat(iso)).total_seconds()
    if not -60 < seconds < 14 * 86400:
        return date(iso)
    return next((f"{counted(int(seconds // size), unit)} ago" for size, unit in _AGES if seconds >= size), "just now")


def shell_word(word: str) -> str:
    """Quotes a word for a shell. Invisible characters are escaped, so that the command shown is the one that runs."""
    if word.isprintable():
        return shlex.quote(word)
    data = word.encode("utf-8", "surrogateescape")
    return (
        "$'"
        + "".join(chr(byte) if 32 <= byte < 127 and byte not in b"'\\!" else f"\\x{byte:02x}" for byte in data)
        + "'"
    )


def vault_option(workspace: Workspace) -> str:
    """What makes a command reach this vault from any terminal."""
    if workspace.scope == "global" and workspace.root == Path.home().resolve() / ".gitmem":
        return "--scope global"
    if Path.home().resolve() in workspace.root.parents:
        return "-C ~/" + shell_word(workspace.root.relative_to(Path.home().resolve()).as_posix())
    return "-C " + shell_word(str(workspace.root))
