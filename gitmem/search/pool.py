"""Picks the notes that are worth scoring closely, in a time that hardly grows with the vault.

FTS5 takes about a microsecond for each part that it ranks, and a common word is in most of them. So in a large
vault it ranks only the parts that hold a rare term, and those that hold several common ones together.
"""

from collections.abc import Iterator
from itertools import accumulate

from gitmem.index.fulltext import FullText, Match, Phrase
from gitmem.index.selection import Selection
from gitmem.search.sought import Sought

SIZE = 40
_MOST_RANKED = 3000  # parts, in one question to FTS5
_MOST_COMMON = 3  # terms that help to rank the holders of rare ones


def pool(text: FullText, sought: list[Sought], selection: Selection, size: int) -> list[Match]:
    """The candidates to score.

    `size` is the vault's number of parts. With fewer than SIZE matches, there are no others.
    """
    found = sorted((each for each in sought if each.chief), key=lambda each: each.parts)
    # FTS5 gives a term that is in most parts no weight, and much time.
    telling = [each for each in found if 2 * each.parts < size and each.term.is_subject] or found[:_MOST_COMMON]
    best: dict[str, Match] = {}
    for matches in _rounds(text, telling, selection, size):
        best = {match.path: match for match in matches} | best
    if len(best) < SIZE and sum(each.parts for each in found) > _MOST_RANKED:
        # Far fewer notes have a common term in a name or a label, and they are the likeliest.
        best = {match.path: match for match in text.best([_phrases(found)], selection, SIZE, named=True)} | best
    if len(best) < SIZE and found:
        best |= {match.path: match for match in everything(text, sought, selection, SIZE) if match.path not in best}
    return list(best.values())


def everything(text: FullText, sought: list[Sought], selection: Selection, count: int) -> list[Match]:
    """The best of all the notes that hold any form of any term."""
    return text.best([[phrase for each in sought for phrase in each.finders]], selection, count)


def _rounds(text: FullText, terms: list[Sought], selection: Selection, size: int) -> Iterator[list[Match]]:
    """`terms` come rarest first."""
    few = sum(total <= _MOST_RANKED for total in accumulate(each.parts for each in terms))
    rare, common = terms[:few], terms[few:]
    if rare and not common:
        yield text.best([_phrases(rare)], selection, SIZE)
    elif rare:
        yield text.best([_phrases(rare), _phrases(common[:_MOST_COMMON])], selection, SIZE // 2)
        yield text.best([_phrases(rare)], selection, SIZE // 2)
    if common:
        expected = accumulate((each.parts / size for each in common), lambda share, next_share: share * next_share)
        needed = next((count for count, share in enumerate(expected, 1) if share * size <= _MOST_RANKED), None)
        groups = [each.chief for each in common[: needed and max(needed, 2)]]
        yield text.best(groups, selection, SIZE // 2 if rare else SIZE, named=needed is None)


def _phrases(terms: list[Sought]) -> list[Phrase]:
    return [phrase for each in terms for phrase in each.chief]
