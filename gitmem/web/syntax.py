"""Markdown as the site reads it: the blocks that the rest of gitmem sees, with GitHub's and Obsidian's extensions."""

import re
import time
from collections.abc import Callable

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.gfm_autolink import gfm_autolink_plugin

from gitmem.markdown.block_parser import new_parser
from gitmem.markdown.links import WIKILINK

_CALLOUT = re.compile(r"\[!([^\[\]|]++)(?:\|[^\[\]]*+)?\](?!\()([+-]?)(.*)")
_HIGHLIGHT = re.compile(r"==(?=\S)([^=\n]{1,500})(?<=\S)==")
# The spans whose text is not Markdown, by their token's name. The first group is the token's content.
_SPANS = {
    "inline_comment": r"%%((?s:.*?))%%",
    "display_maths": r"\$\$([^$]++)\$\$",
    # The marks hug the formula, which tells it from `$5 or $10` and `$HOME/$USER`.
    "inline_maths": r"(?<![\w$])\$(?!\s)((?:[^$\\`\n]|\\.){1,1000}+)(?<!\s)\$(?![\w({])",
    "wikilink": f"(!?{WIKILINK})",
    "logseq_embed": rf"\{{\{{embed +({WIKILINK}) *\}}\}}",
}


def note_parser() -> MarkdownIt:
    """The parser for pages.

    Its `env` needs a `deadline` in `time.thread_time`, after which it raises `TimeoutError`.
    """
    parser = new_parser().enable("strikethrough").use(gfm_autolink_plugin).use(footnote_plugin)
    parser.options["inline_definitions"] = False
    parser.options["tasklists"] = True
    parser.block.ruler.before("table", "callout", _callout)
    parser.inline.ruler.before("text", "deadline", _deadline)
    for name, pattern in _SPANS.items():
        parser.inline.ruler.before("link", name, _span_rule(name, re.compile(pattern)))
    parser.inline.ruler.before("emphasis", "highlight", _highlight)
    # Every link becomes a token, and the renderer decides which may lead anywhere.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def _callout(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """`[!type]- Title`, on a quote's first line. The quote's token gets `callout` and `fold` in its `meta`."""
    if silent or not state.tokens or (quote := state.tokens[-1]).type != "blockquote_open" or state.is_code_block(line):
        return False
    if not (found := _CALLOUT.fullmatch(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])):
        return False
    quote.meta |= {"callout": found[1].strip().lower(), "fold": found[2]}
    tag = "summary" if found[2] else "div"
    state.push("callout_title_open", tag, 1).attrSet("class", "callout-title")
    title = state.push("inline", "", 0)
    title.content, title.map, title.children = found[3].strip() or found[1].strip().capitalize(), [line, line + 1], []
    state.push("callout_title_close", tag, -1)
    state.line = line + 1
    # A line without `>` may continue a quote's paragraph. Here it continues the title, so it is in the callout.
    if state.line < end and state.sCount[state.line] < 0:
        state.sCount[state.line] = state.blkIndent
    return True


def _deadline(state: StateInline, silent: bool) -> bool:
    """Stops a parse that is past its deadline. A long run of brackets could otherwise block every page for minutes."""
    if time.thread_time() > state.env["deadline"]:
        raise TimeoutError
    return False


def _span_rule(name: str, pattern: re.Pattern[str]) -> Callable[[StateInline, bool], bool]:
    def rule(state: StateInline, silent: bool) -> bool:
        found = pattern.match(state.src, state.pos, state.posMax)
        if found and not silent:
            is_embed = name == "logseq_embed"
            state.push("wikilink" if is_embed else name, "", 0).content = "!" * is_embed + found[1]
        state.pos = found.end() if found else state.pos
        return bool(found)

    return rule


def _highlight(state: StateInline, silent: bool) -> bool:
    if silent or not (found := _HIGHLIGHT.match(state.src, state.pos, state.posMax)):
        return False
    limit = state.posMax
    state.push("mark_open", "mark", 1)
    state.pos, state.posMax = found.span(1)
    state.md.inline.tokenize(state)
    state.push("mark_close", "mark", -1)
    state.pos, state.posMax = found.end(), limit
    return True
