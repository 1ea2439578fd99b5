"""A note's body as HTML. All its text is escaped, its own HTML included, and only `Linker` makes addresses."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from gitmem.values import fold
from gitmem.web import urls
from gitmem.web.linking import Linker
from gitmem.web.syntax import note_parser

_MOST_RENDERED = 400_000  # characters; about a second's work
_MOST_SECONDS = 3.0  # of the processor; a note that takes longer is shown as plain text
_MOST_COLOURED = 20_000  # characters of code in one note
_BLOCK_ID = re.compile(r"(?:^|\s)\^([\w-]+)$")
_FIELD = re.compile(r"[\w.-]+::(?: |$)")
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_PARSER = note_parser()


class Anchor(NamedTuple):
    level: int
    text: str
    id: str


@dataclass(frozen=True)
class Rendered:
    html: Markup
    headings: list[Anchor]
    title_id: str
    """The id of the opening heading, if that was left out because it only repeats the title."""
    is_cut: bool


def render(body: str, linker: Linker, title: str, line: int | None = None) -> Rendered:
    """`line` counts from 0 in the body; the block that holds it is marked."""
    env: dict[str, Any] = {"docId": "_", "deadline": time.thread_time() + _MOST_SECONDS}
    try:
        tokens = _PARSER.parse(body[:_MOST_RENDERED], env)
    except (TimeoutError, RecursionError):
        tokens = [Token("html_block", "", 0, content=body[:_MOST_RENDERED])]
    for inline in (token for token in tokens if token.children):
        inline.children = list(_with_fields(_with_block_id(inline.children or [])))
    headings, title_id = list(_name_headings(tokens)), ""
    if tokens and tokens[0].tag == "h1" and _only_says(tokens[1], title):
        title_id, tokens = headings.pop(0).id, tokens[3:]
    if line is not None:
        _mark(tokens, line)
    html = _Renderer(linker).render(tokens, _PARSER.options, env)
    return Rendered(Markup(html), headings, title_id, len(body) > _MOST_RENDERED)


def _only_says(inline: Token, title: str) -> bool:
    children = inline.children or []
    is_plain = all(child.type in ("text", "code_inline") for child in children)
    return is_plain and fold(title) in (fold(_plain(children)), fold(inline.content))


def _name_headings(tokens: list[Token]) -> Iterator[Anchor]:
    seen = Counter[str]()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            text = _plain(inline.children or [])
            name = urls.heading_id(text) or "section"
            unique = f"{name}-{seen[name]}" if seen[name] else name
            seen[name] += 1
            opening.attrSet("id", unique)
            yield Anchor(int(opening.tag[1]), text, unique)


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


def _mark(tokens: list[Token], line: int) -> None:
    for place, token in enumerate(tokens):
        if token.map and token.map[0] <= line < token.map[1] and token.nesting == 0:
            siblings, at = (token.children, 0) if token.children is not None else (tokens, place)
            siblings.insert(at, Token("target", "", 0, content=urls.FOUND))
            return


def _plain(tokens: Sequence[Token]) -> str:
    kept = (token for token in tokens if token.type in ("text", "code_inline", "wikilink", "softbreak"))
    return "".join(token.content.strip("![]") if token.type == "wikilink" else token.content or " " for token in kept)


class _Renderer(RendererHTML):
    """A public method renders the tokens of its name."""

    def __init__(self, linker: Linker) -> None:
        super().__init__()
        self.rules |= {name: rule for name, rule in _PARSER.renderer.rules.items() if name.startswith("footnote")}  # type: ignore[attr-defined]
        self._linker = linker
        self._in_link = False
        self._colour_left = _MOST_COLOURED

    def link_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        self._in_link = True
        return str(self._linker.opening(str(tokens[at].attrs["href"])))

    def link_close(self, *_: Any) -> str:
        self._in_link = False
        return "</a>"

    def wikilink(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return str(self._linker.wikilink(tokens[at].content, linked=not self._in_link))

    def image(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        source, alt = str(tokens[at].attrs["src"]), _plain(tokens[at].children or [])
        return str(self._linker.image(source, alt, linked=not self._in_link))

    def html_inline(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        written = tokens[at].content
        return "<br>" if _LINE_BREAK.fullmatch(written) else f'<code class="html">{escape(written)}</code>'

    def html_block(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return f'<pre class="html">{escape(tokens[at].content)}</pre>\n'

    def fence(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        code, language = tokens[at].content, next(iter(tokens[at].info.lower().split()), "")
        self._colour_left -= len(code)
        html = _coloured(code, language) if language and self._colour_left > 0 else None
        return f'<pre tabindex="0"><code>{html or escape(code)}</code></pre>\n'

    def heading_close(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        name = escape(tokens[at - 2].attrs["id"])
        return f'<a class="anchor" href="#{name}" aria-label="Link to this section"></a></{tokens[at].tag}>\n'

    def table_open(self, *_: Any) -> str:
        return '<div class="scroll" tabindex="0"><table>\n'

    def table_close(self, *_: Any) -> str:
        return "</table></div>\n"

    def th_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        """Alignment is a class, since the site's policy forbids `style` attributes."""
        side = str(tokens[at].attrs.get("style", "")).removeprefix("text-align:")
        return f'<{tokens[at].tag} class="{side}">' if side else f"<{tokens[at].tag}>"

    td_open = th_open

    def target(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return f'<span class="target" id="{escape(tokens[at].content)}"></span>'


def _coloured(code: str, language: str) -> str | None:
    from pygments import highlight
    from pygments.formatters.html import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    if language not in _languages():
        return None
    return highlight(code, get_lexer_by_name(language, stripnl=False), HtmlFormatter(nowrap=True))


@cache
def _languages() -> frozenset[str]:
    """Asking Pygments for a name that it lacks makes it search every installed package."""
    from pygments.lexers import get_all_lexers

    return frozenset(alias for _, aliases, *_ in get_all_lexers(plugins=False) for alias in aliases) - {"raw"}
