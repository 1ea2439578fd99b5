"""Compares wording: whether a line is an edit of another, and whether two new blocks are drafts of one passage."""

import re
from collections import Counter
from itertools import pairwise

from gitmem.merge.lines import BLOCK, Lines, texts

# The fewest words, and the share of them in common, that make two blocks rivals. Similar items are normal in lists.
_RIVAL_LIMITS = {"paragraph": (12, 0.75), "list": (20, 0.85), "numbered": (20, 0.85)}
_LONG_ENTRY = 30
_OPENING_WORDS = 8
# Scripts written without spaces count a word to each character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")
# Two writers are unlikely to come up with the same paragraph of this many words: with no number in it, and with one.
_DISTINCTIVE = (8, 5)


def alike(old: str, new: str) -> bool:
    """Whether two lines are similar: they share half of their pairs of adjacent letters."""
    first, second = (set(pairwise(text.strip())) for text in (old, new))
    return 4 * len(first & second) >= len(first) + len(second)


def is_distinctive(lines: Lines) -> bool:
    """Whether a block is the same one wherever it stands in its section, unlike the paragraph `Done.` or `Run:`."""
    if not lines[0].opens_paragraph:
        return True
    words = _WORD.findall("".join(texts(lines)))
    return not lines[0].is_label and len(words) >= _DISTINCTIVE[any(map(str.isdigit, words))]


def are_rivals(ours: Lines, theirs: Lines) -> bool:
    """Whether two new blocks are drafts of one passage, where keeping both would say it twice.

    Drafts are long and nearly equal. So are a log's entries, but a date, name or number tells those apart.
    """
    first, second = ours[0], theirs[0]
    if min(first.rank, second.rank) < BLOCK or first.kind != second.kind:
        return False
    if first.is_entry or first.kind not in _RIVAL_LIMITS:
        return False
    length, share = _RIVAL_LIMITS[first.kind]
    drafts = ["".join(texts(lines)).lower() for lines in (ours, theirs)]
    left, right = map(_WORD.findall, drafts)
    if min(len(left), len(right)) < length:
        return False
    is_long = min(len(left), len(right)) >= _LONG_ENTRY
    if _entry_marks(drafts[0], is_long) != _entry_marks(drafts[1], is_long):
        return False
    return 2 * (Counter(left) & Counter(right)).total() >= share * (len(left) + len(right))


def _entry_marks(text: str, is_long: bool) -> list[str]:
    """The words that tell one log entry from another: a lead-in before a colon, the first word, numbers, initials.

    In a long passage only the opening counts: a figure further in is part of what the drafts dispute.
    """
    words = _WORD.findall(text)
    lead_in = _WORD.findall(text.partition(": ")[0])
    opening = lead_in if len(lead_in) <= _OPENING_WORDS else [] if is_long else words[:1]
    return opening + [word for word in (words[:_OPENING_WORDS] if is_long else words) if _is_label(word)]


def _is_label(word: str) -> bool:
    return any(map(str.isdigit, word)) or (len(word) == 1 and word.isascii() and word not in "ai")
