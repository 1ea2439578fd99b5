"""`edit`: one targeted change to a note, leaving every other byte as it was."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal, NamedTuple, Unpack

from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import ABSENT, guarded
from gitmem.draft.pins import pinned
from gitmem.draft.supersede import honour_copies, require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.markdown import edits
from gitmem.markdown.anchors import selector_for
from gitmem.markdown.document import Document
from gitmem.ops.labels import LabelOptions, given_sources, labelled
from gitmem.ops.options import Content, ContentFile, Expect, Merge, NoteOrSection, one_section, required
from gitmem.policy.rules import missing_concept
from gitmem.store import trailers
from gitmem.workspace.lookup import first_match, split_heading
from gitmem.workspace.view import Note

EditName = Literal[
    "append",
    "prepend",
    "find_replace",
    "replace_section",
    "insert_before_section",
    "insert_after_section",
    "rename_section",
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
    "append": _Kind(
        "Append to", {"content"}, {"section", "create"}, lambda doc, g: edits.append(doc, g.content, g.section)
    ),
    "prepend": _Kind(
        "Prepend to", {"content"}, {"section", "create"}, lambda doc, g: edits.prepend(doc, g.content, g.section)
    ),
    "find_replace": _Kind(
        "Replace text in",
        {"content", "find"},
        {"section", "count"},
        lambda doc, g: edits.find_replace(doc, g.find, g.content, g.matches, g.section),
    ),
    "replace_section": _Kind(
        "Replace a section of", {"content", "section"}, {"keep-subsections", "create"}, _replace_section
    ),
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
    "rename_section": _Kind(
        "Rename a section of",
        {"content", "section"},
        set(),
        lambda doc, g: edits.rename_section(doc, g.section or "", g.content),
    ),
    "set_metadata": _Kind("Set metadata of", set(), {"create"}, lambda doc, _: doc),
}


@dataclass(frozen=True, kw_only=True)
class Edited(Written):
    removed_sections: list[str] = field(default_factory=list)
    relinked: dict[str, int] = field(default_factory=dict)
    """For `rename_section`, how many links were rewritten in each note."""


@writes
def edit(
    draft: Draft,
    note: NoteOrSection,
    operation: Annotated[EditName, Argument("What to do. At a terminal, leave it out to open your editor.")],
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
    create: Annotated[bool, Option("Make the note or the section if it is missing.")] = False,
    expect: Expect = None,
    merge: Merge = False,
    **labels: Unpack[LabelOptions],
) -> Edited:
    """Change one part of a note, and no other byte.

    Label flags work with every operation, in the same commit.

    Example:
        gitmem edit plans/q3 append --section Tasks --content "- Write the [[release]] notes"
        gitmem edit plans/q3 find_replace --find "first" --content "next"
        gitmem edit "plans/q3#Tasks" rename_section --content "To do"
        gitmem edit plans/q3 set_metadata --meta owner=platform --meta priority:=2
    """
    note, heading = split_heading(draft, note)
    section = one_section(heading, section)
    given = {"content": content, "section": section, "find": find}
    extras = {"count": count != 1, "keep-subsections": keep_subsections, "create": create}
    _check_flags(operation, {name for name in given if given[name] is not None} | set(filter(extras.get, extras)))
    if operation == "set_metadata" and not any(value not in ({}, []) for value in labels.values()):
        raise GitmemError("usage", "set_metadata needs a key to set or remove.", "Add --meta KEY=VALUE or --unset KEY.")
    old = _note_or_none(draft, note) if create and expect in (None, ABSENT) else draft.target(note)
    section = selector_for(old.doc, heading) if old and heading else section
    kind, text = _EDITS[operation], content or ""
    arguments = _Given(text, section, find or "", None if count == "all" else count, keep_subsections, [])

    def change(doc: Document) -> Document:
        doc = edits.with_section(doc, section) if create and section is not None else doc
        return labelled(kind.change(doc, arguments), labels)

    relinked: dict[str, int] = {}
    if old is None:
        path, doc = draft.new_note_path(note), change(Document(""))
    else:
        path, appended = old.path, operation in ("append", "prepend")
        require_editable(draft, path)
        doc = guarded(draft, old, change, expect, merge=merge, section=section, appended=appended)
        if operation == "rename_section":
            from gitmem.refactor.headings import HeadingRename

            doc, relinked = HeadingRename(draft, path, old.doc, doc).follow()
    draft.subject = f"{kind.subject} {path}"
    draft.trailers.append((trailers.EDIT, operation))
    draft.save(path, pinned(draft, doc, old, given=given_sources(labels)))
    honour_copies(draft, path, old.data if old else None)
    draft.review()  # First, since losing the last concept is the more exact refusal.
    if text.strip() and operation not in ("find_replace", "rename_section"):
        draft.enforce(missing_concept(path, text, draft.config))
    return Edited(path=path, removed_sections=arguments.removed_sections, relinked=relinked, warnings=doc.warnings)


def _note_or_none(draft: Draft, note: str) -> Note | None:
    """The note to edit; None if there is no such note. A moved note's old address is still refused."""
    return draft.target(note) if first_match(draft, note) else None


def _check_flags(operation: str, given: set[str]) -> None:
    """Refuses missing flags, and flags that the operation would ignore: those suggest that another edit was meant."""
    _, needed, allowed, _ = _EDITS[operation]
    for name in sorted(needed - given - {"content"}):
        raise GitmemError("usage", f"{operation} needs --{name}.", command("edit", "--help"))
    for name in sorted(given - needed - allowed):
        raise GitmemError("usage", f"{operation} does not take --{name}.", command("edit", "--help"))
    if "content" in needed - given:
        required(None)
