"""Tells a body's prose from its code, maths, comments and HTML, so that links and tags are found only in prose."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from gitmem.markdown.blocks import Block, parse_blocks, skim
from gitmem.markdown.lines import spliced

BLANK = "\0"

SpanKind = Literal[
    "code",  # or maths: shown as it is written
    "hidden",  # a comment, a script, a style sheet or a template's instruction
    "tag",  # one HTML tag, with its attributes
    "html",  # the text between the tags of an HTML block
]


class Span(NamedTuple):
    """A stretch of a body that is not prose."""

    start: int
    end: int
    kind: SpanKind


_SIGNS = ("`", "~~~", "    ", "\t", "<", "$", "%%", "{", "]: #", "\\[", "\\begin", "#+BEGIN", ":LOGBOOK:")
_BLOCK_KINDS: dict[str, SpanKind] = {
    "fence": "code",
    "code": "code",
    "math": "code",
    "shortcode": "code",
    "comment": "hidden",
}
_CLOSERS: dict[str, tuple[str, SpanKind]] = {
    "%%": ("%%", "hidden"),
    "<!--": ("-->", "hidden"),
    "<%": ("%>", "hidden"),
    "{{<": (">}}", "hidden"),
    "{{%": ("%}}", "hidden"),
    "{/*": ("*/}", "hidden"),  # MDX
    "{>>": ("<<}", "hidden"),  # CriticMarkup
    "$$": ("$$", "code"),
}
_ELEMENTS: dict[str, SpanKind] = {"pre": "code", "code": "code", "script": "hidden", "style": "hidden"}
_ATTRIBUTE = r"""\s++[a-zA-Z_:@][\w.:-]*+(?:\s*+=\s*+(?:"[^"]{0,99999}+"|'[^']{0,99999}+'|[^\s"'<>`]++))?"""
_OPENING = re.compile(
    r"(?=[`%<{$])(?:`+|%%|<!--|<%|\{\{[<%]|\{/\*|\{>>|\$\$"
    r"|(?P<math>\$(?<![\w$]\$)(?![\s\d({])[^$`\r\n]{1,500}+(?<![\s\\])\$(?!\w))"
    # After `](` or `]: `, angle brackets hold a link's address.
    rf"|(?<!\]\()(?<!\]: )(?P<tag></?(?P<name>[a-zA-Z][a-zA-Z0-9-]*+)(?:{_ATTRIBUTE})*+\s*+/?>))"
)
_DEFINITION_AS_COMMENT = re.compile(r" *\[[^\]]*+\]: *(?:#|<>)\s")  # as in `[//]: # (a remark)`
_BACKTICKS = re.compile(r"`+")


@lru_cache(maxsize=2)
def prose(body: str) -> str:
    """The body with all that is not prose blanked out, at the same offsets."""
    return spliced(body, ((start, end, BLANK * (end - start)) for start, end, _ in other_spans(body)))


@lru_cache(maxsize=2)
def other_spans(body: str) -> list[Span]:
    """What is not prose, in order. The result is shared, so callers must not change it."""
    return list(_in_blocks(body, skim(body))) if _has_sign(body) else []


def is_escaped(text: str, position: int) -> bool:
    start = position
    while start and text[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1


def _has_sign(text: str) -> bool:
    return any(sign in text for sign in _SIGNS)


def _in_blocks(body: str, among: list[Block]) -> Iterator[Span]:
    for block in among:
        if block.children:
            yield from _in_blocks(body, block.children)
        elif block.kind == "skipped":
            if _has_sign(text := body[block.start : block.end]):
                for start, end, kind in _in_blocks(text, parse_blocks(text)):
                    yield Span(block.start + start, block.start + end, kind)
        elif block.kind == "html" or block.kind in _BLOCK_KINDS:
            yield from _in_verbatim(body, block)
        elif block.kind == "definition" and _DEFINITION_AS_COMMENT.match(body, block.start):
            yield Span(block.start, block.start + len(body[block.start : block.end].rstrip()), "hidden")
        else:
            yield from _inline(body, block.start, block.end)


def _in_verbatim(body: str, block: Block) -> Iterator[Span]:
    # The last line ending stays, since the next line needs it.
    position, end = block.start, block.end - (body[block.end - 1] in "\r\n") - body.endswith("\r\n", 0, block.end)
    if block.kind in ("html", "shortcode"):
        for span in _inline(body, position, end):
            yield from (Span(position, span.start, "html"), span)
            position = span.end
    is_open_comment = block.kind == "html" and body[position:end].lstrip().startswith("<!--")
    yield Span(position, end, "hidden" if is_open_comment else _BLOCK_KINDS.get(block.kind, "html"))


def _inline(body: str, position: int, end: int) -> Iterator[Span]:
    """The spans within one block. Whichever opens first holds the marks of the others as text."""
    missing: set[str] = set()  # closers that were looked for in vain
    runs: defaultdict[int, deque[int]] | None = None
    while opening := _OPENING.search(body, position, end):
        start, position = opening.span()
        escaped = is_escaped(body, start)
        if body[start] == "`":  # A run of backticks pairs with the next run of its length.
            runs = runs or _backtick_runs(body, position, end)
            closers = runs[length := position - start - escaped]
            while closers and closers[0] < position:
                closers.popleft()
            if closers:
                position = closers[0] + length
                yield Span(start + escaped, position, "code")
        elif escaped:
            position = start + 1
        elif opening["math"]:
            yield Span(start, position, "code")
        elif name := opening["name"]:
            yield Span(start, position, "tag")
            kind = None if body[start + 1] == "/" else _ELEMENTS.get(name.lower())
            if kind and (found := _find(body, f"</{name}>", position, end, missing)) >= 0:
                yield from _in_element(body, position, found, kind)
                position = found
        else:
            closer, kind = _CLOSERS[opening[0]]
            if (found := _find(body, closer, position, end, missing)) >= 0:
                position = found + len(closer)
                yield Span(start, position, kind)


def _in_element(body: str, start: int, end: int, kind: SpanKind) -> Iterator[Span]:
    """The content of a code element, apart from the tags that colour it."""
    for tag in re.compile(r"</?(?:code|span)\b[^<>]*+>").finditer(body, start, end):
        yield from (Span(start, tag.start(), kind), Span(*tag.span(), "hidden"))
        start = tag.end()
    yield Span(start, end, kind)


def _find(body: str, closer: str, start: int, end: int, missing: set[str]) -> int:
    found = -1 if closer in missing else body.find(closer, start, end)
    if found < 0:
        missing.add(closer)
    return found


def _backtick_runs(body: str, start: int, end: int) -> defaultdict[int, deque[int]]:
    """Where the runs of each length start."""
    runs: defaultdict[int, deque[int]] = defaultdict(deque)
    for run in _BACKTICKS.finditer(body, start, end):
        runs[run.end() - run.start()].append(run.start())
    return runs
