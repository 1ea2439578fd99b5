"""Merges three versions of a file: trivial cases first, then git's line merge, then by Markdown structure.

Where git merges cleanly the result is git's, unless git broke the frontmatter, kept an addition twice, or changed
what a line means (`audit.py`).
"""

from gitmem.errors import GitmemError
from gitmem.markdown.document import Document
from gitmem.markdown.lines import LINE_END, split_lines, terminated, with_newline
from gitmem.merge.dates import with_later_properties
from gitmem.merge.diff import ThreeWay, disputed, merge_lines, pick
from gitmem.merge.result import Conflict, FileFormat, Merged, TextOrConflict, is_clean, joined


def merge(base: bytes, ours: bytes, theirs: bytes, *, appended: bool = False) -> Merged:
    """Merges two versions of a note. `base` is empty if both sides added the file. Never raises.

    `appended` says that the new blocks are entries, so that two of them are never rivals, however alike.
    """
    if not disputed(base, ours, theirs):
        result = pick(base, ours, theirs)
        return Merged(files=(result, result))
    try:
        documents = ThreeWay(*map(Document.parse, (base, ours, theirs)))
    except GitmemError:
        return Merged((Conflict("", "", "", ""),), files=(ours, theirs))
    form, texts = _in_one_form(documents)
    return Merged(tuple(_merge_text(texts, form.newline, appended)), form)


def merge_by_line(base: bytes, ours: bytes, theirs: bytes) -> Merged:
    """Git's merge of three versions of a note, with no regard to Markdown."""
    form, texts = _in_one_form(ThreeWay(*map(Document.parse, (base, ours, theirs))))
    return Merged(tuple(merge_lines(*map(split_lines, texts))), form)


def _in_one_form(documents: ThreeWay[Document]) -> tuple[FileFormat, ThreeWay[str]]:
    """Picks the encoding and line ends that a side changed to, and converts all three texts to those line ends."""
    texts = [document.text for document in documents]
    old, *sides = styles = [set(LINE_END.findall(text)) for text in texts]
    # A version with no line end says nothing about which to use.
    newlines = [document.newline for document, style in zip(documents, styles, strict=True) if style] or ["\n"]
    newline = pick(*newlines) if len(newlines) == 3 else newlines[-1]
    converted = [side for side in sides if len(side) == 1 and (old or sides[0]) - side]
    if converted:
        newline = min(converted[0]) if old else documents.ours.newline
        texts = [with_newline(text, newline) for text in texts]
    encoding, bom = _encoding(documents)
    final_newline = pick(*(text[-1:] in "\r\n" for text in texts))
    return FileFormat(encoding, bom, newline, final_newline), ThreeWay(*(terminated(text, newline) for text in texts))


def _encoding(documents: ThreeWay[Document]) -> tuple[str, bytes]:
    base, ours, theirs = ((document.encoding, document.bom) for document in documents)
    # Plain ASCII is valid in Windows-1252 too, so it is no sign that a side converted the note.
    if not base[1] and not ours[1] and documents.ours.text.isascii():
        return theirs
    if not base[1] and not theirs[1] and documents.theirs.text.isascii():
        return ours
    return pick(base, ours, theirs)


def _merge_text(texts: ThreeWay[str], newline: str, appended: bool) -> list[TextOrConflict]:
    # Imported here because `diff` and `blame` load this package, and need neither YAML nor the Markdown parser.
    from gitmem.merge.body import audit_body, merge_body
    from gitmem.merge.frontmatter import is_valid, merge_frontmatter
    from gitmem.merge.references import with_distinct_footnotes

    documents = ThreeWay(*map(Document, texts))
    heads = ThreeWay(*(document.head for document in documents))
    bodies = with_distinct_footnotes(ThreeWay(*(document.body for document in documents)))

    def by_structure() -> list[TextOrConflict]:
        return [*merge_frontmatter(heads, newline), *with_later_properties(merge_body(bodies, newline, appended))]

    by_line = merge_lines(*(split_lines(head + body) for head, body in zip(heads, bodies, strict=True)))
    result = Document(joined(by_line))
    head = result.head
    broken = head not in heads[1:] and not (head and is_valid(head)) and all(map(is_valid, heads[1:]))
    if not is_clean(by_line) or broken:
        return by_structure()
    finding = audit_body(bodies, result.body)
    if finding is None:
        return by_line
    parts = by_structure()
    is_shorter = is_clean(parts) and len(joined(parts).split()) < len(result.text.split())
    return parts if finding == "doubtful" or is_shorter else by_line
