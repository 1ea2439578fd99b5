"""Shows what sets a note apart in a list of notes."""

from gitmem.cli.text import Piece, styled
from gitmem.ops.finding import Described


def marks(note: Described) -> list[Piece]:
    found = [
        (note.superseded_by and f"superseded by {note.superseded_by}", "yellow"),
        (note.is_expired and f"expired {note.valid_until}", "yellow"),
        (note.authority == "mandatory" and "mandatory", "magenta"),
        (note.status != "active" and note.status, "cyan"),
    ]
    return [styled(f"  [{text}]", colour) for text, colour in found if text]
