"""Unified diffs, made by git's own algorithm from text in any encoding that a note may have."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.sections import find_section, outline
from gitmem.values import Change, is_note

_HUNK = re.compile(r"^(@@ -\S+ \+(\d+)\S* @@).*\n((?: .*\n)*)", re.MULTILINE)


def patch(changes: Iterable[Change], *, headings: bool = False) -> str:
    """A unified diff of the changes. With `headings`, each hunk's header names the section in which it starts."""
    return "".join(_patch(change, headings) for change in changes)


def section_text(data: bytes | None, selector: str) -> bytes | None:
    """A section of one version of a note, less its closing blank lines; None if that version has no such section."""
    try:
        doc = Document.parse(data or b"")
        section = find_section(doc, selector)
    except GitmemError:
        return None
    return (doc.text[section.start : section.end].rstrip() + doc.newline).encode()


def _patch(change: Change, headings: bool) -> str:
    from gitmem.merge.diff import unified  # It loads the whole merge, and most writes show no diff.

    source = change.source
    header = (
        f"--- {'/dev/null' if change.old is None else 'a/' + source}\n"
        f"+++ {'/dev/null' if change.new is None else 'b/' + change.path}\n"
    )
    try:
        old, new = (Document.parse(data or b"") for data in (change.old, change.new))
    except GitmemError:
        return f"{header}Binary files differ\n"
    sections = outline(new) if headings and change.old and is_note(change.path) else []

    def named(hunk: re.Match[str]) -> str:
        place = bisect_right(sections, int(hunk[2]) + hunk[3].count("\n"), key=lambda section: section.line)
        return f"{hunk[1]}{' ' + sections[place - 1].selector if place else ''}\n{hunk[3]}"

    return header + _HUNK.sub(named, unified(old.text.encode(), new.text.encode()))
