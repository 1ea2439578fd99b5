"""Finds the conflict markers that a merge by git left in a note."""

import re
from collections.abc import Iterator

from gitmem.markdown.blocks import blocks
from gitmem.markdown.document import Document, split_lines

# `=======` also underlines a heading, and `>>>>>>> some words` is also a deep quotation.
_OPENING = re.compile(r"<{7}(?:<* |\s*$)")
_LONE_CLOSING = re.compile(r">{7} \S+(?: \(.*\))?\s*$")


def marker_lines(doc: Document) -> Iterator[int]:
    """The line of each leftover merge conflict. Code fences are passed over, since a note may quote the markers."""
    if "<" * 7 not in doc.text and ">" * 7 not in doc.text:
        return
    fences = (block for block in blocks(doc.body) if block.kind == "fence")
    fenced = {doc.body_line + line for block in fences for line in range(block.line, block.end_line)}
    is_open = False
    for at, line in enumerate(split_lines(doc.text)):
        opens = _OPENING.match(line) is not None
        if at not in fenced and (opens or (not is_open and _LONE_CLOSING.match(line))):
            yield at + 1
        is_open = opens or (is_open and not line.startswith(">" * 7))
