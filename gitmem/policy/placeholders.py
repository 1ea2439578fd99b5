"""Tells the random part of a secret from the words that documents, paths and branch names put in its place."""

import re

_MARKED = re.compile(r"EXAMPLE|[xX*]{12}|(?i:placeholder|redacted|changeme|your.{0,20}(?:token|secret|private))")
_WORD = r"API|RSA|SSH|PEM|[A-Z]?[a-z]+|[A-Z]+"
_CAMEL_CASE = r"[A-Z]+|[a-z]*+(?:API|RSA|SSH|PEM|[A-Z][a-z]++)*+"
_SHORT_NAME = r"[a-z0-9]{0,5}|[A-Z0-9]{1,5}|[0-9]+"  # such as `v2`, `k8s` or `2026`
_FEWEST_WORDS, _LONGEST_WORD = 3, 16


def is_placeholder(text: str) -> bool:
    """Whether the text is marked as an example, or is all words.

    About one random token in 100,000 passes for words if it has 20 characters, the fewest of any kind.
    """
    if _MARKED.search(text):
        return True
    words = []
    for piece in re.split(r"[-_/.]", text):
        letters = re.sub(r"(?<=[a-z]{3})(?:[0-9]{1,4}$|64|256)", "", piece)  # as in `oauth2` and `Base64Key`
        found = re.findall(_WORD, letters) if re.fullmatch(_CAMEL_CASE, letters) else []
        long = [word for word in found if len(word) > 2]
        if long and 3 * len(long) >= 2 * len(found) and all(map(_can_be_said, long)):
            words += long
        elif not re.fullmatch(_SHORT_NAME, piece):
            return False
    # English has about 40 vowels and one of `jqxz` in 100 letters; random text has 23 and 15.
    letters = "".join(words).lower()
    vowels, rare = (sum(map(letters.count, kind)) for kind in ("aeiouy", "jqxz"))
    return len(words) >= _FEWEST_WORDS and vowels >= 0.27 * len(letters) and rare <= 0.07 * len(letters)


def _can_be_said(word: str) -> bool:
    return len(word) <= _LONGEST_WORD and not re.search(r"(?i)[^aeiouy]{5}|^[^aeiouy]{4}", word)
