"""Which of a query's hits are worth their room in a prompt."""

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING

from gitmem.search.relevance import RELEVANT

if TYPE_CHECKING:
    from gitmem.search.ranking import Hit

# Shares of the best score.
_RIVAL = 0.7  # From this, a hit may as well be the right one, whatever its own relevance.
_WEAKEST = 0.2
# The best hits need only be relevant and above the weakest: two, or as many short ones as have 300 words together.
_FEWEST, _WORDS = 2, 300


class Floor:
    """Passes nothing unless some hit is about the query. Then it passes the best few that are, and their rivals."""

    def __init__(self, hits: Sequence["Hit"]) -> None:
        """`hits` come from every vault that was searched, with their `relevance`."""
        relevant = sorted((hit for hit in hits if hit.relevance >= RELEVANT), key=lambda hit: -hit.score)
        fitting = sum(words <= _WORDS for words in accumulate(hit.length for hit in relevant))
        scores = [hit.score for hit in relevant[: max(fitting, _FEWEST)]]
        self._best = scores[0] if scores else None
        self._least = max(scores[-1], _WEAKEST * scores[0]) if scores else 0.0

    def objection(self, hit: "Hit") -> str | None:
        if self._best is not None and hit.score >= _RIVAL * self._best:
            return None
        if hit.relevance < RELEVANT:
            return "It holds too little of the query."
        return "It matches far less well than the best notes." if hit.score < self._least else None
