"""Merge three versions of a file: trivial cases first, then git's line merge, then by Markdown structure.

Where git merges cleanly the result is git's, unless git broke the frontmatter, kept an addition twice, or put
one side's text under the wrong heading.
"""

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.lines import split_lines, terminated, with_newline
from gitmem.merge.audit import Audit
from gitmem.merge.body import merge_body
from gitmem.merge.diff import Region, disputed, merge_lines, pick
from gitmem.merge.frontmatter import is_valid, merge_head
from gitmem.merge.result import Conflict, Form, Merged, Part, is_clean, joined


def merge(base: bytes, ours: bytes, theirs: bytes, *, appended: bool = False) -> Merged:
    """Merge two versions of a note. `base` is empty if both sides added the file. Never raises.

    `appended` says that the new blocks are entries, so that two of them are never rivals, however alike.
    """
    if not disputed(base, ours, theirs):
        result = pick(base, ours, theirs)
        return Merged(files=(result, result))
    try:
        documents = Region(*map(Document.parse, (base, ours, theirs)))
    except GitmemError:
        return Merged((Conflict("", "", "", ""),), files=(ours, theirs))
    form, texts = _in_one_form(documents)
    return Merged(tuple(_merge_text(texts, form.newline, appended)), form)


def _in_one_form(documents: Region[Document]) -> tuple[Form, Region[str]]:
    """The form to save in, which is the one that a side changed to, and the texts with its line ends."""
    texts = [document.text for document in documents]
    old, *sides = styles = [_line_ends(text) for text in texts]
    # A version with no line end says nothing about which to use.
    newlines = [document.newline for document, style in zip(documents, styles, strict=True) if style] or ["\n"]
    newline = pick(*newlines) if len(newlines) == 3 else newlines[-1]
    converted = [side for side in sides if len(side) == 1 and (old or sides[0]) - side]
    if converted:
        newline = min(converted[0]) if old else documents.ours.newline
        texts = [with_newline(text, newline) for text in texts]
    encoding, bom = _encoding(documents)
    final_newline = pick(*(text[-1:] in "\r\n" for text in texts))
    return Form(encoding, bom, newline, final_newline), Region(*(terminated(text, newline) for text in texts))


def _encoding(documents: Region[Document]) -> tuple[str, bytes]:
    base, ours, theirs = ((document.encoding, document.bom) for document in documents)
    # Plain ASCII is valid in Windows-1252 too, so it is no sign that a side converted the note.
    if not base[1] and not ours[1] and documents.ours.text.isascii():
        return theirs
    if not base[1] and not theirs[1] and documents.theirs.text.isascii():
        return ours
    return pick(base, ours, theirs)


def _line_ends(text: str) -> set[str]:
    pairs = text.count("\r\n")
    counts = {"\r\n": pairs, "\n": text.count("\n") - pairs, "\r": text.count("\r") - pairs}
    return {ending for ending, count in counts.items() if count}


def _merge_text(texts: Region[str], newline: str, appended: bool) -> list[Part]:
    by_line = merge_lines(*map(split_lines, texts))
    documents = Region(*map(Document, texts))
    heads = Region(*(document.head for document in documents))
    bodies = Region(*(document.body for document in documents))
    if not is_clean(by_line) or _breaks_head(Document(joined(by_line)).head, heads):
        return merge_head(heads, newline) + _merge_body(bodies, newline, appended)
    audit = Audit(texts)
    if flaws := audit.flaws(joined(by_line)):
        parts = merge_head(heads, newline) + _merge_body(bodies, newline, appended)
        if is_clean(parts) and audit.flaws(joined(parts)) < flaws:
            return parts
    return by_line


def _breaks_head(head: str, heads: Region[str]) -> bool:
    if head in heads[1:]:
        return False
    return not (head and is_valid(head)) and all(map(is_valid, heads[1:]))


def _merge_body(bodies: Region[str], newline: str, appended: bool) -> list[Part]:
    parts = merge_body(bodies, newline, appended)
    if is_clean(parts) and not Audit(bodies).faithful(joined(parts)):
        # One side moved a line that the other deleted, say. Git's verdict stands.
        return merge_lines(*map(split_lines, bodies))
    return parts
