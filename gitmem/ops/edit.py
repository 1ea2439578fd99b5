"""`edit`: one targeted change to a note, leaving every other byte as it was."""

from dataclasses import dataclass, field
from typing import Annotated, Literal, Unpack

from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import writes
from gitmem.draft.draft import Draft
from gitmem.draft.expect import guarded
from gitmem.draft.supersede import honour_copies, require_editable
from gitmem.errors import GitmemError
from gitmem.markdown import edits
from gitmem.markdown.document import Document
from gitmem.ops.labels import LabelOptions, labelled
from gitmem.ops.options import Content, ContentFile, Expect, Merge, NoteName, required
from gitmem.policy.rules import missing_concept
from gitmem.store import trailers

Edit = Literal[
    "append",
    "prepend",
    "find_replace",
    "replace_section",
    "insert_before_section",
    "insert_after_section",
    "set_metadata",
]

# Each edit's commit subject, the flags that it needs, and those that it may also take.
_EDITS: dict[str, tuple[str, set[str], set[str]]] = {
    "append": ("Append to", {"content"}, {"section"}),
    "prepend": ("Prepend to", {"content"}, {"section"}),
    "find_replace": ("Replace text in", {"content", "find"}, {"section", "count"}),
    "replace_section": ("Replace a section of", {"content", "section"}, {"keep-subsections"}),
    "insert_before_section": ("Insert into", {"content", "section"}, set()),
    "insert_after_section": ("Insert into", {"content", "section"}, set()),
    "set_metadata": ("Set metadata of", set(), set()),
}


@dataclass(frozen=True, kw_only=True)
class Edited(Written):
    removed_sections: list[str] = field(default_factory=list)


@writes
def edit(
    draft: Draft,
    note: NoteName,
    operation: Annotated[Edit, Argument("What to do.")],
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
    text, removed = content or "", []

    def change(doc: Document) -> Document:
        if operation == "find_replace":
            doc = edits.find_replace(doc, find or "", text, None if count == "all" else count, section)
        elif operation == "replace_section":
            doc, headings = edits.replace_section(doc, section or "", text, keep_subsections)
            removed.extend(headings)
        elif operation != "set_metadata":
            doc = getattr(edits, operation)(doc, content=text, section=section)
        return labelled(doc, labels)

    old = draft.target(note)
    require_editable(draft, old.path)
    appended = operation in ("append", "prepend")
    doc = guarded(draft, old, change, expect, merge=merge, section=section, appended=appended)
    draft.subject = f"{_EDITS[operation][0]} {old.path}"
    draft.trailers.append((trailers.EDIT, operation))
    draft.save(old.path, doc)
    honour_copies(draft, old.path, old.data)
    draft.review()  # First, since losing the last concept is the more exact refusal.
    if text.strip() and operation != "find_replace":
        draft.enforce(missing_concept(old.path, text, draft.config))
    return Edited(path=old.path, removed_sections=removed, warnings=doc.warnings)


def _check_flags(operation: str, given: set[str]) -> None:
    """A flag that would be ignored is refused: its author meant some other edit."""
    _, needed, allowed = _EDITS[operation]
    for name in sorted(needed - given - {"content"}):
        raise GitmemError("usage", f"{operation} needs --{name}.", "gitmem edit --help")
    for name in sorted(given - needed - allowed):
        raise GitmemError("usage", f"{operation} does not take --{name}.", "gitmem edit --help")
    if "content" in needed - given:
        required(None)
