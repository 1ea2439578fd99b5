"""Corrects a word that no note holds to one of the vault's own words."""

from gitmem.index.languages import ENGLISH, filler, stem
from gitmem.index.letters import plain
from gitmem.index.vocabulary import END, START, Word
from gitmem.search.forms import Forms

_SHORTEST = 4  # letters; most shorter words are one typo from several others
_TWO_SLIPS_FROM = 9
_SHORTEST_STEM = 5


def corrections(word: str, forms: Forms) -> list[str]:
    """What a caseless word may be a typo for, the likeliest first.

    A typo is a letter that is added, missing, wrong, or swapped with the next.
    """
    from rapidfuzz.distance import OSA

    typed = plain(word)
    if len(typed) < _SHORTEST:
        return []
    most = 2 if len(typed) >= _TWO_SLIPS_FROM else 1
    stems = {language: plain(stem(word, language)) for language in forms.languages}
    ranks: dict[str, tuple[float, int]] = {}
    for other in _candidates(typed, forms):
        typos: float = OSA.distance(typed, other.spelling, score_cutoff=most)
        root = stems.get(other.language, "")
        if typos > 1 and len(root) >= _SHORTEST_STEM and OSA.distance(root, other.term, score_cutoff=1) == 1:
            typos = 1.5  # The vault has the word in another inflection.
        elif typos > most or not _is_plausible(typed, other.spelling):
            continue
        ranks[other.word] = min((typos, -other.parts), ranks.get(other.word, (typos, 0)))
    # Notes seldom ask questions, so the vocabulary may lack a question word.
    for language in {ENGLISH, *forms.languages}:
        for other_word in filler(language):
            if OSA.distance(word, other_word, score_cutoff=1) == 1 and _is_plausible(word, other_word):
                ranks.setdefault(other_word, (1, 0))
    order = sorted(ranks, key=lambda found: (ranks[found], found))
    return [found for found in order if ranks[found][0] == ranks[order[0]][0]]


def _candidates(typed: str, forms: Forms) -> list[Word]:
    """One typo leaves a word's first half or its second as it was. The middle letter is in neither, for a swap."""
    middle = len(typed) // 2
    first, second = typed[: max(middle - (len(typed) + 1) % 2, 2)], typed[max(middle + 1, 2) :]
    pieces = [START + first, second if len(second) >= 4 else typed[-max(len(second), 2) :] + END]
    if len(typed) == _SHORTEST:
        pieces.append(START + typed[0] + typed[2])
    return forms.vocabulary.containing(pieces, len(typed) - 3, len(typed) + 3)


def _is_plausible(typed: str, meant: str) -> bool:
    """Whether a correction is likely. A four-letter word with one letter changed or dropped is usually another word."""
    return len(typed) > _SHORTEST or len(meant) > _SHORTEST or sorted(typed) == sorted(meant)
