"""The edits to a note's body. Each returns a new document, in which all other characters are as they were."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator

from gitmem.encoding import check_text
from gitmem.errors import GitmemError
from gitmem.markdown.blocks import parse_blocks
from gitmem.markdown.document import Document
from gitmem.markdown.ends import kept_blocks, text_end, text_start
from gitmem.markdown.frontmatter import entries, set_metadata
from gitmem.markdown.head import head_of
from gitmem.markdown.lines import count_line_ends, terminated, trim_end, trim_start, with_newline
from gitmem.markdown.properties import properties_end
from gitmem.markdown.sections import HEADING_ID, Section, find_section, has_section, headings, same_heading
from gitmem.markdown.spacing import insert, without_blank_edges

_MAX_LINES_NAMED = 20


def append(doc: Document, content: str, section: str | None = None) -> Document:
    start, end, content = _placed(doc, content, section)
    return _insert(doc, text_end(doc, start, end, content), content)


def prepend(doc: Document, content: str, section: str | None = None) -> Document:
    start, end, content = _placed(doc, content, section)
    return _insert(doc, text_start(doc, start, end), content)


def insert_before_section(doc: Document, section: str, content: str) -> Document:
    return _insert(doc, find_section(doc, section).start, _required(content))


def insert_after_section(doc: Document, section: str, content: str) -> Document:
    return _insert(doc, _above_note_ending(doc, find_section(doc, section)), _required(content))


def replace_section(
    doc: Document, section: str, content: str, keep_subsections: bool = False
) -> tuple[Document, list[str]]:
    """The note with new text under a heading, and the headings of the subsections that went."""
    found = find_section(doc, section)
    content = without_blank_edges(_below_heading(_clean(content), found))
    offset, body = len(doc.head), doc.body
    top, bottom = found.content_start - offset, (found.own_end if keep_subsections else found.end) - offset
    if bottom == len(body) and not kept_blocks(Document(content), 0, len(content)):  # or it brings its own ending
        bottom = _above_note_ending(doc, found) - offset
    end = trim_end(body, top, bottom)
    if _same_lines(body[trim_start(body, top, end) : end], content):
        return doc, []
    removed = [heading.text for heading in headings(body) if top <= heading.start < bottom]
    rest = body[end:]
    if body[:top].endswith("\r") and rest.startswith("\n"):
        rest = "\r" + rest  # or the heading's CR and this LF would become one line ending
    emptied = body[:top] + rest
    return doc.with_body(insert(emptied, top, content, doc.newline) if content else emptied), removed


def rename_section(doc: Document, section: str, content: str) -> Document:
    """The note with new text in a heading, which keeps its level, its marks and its `{#id}`."""
    found = find_section(doc, section)
    level, name = _heading_parts(_required(content))
    if level not in (0, found.level):
        message = f"{found.heading!r} is a heading of level {found.level}, and rename_section keeps the level."
        raise GitmemError("usage", message, "Give the new heading's text without the # marks.")
    if (own_id := re.search(HEADING_ID, found.heading)) and not re.search(HEADING_ID, name):
        name += own_id[0]
    written = doc.text[found.start : found.content_start]
    words = r"\s+".join(map(re.escape, found.heading.split()))  # An underlined heading may have several lines.
    start = rf"((?: *#{{1,6}}(?=\s))?\s*){words}" if words else r"( *#+)"
    new = re.sub(start, lambda old: old[1] + (name if words else f" {name}"), written, count=1)
    renamed = doc.with_text(doc.text[: found.start] + new + doc.text[found.content_start :])
    before, after = ([(each.level, each.text) for each in headings(one.body)] for one in (doc, renamed))
    if len(after) != len(before) or (found.level, name) not in after:
        raise GitmemError("usage", f"{name!r} would not read as the text of this heading.", "Choose other words.")
    return renamed


def with_section(doc: Document, selector: str) -> Document:
    """The note with a section for the selector, made at its end if need be. `Auth/Tokens` goes under an `Auth`."""
    if has_section(doc, selector):
        return doc
    parent, name = None, selector
    for slash in reversed([found.start() for found in re.finditer("/", selector)]):
        if selector[slash + 1 :].strip() and has_section(doc, selector[:slash]):
            parent, name = find_section(doc, selector[:slash]), selector[slash + 1 :]
            break
    level, name = _heading_parts(_clean(name))
    if (indexed := re.fullmatch(r"(.+)\[[0-9]+\]", name)) and has_section(doc, indexed[1]):
        find_section(doc, selector)  # It counts past the sections of that name, so this raises.
    if parent:
        made = insert_after_section(doc, parent.selector, f"{'#' * (level or min(parent.level + 1, 6))} {name}")
    else:
        made = append(doc, f"{'#' * (level or _top_level(doc))} {name}")
    find_section(made, selector)
    return made


def _top_level(doc: Document) -> int:
    """The level of the note's main sections. A lone H1 at the top is its title."""
    levels = [heading.level for heading in headings(doc.body)]
    return min(levels[1:] if levels[:1] == [1] else levels, default=2)


