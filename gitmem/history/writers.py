"""Which commits turned one version of a passage into another. Unlike blame, it also finds who removed a line."""

from contextlib import suppress
from functools import cache

from gitmem.errors import GitmemError
from gitmem.index.commits import Revision
from gitmem.markdown.document import Document
from gitmem.store import filters
from gitmem.store.commits import parents_of
from gitmem.store.repository import Repository

_MOST_REVISIONS = 200


class Writers:
    """Looks through the revisions of a file that led up to one blob."""

    def __init__(self, repo: Repository, lineage: list[Revision], blob: str | None) -> None:
        self._repo = repo
        self._lineage = lineage[:_MOST_REVISIONS]
        self._tip = next((row.commit for row in lineage if blob and row.new == blob), None)
        self._lines = cache(self._read_lines)

    def of_change(self, before: str, after: str) -> list[Revision]:
        """Each writer's latest commit, newest first. A change that adds no line is credited to those who removed."""
        old, new = _lines_of(before), _lines_of(after)
        added = new - old
        unexplained = added or old - new
        found: dict[str, Revision] = {}
        for row in self._lineage:
            if not unexplained or not self._tip:
                break
            if (row.moved_from and not row.old) or len(parents_of(self._repo, row.commit)) > 1:
                continue
            was, became = self._lines(row.path, row.old), self._lines(row.path, row.new)
            explained = unexplained & (became - was if added else was - became)
            if explained and self._repo.contains(self._tip, row.commit):
                found.setdefault(row.agent or row.author, row)
                unexplained -= explained
        return list(found.values())

    def _read_lines(self, path: str, blob: str | None) -> set[str]:
        with suppress(GitmemError):
            return _lines_of(Document.parse(filters.smudge(self._repo, path, blob)).text) if blob else set()
        return set()


def _lines_of(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}
