"""Commit messages. gitmem's trailers are always the last paragraph, and no value can leave its line."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from gitmem.values import named_path

OP = "Gitmem-Op"
EDIT = "Gitmem-Edit"
NOTE = "Gitmem-Note"
AGENT = "Gitmem-Agent"
SESSION = "Gitmem-Session"
EXCHANGE = "Gitmem-Exchange"
KEY = "Gitmem-Key"
OVERRIDE = "Gitmem-Override"
ACCEPTED_BY = "Gitmem-Accepted-By"
UNDOES = "Gitmem-Undoes"
RESTORED = "Gitmem-Restored"
MOVED_FROM = "Gitmem-Moved-From"
MOVED_TO = "Gitmem-Moved-To"
SUPERSEDES = "Supersedes"
SUPERSEDED_BY = "Superseded-By"
REINSTATES = "Reinstates"
REVERTS = "This reverts commit "  # No trailer: `git revert` puts it in the body.

Trailer = tuple[str, str]

_TRAILER = re.compile(r"([A-Za-z0-9-]+)[ \t]*:[ \t]*(.*)")
_PLAIN_BLOCK = re.compile(r'(?:[A-Za-z0-9-]+: [^\s"][^\n]*(?<!\s)\n)+')
_PICKED = "(cherry picked from commit "
_FOLDED = re.compile(rf"^([A-Za-z0-9-]+[ \t]*:|{re.escape(_PICKED)}).*(\n[ \t].*)+", re.MULTILINE)
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# Git stops looking for trailers at a divider or a scissors line.
_DIVIDER = re.compile(r"^(?=---|\S+ -+ >8 -+)", re.MULTILINE)
_SCISSORS = "\n# ------------------------ >8 ------------------------\n"
_REVERTED = re.compile(rf"^{REVERTS}([0-9a-f]{{7,64}})\b", re.MULTILINE)
_BLOB_SUFFIX = re.compile(r" +\[?[0-9a-f]{7,64}\]?$")


@dataclass(frozen=True)
class Message:
    """A commit message: its subject, body and trailers."""

    subject: str
    body: str = ""
    trailers: tuple[Trailer, ...] = ()

    @classmethod
    def parse(cls, text: str) -> "Message":
        text = text.replace("\r\n", "\n").lstrip()
        *prose, last = _paragraphs(_without_closing_remarks(text))
        trailers = _parse_block(last) if prose else ()
        subject, *body = prose if trailers else _paragraphs(text)
        return cls(" ".join(subject.split("\n")), "\n\n".join(body), trailers)

    def render(self) -> str:
        subject = "".join(letter if letter.isprintable() else " " for letter in self.subject).strip()
        prose = _CONTROL.sub("\ufffd", re.sub(r"\r\n?", "\n", self.body)).strip()
        block = "\n".join(f"{key}: {_escape(value)}" for key, value in self.trailers)
        parts = (_DIVIDER.sub(" ", subject or "Update"), _DIVIDER.sub(" ", prose), block)
        return "\n\n".join(filter(None, parts)) + "\n"

    def values(self, key: str) -> list[str]:
        return [value for name, value in self.trailers if name.lower() == key.lower()]

    def value(self, key: str) -> str | None:
        return next(iter(self.values(key)), None)

    def claims(self) -> list[tuple[str, str]]:
        """The supersessions in the trailers, as (old, new) paths.

        The nth `Supersedes` pairs with the nth `Superseded-By`.
        """
        olds = (named_path(_BLOB_SUFFIX.sub("", value)) for value in self.values(SUPERSEDES))
        return list(zip(olds, map(named_path, self.values(SUPERSEDED_BY)), strict=False))

    def undoes(self) -> list[str]:
        """The commits that this one takes back, as `undo` or `git revert` names them. An id may be abbreviated."""
        return self.values(UNDOES) or _REVERTED.findall(self.body)

    def moves(self) -> list[tuple[str, str]]:
        return list(zip(self.values(MOVED_FROM), self.values(MOVED_TO), strict=False))


def first_values(text: str) -> dict[str, str]:
    """Each trailer's first value, by its key in lower case. For reading a whole history, where `parse` is too slow."""
    if ":" not in text:
        return {}
    prose, _, last = text.rpartition("\n\n")
    if _PLAIN_BLOCK.fullmatch(last) and prose[:1].isalnum() and _SCISSORS not in text and "\r" not in text:
        found = _TRAILER.findall(last)
    else:
        found = list(Message.parse(text).trailers)
    return {key.lower(): value for key, value in reversed(found)}


def claim_trailers(claims: Iterable[tuple[str, str | None, str]]) -> list[Trailer]:
    """The trailers for (old path, its blob, new path) triples."""
    return [
        trailer
        for old, blob, new in claims
        for trailer in ((SUPERSEDES, f"{old} {blob}" if blob else old), (SUPERSEDED_BY, new))
    ]


def _paragraphs(text: str) -> list[str]:
    return re.split(r"\n(?:[ \t]*\n)+", text.rstrip())


def _without_closing_remarks(text: str) -> str:
    """Strips what git allows after the trailers: comments, a merge's list of conflicts, and a scissors line with its
    diff.
    """
    lines, end, in_conflicts = text.partition(_SCISSORS)[0].split("\n"), 1, False
    for number, line in enumerate(lines, 1):
        if line == "Conflicts:":
            in_conflicts = True
        elif line and not line.startswith(("#", "\t") if in_conflicts else "#"):
            end, in_conflicts = number, False
    while end > 1 and (lines[end - 1].startswith("#") or not lines[end - 1].strip()):
        end -= 1
    return "\n".join(lines[:end])


def _parse_block(paragraph: str) -> tuple[Trailer, ...]:
    unfolded = _FOLDED.sub(lambda match: re.sub(r"\n[ \t]+", " ", match[0]), paragraph)
    lines = [line for line in unfolded.split("\n") if not line.startswith("#")]
    found = [match for line in lines if (match := _TRAILER.fullmatch(line))]
    # As in git, other lines spoil the block, unless git's own additions show that it is one.
    picks = sum(line.startswith(_PICKED) for line in lines)
    vouched = picks or any(line.startswith("Signed-off-by: ") for line in lines)
    if (len(found) + picks) * (4 if vouched else 1) < len(lines):
        return ()
    return tuple((match[1], _unescape(match[2].strip(" \t"))) for match in found)


def _escape(value: str) -> str:
    plain = value.isprintable() and value == value.strip() and value[:1] not in ("", '"')
    return value if plain else json.dumps(value)


def _unescape(value: str) -> str:
    try:
        return str(json.loads(value)) if value.startswith('"') else value
    except ValueError:
        return value
