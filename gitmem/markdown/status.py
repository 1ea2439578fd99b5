"""What a note's status says: whether the note is in force, and what it is `Superseded by`.

MADR has it in frontmatter or in a `* Status:` item, adr-tools under a `Status` heading, and others in a table row.
Some leave the status alone, and put `Superseded by` in a field of its own or in a banner below the title.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from gitmem.markdown.document import Document, text_list
from gitmem.markdown.links import DEFINITION, links
from gitmem.markdown.prose import prose
from gitmem.markdown.sections import outline

# Marks, a date or an earlier status may come first, but not `Partly`. adr-tools spells it `Superceded`.
_LEAD = r"(?:~~[^~]*+~~|[\W\d_]|deprecated|super[sc]eded(?=[*_]*+[.,;:])|accepted[^a-z]*+(?:then|later|now)?|and)*+"
_REPLACED = r"(?:super[sc]eded|replaced|obsoleted)(?:[*_ ]++(?:on )?[\d-]{10})?[*_ -]++by|in favou?r of"
_STATEMENT = rf"(?i){_LEAD}(?:{_REPLACED})[*_: ]++(.+)"
_STATUS_FIELD = r"(?im)^[ \t>*_|+-]*+status[*_ ]*+[:|]([^\r\n]*+)"
_OWN_FIELD = (
    r"(?m)^(?:> *(?:\[!\w+\] *)?|[-*+|] (?=[^\r\n]{0,20}[:|]))?[*_]*+S(?i:uper[sc]eded[ -]by)[*_: |]++([^\r\n]++)"
)
_NUMBER = r"(?i)\W*+(?:[a-z]{2,8}[ #_-]*+)?([0-9]{1,6})\b"
_BANNER_REACH = 500  # characters; further down, such a line is about something that the note mentions
# `recorded` is the status of a transcript, in which much is said that was never agreed.
_NOT_IN_FORCE = """
    abandoned archive archived canceled cancelled declined deleted deprecated disabled discarded draft dropped expired
    inactive invalid obsolete obsoleted outdated proposal proposed recorded rejected replaced retired retracted
    revoked superceded superseded trash trashed withdrawn
"""


class Successor(NamedTuple):
    """How a status names the newer note: by a link, or by plain text such as `ADR-0007`."""

    kind: Literal["wiki", "markdown", "text"]
    target: str


def is_in_force(status: str) -> bool:
    """Whether a status means that the note holds. The first word decides, as in `Rejected in May`."""
    first = re.search(r"[^\W\d_]+", status.lower())
    return first is None or first[0] not in _NOT_IN_FORCE.split()


def stated_successor(doc: Document, *, alias_first: bool = False) -> Successor | None:
    """What the note's status says that it is superseded by."""
    if not any(word in doc.text for word in ("eded", "EDED", "eplaced", "bsoleted", "in favo")):
        return None
    for status in _statuses(doc):
        if found := re.match(_STATEMENT, status[:2000]):
            return _named_in(found[1], doc, alias_first)
    return None


def record_number(text: str) -> int | None:
    """The number that a text or a file name starts with, as in `ADR-0007` and `0007-use-streams`."""
    found = re.match(_NUMBER, text.replace("_", "-"))
    return int(found[1]) if found else None


def _statuses(doc: Document) -> Iterator[str]:
    """The texts that may give the note's own status. One further down is about a part, as in a list of decisions."""
    yield from text_list(doc.value("status"))
    for key, value in doc.metadata.items():
        if key.lower() in ("superseded-by", "supersededby", "superseded by"):
            yield from (f"Superseded by {name}" for name in text_list(value))
    if not re.search(r"(?i)status|eded[ -]by", doc.body):
        return
    text, sections = " " * len(doc.head) + prose(doc.body), outline(doc)
    has_title = len(sections) == 1 or (len(sections) > 1 and sections[0].level < min(s.level for s in sections[1:]))
    parts = sections[1:] if has_title else sections
    opening = text[: parts[0].start if parts else None]
    yield from re.findall(_STATUS_FIELD, opening)[:1]
    yield from (f"Superseded by {name}" for name in re.findall(_OWN_FIELD, opening[: len(doc.head) + _BANNER_REACH]))
    for section in sections:
        is_top = not parts or section.level <= parts[0].level
        if is_top and section.heading.strip("*_: 0123456789.").lower() == "status":
            yield from re.sub(r"(?i)\b(by:?)\s+", r"\1 ", text[section.content_start : section.own_end]).splitlines()
            return


def _named_in(text: str, doc: Document, alias_first: bool) -> Successor:
    if label := re.match(r"(?:\[[^\[\]]++\](?=\[))?\[([^\[\]]++)\](?![(\]])", text):  # a reference link
        defined = (line[0] for line in re.finditer(DEFINITION, doc.body) if line[1].lower() == label[1].lower())
        text += "\n\n" + next(defined, "")
    for link in links(Document(text), alias_first=alias_first):
        return Successor(link.kind, link.target)
    return Successor("text", text.partition("\n")[0].strip(" \t\r*_|."))
