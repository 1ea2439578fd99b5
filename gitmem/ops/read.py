"""`read`: a note as it is on disk now, with what history says about it."""

import re
from dataclasses import dataclass, field
from typing import Annotated, Any

from gitmem.code.cited import CitedCode
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Option
from gitmem.dispatch.results import NOT_IN_JSON, Result
from gitmem.errors import GitmemError
from gitmem.markdown.anchors import selector_for
from gitmem.markdown.code_refs import citations
from gitmem.markdown.document import Document, split_lines
from gitmem.markdown.labels import Labels
from gitmem.markdown.links import concepts
from gitmem.markdown.sections import find_section, outline
from gitmem.markdown.status import stated_successor
from gitmem.ops.options import At, NoteOrSection, one_section
from gitmem.store.repository import blob_id
from gitmem.values import uri
from gitmem.wording import counted
from gitmem.workspace import lookup
from gitmem.workspace.checksums import section_checksum
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True)
class Heading:
    heading: str
    level: int
    selector: str
    line: int


@dataclass(frozen=True, kw_only=True)
class Reading(Result):
    path: str
    uri: str
    scope: str
    title: str
    checksum: str | None
    commit: str | None
    """The last commit that changed it; like the two times, None for a note that was never committed."""
    created: str | None
    modified: str | None
    uncommitted: bool
    metadata: dict[str, Any]
    tags: list[str]
    type: str
    status: str
    authority: str
    layer: str
    concepts: list[str]
    is_superseded: bool
    superseded_by: str | None
    supersedes: list[str]
    conflicted: bool
    stale: list[str] = field(default_factory=list)
    """The sources whose code has changed since they were pinned."""
    content: str
    """The body, or the part that was asked for."""
    section: str | None = None
    section_checksum: str | None = None
    sections: list[Heading] | None = None
    lines: tuple[int, int] | None = None
    raw: bytes | None = field(default=None, metadata=NOT_IN_JSON)


@operation
def read(
    workspace: Workspace,
    note: NoteOrSection,
    *,
    section: Annotated[str | None, Option("Only this section, with a checksum of its own.", metavar="SELECTOR")] = None,
    outline: Annotated[bool, Option("Only the headings, each with its selector and line.")] = False,
    lines: Annotated[str | None, Option("Only these lines of the file, such as 10-40.", metavar="FROM-TO")] = None,
    raw: Annotated[bool, Option("The file's exact bytes, frontmatter included.")] = False,
    at: At = None,
    no_checksum: Annotated[bool, Option("Leave the checksum out.")] = False,
) -> Reading:
    """Read a note, with the checksum that guards a later write.

    Example:
        gitmem read plans/q3
        gitmem read plans/q3 --section Tasks --json
    """
    view = View.at(workspace, at)
    note, heading = lookup.split_heading(view, note)
    section = one_section(heading, section)
    if sum((section is not None, outline, lines is not None, raw)) > 1:
        raise GitmemError("usage", "--section, --outline, --lines and --raw exclude one another.", "Give only one.")
    path, old_address = lookup.find_then(view, note)
    found = view.load(path)
    doc, checksum, labels = found.doc, view.checksum(found), Labels.of(found.doc, path)
    section = selector_for(doc, heading) if heading else section
    committed = view.committed.blob(path)
    first, last = (
        (view.history.creation(path), view.history.last_change(path, committed)) if committed else (None, None)
    )
    claims = view.stated_claims if stated_successor(doc) else view.claims
    successor = claims.successor(path)
    return Reading(
        path=path,
        uri=uri(path),
        scope=workspace.scope,
        title=labels.title,
        checksum=None if no_checksum else checksum,
        commit=last and last.commit,
        created=first and first.time,
        modified=last and last.time,
        uncommitted=committed not in (checksum, blob_id(found.data)),
        metadata=doc.metadata,
        tags=list(labels.tags),
        type=labels.type,
        status=labels.status,
        authority=labels.authority,
        layer=labels.layer,
        concepts=concepts(doc, alias_first=view.config.alias_first),
        is_superseded=successor is not None,
        superseded_by=successor,
        supersedes=view.claims.predecessors(path),
        conflicted=path in view.conflicted,
        stale=CitedCode(view).stale_among({path: citations(doc)}).get(path, []),
        warnings=[*doc.warnings, *([f"{old_address} has moved to {path}."] if old_address else [])],
        **({"content": doc.text, "raw": found.data} if raw else _part(doc, section, outline, lines)),
    )


def _part(doc: Document, selector: str | None, headings: bool, lines: str | None) -> dict[str, Any]:
    if selector is not None:
        section = find_section(doc, selector)
        text = doc.text[section.start : section.end]
        return {
            "content": text,
            "section": section.selector,
            "section_checksum": section_checksum(doc, section),
        }
    if headings:
        found = [Heading(each.heading, each.level, each.selector, each.line) for each in outline(doc)]
        return {"content": "", "sections": found}
    if lines is not None:
        every = split_lines(doc.text)
        first, last = _line_range(lines, len(every))
        return {"content": "".join(every[first - 1 : last]), "lines": (first, last)}
    return {"content": doc.body}


def _line_range(text: str, total: int) -> tuple[int, int]:
    if match := re.fullmatch(r"([0-9]{0,12})(-|:|,|\.\.)?([0-9]{0,12})", text.replace(" ", "")):
        first = int(match[1] or 1)
        last = int(match[3] or total) if match[2] else first
        if (match[1] or match[3]) and 1 <= first <= min(last, total):
            return first, min(last, total)
    message = f"{text!r} is not a range of lines in this file, which has {counted(total, 'line')}."
    raise GitmemError("usage", message, "Count from 1, as in --lines 10-40, --lines 10- or --lines 10.")
