"""Whether a note is about a prompt to an agent.

A prompt says much beside its subject, so no note holds most of it; and every note may hold all of "fix it". What counts
here is how many rare words the two share. `tests/bench/reminders.py` measures the result, which is flat around these
constants.
"""

import math
from functools import cache

from gitmem.index.languages import ENGLISH, stem
from gitmem.search import english
from gitmem.search.scoring import Findings, TermPosition, best_worths, densest, in_order, name_share
from gitmem.search.sought import Sought

CLEARLY_RELEVANT = 0.5
"""The relevance from which a note is worth sending unasked."""

_GROWTH = 0.4  # A prompt of n rare words must share n to this power: 2 of 6, and 3 of 15.
_USUAL_SIZE = 200  # parts that are added to a vault's own, since in a vault of three notes no word is rare
_GENERAL_WEIGHT, _CORRECTED_WEIGHT, _COMPOUND_WEIGHT, _ADJACENT_WEIGHT = 0.3, 0.5, 1.5, 0.5
_OF_ANY_TASK = """
    again agree begin break bug build cancel code command comment commit continue correct create delete error fail
    feature file fine finish folder function hello hi implement issue line method module move name nice open option
    perfect plan problem proceed project read remove rename run script skip step stop test undo value variable wait
"""


def prompt_relevance(part: Findings, sought: list[Sought], size: int) -> float:
    """From 0 to 1. The words count if they are in one passage or in the note's name, and there up to twice."""
    weights = [_weight(each, size + _USUAL_SIZE) for each in sought]

    def weighed(places: list[TermPosition]) -> list[TermPosition]:
        # A related form of a word keeps its lesser share.
        shares = ((found, found.worth / sought[found.term].weight) for found in places if weights[found.term])
        return [found._replace(worth=share * weights[found.term]) for found, share in shares]

    body, names = weighed(part.body), weighed(part.names)
    shared = sum(best_worths([*densest(body)[1], *names, *weighed(part.labels + part.pieces)]).values())
    shared += name_share(part) * sum(best_worths(names).values()) + _ADJACENT_WEIGHT * in_order(body)
    return min(1.0, CLEARLY_RELEVANT * shared / math.pow(max(1.0, sum(weights)), _GROWTH))


def _weight(sought: Sought, size: int) -> float:
    """1 for an ordinary word that at most one note holds."""
    if not (sought.term.is_subject and sought.weight):
        return 0.0
    first, *others = sought.term.spellings[0]
    is_general = first.isdigit() or stem(first, ENGLISH) in _general_terms()
    kind = _COMPOUND_WEIGHT if others else _GENERAL_WEIGHT if is_general else 1
    rarity = math.log((size + 1) / (max(sought.parts, 1) + 0.5)) / math.log((size + 1) / 1.5)
    return sought.term.weight * kind * rarity * (_CORRECTED_WEIGHT if sought.is_corrected else 1)


@cache
def _general_terms() -> frozenset[str]:
    return english.general_terms() | {stem(word, ENGLISH) for word in _OF_ANY_TASK.split()}
