"""Compares two versions of a note: which sections and labels differ, and whether either is a rule."""

from collections import Counter
from functools import cached_property

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.labels import is_locked, label
from gitmem.markdown.sections import outline

_SUPERSESSION = ("supersedes", "superseded_by")


class NoteVersion:
    """One version of a note. A version that does not exist, or cannot be read, counts as empty."""

    def __init__(self, data: bytes | None) -> None:
        try:
            self._doc = Document.parse(data or b"")
        except GitmemError:
            self._doc = Document("")

    @property
    def is_mandatory(self) -> bool:
        return label(self._doc, "authority") == "mandatory"

    @property
    def is_locked(self) -> bool:
        return is_locked(self._doc)

    def sections_unlike(self, old: "NoteVersion") -> list[str]:
        """The selectors of the sections whose own text is new or changed, then of those that are gone."""
        come, gone = self._sections_not_in(old), old._sections_not_in(self)
        rewritten = Counter(heading for _, heading in come)
        removed = []
        for selector, heading in gone:
            rewritten[heading] -= 1
            removed += [selector] if rewritten[heading] < 0 else []
        return [*dict.fromkeys([*(selector for selector, _ in come), *removed])]

    def labels_unlike(self, old: "NoteVersion") -> list[str]:
        """The frontmatter keys that differ. Supersession is reported by itself."""
        before, after = old._doc.metadata, self._doc.metadata
        return [key for key in {**after, **before} if before.get(key) != after.get(key) and key not in _SUPERSESSION]

    def _sections_not_in(self, other: "NoteVersion") -> list[tuple[str, str]]:
        """The sections that the other version lacks.

        They are matched by text, since adding one can change selectors.
        """
        unmatched, found = Counter(text for _, _, text in other._sections), []
        for selector, heading, text in self._sections:
            unmatched[text] -= 1
            found += [(selector, heading)] if unmatched[text] < 0 else []
        return found

    @cached_property
    def _sections(self) -> list[tuple[str, str, str]]:
        text = self._doc.text
        return [
            (each.selector, each.heading, text[each.start : each.own_end].replace("\r\n", "\n").rstrip())
            for each in outline(self._doc)
        ]
