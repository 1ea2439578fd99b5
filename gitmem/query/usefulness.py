"""Orders a vault's notes for the brief's index, where there may be room for only a few of them."""

import math
from collections import defaultdict
from collections.abc import Iterator

from gitmem.index.selection import Selection, Summary
from gitmem.query.source import Source

BULK = 10
"""A commit that changes more files is an import or a clean-up, and says little about any one of them."""

_COMMITS_BACK = 1_000
_HALF_LIFE = 200  # commits
_MOST_LINKED = 2_000
_BATCH = 100  # notes that are looked up at once
_FOR_CITING_CODE = 0.5
_OF_PASSING_LAYERS = {"episodic": 0.25, "working": 0.5}


def most_useful(
    source: Source,
    selection: Selection,
) -> Iterator[tuple[float, Summary]]:
    """The notes with their scores, best first.

    A note scores for being written or edited on purpose, the more so lately; for the notes that link to it; and for
    citing code. Each kind of evidence has diminishing returns.
    """
    index, edits = source.index, defaultdict[str, float](float)
    for age, paths in enumerate(source.view.history.small_commits(_COMMITS_BACK, BULK)):
        for path in paths:
            edits[path] += 0.5 ** (age / _HALF_LIFE)
    links, citing = index.links.most_linked(_MOST_LINKED), index.citations.of_notes()

    def score(path: str) -> float:
        return (
            math.log2(1 + edits.get(path, 0))
            + math.log10(1 + links.get(path, 0)) / 2
            + _FOR_CITING_CODE * (path in citing)
        )

    weights = dict.fromkeys(index.checksums(selection), 1.0)
    for layer, weight in _OF_PASSING_LAYERS.items():
        weights |= dict.fromkeys(
            index.checksums(selection._replace(labels=[*selection.labels, ("layer", [layer])])), weight
        )
    scores = {path: score(path) * weights[path] for path in weights.keys() & {*edits, *links, *citing}}
    best = sorted(weights, key=lambda path: (-scores.get(path, 0), -weights[path]))
    for start in range(0, len(best), _BATCH):
        notes = index.summaries(batch := best[start : start + _BATCH])
        yield from ((scores.get(path, 0), notes[path]) for path in batch if path in notes)
