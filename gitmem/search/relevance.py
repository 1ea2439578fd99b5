"""Whether a note is about a query at all."""

from gitmem.search.scoring import Findings, best_worths
from gitmem.search.sought import Sought


def relevance(part: Findings, sought: list[Sought], size: int) -> float:
    held = best_worths([found for column in part[:5] for found in column])
    total = sum(each.weight for each in sought if each.term.is_subject)
    return sum(worth for term, worth in held.items() if sought[term].term.is_subject) / total if total else 0.0
