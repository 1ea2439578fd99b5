"""A note's body as HTML. All its text is escaped, its own HTML included, and only `Linker` makes addresses."""

import json
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from markdown_it.renderer import RendererHTML
from markdown_it.token import Token
from markupsafe import Markup, escape

from gitmem.errors import GitmemError
from gitmem.store.repository import Repository
from gitmem.values import fold
from gitmem.web import figures
from gitmem.web.linking import Embed, Linker
from gitmem.web.tokens import PARSER, Anchor, excerpt, mark_line, name_headings, parse, plain_text

_MOST_RENDERED = 400_000  # characters; about a second's work
_MOST_SECONDS = 3.0  # of the processor; a note that takes longer is shown as plain text
_MOST_COLOURED = 20_000  # characters of code
_MOST_EMBEDS, _DEEPEST_EMBED = 50, 4
_LINE_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_DISPLAY_MARKS = re.compile(r"(?s)\s*(?:\$\$|\\\[)(.*)(?:\$\$|\\\])(.*)")
# The colour of each of Obsidian's and GitHub's callouts. Any other type looks like a note.
_TONES = {
    "good": ("tip", "hint", "success", "check", "done"),
    "warn": ("question", "help", "faq", "warning", "caution", "attention"),
    "bad": ("failure", "fail", "missing", "danger", "error", "bug"),
    "special": ("example", "important"),
    "plain": ("quote", "cite"),
}


@dataclass(frozen=True)
class Rendered:
    html: Markup
    headings: list[Anchor]
    title_id: str
    """The id of the opening heading, if that was left out because it only repeats the title."""
    is_cut: bool
    comments: int
    """How many were left out. Agents read them, so a reviewer is told."""


@dataclass
class _EmbedContext:
    """What a note shares with the notes that it embeds: the vault's settings, and what is left of the limits."""

    keeps_breaks: bool
    deadline: float
    diagram_deadline: float
    characters: int
    coloured: int = _MOST_COLOURED
    embeds: int = _MOST_EMBEDS
    comments: int = 0
    open_embeds: list[Embed] = field(default_factory=list)

    def new_env(self) -> dict[str, Any]:
        """`docId` keeps the ids of one note's footnotes apart from another's."""
        return {"docId": "_" + str(_MOST_EMBEDS - self.embeds or ""), "deadline": self.deadline}


def render(body: str, linker: Linker, title: str, line: int | None = None) -> Rendered:
    """Renders a body as HTML, and marks the block that holds `line`, which counts from 0."""
    deadlines = time.thread_time() + _MOST_SECONDS, time.monotonic() + figures.DIAGRAM_SECONDS
    page = _EmbedContext(_keeps_line_breaks(linker.view.repo), *deadlines, characters=_MOST_RENDERED - len(body))
    page.open_embeds.append(Embed(linker.path, None))
    tokens = parse(body[:_MOST_RENDERED], env := page.new_env())
    headings, title_id = list(name_headings(tokens)), ""
    if tokens and tokens[0].tag == "h1" and _only_says(tokens[1], title):
        title_id, tokens = headings.pop(0).id, tokens[3:]
    for token in tokens if linker.is_embedded else ():
        token.attrs.pop("id", None)
    if line is not None:
        mark_line(tokens, line)
    html = _Renderer(linker, page).render(tokens, PARSER.options, env)
    return Rendered(Markup(html), headings, title_id, len(body) > _MOST_RENDERED, page.comments)


def _only_says(inline: Token, title: str) -> bool:
    children = inline.children or []
    is_plain = all(child.type in ("text", "code_inline") for child in children)
    return is_plain and fold(title) in (fold(plain_text(children)), fold(inline.content))


def _keeps_line_breaks(repo: Repository) -> bool:
    """Logseq keeps a single line break, and so does Obsidian unless it is set to be strict."""
    for folder in (repo.root, repo.work_tree):
        if (folder / ".obsidian").is_dir():
            with suppress(OSError, ValueError, AttributeError):
                return not json.loads((folder / ".obsidian" / "app.json").read_bytes()).get("strictLineBreaks")
            return True
    return (repo.root / "logseq" / "config.edn").is_file()


