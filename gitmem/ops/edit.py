"""`edit`: one targeted change to a note, leaving every other byte as it was."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, Unpack

from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import guarded
from gitmem.draft.pins import pinned
from gitmem.draft.supersede import honour_copies, require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown import edits
from gitmem.markdown.document import Document
from gitmem.ops.labels import LabelOptions, given_sources, labelled
from gitmem.ops.options import Content, ContentFile, Expect, Merge, NoteName, required
from gitmem.policy.rules import missing_concept
from gitmem.store import trailers

EditName = Literal[
    "append",
    "prepend",
    "find_replace",
    "replace_section",
    "insert_before_section",
    "insert_after_section",
    "set_metadata",
]


class _Given(NamedTuple):
    """An edit's arguments, with "" for the text that was not given."""

    content: str
    section: str | None
    find: str
    matches: int | None
    keep_subsections: bool
    removed_sections: list[str]
    """Filled in by `replace_section`."""


class _Kind(NamedTuple):
    """One edit: its commit subject, the flags that it needs and those that it allows, and the change itself."""

    subject: str
    needs: set[str]
    allows: set[str]
    change: Callable[[Document, _Given], Document]


def _replace_section(doc: Document, given: _Given) -> Document:
    doc, removed = edits.replace_section(doc, given.section or "", given.content, given.keep_subsections)
    given.removed_sections.extend(removed)
    return doc


_EDITS = {
    "append": _Kind("Append to", {"content"}, {"section"}, lambda doc, g: edits.append(doc, g.content, g.section)),
    "prepend": _Kind("Prepend to", {"content"}, {"section"}, lambda doc, g: edits.prepend(doc, g.content, g.section)),
    "find_replace": _Kind(
        "Replace text in",
        {"content", "find"},
        {"section", "count"},
        lambda doc, g: edits.find_replace(doc, g.find, g.content, g.matches, g.section),
    ),
    "replace_section": _Kind("Replace a section of", {"content", "section"}, {"keep-subsections"}, _replace_section),
    "insert_before_section": _Kind(
        "Insert into",
        {"content", "section"},
        set(),
        lambda doc, g: edits.insert_before_section(doc, g.section or "", g.content),
    ),
    "insert_after_section": _Kind(
        "Insert into",
        {"content", "section"},
        set(),
        lambda doc, g: edits.insert_after_section(doc, g.section or "", g.content),
    ),
    "set_metadata": _Kind("Set metadata of", set(), set(), lambda doc, _: doc),
}


@dataclass(frozen=True, kw_only=True)
class Edited(Written):
    removed_sections: list[str] = field(default_factory=list)


@writes
def edit(
    draft: Draft,
    note: NoteName,
    operation: Annotated[EditName, Argument("What to do.")],
    content: Content = None,
    *,
    file: ContentFile = None,
    section: Annotated[
        str | None,
        Option("A heading, such as `Decisions`, `Auth/Decisions` or `Decisions[1]`.", metavar="SELECTOR"),
    ] = None,
    find: Annotated[str | None, Option("For find_replace: the exact text to replace.", metavar="TEXT")] = None,
    count: Annotated[
        int | Literal["all"],
        Option("For find_replace: how many matches there must be, or `all`.", metavar="N|all"),
    ] = 1,
    keep_subsections: Annotated[bool, Option("For replace_section: stop at the first subsection.")] = False,
    expect: Expect = None,
    merge: Merge = False,
    **labels: Unpack[LabelOptions],
) -> Edited:
    """Change one part of a note, and no other byte.

    Label flags work with every operation, in the same commit.

    Example:
        gitmem edit plans/q3 append --section Tasks --content "- Write the [[release]] notes"
        gitmem edit plans/q3 find_replace --find "first" --content "next"
        gitmem edit plans/q3 set_metadata --meta owner=platform --meta priority:=2
    """
    given = {"content": content, "section": section, "find": find}
    extras = {"count": count != 1, "keep-subsections": keep_subsections}
    _check_flags(operation, {name for name in given if given[name] is not None} | set(filter(extras.get, extras)))
    if operation == "set_metadata" and not any(value not in ({}, []) for value in labels.values()):
        raise GitmemError("usage", "set_metadata needs a key to set or remove.", "Add --meta KEY=VALUE or --unset KEY.")
    kind, text = _EDITS[operation], content or ""
    arguments = _Given(text, section, find or "", None if count == "all" else count, keep_subsections, [])

    def change(doc: Document) -> Document:
        return labelled(kind.change(doc, arguments), labels)

    old = draft.target(note)
    require_editable(draft, old.path)
    appended = operation in ("append", "prepend")
    doc = guarded(draft, old, change, expect, merge=merge, section=section, appended=appended)
    draft.subject = f"{kind.subject} {old.path}"
    draft.trailers.append((trailers.EDIT, operation))
    draft.save(old.path, pinned(draft, doc, old, given=given_sources(labels)))
    honour_copies(draft, old.path, old.data)
    draft.review()  # First, since losing the last concept is the more exact refusal.
    if text.strip() and operation != "find_replace":
        draft.enforce(missing_concept(old.path, text, draft.config))
    return Edited(path=old.path, removed_sections=arguments.removed_sections, warnings=doc.warnings)


def _check_flags(operation: str, given: set[str]) -> None:
    """A flag that would be ignored is refused: its author meant some other edit."""
    _, needed, allowed, _ = _EDITS[operation]
    for name in sorted(needed - given - {"content"}):
        raise GitmemError("usage", f"{operation} needs --{name}.", command("edit", "--help"))
    for name in sorted(given - needed - allowed):
        raise GitmemError("usage", f"{operation} does not take --{name}.", command("edit", "--help"))
    if "content" in needed - given:
        required(None)
