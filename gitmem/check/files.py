"""Problems that show in a file's own name or text."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator

from gitmem.hints import command
from gitmem.markdown.blocks import blocks
from gitmem.markdown.document import Document, split_lines
from gitmem.paths import portable, unportable
from gitmem.policy.findings import Finding
from gitmem.values import fold, is_note

# `=======` also underlines a heading, and `>>>>>>> some words` is also a deep quotation.
_OPENING = re.compile(r"<{7}(?: |\s*$)")
_LONE_CLOSING = re.compile(r">{7} \S+(?: \(.*\))?\s*$")


def name_problems(paths: Iterable[str]) -> Iterator[Finding]:
    spellings = defaultdict[str, dict[str, None]](dict)
    for path in paths:
        if reason := unportable(path):
            hint = _rename(path, portable(path))
            yield Finding("unportable_name", path, f"This name is not portable: {reason}.", hint)
        while path:
            spellings[fold(path)][path] = None
            path = path.rpartition("/")[0]
    for first, *twins in spellings.values():
        for twin in twins:
            if twin.rpartition("/")[0] == first.rpartition("/")[0]:  # Otherwise their folders are the twins.
                message = f"Some systems cannot tell this name from {first}."
                yield Finding("case_twin", twin, message, _rename(twin, "NEW-NAME"))


def text_problems(path: str, doc: Document) -> Iterator[Finding]:
    for line in _marker_lines(doc):
        hint = "Keep the text that you want, delete the markers, and run: " + command("commit")
        yield Finding("conflict_markers", path, "A merge left its conflict markers here.", hint, line=line)
    if fault := doc.problem:
        yield Finding("invalid_frontmatter", path, fault.message, fault.hint, line=fault.details.get("line"))


def _marker_lines(doc: Document) -> Iterator[int]:
    """One line for each conflict outside code fences, where a note may quote one."""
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


def _rename(path: str, better: str) -> str:
    return command("move", path, better) if is_note(path) else shlex.join(["git", "mv", "--", path, better])
