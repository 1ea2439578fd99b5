"""Shows a note in a list of notes: where it is, and what sets it apart."""

from gitmem.cli.text import Piece, styled
from gitmem.query.source import Described
from gitmem.values import URI_SCHEME


def address(note: Described) -> Piece:
    """Its path, after its vault's name if that is needed to reach it."""
    return styled(note.uri.removeprefix(URI_SCHEME) + note.path[-3:], "blue")


def marks(note: Described) -> list[Piece]:
    vault = str(address(note)).removesuffix(note.path)
    found = [
        (note.superseded_by and f"superseded by {vault}{note.superseded_by}", "yellow"),
        (note.conflicted and "in conflict", "red"),
        (note.is_expired and f"expired {note.valid_until}", "yellow"),
        (note.authority == "mandatory" and "mandatory", "magenta"),
        (note.status != "active" and note.status.strip("[]"), "cyan"),
    ]
    return [styled(f"  [{text}]", colour) for text, colour in found if text]
