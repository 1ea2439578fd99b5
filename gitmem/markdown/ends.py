"""What a note or a section keeps at its ends, and so where the text that a reader sees starts and stops.

At the top: properties and comments. At the bottom: footnotes, link definitions, abbreviations, comments, a plugin's
data, and the rule or anchor that leads to the next section. All positions are offsets in `doc.text`.
"""

import re
from itertools import takewhile

from gitmem.markdown.blocks import Block, last_blocks, parse_blocks
from gitmem.markdown.document import Document
from gitmem.markdown.lines import line_end, trim_end, trim_start
from gitmem.markdown.properties import properties_end
from gitmem.markdown.sections import headings

# Such a comment borders text that a tool rewrites, or a summary. New text must not cross it.
_MARKER = re.compile(r"(?i)(?:<!--|%%)\s*+(?:/|more\s*+-->|.{0,60}?(?<![a-z])(?:begin|start|end|stop|toc)(?![a-z]))")
_ANCHOR = re.compile(r"""\s*<a (?:id|name)=[^<>]*+>\s*(?:</a>\s*)?""")
_COMMENT_LINE = re.compile(r"(?s)(?:<!--.*?-->|%%.*?%%)[ \t]*(?:\r\n?+|\n)(?=[ \t]*[\r\n])")
_KANBAN_DONE = re.compile(r"\*\*[^*\r\n]+\*\*[ \t]*(?:\r\n?|\n)")  # `**Complete**`, in the board's language
_ABBREVIATIONS = re.compile(r"(?:\*\[[^\]\r\n]++\]:[^\r\n]*+\s*+)++")  # `*[HTML]: …`, in MkDocs and kramdown
_TABLE_FORMULAS = re.compile(r"(?<=[\r\n])(?:<!-- TBLFM:[^\r\n]*+\s*+)++\Z")  # Obsidian's Advanced Tables
_KANBAN_ARCHIVE = re.compile(r"(?<=[\r\n])\*\*\*\s++## ")
_EXCALIDRAW_HEADINGS = ("Excalidraw Data", "Text Elements")


def text_start(doc: Document, start: int, end: int) -> int:
    """Where to prepend, in the body or the section's own text that spans `start` to `end`."""
    text, top = doc.text, start
    if start == len(doc.head):
        start += properties_end(doc.body)
    elif trim_start(text, start, line_end(text, start)) == start:
        start = properties_end(text, start)
    if "kanban-plugin" in doc.head and (done := _KANBAN_DONE.match(text, trim_start(text, start, end), end)):
        start = done.end()
    while (comment := _COMMENT_LINE.match(text, trim_start(text, start, end), end)) and _is_aside(comment[0]):
        if not text[comment.end() : end].strip() or comment.end() > text_end(doc, top, end):
            break
        start = comment.end()
    return start


def text_end(doc: Document, start: int, end: int, content: str = "") -> int:
    """Where to append `content`. A new footnote or link definition goes below those that are there."""
    if "excalidraw-plugin" in doc.head and start == len(doc.head):
        data = (start + block.start for block in headings(doc.body) if block.text in _EXCALIDRAW_HEADINGS)
        end = next(data, end)
    if "kanban-plugin" in doc.head and start == len(doc.head) and (archive := _KANBAN_ARCHIVE.search(doc.text, start)):
        end = archive.start()
    if content.lstrip().startswith("|") and (formulas := _TABLE_FORMULAS.search(doc.text, start, end)):
        return formulas.start()
    head, kept = len(doc.head), kept_blocks(doc, start, end)
    if not kept:
        return end
    kinds = {block.kind for block in parse_blocks(content)}
    alike = [block for block in kept if {block.kind} == kinds and block.kind in ("footnote", "definition")]
    return head + (alike[-1].end if alike else kept[0].start)


def kept_blocks(doc: Document, start: int, end: int) -> list[Block]:
    """The blocks that stay at the bottom of the text from `start` to `end`. Their offsets are in the body."""
    head, body = len(doc.head), doc.body
    found = [block for block in last_blocks(body, trim_end(body, 0, end - head)) if block.start >= start - head]

    def stays(block: Block) -> bool:
        text = body[block.start : block.end]
        if block.kind == "rule" or _ANCHOR.fullmatch(text):
            return end < len(doc.text) or block is not found[-1]
        if block.kind == "html":
            # Alone in a section it is a template's prompt, and right below a line it is about that line.
            above = trim_end(body, 0, block.start)
            return above > start - head and above < block.start and _is_aside(text)
        if block.kind == "comment":
            return text.startswith("{") or _is_aside(text)
        return block.kind in ("footnote", "definition") or bool(_ABBREVIATIONS.fullmatch(text))

    return list(takewhile(stays, reversed(found)))[::-1]


def _is_aside(text: str) -> bool:
    """Whether the text is one comment and nothing else, and marks no border."""
    text = text.strip()
    closer = {"<!": "-->", "%%": "%%"}.get(text[:2])
    return bool(closer and text.find(closer, 2) == len(text) - len(closer) and not _MARKER.match(text))
