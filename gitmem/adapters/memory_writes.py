"""The memory tool's commands that change something, each one commit. Text is kept as given, with no Markdown rules."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Concatenate, ParamSpec, Unpack

from gitmem.adapters.memory_paths import Memories
from gitmem.adapters.memory_views import Folder, MemoryPath, numbered
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import Write, WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.supersede import honour_copies, require_editable
from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.lines import LINE_END, count_line_ends, split_lines, terminated, with_newline
from gitmem.ops import delete as deleting
from gitmem.ops import move as moving
from gitmem.policy.rules import missing_concept
from gitmem.refactor.move import files_under, remove
from gitmem.store import trailers
from gitmem.values import is_note, with_suffix
from gitmem.workspace.view import Note

P = ParamSpec("P")
Text = Annotated[str, Argument("Text.")]

_CONTEXT_LINES = 2
_MOST_MATCHES_NAMED = 100


@dataclass(frozen=True, kw_only=True)
class Done(Written):
    text: str
    """What the model is told."""


def _recorded_as(op: str) -> Callable[[Callable[Concatenate[Draft, P], Done]], Write[P, Done]]:
    """Like `writes`, but records the commit under a gitmem operation's name, so that `log --op` finds it."""

    def named(function: Callable[Concatenate[Draft, P], Done]) -> Write[P, Done]:
        write = writes(function)
        write.name = op
        return write

    return named


@_recorded_as("write")
def create(draft: Draft, folder: Folder, path: MemoryPath, file_text: Text, **options: Unpack[WriteOptions]) -> Done:
    memories = Memories(draft, folder)
    if memories.find(path) is not None:
        raise GitmemError("exists", f"File {path} already exists")
    new, doc = draft.new_note_path(memories.literal(path) + "/" * path.endswith("/")), Document(file_text)
    draft.subject = f"Write {new}"
    draft.save(new, doc)
    honour_copies(draft, new, None)
    return Done(path=new, text=f"File created successfully at: {path}", warnings=doc.warnings)


@_recorded_as("edit")
def str_replace(
    draft: Draft, folder: Folder, path: MemoryPath, old_str: Text, new_str: Text, **options: Unpack[WriteOptions]
) -> Done:
    old = _editable(draft, folder, path)
    text, (start, end) = old.doc.text, _only_match(old.doc.text, old_str, path)
    draft.subject = f"Replace text in {old.path}"
    draft.trailers.append((trailers.EDIT, "find_replace"))
    doc = old.doc.with_text(text[:start] + with_newline(new_str, old.doc.newline) + text[end:])
    saved = _save(draft, old, doc)
    line = 1 + count_line_ends(text, 0, start) + saved.body_line - doc.body_line  # A stamp may have added lines.
    snippet = numbered(LINE_END.split(saved.text), line - _CONTEXT_LINES, line + _CONTEXT_LINES)
    header = "The memory file has been edited. Here is the snippet showing the change (with line numbers):"
    return Done(path=old.path, text=f"{header}\n{snippet}", warnings=doc.warnings)


@_recorded_as("edit")
def insert(
    draft: Draft,
    folder: Folder,
    path: MemoryPath,
    insert_line: Annotated[int, Argument("The line to insert after; 0 is the top.")],
    insert_text: Text,
    **options: Unpack[WriteOptions],
) -> Done:
    old = _editable(draft, folder, path)
    lines, newline = split_lines(old.doc.text), old.doc.newline
    if not 0 <= insert_line <= len(lines):
        message = f"Invalid `insert_line` parameter: {insert_line}. It should be within the range [0, {len(lines)}]."
        raise GitmemError("usage", message)
    before, after = terminated("".join(lines[:insert_line]), newline), "".join(lines[insert_line:])
    doc = old.doc.with_text(before + with_newline(insert_text.rstrip("\r\n"), newline) + newline + after)
    draft.subject = f"Insert into {old.path}"
    _save(draft, old, doc)
    if is_note(old.path) and insert_text.strip():
        draft.enforce(missing_concept(old.path, insert_text, draft.config))
    if old.doc.head and not doc.head:
        draft.warnings.append("The frontmatter no longer comes first, so its labels are lost. Insert below it.")
    return Done(path=old.path, text=f"The file {path} has been edited.", warnings=doc.warnings)


@_recorded_as("delete")
def delete(draft: Draft, folder: Folder, path: MemoryPath, **options: Unpack[WriteOptions]) -> Done:
    memories = Memories(draft, folder)
    if (found := memories.find(path)) is None:
        raise GitmemError("not_found", f"The path {path} does not exist")
    deleting.delete.function(draft, _subject(memories, found, "delete"), recursive=True)
    return Done(path=found, text=f"Successfully deleted {path}")


@_recorded_as("move")
def rename(
    draft: Draft, folder: Folder, old_path: MemoryPath, new_path: MemoryPath, **options: Unpack[WriteOptions]
) -> Done:
    memories = Memories(draft, folder)
    source, target = memories.require(old_path), memories.literal(new_path)
    if memories.find(new_path) is not None:
        raise GitmemError("exists", f"The destination {new_path} already exists")
    target = with_suffix(target) if is_note(source) and memories.is_file(source) else target
    moved = moving.move.function(draft, _subject(memories, source, "rename"), f"./{target}")
    return Done(path=moved.path, text=f"Successfully renamed {old_path} to {new_path}")


@_recorded_as("delete")
def clear(draft: Draft, folder: Folder, **options: Unpack[WriteOptions]) -> Done:
    remove(draft, [file for path in Memories(draft, folder).children(folder) for file in files_under(draft, path)[0]])
    draft.subject = f"Delete all of {folder or 'the vault'}"
    return Done(text="All memory cleared")


def _editable(draft: Draft, folder: str, given: str) -> Note:
    path = Memories(draft, folder).require_file(given)
    require_editable(draft, path)
    return draft.load(path)


def _save(draft: Draft, old: Note, doc: Document) -> Document:
    if is_note(old.path):
        draft.save(old.path, doc)
        honour_copies(draft, old.path, old.data)
    else:
        draft.put(old.path, doc.encode())
    return draft.load(old.path).doc


def _only_match(text: str, wanted: str, path: str) -> tuple[int, int]:
    """The span of the one match of `wanted`.

    Line endings and Unicode normal forms are ignored: the model sees neither.
    """
    if not wanted and text:
        raise GitmemError("usage", "No replacement was performed, old_str is empty.")
    forms = dict.fromkeys([wanted, unicodedata.normalize("NFC", wanted), unicodedata.normalize("NFD", wanted)])
    pattern = "|".join(r"(?:\r\n?+|\n)".join(map(re.escape, LINE_END.split(form))) for form in forms)
    spans = [match.span() for match in re.finditer(pattern, text)]
    if len(spans) == 1:
        return spans[0]
    message = f"No replacement was performed, old_str `{wanted}` did not appear verbatim in {path}."
    if spans:
        lines = ", ".join(str(1 + count_line_ends(text, 0, start)) for start, _ in spans[:_MOST_MATCHES_NAMED])
        message = (
            f"No replacement was performed. Multiple occurrences of old_str `{wanted}` in lines: {lines}. "
            "Please ensure it is unique"
        )
    raise GitmemError("count_mismatch", message)


def _subject(memories: Memories, path: str, verb: str) -> str:
    """The path to pass to `move` or `delete`. A folder gets a closing slash, so that it is not taken for a note."""
    if path == memories.folder:
        raise GitmemError("invalid_path", f"Cannot {verb} the /memories directory itself")
    return path if memories.is_file(path) else f"{path}/"
