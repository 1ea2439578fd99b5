"""Which notes a range of the code's commits has outdated."""

from dataclasses import dataclass

from gitmem.code.cited import CitedCode
from gitmem.markdown.code_refs import Citation
from gitmem.workspace.view import View


@dataclass(frozen=True)
class Outdated:
    """A note, and a source of its whose code the commits changed."""

    path: str
    source: str


def outdated_by(notes: View, start: str, end: str) -> list[Outdated]:
    """The sources that are stale in the code's commit `end`, where the cited text is not what it was in `start`."""
    before, after = CitedCode(notes, start), CitedCode(notes, end)
    if not (after.repo and (cited := after.of_live_notes()) and (changed := after.repo.changed_since(start))):
        return []
    files = after.repo.files  # A source may name a file that has been renamed since.
    suspects = {
        note: [each for each in own if each.path in changed or each.path not in files] for note, own in cited.items()
    }
    stale = after.stale_among(suspects)
    return [
        Outdated(note, each.source)
        for note in sorted(stale)
        for each in suspects[note]
        if each.source in stale[note] and _cited_text(before, note, each) != _cited_text(after, note, each)
    ]


def _cited_text(code: CitedCode, note: str, citation: Citation) -> str | None:
    """A checksum of what a source cites in this commit; None if that is missing."""
    if not (compared := code.compare(note, citation)) or not (ref := compared[1].ref):
        return None
    excerpt = (file := code.tree.file(ref.path)) and file.cite(ref.anchor)
    return excerpt.checksum if excerpt else code.tree.blob_of(ref.path)
