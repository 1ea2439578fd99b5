"""markdown-it's block parser, with the rules that gitmem adds to it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block, paragraph
from markdown_it.token import Token
from mdit_py_plugins.footnote.index import footnote_def

from gitmem.markdown.simple_blocks import simple_blocks
from gitmem.markdown.verbatim import verbatim_block
from gitmem.values import MAX_NESTING

_MAX_LEVEL = 2 * MAX_NESTING  # a list and its item are a level each
_MAX_LAZY_LINES = 32
_INTERRUPTED = ["paragraph", "reference", "blockquote", "list"]
_OUTLINE_ITEM = re.compile(r"\t+-[ \n]")
_ADMONITION = re.compile(r'(?:!!!|\?\?\?\+?) +\w|===[!+]? +"')
_BULLET = re.compile(r"[-*+] +\w")


def block_tokens(text: str, skim: bool = False) -> list[Token]:
    """The block tokens of a text with LF line endings. With `skim`, a run of simple blocks is one token."""
    return _PARSER.block.parse(text, _PARSER, {"skim": skim}, []) or []


def _simple_blocks(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a run of simple blocks as one token, which has them as `meta["blocks"]`."""
    if state.level or not state.env["skim"]:
        return False
    found, _, after = simple_blocks(state.src, state.bMarks[line], line)
    if found:
        state.line = after
        state.push("simple_blocks", "", 0).meta["blocks"] = found
    return bool(found)


def _too_deep(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads very deep blocks as text. At its own nesting limit, markdown-it drops the rest of the note."""
    return state.level >= _MAX_LEVEL and paragraph(state, line, end, silent)


def _outline_list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Outliners such as Logseq put tab-indented items under a heading, where CommonMark sees code."""
    if state.level or not _OUTLINE_ITEM.match(state.src, state.bMarks[line]):
        return False
    state.blkIndent = state.sCount[line]
    found = list_block(state, line, end, silent)
    state.blkIndent = 0
    return found


def _admonition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads MkDocs' `!!! note` and `=== "Tab"` as quotes, where CommonMark sees their indented text as code."""
    if state.is_code_block(line) or not _ADMONITION.match(state.src, state.bMarks[line] + state.tShift[line]):
        return False
    first = state.skipEmptyLines(line + 1)
    if first >= end or state.sCount[first] < state.blkIndent + 4:
        return False
    opening = state.push("blockquote_open", "blockquote", 1)
    state.push("paragraph_open", "p", 1).map = [line, line + 1]
    title = state.push("inline", "", 0)
    title.content, title.children = state.getLines(line, line + 1, state.blkIndent, False).lstrip("!?=+ "), []
    state.push("paragraph_close", "p", -1)
    state.blkIndent += 4
    state.md.block.tokenize(state, first, end)
    state.blkIndent -= 4
    state.push("blockquote_close", "blockquote", -1)
    opening.map = [line, state.line]
    return True


def _ends_long_quote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Ends a quote after many lines without `>`, over which markdown-it looks ahead in quadratic time."""
    return state.parentType == "blockquote" and line - state.line > _MAX_LAZY_LINES


def _one_line_paragraph(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A shortcut for the commonest block. It skips the other rules, and makes one token in place of three."""
    if not state.src[state.bMarks[line] + state.tShift[line]].isalpha() or state.is_code_block(line):
        return False
    below = line + 1
    if not state.isEmpty(below) and not (state.sCount[below] == 0 and _BULLET.match(state.src, state.bMarks[below])):
        return False
    state.line = below
    state.push("paragraph_open", "p", 0).map = [line, below]
    return True


def new_parser() -> MarkdownIt:
    """A parser that reads blocks as gitmem does. To render footnotes too, add `footnote_plugin`."""
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_LEVEL + 5, "inline_definitions": True}).enable("table")
    parser.block.ruler.before("table", "too_deep", _too_deep)
    parser.block.ruler.before("table", "outline_list", _outline_list)
    parser.block.ruler.before("table", "admonition", _admonition)
    parser.block.ruler.before("table", "verbatim", verbatim_block, {"alt": _INTERRUPTED})
    parser.block.ruler.push("ends_long_quote", _ends_long_quote, {"alt": ["blockquote"]})
    return parser


_PARSER = new_parser()
_PARSER.block.ruler.before("reference", "footnote_def", footnote_def, {"alt": ["paragraph", "reference"]})
_PARSER.block.ruler.before("too_deep", "simple_blocks", _simple_blocks)
_PARSER.block.ruler.before("too_deep", "one_line_paragraph", _one_line_paragraph)
_PARSER.block.ruler.getRules("")  # the first call fills a cache, which two threads must not do at once
