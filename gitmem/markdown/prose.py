"""A body with its code blanked out, at the same offsets, so that links and tags are found only in prose."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import lru_cache

from gitmem.markdown.blocks import Block, blocks

BLANK = "\0"

_CODE_SIGNS = ("`", "~~~", "    ", "\t", "<pre", "<script", "<style", "<code")
_BACKTICKS = re.compile(r"`+")
_HTML_CODE = re.compile(r"<(pre|script|style|code)[\s>]")


@lru_cache(maxsize=2)
def prose(body: str) -> str:
    if not any(sign in body for sign in _CODE_SIGNS):
        return body
    pieces, position = [], 0
    for start, end in _code(body, blocks(body)):
        # The last character of a code block is its line ending, which the next line needs.
        end -= body[end - 1] in "\r\n"
        if end > position:
            start = max(start, position)
            pieces += [body[position:start], BLANK * (end - start)]
            position = end
    return "".join(pieces) + body[position:]


def is_escaped(text: str, position: int) -> bool:
    start = position
    while start and text[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1


def _code(body: str, among: list[Block]) -> Iterator[tuple[int, int]]:
    for block in among:
        if block.children:
            yield from _code(body, block.children)
        elif block.kind in ("fence", "code"):
            yield block.start, block.end
        elif body.find("<", block.start, block.end) >= 0:
            spans = list(_code_spans(body, block))
            yield from sorted([*spans, *_html_code(body, block, spans)])
        elif body.find("`", block.start, block.end) >= 0:
            yield from _code_spans(body, block)


def _code_spans(body: str, block: Block) -> Iterator[tuple[int, int]]:
    """Each run of backticks pairs with the next run of its length."""
    runs = [run.span() for run in _BACKTICKS.finditer(body, block.start, block.end)]
    by_length: defaultdict[int, deque[int]] = defaultdict(deque)
    for start, end in runs:
        by_length[end - start].append(start)
    position = 0
    for start, end in runs:
        if start < position:
            continue
        start += is_escaped(body, start)
        closers = by_length[end - start]
        while closers and closers[0] < end:
            closers.popleft()
        if closers:
            position = closers[0] + end - start
            yield start, position


def _html_code(body: str, block: Block, spans: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    position, quoted = block.start, deque(spans)
    while opening := _HTML_CODE.search(body, position, block.end):
        while quoted and quoted[0][1] <= opening.start():
            quoted.popleft()
        if quoted and quoted[0][0] <= opening.start():
            position = quoted[0][1]
            continue
        position = body.find(f"</{opening[1]}>", opening.end(), block.end)
        if position < 0:
            return
        yield opening.start(), position