class _Renderer(RendererHTML):
    """Renders one note, or one embedded part of a note. A public method renders the tokens of its name."""

    def __init__(self, linker: Linker, page: _EmbedContext) -> None:
        super().__init__()
        self.rules |= {name: rule for name, rule in PARSER.renderer.rules.items() if name.startswith("footnote")}  # type: ignore[attr-defined]
        self._linker = linker
        self._page = page
        self._in_link = self._in_heading = False
        self._end_tags: list[str] = []

    def link_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        self._in_link = True
        return str(self._linker.opening(str(tokens[at].attrs["href"])))

    def link_close(self, *_: Any) -> str:
        self._in_link = False
        return "</a>"

    def wikilink(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return self._embedded(tokens[at]) or str(self._linker.wikilink(tokens[at].content, linked=not self._in_link))

    def image(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        source, alt = str(tokens[at].attrs["src"]), plain_text(tokens[at].children or [])
        return self._embedded(tokens[at]) or str(self._linker.image(source, alt, linked=not self._in_link))

    def paragraph_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        """A `<p>` cannot hold an embedded note's blocks."""
        children = (tokens[at + 1].children or []) if tokens[at + 1].type == "inline" else []
        if tokens[at].hidden:
            return self._opened("", "")
        has_embed = any(map(self._embed_of, children))
        return self._opened('<div class="paragraph">', "</div>\n") if has_embed else self._opened("<p>", "</p>\n")

    def blockquote_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        if not (kind := tokens[at].meta.get("callout")):
            return self._opened("<blockquote>\n", "</blockquote>\n")
        tone = next((tone for tone, kinds in _TONES.items() if kind in kinds), "note")
        start = {"": "div", "-": "details", "+": "details open"}[tokens[at].meta["fold"]]
        return self._opened(f'<{start} class="callout {tone}" data-callout="{escape(kind)}">', f"</{start.split()[0]}>")

    def paragraph_close(self, *_: Any) -> str:
        return self._end_tags.pop()

    blockquote_close = paragraph_close

    def softbreak(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        is_by_field = any(token.type.startswith("field_") for token in tokens[max(at - 1, 0) : at + 2])
        return "<br>\n" if self._page.keeps_breaks and not is_by_field else "\n"

    def html_inline(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        written = tokens[at].content
        return "<br>" if _LINE_BREAK.fullmatch(written) else f'<code class="html">{escape(written)}</code>'

    def html_block(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return f'<pre class="html">{escape(tokens[at].content)}</pre>\n'

    def inline_comment(self, *_: Any) -> str:
        self._page.comments += 1
        return ""

    def comment(self, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
        """A template's code is hidden from search, but is all that a template has to show."""
        token = tokens[at]
        if token.markup == "<%":
            return self.html_block(tokens, at)
        self._page.comments += 1
        return self._text_after(token.content.rpartition("%%")[2] if token.markup == "%%" else "", env)

    def inline_maths(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return _maths(tokens[at].content, is_display=tokens[at].type == "display_maths")

    display_maths = inline_maths

    def code_block(self, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
        text = tokens[at].content
        if tokens[at].meta.get("kind") != "math":
            return _code(escape(text))
        tex, rest = marked.groups() if (marked := _DISPLAY_MARKS.fullmatch(text)) else (text, "")
        return _maths(tex, is_display=True) + self._text_after(rest, env)

    def fence(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        code, language = tokens[at].content, next(iter(tokens[at].info.lower().split()), "")
        if language == "math":
            return _maths(code, is_display=True)
        if (
            language == "mermaid"
            and time.monotonic() < self._page.diagram_deadline
            and (image := figures.diagram(code))
        ):
            source = f"<details><summary>Source</summary>{_code(escape(code))}</details>"
            return f'<figure class="diagram">{image}{source}</figure>\n'
        self._page.coloured -= len(code)
        html = figures.coloured(code, language) if language and self._page.coloured > 0 else None
        return _code(html or escape(code))

    def heading_open(self, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
        self._in_heading = True
        return self.renderToken(tokens, at, options, env)

    def heading_close(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        self._in_heading = False
        name = tokens[at - 2].attrs.get("id")
        link = f'<a class="anchor" href="#{escape(name)}" aria-label="Link to this section"></a>' if name else ""
        return f"{link}</{tokens[at].tag}>\n"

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
        """An embedded note's ids would clash with the page's own."""
        return "" if self._linker.is_embedded else f'<span class="target" id="{escape(tokens[at].content)}"></span>'

    def _opened(self, start_tag: str, end_tag: str) -> str:
        self._end_tags.append(end_tag)
        return start_tag

    def _text_after(self, text: str, env: dict[str, Any]) -> str:
        """What follows a block's closing mark on the same line."""
        tokens = parse(text.strip(), {"deadline": env["deadline"]}) if text.strip() else []
        return self.render(tokens, PARSER.options, env)

    def _embed_of(self, token: Token) -> Embed | None:
        if token.type == "image":
            return self._linker.embed_at(str(token.attrs["src"]))
        is_embed = token.type == "wikilink" and token.content.startswith("!")
        return self._linker.embed_of(token.content) if is_embed else None

    def _embedded(self, token: Token) -> str | None:
        """Another note's text. None if the token embeds none, or if that would go in a circle or past a limit."""
        page, embed = self._page, self._embed_of(token)
        is_in_reach = page.embeds > 0 and page.characters > 0 and len(page.open_embeds) <= _DEEPEST_EMBED
        if not embed or not is_in_reach or embed in page.open_embeds or self._in_link or self._in_heading:
            return None
        page.embeds -= 1
        try:
            body = self._linker.view.load(embed.path).doc.body
        except GitmemError:
            return None
        if len(body) > page.characters:
            return None
        page.characters -= len(body)
        tokens = parse(body, env := page.new_env())
        if embed.anchor and not (tokens := excerpt(tokens, body, embed.anchor)):
            return None
        page.open_embeds.append(embed)
        html = _Renderer(self._linker.embedded(embed.path), page).render(tokens, PARSER.options, env)
        page.open_embeds.pop()
        return f'<div class="embedded"><div class="origin">{self._linker.origin(embed)}</div>{html}</div>'


def _code(html: str) -> str:
    return f'<pre tabindex="0"><code>{html}</code></pre>\n'


def _maths(tex: str, *, is_display: bool) -> str:
    html = figures.formula(tex, is_display=is_display) or f"<code>{escape(tex.strip())}</code>"
    return f'<span class="maths{" display" * is_display}" title="{escape(tex.strip())}">{html}</span>'