def _heading_parts(text: str) -> tuple[int, str]:
    """The level of a heading as it was typed, which is 0 without # marks, and its text."""
    marks = re.match(r"(#{1,6})(?:[ \t]+|$)", text := text.strip())
    name = text[marks.end() :] if marks else text
    if not name or count_line_ends(name):
        raise GitmemError("usage", "A heading is one line of text.", "Give the heading alone, such as `Decisions`.")
    return len(marks[1]) if marks else 0, name


def find_replace(doc: Document, find: str, content: str, count: int | None = 1, section: str | None = None) -> Document:
    """Replace exact text in the body or in one section, if it is there `count` times (None: any)."""
    if not find:
        raise GitmemError("usage", "The text to find is empty.", "Give it with --find TEXT.")
    if count is not None and count < 1:
        raise GitmemError("usage", f"A count of {count} can never match.", "Give --count 1 or more, or all.")
    scope = None if section is None else find_section(doc, section)
    start, end = (scope.start, scope.end) if scope else (len(doc.head), len(doc.text))
    spans = [(start + first, start + last) for first, last in _matches(doc.text[start:end], find)]
    if not spans or count not in (None, len(spans)):
        raise _count_mismatch(doc, find, spans, count)
    starts = [len(doc.head), *(last for _, last in spans)]
    ends = [*(first for first, _ in spans), len(doc.text)]
    kept = (doc.text[first:last] for first, last in zip(starts, ends, strict=True))
    return doc.with_body(with_newline(_clean(content), doc.newline).join(kept))


def overwrite(doc: Document | None, content: str) -> Document:
    """A note with this content.

    Over an old note, it keeps the encoding, line endings and the keys that it does not name.
    """
    new = _overwritten(doc, Document(_clean(content)))
    if doc is None or not (unnamed := [key for key in doc.properties if not new.spellings(key)]):
        return new
    if new.properties:
        return set_metadata(new, {key: doc.properties[key] for key in unnamed})
    kept = set_metadata(Document(doc.body[: properties_end(doc.body)]), {}, doc.properties.keys() - unnamed)
    return _insert(new, len(new.head), kept.text)


def _overwritten(doc: Document | None, new: Document) -> Document:
    if doc is not None and _same_lines(doc.head, new.head):  # as read, even if its YAML is invalid
        return _with_new_body(doc, new.body)
    if doc is not None and new.head and _same_lines(head_of(doc.body), new.head):  # the body, as read
        return _with_new_body(doc, new.text)
    if new.problem:
        raise new.problem
    if new.head:  # Some other tools see frontmatter only on the first line.
        new = new.with_text(new.text[trim_start(new.text, 0, len(new.head)) :])
    if doc is None:
        return new.with_text(terminated(new.text, new.newline))
    return _with_new_body(_with_new_head(doc, new) if new.head else doc, new.body)


def _with_new_head(doc: Document, new: Document) -> Document:
    written = doc.with_text(terminated(with_newline(new.head, doc.newline), doc.newline) + doc.body)
    unnamed = {entry.key for entry in entries(doc) if not new.spellings(entry.key)}
    if not unnamed:
        return written
    if doc.problem and unnamed <= doc.frontmatter.keys():  # the new head mends the old one
        return set_metadata(written, {key: value for key, value in doc.frontmatter.items() if key in unnamed})
    return set_metadata(doc, new.frontmatter)


