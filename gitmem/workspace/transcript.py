"""The note that records a conversation. It only grows, and it alone says how far the conversation has come.

Every line of a turn is quoted, so no text can pass for one of the transcript's own headings.

Git stores and hashes a file whole, so each exchange costs as much as the file's size. A long transcript is therefore
kept in parts. A full part ends under the heading `Closed`, which also keeps the first release from adding to it.
"""

import posixpath
import re
from dataclasses import dataclass
from functools import cached_property

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import set_metadata
from gitmem.markdown.labels import label
from gitmem.values import fold
from gitmem.workspace.view import View

FOLDER = "sessions"
PART_CHARACTERS = 256 * 1024
"""Writing this many takes about as long as the rest of a commit."""

_TYPE = "transcript"
_STATUS = "recorded"  # Not `active`, which keeps transcripts out of recall.
_EXCHANGE = re.compile(r"^## Exchange ([0-9]{1,15})\n+((?:>.*\n)*+)", re.MULTILINE)
_CLOSED = "\n## Closed\n"
_CONTINUED = _CLOSED + "\nContinued in "


@dataclass(frozen=True)
class Transcript:
    """One part of a session's transcript. Most have only the first."""

    session: str
    path: str
    doc: Document
    part: int = 1

    @classmethod
    def begin(cls, session: str, path: str, name: str, part: int = 1) -> "Transcript":
        labels = {"title": name, "type": _TYPE, "layer": "episodic", "status": _STATUS, "session": session}
        return cls(session, path, set_metadata(Document(""), labels), part)

    @cached_property
    def turns(self) -> dict[int, str]:
        """Each logged exchange, as quoted."""
        return {int(number): text for number, text in _EXCHANGE.findall(self._body)}

    @property
    def due(self) -> int:
        """The exchange that must be logged next."""
        return max(self.turns, default=0) + 1

    @property
    def exchanges(self) -> int:
        """How many are logged, up to the end of this part."""
        return len(self.turns) + (min(self.turns, default=1) - 1 if self.part > 1 else 0)

    @property
    def is_full(self) -> bool:
        return len(self.doc.text) >= PART_CHARACTERS

    @property
    def is_continued(self) -> bool:
        return _CONTINUED in self._body

    @property
    def is_closed(self) -> bool:
        return _CLOSED in "\n" + self._body

    def has_turn(self, exchange: int, text: str) -> bool:
        return self.turns.get(exchange) == _quoted(text)

    def with_turn(self, exchange: int, text: str) -> bytes:
        return self._extended(f"\n## Exchange {exchange}\n\n{_quoted(text)}")

    def closed(self) -> bytes:
        return self._extended(f"{_CLOSED}\nExchanges logged: {self.exchanges}.\n")

    def next_part(self, path: str) -> "Transcript":
        name = (label(self.doc, "title") or self.session).removesuffix(f", part {self.part}")
        return Transcript.begin(self.session, path, f"{name}, part {self.part + 1}", self.part + 1)

    def continued_in(self, following: "Transcript") -> bytes:
        link = "../" * self.path.count("/") + following.path
        if posixpath.dirname(self.path) == posixpath.dirname(following.path):
            link = posixpath.basename(link)
        return self._extended(f"{_CONTINUED}[part {following.part}]({link}).\n")

    @cached_property
    def _body(self) -> str:
        return self.doc.body.replace("\r\n", "\n").removesuffix("\n") + "\n"

    def _extended(self, addition: str) -> bytes:
        gap = "" if self.doc.text.endswith("\n") else "\n"
        return self.doc.with_text(self.doc.text + (gap + addition).replace("\n", self.doc.newline)).encode()


def transcript_folder(view: View) -> str:
    """The folder as this vault spells it, since two that differ by case cannot both be checked out."""
    return next((name for name in view.files.children("") if fold(name) == FOLDER), FOLDER)


def part_path(folder: str, session: str, part: int = 1) -> str:
    """The path of one part of a transcript. It cannot be another session's, since no session's name has a `+`."""
    return f"{folder}/{session}.md" if part == 1 else f"{folder}/{session}+part-{part}.md"


def find_transcript(view: View, session: str) -> Transcript | None:
    """Its last part, as committed: editing the file logs nothing."""
    folder, last = _folder_of(view, session), 1
    while view.committed.exists(part_path(folder, session, last + 1)):
        last += 1
    found = next(filter(None, (_find_part(view, session, part) for part in range(last, 0, -1))), None)
    while found and found.is_continued and (moved := _find_part(view, session, found.part + 1)):
        found = moved
    return found


def part_with(view: View, last: Transcript, exchange: int) -> Transcript:
    """The part that an exchange belongs in."""
    found = last
    while exchange < min(found.turns, default=0) and (earlier := _find_part(view, last.session, found.part - 1)):
        found = earlier
    return found


def _folder_of(view: View, session: str) -> str:
    return FOLDER if view.committed.exists(part_path(FOLDER, session)) else transcript_folder(view)


def _find_part(view: View, session: str, part: int) -> Transcript | None:
    path = part_path(_folder_of(view, session), session, part)
    if not view.committed.exists(path):
        path = view.history.moved_to(path) or path
    try:
        doc = Document.parse(view.committed.read(path) or b"")
    except GitmemError:
        return None
    is_ours = (label(doc, "type"), label(doc, "session")) == (_TYPE, session)
    return Transcript(session, path, doc, part) if is_ours else None


def _quoted(text: str) -> str:
    lines = re.split(r"\r\n|\r|\n", text.lstrip("\r\n").rstrip())
    return "".join(f"> {line}\n" if line else ">\n" for line in lines)
