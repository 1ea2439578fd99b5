"""Orders a vault's notes for the brief's index, where there may be room for only a few of them."""

import math
from collections import defaultdict

from gitmem.index.selection import Selection, Summary
from gitmem.query.source import Source

BULK = 10
"""A commit that changes more files is an import or a clean-up, and says little about any one of them."""

_COMMITS_BACK = 1_000
_HALF_LIFE = 200  # commits
_FOR_CITING_CODE = 0.5
_OF_PASSING_LAYERS = {"episodic": 0.25, "working": 0.5}


def most_useful(source: Source, selection: Selection, limit: int) -> list[tuple[float, Summary]]:
    """Up to `limit` notes with their scores, best first.

    A note scores for being written or edited on purpose, the more so lately; for the notes that link to it; and for
    citing code. Each kind of evidence has diminishing returns.
    """
    index, edits = source.index, defaultdict[str, float](float)
    for age, paths in enumerate(source.view.history.small_commits(_COMMITS_BACK, BULK)):
        for path in paths:
            edits[path] += 0.5 ** (age / _HALF_LIFE)
    links, citing = index.links.most_linked(limit), index.citations.of_notes()

    def score(path: str) -> float:
        return (
            math.log2(1 + edits.get(path, 0))
            + math.log10(1 + links.get(path, 0)) / 2
            + _FOR_CITING_CODE * (path in citing)
        )

    best = sorted(index.checksums(selection), key=lambda path: -score(path))[:limit]
    notes = index.summaries(best).values()
    scored = [(score(note.path) * _OF_PASSING_LAYERS.get(note.layer, 1), note) for note in notes]
    return sorted(scored, key=lambda pair: (-pair[0], pair[1].layer in _OF_PASSING_LAYERS))
