"""The text that a reader of a note sees, for ranking and snippets."""

import re
from typing import NamedTuple

from gitmem.markdown.lines import LINE_END
from gitmem.markdown.links import DEFINITION, INLINE_LINK, WIKILINK, html_addresses
from gitmem.markdown.prose import is_escaped, other_spans, prose

# What Logseq and Obsidian write for their own use: a block's hidden properties, and its `^id`.
_BLOCK_SETTING = r"(?<![^\r\n])[ \t]*+(?:id|collapsed|heading|(?:card|logseq|query)[.-][\w.-]++)::[ \t][^\r\n]*+"
_BLOCK_ID = r" \^[a-zA-Z0-9-]{4,}+(?![^\r\n])"


class Visible(NamedTuple):
    text: str
    """The body without comments, HTML tags, settings and link addresses. Each line keeps its number."""
    addresses: list[str]
    """The link addresses that were taken out."""


def visible(body: str, *, alias_first: bool = False) -> Visible:
    """What a reader sees of a body. Code stays, and so do `[[links]]` that have no label of their own."""
    text = prose(body)
    cuts = [(start, end) for start, end, kind in other_spans(body) if kind in ("hidden", "tag")]
    addresses = [body[start:end] for start, end, _ in html_addresses(body)]
    for link in _matches(text, "](", INLINE_LINK):
        label_end, end = link.span("rest")
        start = link.start() - (text[link.start() - 1 : link.start()] == "!")
        cuts += [(start, link.start(1)), (label_end, end)]
        addresses.append(link["bare"] or link["bracketed"])
    for link in _matches(text, "]:", DEFINITION):
        cuts.append(link.span())
        addresses.append(link["bare"] or link["bracketed"])
    for link in _matches(text, "[[" if "|" in text else "|", WIKILINK):
        if (bar := text.find("|", *link.span())) >= 0:
            before, after = (link.start(1), bar - (text[bar - 1] == "\\")), (bar + 1, link.end(1))
            label, target = (before, after) if alias_first else (after, before)
            cuts += [(link.start(), label[0]), (label[1], link.end())]
            addresses.append(body[slice(*target)])
    cuts += [found.span() for found in (*_matches(text, "::", _BLOCK_SETTING), *_matches(text, " ^", _BLOCK_ID))]
    return Visible(_without(body, sorted(cuts)), addresses)


def _matches(text: str, sign: str, pattern: str) -> list[re.Match[str]]:
    found = re.finditer(pattern, text) if sign in text else ()
    return [match for match in found if not is_escaped(text, match.start())]


def _without(body: str, cuts: list[tuple[int, int]]) -> str:
    pieces, position = [], 0
    for start, end in cuts:
        if end <= max(start, position):
            continue
        start = max(start, position)
        # The space keeps the words of `<td>a</td><td>b</td>` apart, and a CR from an LF.
        space = " " if body[start] == "<" or body[start - 1 : start] == "\r" else ""
        endings = LINE_END.findall(body, start, end)
        pieces += [body[position:start], space, *(ending + " " * (ending == "\r") for ending in endings)]
        position = end
    return "".join(pieces) + body[position:]
