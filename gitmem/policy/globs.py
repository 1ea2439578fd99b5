"""Path patterns, read as in `.gitignore`. Letter case is ignored, so that `Rules/` cannot slip past `rules/`.

pathspec 1.1 is not used because these patterns are guards: it reads `rules/**.md` as `rules/*.md` and `#inbox` as a
comment, and raises on a folder such as `[2026-01]`. Importing it would also add 11 ms to a write.
"""

import re
from collections.abc import Iterable
from functools import cache

from gitmem.values import fold

_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}
_TOKEN = re.compile(r"\*\*/|\*\*|\[!?[\w-]+\]|.", re.DOTALL)


def matches(pattern: str, path: str) -> bool:
    """Whether a path matches.

    A pattern without an inner `/` applies in every folder, and a folder covers its contents.
    """
    return _compiled(pattern).fullmatch(fold(path)) is not None


def matches_any(patterns: Iterable[str], path: str) -> bool:
    return any(matches(pattern, path) for pattern in patterns)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    text = re.sub(r"\*{3,}", "**", fold(pattern)).removeprefix("./").rstrip("/")
    anywhere = "" if "/" in text else _WILDCARDS["**/"]
    body = "".join(map(_translated, _TOKEN.findall(text.lstrip("/"))))
    return re.compile(f"{anywhere}{body}(?:/.*)?", re.DOTALL)


def _translated(token: str) -> str:
    if token in _WILDCARDS:
        return _WILDCARDS[token]
    if len(token) > 1 and all(low <= high for low, high in re.findall(r"(?=(.)-([^\]]))", token)):
        return token.replace("[!", "[^/")
    return re.escape(token)
