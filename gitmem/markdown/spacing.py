"""Puts new blocks between old ones: a blank line apart, except that list items and table rows join up.

Text is only added, and the blocks on either side stay what they were.
"""

import re
from typing import NamedTuple

from gitmem.markdown.blocks import Block, last_blocks, parse_blocks
from gitmem.markdown.lines import line_end, line_start, terminated, trim_end, trim_start, with_newline

_ITEM = re.compile(r"([ \t]*)(?:([-*+])|[0-9]{1,9}[.)])(?:[ \t]+(\S)|\s*$)")
_INDENTED_BULLET = re.compile(r"( {2,3}|\t+(?=-))([-*+]) +[^-*\s]")
_BULLET = re.compile(r"[-*+] +[^-*\s]")
_RULE = re.compile(r"[ \t]*([-*_])(?:[ \t]*\1){2,}\s*$")
_HTML_CLOSERS = {"<!--": "-->", "<![cdata[": "]]>", "<?": "?>", "<!": ">"} | {
    f"<{tag}": f"</{tag}>" for tag in ("pre", "script", "style", "textarea")
}


class _LastBlock(NamedTuple):
    """The last block of a text, and that block's own text."""

    block: Block
    text: str


def without_blank_edges(text: str) -> str:
    start = trim_start(text, 0, len(text))
    return text[start : trim_end(text, start, len(text))]


def insert(body: str, at: int, content: str, newline: str) -> str:
    """The body with `content` added in the gap between blocks that holds the offset `at`."""
    gap_start, gap_end = trim_end(body, 0, at), trim_start(body, at, len(body))
    before, gap, after = body[:gap_start], body[gap_start:gap_end], body[gap_end:]
    newline = _safe_newline(newline, before + gap)
    content = terminated(with_newline(without_blank_edges(content), "\n"), "\n")
    above = _last_block(body, gap_start)
    joins_above = above is not None and _joins(above, content)
    content, joins_below = _fitted(content, above, after) if after else (content, False)
    if above and (closer := _closer(above)):
        before, gap = terminated(before + gap, newline) + closer + newline, ""

    if joins_below:
        lead, trail = gap or ("" if joins_above or _heads_list(above, content) else newline), ""
    elif joins_above or not before:
        lead, trail = "", gap
    else:
        split = line_end(gap, 0) if after else len(gap)
        lead, trail = terminated(gap[:split], newline) or newline, gap[split:]
    if after and not joins_below and not (joins_above and after.startswith("<!-- TBLFM:")):  # It must touch its table.
        trail = trail or newline
    return terminated(before, newline) + lead + with_newline(content, newline) + trail + after


def _fitted(content: str, above: _LastBlock | None, after: str) -> tuple[str, bool]:
    """Adjusts content so that it does not swallow the text `after` it. Also returns whether it joins a list there."""
    # Indented content continues a list above it, which changes how the rest of it is read.
    context = above.text + "\n" if above and above.block.kind == "list" and content[0] in " \t" else ""
    own = _last_block(context + content)
    if own and (closer := _closer(own)):
        return f"{content}{closer}\n", False
    for mark in ("%%", "$$"):  # One that is left open would pair with the next one below.
        closed = f"{content}{mark}\n"
        if content.count(mark) % 2 and mark in after and parse_blocks(closed)[-1].markup == mark:
            return closed, False
    if not own or own.block.kind != "list":
        return content, False
    first = after[: line_end(after, 0)]
    if not first.startswith(("  ", "\t", " \t")):
        return content, _joins(own, first)
    # What is indented below would become part of the last new item, unless the two lists line up.
    new, old = _ITEM.match(own.text), _INDENTED_BULLET.match(first)
    if own.text == content and new and old and new[2] == old[2] and new[1] in ("", old[1]):
        return content if new[1] else re.sub(r"(?m)^(?=.)", old[1], content), True
    return content + "\n<!-- -->\n", False


def _heads_list(above: _LastBlock | None, item: str) -> bool:
    """Whether a list that starts right below this block can take a new first item there."""
    return (
        above is None
        or above.block.kind == "heading"
        or (above.block.kind == "paragraph" and bool(_BULLET.match(item)))
    )


def _safe_newline(newline: str, before: str) -> str:
    """The note's line ending, unless a mix of CR and LF could fuse two endings into one."""
    if newline == "\r":
        return "\r\n" if "\n" in before else newline
    return "\r\n" if "\r" in before[len(before.rstrip()) :] else newline


def _last_block(text: str, end: int | None = None) -> _LastBlock | None:
    found = last_blocks(text, end)
    return _LastBlock(found[-1], with_newline(text[found[-1].start : found[-1].end], "\n")) if found else None


def _joins(above: _LastBlock, below: str) -> bool:
    """Whether `below` starts with another item, row or definition of the block above it."""
    first = below[: line_end(below, 0)]
    if above.block.kind == "list":
        item = _ITEM.match(first)
        if not item or _RULE.match(first):
            return False
        if item[1]:  # an indented dash with no text would underline the line above
            return bool(item[3])
        return bool(item[2]) == (above.block.markup in "-*+")
    if above.block.kind in ("footnote", "definition"):
        return "\n" not in above.text.rstrip() and all(block.kind == above.block.kind for block in parse_blocks(below))
    if "|" not in first:
        return False
    if parse_blocks(below)[0].kind != "paragraph":
        return False
    last = above.text[line_start(above.text, len(above.text.rstrip())) :]
    if above.block.kind == "table":
        return first.lstrip().startswith("|") or not last.lstrip().startswith("|")
    return above.block.kind == "paragraph" and last.startswith("|") and first.startswith("|")


def _closer(last: _LastBlock) -> str:
    """The line that ends a fence or an HTML block that was left open, and would swallow what follows."""
    block = last.block
    if block.kind not in ("fence", "html") or len(parse_blocks(last.text + "\n\n.")) > 1:
        return ""
    if block.kind == "fence":
        return block.markup
    opening = last.text.lstrip().lower()
    return next(closer for start, closer in _HTML_CLOSERS.items() if opening.startswith(start))
