"""A note's body as markdown-it's tokens, with ids on its headings and blocks, and the part that an embed names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from markdown_it.token import Token

from gitmem.markdown.anchors import Anchors
from gitmem.web import urls
from gitmem.web.syntax import note_parser

PARSER = note_parser()
_BLOCK_ID = re.compile(r"(?:^|\s)\^([\w-]+)$")
_FIELD = re.compile(r"[\w.-]+::(?: |$)")


class Anchor(NamedTuple):
    level: int
    text: str
    id: str


def parse(body: str, env: dict[str, Any]) -> list[Token]:
    """A body that cannot be parsed before the deadline in `env` is one block of plain text."""
    try:
        tokens = PARSER.parse(body, env)
    except (TimeoutError, RecursionError):
        return [Token("html_block", "", 0, content=body)]
    for inline in (token for token in tokens if token.children):
        inline.children = list(_with_fields(_with_block_id(inline.children or [])))
    return tokens


def name_headings(tokens: list[Token]) -> Iterator[Anchor]:
    """Gives each heading an id of its own."""
    seen = Counter[str]()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            text = plain_text(inline.children or []).strip()
            name = urls.heading_id(text) or "section"
            unique = f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1
            opening.attrSet("id", unique)
            yield Anchor(int(opening.tag[1]), text, unique)


def mark_line(tokens: list[Token], line: int) -> None:
    """Puts the target that a search result leads to in the block that holds this line."""
    for place, token in enumerate(tokens):
        if token.map and token.map[0] <= line < token.map[1] and token.nesting == 0:
            siblings, at = (token.children, 0) if token.children is not None else (tokens, place)
            siblings.insert(at, Token("target", "", 0, content=urls.FOUND))
            return


def plain_text(tokens: Sequence[Token]) -> str:
    kept = (token for token in tokens if token.type in ("text", "code_inline", "inline_maths", "wikilink", "softbreak"))
    return "".join(token.content.strip("![]") if token.type == "wikilink" else token.content or " " for token in kept)


def excerpt(tokens: list[Token], body: str, anchor: str) -> list[Token]:
    """The section or the `^block` that an anchor names, with the note's footnotes if it cites any; or nothing."""
    end = next((at for at, token in enumerate(tokens) if token.type == "footnote_block_open"), len(tokens))
    if anchor.startswith("^"):
        part = _block(tokens[:end], urls.anchor_id(anchor))
    else:
        heading = Anchors(body).heading_for(urls.without_range(anchor))
        part = _section(tokens[:end], heading.line) if heading else []
    cites = any(child.type == "footnote_ref" for token in part for child in token.children or ())
    return part + tokens[end:] if cites else part


def _section(tokens: list[Token], line: int) -> list[Token]:
    headings = (at for at, token in enumerate(tokens) if token.type == "heading_open" and token.map)
    if (start := next((at for at in headings if (tokens[at].map or [])[0] == line), None)) is None:
        return []
    heading = tokens[start]

    def ends_it(token: Token) -> bool:
        is_next = token.type == "heading_open" and token.level == heading.level and token.tag <= heading.tag
        return is_next or token.level < heading.level

    return tokens[start : next((at for at in range(start + 1, len(tokens)) if ends_it(tokens[at])), None)]


def _block(tokens: list[Token], name: str) -> list[Token]:
    """An id names its item, else its top-level block. Alone in a paragraph, it names the block above."""
    parents: list[int] = []
    previous = None
    for at, token in enumerate(tokens):
        if token.children and (token.children[0].type, token.children[0].content) == ("target", name):
            if items := [place for place in parents if tokens[place].type == "list_item_open"]:
                wrapper = Token("bullet_list_open", "ul", 1), Token("bullet_list_close", "ul", -1)
                return [wrapper[0], *_whole(tokens, items[-1]), wrapper[1]]
            is_alone = len(parents) == 1 and token.content.strip().startswith("^")
            return _whole(tokens, previous if is_alone and previous is not None else parents[0])
        if token.nesting > 0:
            parents.append(at)
        elif token.nesting < 0:
            opening = parents.pop()
            previous = previous if parents else opening
        elif not parents:
            previous = at
    return []


def _whole(tokens: list[Token], start: int) -> list[Token]:
    ends = (
        at for at in range(start, len(tokens)) if tokens[at].level == tokens[start].level and tokens[at].nesting < 1
    )
    return tokens[start : next(ends) + 1]


def _with_block_id(children: list[Token]) -> list[Token]:
    """A block that ends in `^name` can be linked to."""
    if children[-1].type != "text" or not (found := _BLOCK_ID.search(children[-1].content)):
        return children
    children[-1].content = children[-1].content[: found.start()]
    return [Token("target", "", 0, content=urls.anchor_id(f"^{found[1]}")), *children]


def _with_fields(children: list[Token]) -> Iterator[Token]:
    """Each `key:: value` line, as Logseq and Dataview write them, stands apart from the prose."""
    for _, run in groupby(children, lambda token: token.type == "softbreak" and not token.level):
        line = list(run)
        if line[0].type == "text" and _FIELD.match(line[0].content):
            line = [Token("field_open", "span", 1, attrs={"class": "field"}), *line, Token("field_close", "span", -1)]
        yield from line
