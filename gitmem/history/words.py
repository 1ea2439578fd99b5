"""Marks the words that changed within the lines of a unified diff, for terminals and pages alike."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import groupby
from typing import Literal, NamedTuple

Kind = Literal["file", "hunk", "context", "removed", "added", "note"]

_KINDS: dict[str, Kind] = {" ": "context", "-": "removed", "+": "added"}
_HUNK = re.compile(r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@")
_WORD = re.compile(r"[A-Za-z0-9_À-\u2e7f]+|[^\S\n]+|.", re.DOTALL)
_MOST_WORDS = 2_000  # The comparison is quadratic, and marks in a longer rewrite help no one.


class DiffSpan(NamedTuple):
    text: str
    changed: bool = False


class Line(NamedTuple):
    """One line of a diff, without its sign or line end."""

    kind: Kind
    spans: list[DiffSpan]


def marked_lines(diff: str) -> Iterator[Line]:
    for changed, run in groupby(_classified(diff), key=lambda line: line[0] in ("removed", "added")):
        lines = list(run)
        if changed:
            yield from _marked(*([text for kind, text in lines if kind == side] for side in ("removed", "added")))
        else:
            yield from (Line(kind, [DiffSpan(text)]) for kind, text in lines)


def _classified(diff: str) -> Iterator[tuple[Kind, str]]:
    # Counting a hunk's lines is the only way to tell a removed `-- x` from a file header.
    left = 0
    for line in diff.removesuffix("\n").split("\n") if diff else []:
        if left > 0 and line[:1] in _KINDS:
            left -= 2 if line[0] == " " else 1
            yield _KINDS[line[0]], line[1:].removesuffix("\r")
        elif hunk := _HUNK.match(line):
            left = int(hunk[1] or 1) + int(hunk[2] or 1)
            yield "hunk", line
        else:
            yield "file" if line.startswith(("--- ", "+++ ")) else "note", line


def _marked(removed: list[str], added: list[str]) -> Iterator[Line]:
    old, new = (_WORD.findall("\n".join(lines)) for lines in (removed, added))
    comparable = old and new and len(old) + len(new) <= _MOST_WORDS
    matcher = SequenceMatcher(None, old, new, autojunk=False) if comparable else None
    blocks = matcher.get_matching_blocks() if matcher else []
    shared = sum(len(word.strip()) for start, _, size in blocks for word in old[start : start + size])
    alike = shared * 3 > min(sum(map(len, removed)), sum(map(len, added)))
    kinds: tuple[Kind, Kind] = ("removed", "added")
    for side, (kind, lines, words) in enumerate(zip(kinds, (removed, added), (old, new), strict=True)):
        if alike:
            kept = {place for block in blocks for place in range(block[side], block[side] + block.size)}
            yield from (Line(kind, spans) for spans in _by_line(words, kept))
        else:
            yield from (Line(kind, [DiffSpan(text)]) for text in lines)


def _by_line(words: list[str], kept: set[int]) -> list[list[DiffSpan]]:
    lines: list[list[DiffSpan]] = [[]]
    for place, word in enumerate(words):
        spans, changed = lines[-1], place not in kept
        if word == "\n":
            lines.append([])
        elif spans and spans[-1].changed == changed:
            spans[-1] = DiffSpan(spans[-1].text + word, changed)
        else:
            spans.append(DiffSpan(word, changed))
    return lines
