"""markdown-it's block rules, set up so that no note is cut short and only the marks of blocks are kept."""

import re
from collections.abc import Container
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, list_block, paragraph
from markdown_it.token import Token

from gitmem.values import MAX_NESTING

_MAX_LEVEL = 2 * MAX_NESTING  # a list and its item are a level each
_MAX_LAZY_LINES = 32
_OUTLINE_ITEM = re.compile(r"\t+-[ \n]")


class Mark:
    """What a rule fills in, in place of a token, which is several times the size and slow to make."""

    map: list[int]
    markup = ""
    content = ""
    inline: "Mark | None" = None  # of a heading; its content is the heading's text

    def __init__(self, kind: str, tag: str, level: int) -> None:
        self.type, self.tag, self.level = kind, tag, level

    def attrSet(self, name: str, value: object) -> None:
        """Rules give an ordered list its first number, which nothing here needs."""


def marks(text: str, kinds: Container[str]) -> list[Mark]:
    """The tokens of the given types, in order, for a text with LF line endings."""
    state = _State(text, kinds)
    _PARSER.block.tokenize(state, 0, state.lineMax)
    return state.marks


class _State(StateBlock):
    def __init__(self, text: str, kinds: Container[str]) -> None:
        super().__init__(text, _PARSER, {}, [])
        self.kinds = kinds
        self.marks: list[Mark] = []
        self.discarded = Token("", "", 0)

    def push(self, ttype: str, tag: str, nesting: int) -> Any:
        level = self.level
        self.level += nesting
        if ttype in self.kinds:
            self.marks.append(Mark(ttype, tag, level))
            return self.marks[-1]
        if ttype == "inline" and self.marks[-1].type == "heading_open":
            self.marks[-1].inline = Mark(ttype, tag, level)
            return self.marks[-1].inline
        return self.discarded


def _special_case(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Two departures from markdown-it, in one rule because it runs for every block."""
    if state.level >= _MAX_LEVEL:  # it would drop the rest of the note
        return paragraph(state, line, end, silent)
    if state.level or not _OUTLINE_ITEM.match(state.src, state.bMarks[line]):
        return False
    # Outliners such as Logseq put tab-indented items under a heading, where CommonMark sees code.
    state.blkIndent = state.sCount[line]
    found = list_block(state, line, end, silent)
    state.blkIndent = 0
    return found


def _ends_long_quote(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Each quote looks ahead over every line without a `>`, which is quadratic unless something stops it."""
    return state.parentType == "blockquote" and line - state.line > _MAX_LAZY_LINES


def new_parser() -> MarkdownIt:
    """A parser that reads blocks as gitmem does."""
    parser = MarkdownIt("commonmark", {"maxNesting": _MAX_LEVEL + 5, "inline_definitions": True}).enable("table")
    parser.block.ruler.before("table", "special_case", _special_case)
    parser.block.ruler.push("ends_long_quote", _ends_long_quote, {"alt": ["blockquote"]})
    return parser


_PARSER = new_parser()
_PARSER.block.ruler.getRules("")  # the first call fills a cache, which two threads must not do at once
