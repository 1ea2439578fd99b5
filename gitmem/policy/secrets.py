"""Recognises private keys and tokens in well-known formats. What it finds is never repeated in a message."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from gitmem.encoding import text_of
from gitmem.markdown.lines import count_line_ends
from gitmem.policy.placeholders import is_placeholder

# Each kind has words of which its secrets hold one, so that most text is cleared without compiling a pattern.
# A group holds the random part.
_KINDS = (
    ("an AWS access key", ("AKIA", "ASIA"), r"\b(?:AKIA|ASIA)([A-Z0-9]{16})\b"),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"\b(?:gh[pousr]_([A-Za-z0-9]{36,})|github_pat_(\w{60,}))",
    ),
    ("a GitLab token", ("glpat-",), r"\bglpat-([\w-]{20,})"),
    ("a Slack token", ("xox",), r"\bxox[abeoprs]-(\d[A-Za-z0-9-]{18,})"),
    ("a Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/(\w{20,})"),
    ("a Stripe key", ("k_live_",), r"\b[sr]k_live_([A-Za-z0-9]{20,})"),
    ("an Anthropic key", ("sk-ant-",), r"\bsk-ant-[a-z]+\d\d-([\w-]{32,})"),
    ("an OpenAI key", ("sk-",), r"\b(?<!-)sk-(?:(?:proj|svcacct|admin)-([\w-]{40,})|([A-Za-z0-9]{48})\b)"),
    ("a Google API key", ("AIza",), r"\bAIza([\w-]{35})(?![A-Za-z0-9])"),
    ("an npm token", ("npm_",), r"\bnpm_([A-Za-z0-9]{36})\b"),
    ("a PyPI token", ("pypi-Ag",), r"\bpypi-Ag([\w-]{50,})"),
    ("a Hugging Face token", ("hf_",), r"\bhf_([A-Za-z]{34})\b"),
    ("a SendGrid key", ("SG.",), r"\bSG\.([\w-]{22}\.[\w-]{43})"),
    ("an age key", ("AGE-SECRET-KEY-1",), r"AGE-SECRET-KEY-1([A-Z0-9]{58})"),
)
# Stands for `\b`, which sees no edge beside the underscores of Markdown's emphasis.
_EDGE = r"(?:(?<![A-Za-z0-9])|(?![A-Za-z0-9]))"
_KEY_OPENING = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_REACH = 300  # characters, for the header lines of a key and whatever quotes or indents it
# A line of a key; not the first letters of one, as documents quote them.
_KEY_LINE = r"(?<![A-Za-z0-9+/])(?![A-Za-z0-9+/]{20,47}(?:\.\.\.|…))[A-Za-z0-9+/]{20,}"


class Secret(NamedTuple):
    kind: str
    line: int


class _Occurrence(NamedTuple):
    start: int
    end: int
    kind: str
    value: str


def new_secret(old: bytes | None, new: bytes | None) -> Secret | None:
    """The first secret that `new` has and `old` had not."""
    return next(secrets_in(new, known_from=[old]), None)


def secrets_in(data: bytes | None, known_from: Iterable[bytes | None] = ()) -> Iterator[Secret]:
    """The secrets in a file, in order, except those that are also in `known_from`.

    Those files are read only if needed.
    """
    text = text_of(data or b"")
    found = sorted(_matches(text))
    known = {match.value for other in known_from for match in _matches(text_of(other or b""))} if found else set()
    line, counted = 1, 0
    for match in found:
        if match.value not in known:
            line, counted = line + count_line_ends(text, counted, match.start), match.start
            yield Secret(match.kind, line)


def redacted(text: str) -> str:
    """Replaces the secrets in a text with their kinds.

    A message may repeat a path or a name that is itself a secret.
    """
    for match in sorted(_matches(text), reverse=True):
        text = f"{text[: match.start]}[{match.kind}]{text[match.end :]}"
    return text


def _matches(text: str) -> Iterator[_Occurrence]:
    yield from _private_keys(text)
    for kind, words, pattern in _KINDS:
        if any(word in text for word in words):
            for match in re.finditer(pattern.replace(r"\b", _EDGE), text, re.ASCII):
                if not is_placeholder(match[match.lastindex or 0]):
                    yield _Occurrence(*match.span(), kind, "".join(match[0].split()))


def _private_keys(text: str) -> Iterator[_Occurrence]:
    """Each opening line that a line of random characters follows. A path, a commit id or a phrase is not one."""
    for opening in re.finditer(_KEY_OPENING, text) if "PRIVATE KEY" in text else ():
        start = opening.end()
        below = text[start : start + 2**14].partition("-----")[0]
        for line in takewhile(lambda line: line.start() <= _KEY_REACH, re.finditer(_KEY_LINE, below)):
            is_in_prose = re.search(r"[A-Za-z]{2} [A-Za-z]{2}", below[: line.start()])
            is_one_case = line[0] in (line[0].lower(), line[0].upper())
            if not (is_in_prose and is_one_case) and not is_placeholder(line[0]):
                end = start + line.end()
                yield _Occurrence(opening.start(), end, "a private key", "".join(text[opening.start() : end].split()))
                break
