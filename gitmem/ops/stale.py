"""`stale` and `verify`: the notes that the code has outdated, and saying that one still holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Unpack

from gitmem.code.cited import Cited, CitedCode
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Result, Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import require_expected
from gitmem.draft.pins import pinned
from gitmem.draft.supersede import require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown.code_refs import Citation, citations, pins_of
from gitmem.ops.options import Expect, NoteName
from gitmem.policy.secrets import redacted
from gitmem.values import PINS, uri
from gitmem.workspace import lookup
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_NO_PROJECT = "This vault belongs to no code project, so its sources are plain text."


@dataclass(frozen=True, kw_only=True)
class StaleSource:
    path: str
    uri: str
    source: str
    state: str
    """`changed` or `missing`."""
    now: str | None
    """Where the changed text is today."""
    diff: str | None
    """Of the cited text, since it was pinned; None if the old text is out of reach."""


@dataclass(frozen=True, kw_only=True)
class Stale(Result):
    results: list[StaleSource]


@dataclass(frozen=True, kw_only=True)
class Verified(Written):
    sources: list[str]
    """Those that are pinned."""


@operation
def stale(workspace: Workspace, note: Annotated[str | None, Argument("Only this note.")] = None) -> Stale:
    """List the notes whose cited code has changed, with its diff.

    Then `verify` a note that still holds, and edit or `revise` one that does not.

    Example:
        gitmem stale
    """
    view = View.now(workspace)
    code = CitedCode(view, recheck_missing=True)
    if note is not None:
        path, _ = lookup.find(view, note)
        cited: Cited = {path: citations(view.load(path).doc)}
    else:
        cited = code.of_live_notes()
    found = code.stale_among(cited)
    due = [(path, each) for path in found for each in cited[path] if each.source in found[path]]
    by_file = sorted(due, key=lambda pair: pair[1].path)  # so that each file is parsed once
    results = sorted((row for pair in by_file for row in _described(code, *pair)), key=lambda row: row.path)
    return Stale(results=results, warnings=[] if code.repo else [_NO_PROJECT])


@writes
def verify(draft: Draft, note: NoteName, *, expect: Expect = None, **options: Unpack[WriteOptions]) -> Verified:
    """Say that a note still holds, and pin its sources to today's code.

    Example:
        gitmem verify db/pooling
    """
    old = draft.target(note)
    require_editable(draft, old.path)
    require_expected(draft, old, expect)
    if not draft.code.repo:
        hint = "In the code's repository, start a vault for it: " + command("init", "--project")
        raise GitmemError("usage", _NO_PROJECT, hint)
    if old.doc.problem:
        raise old.doc.problem
    doc = pinned(draft, old.doc, old, verified=True)
    if not doc.value(PINS):
        hint = command("edit", old.path, "set_metadata", "--source", "FILE#NAME")
        draft.warnings.append(f"{old.path} cites no file of the code, so it is never stale. To cite one: " + hint)
    draft.subject = f"Verify {old.path}"
    draft.save(old.path, doc)
    return Verified(path=old.path, sources=[source for source, pins in pins_of(doc).items() if pins[-1].ref])


def _described(code: CitedCode, path: str, citation: Citation) -> Iterator[StaleSource]:
    from gitmem.code.compare import diff_since

    if (compared := code.compare(path, citation)) and compared[1].state != "holds":
        pin, found = compared
        diff = diff_since(code.tree, pin, found)
        now = found.ref and str(found.ref)
        yield StaleSource(
            path=path, uri=uri(path), source=citation.source, state=found.state, now=now, diff=diff and redacted(diff)
        )
