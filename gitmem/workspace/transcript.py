"""The note that records a conversation. It only grows, and it alone says how far the conversation has come.

Every line of a turn is quoted, so no text can pass for one of the transcript's own headings.
"""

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

_TYPE = "transcript"
_STATUS = "recorded"  # Not `active`, which keeps transcripts out of recall.
_EXCHANGE = re.compile(r"^## Exchange ([0-9]{1,15})\n+((?:>.*\n)*+)", re.MULTILINE)
_CLOSED = "\n## Closed\n"


@dataclass(frozen=True)
class Transcript:
    session: str
    path: str
    doc: Document

    @classmethod
    def begin(cls, session: str, path: str, name: str) -> "Transcript":
        labels = {"title": name, "type": _TYPE, "layer": "episodic", "status": _STATUS, "session": session}
        return cls(session, path, set_metadata(Document(""), labels))

    @cached_property
    def turns(self) -> dict[int, str]:
        """Each logged exchange, as quoted."""
        return {int(number): text for number, text in _EXCHANGE.findall(self._body)}

    @property
    def due(self) -> int:
        """The exchange that must be logged next."""
        return max(self.turns, default=0) + 1

    @property
    def is_closed(self) -> bool:
        return _CLOSED in "\n" + self._body

    def has_turn(self, exchange: int, text: str) -> bool:
        return self.turns.get(exchange) == _quoted(text)

    def with_turn(self, exchange: int, text: str) -> bytes:
        return self._extended(f"\n## Exchange {exchange}\n\n{_quoted(text)}")

    def closed(self) -> bytes:
        return self._extended(f"{_CLOSED}\nExchanges logged: {len(self.turns)}.\n")

    @cached_property
    def _body(self) -> str:
        return self.doc.body.replace("\r\n", "\n").removesuffix("\n") + "\n"

    def _extended(self, addition: str) -> bytes:
        gap = "" if self.doc.text.endswith("\n") else "\n"
        return self.doc.with_text(self.doc.text + (gap + addition).replace("\n", self.doc.newline)).encode()


def transcript_folder(view: View) -> str:
    """The folder as this vault spells it, since two that differ by case cannot both be checked out."""
    return next((name for name in view.files.children("") if fold(name) == FOLDER), FOLDER)


def find_transcript(view: View, session: str) -> Transcript | None:
    """As committed: editing the file logs nothing."""
    path = f"{FOLDER}/{session}.md"
    if not view.committed.exists(path):
        path = f"{transcript_folder(view)}/{session}.md"
    if not view.committed.exists(path):
        path = view.history.moved_to(path) or path
    try:
        doc = Document.parse(view.committed.read(path) or b"")
    except GitmemError:
        return None
    is_ours = (label(doc, "type"), label(doc, "session")) == (_TYPE, session)
    return Transcript(session, path, doc) if is_ours else None


def _quoted(text: str) -> str:
    lines = re.split(r"\r\n|\r|\n", text.lstrip("\r\n").rstrip())
    return "".join(f"> {line}\n" if line else ">\n" for line in lines)
