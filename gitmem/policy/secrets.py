"""Recognises private keys and tokens in well-known formats. What it finds is never repeated in a message."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# Each kind has words of which its secrets hold one, so that most text is cleared without compiling a pattern.
_KINDS = (
    (
        "a private key",
        ("PRIVATE KEY",),
        r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[\s\S]){0,300}?[A-Za-z0-9+/]{20,}",
    ),
    ("an AWS access key", ("AKIA", "ASIA"), r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    (
        "a GitHub token",
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
        r"\b(?:gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,})",
    ),
    ("a GitLab token", ("glpat-",), r"\bglpat-[\w-]{20,}"),
    ("a Slack token", ("xox",), r"\bxox[abeoprs]-\d[A-Za-z0-9-]{18,}"),
    ("a Slack webhook", ("hooks.slack.com",), r"hooks\.slack\.com/services/T\w{6,20}/B\w{6,20}/\w{20,}"),
    ("a Stripe key", ("k_live_",), r"\b[sr]k_live_[A-Za-z0-9]{20,}"),
    ("an Anthropic key", ("sk-ant-",), r"\bsk-ant-[a-z]+\d\d-[\w-]{32,}"),
    ("an OpenAI key", ("sk-",), r"(?<![\w-])sk-(?:(?:proj|svcacct|admin)-[\w-]{40,}|[A-Za-z0-9]{48}\b)"),
    ("a Google API key", ("AIza",), r"\bAIza[\w-]{35}(?![\w-])"),
    ("an npm token", ("npm_",), r"\bnpm_[A-Za-z0-9]{36}\b"),
    ("a PyPI token", ("pypi-Ag",), r"\bpypi-Ag[\w-]{50,}"),
    ("a Hugging Face token", ("hf_",), r"\bhf_[A-Za-z]{34}\b"),
    ("a SendGrid key", ("SG.",), r"\bSG\.[\w-]{22}\.[\w-]{43}"),
    ("an age key", ("AGE-SECRET-KEY-1",), r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
)
_PLACEHOLDER = re.compile(r"EXAMPLE|[xX*]{12}")


class Secret(NamedTuple):
    kind: str
    line: int


def new_secret(old: bytes | None, new: bytes | None) -> Secret | None:
    """The first secret that `new` has and `old` had not."""
    text = _text(new)
    found = sorted(_matches(text))
    known = {value for _, _, value in _matches(_text(old))} if found else set()
    fresh = (Secret(kind, text.count("\n", 0, start) + 1) for start, kind, value in found if value not in known)
    return next(fresh, None)


def _text(data: bytes | None) -> str:
    data = data or b""
    return data.decode("utf-16", "replace") if data[:2] in (b"\xff\xfe", b"\xfe\xff") else data.decode("latin-1")


def _matches(text: str) -> Iterator[tuple[int, str, str]]:
    for kind, words, pattern in _KINDS:
        if any(word in text for word in words):
            for match in re.finditer(pattern, text, re.ASCII):
                if not _PLACEHOLDER.search(match[0]):
                    yield match.start(), kind, "".join(match[0].split())