def _with_new_body(doc: Document, body: str) -> Document:
    if _same_lines(doc.body, body):
        return doc
    return doc.with_body(terminated(with_newline(body, doc.newline), doc.newline))


def _clean(content: str) -> str:
    check_text(content)
    return content.lstrip("\ufeff")


def _required(content: str) -> str:
    content = _clean(content)
    if not content.strip():
        raise GitmemError("usage", "There is no content to add.", "Give --content TEXT, --file FILE or stdin.")
    return content


def _same_lines(one: str, other: str) -> bool:
    return terminated(with_newline(one, "\n"), "\n") == terminated(with_newline(other, "\n"), "\n")


def _placed(doc: Document, content: str, section: str | None) -> tuple[int, int, str]:
    """The span of the body or of a section's own text, and the content to add there."""
    if section is None:
        return len(doc.head), len(doc.text), _required(content)
    found = find_section(doc, section)
    return found.content_start, found.own_end, _below_heading(_required(content), found)


def _above_note_ending(doc: Document, section: Section) -> int:
    """Where a section ends. Footnotes and settings below the last one are the note's, and not the section's."""
    return text_end(doc, section.content_start, section.end) if section.end == len(doc.text) else section.end


def _insert(doc: Document, at: int, content: str) -> Document:
    if not content.strip():
        return doc
    return doc.with_body(insert(doc.body, at - len(doc.head), content, doc.newline))


def _below_heading(content: str, section: Section) -> str:
    """The content without a leading copy of the section's own heading. A deeper one is a subsection."""
    content = without_blank_edges(content)
    opening = parse_blocks(content[: 2 * len(section.heading) + 1000])
    first = opening[0] if opening else None
    if first and 0 < first.level <= section.level and same_heading(first.text, section.heading):
        return content[first.end :]
    return content


def _matches(text: str, find: str) -> list[tuple[int, int]]:
    """Where `find` is in the text, whichever line endings and Unicode normal form either has."""
    plain, find = with_newline(text, "\n"), with_newline(find, "\n")
    forms = dict.fromkeys([find, unicodedata.normalize("NFC", find), unicodedata.normalize("NFD", find)])
    spans: list[tuple[int, int]] = []
    for span in sorted(span for form in forms for span in _occurrences(plain, form)):
        if not spans or span[0] >= spans[-1][1]:
            spans.append(span)
    # Each CRLF before a position has moved it back by one.
    pairs = [pair.start() - before for before, pair in enumerate(re.finditer("\r\n", text))]
    return [(start + bisect_left(pairs, start), end + bisect_left(pairs, end)) for start, end in spans]


def _occurrences(text: str, find: str) -> Iterator[tuple[int, int]]:
    end = 0
    while (start := text.find(find, end)) >= 0:
        end = start + len(find)
        if not "\u0300" <= text[end : end + 1] <= "\u036f":  # `e` is no match for half of a decomposed `é`
            yield start, end


def _count_mismatch(doc: Document, find: str, spans: list[tuple[int, int]], count: int | None) -> GitmemError:
    lines = [1 + count_line_ends(doc.text, 0, start) for start, _ in spans[:_MAX_LINES_NAMED]]
    shown = repr(find if len(find) <= 60 else find[:57] + "...")
    if spans:
        times = "once" if len(spans) == 1 else f"{len(spans):,} times"
        where = ", ".join(map(str, dict.fromkeys(lines))) + (", ..." if len(spans) > len(lines) else "")
        message = f"{shown} occurs {times} (line {where}), but the count is {count}."
        hint = f"Pass --count {len(spans)} to replace each, or give a longer --find."
    elif _matches(doc.head, find):
        message = f"{shown} is only in the frontmatter, and find_replace changes only the body."
        hint = "Use set_metadata with --meta KEY=VALUE."
    else:
        message = f"{shown} was not found."
        hint = "Read the note again: the match is exact, letter case and spaces included."
    return GitmemError("count_mismatch", message, hint, expected=count, found=len(spans), lines=lines)
