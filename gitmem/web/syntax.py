"""Markdown as the site reads it: the blocks that the rest of gitmem sees, GitHub's extensions, and wikilinks."""

import re
import time

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.gfm import gfm_plugin

from gitmem.markdown.block_parser import new_parser
from gitmem.markdown.links import WIKILINK

_WIKILINK = re.compile(f"!?{WIKILINK}")
_HIGHLIGHT = re.compile(r"==(?=\S)([^=\n]{1,500})(?<=\S)==")


def note_parser() -> MarkdownIt:
    """Its `env` needs a `deadline`, by `time.thread_time`, after which it raises `TimeoutError`."""
    parser = new_parser()
    parser.options["inline_definitions"] = False
    parser.use(gfm_plugin)
    # `~5 to ~10` is commoner in notes than a strike with single tildes.
    parser.options["strikethrough_single_tilde"] = False
    parser.inline.ruler.before("text", "deadline", _deadline)
    parser.inline.ruler.before("link", "wikilink", _wikilink)
    parser.inline.ruler.before("emphasis", "highlight", _highlight)
    # Every link becomes a token, and the renderer decides which may lead anywhere.
    parser.validateLink = lambda url: True  # type: ignore[method-assign]
    return parser


def _deadline(state: StateInline, silent: bool) -> bool:
    """Some texts, such as a long run of brackets, would keep the parser, and so every page, busy for minutes."""
    if time.thread_time() > state.env["deadline"]:
        raise TimeoutError
    return False


def _wikilink(state: StateInline, silent: bool) -> bool:
    found = _WIKILINK.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.push("wikilink", "", 0).content = found[0]
    state.pos = found.end() if found else state.pos
    return bool(found)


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
