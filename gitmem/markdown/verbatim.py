"""A markdown-it rule for other tools' blocks whose lines are not Markdown: maths, comments and shortcodes.

Each runs from an opening mark to a closing one, and is plain text if it is never closed. mdit-py-plugins' maths
rule would do for `$$` alone, but it cannot end a paragraph, so `Area:`, `$$`, `A`, `=` would still be a heading.
"""

import re
from typing import NamedTuple

from markdown_it.rules_block import StateBlock


class _Syntax(NamedTuple):
    """One way to write such a block. `{name}` in `closing` stands for the opening's first group."""

    kind: str
    opening: str
    closing: str


_CODE_NAMES = "highlight|code[\\w-]*|mermaid|goat|math|katex|raw[\\w-]*"
# By first character, since the rule is tried on every block.
_FORMS = {
    "%": [_Syntax("comment", r"%%", r"%%")],  # Obsidian
    "$": [_Syntax("math", r"\$\$", r"\$\$")],
    "\\": [_Syntax("math", r"\\\[\s*$", r"\\\]"), _Syntax("math", r"\\begin\{([\w*]+)\}", r"\\end\{{name}\}")],
    "<": [_Syntax("comment", r"<%(?!.*%>)", r"%>")],  # Templater
    ":": [_Syntax("comment", r":LOGBOOK:\s*$", r":END:")],  # Logseq
    "#": [  # Logseq
        _Syntax("comment", r"#\+BEGIN_COMMENT", r"#\+END_COMMENT"),
        _Syntax("code", r"#\+BEGIN_(SRC|EXAMPLE|QUERY|EXPORT)", r"#\+END_{name}"),
    ],
    "{": [  # Hugo, Jekyll, kramdown and MDX. Between other `{{% tags %}}`, the text is Markdown.
        _Syntax("comment", r"\{\{[<%] *comment *[>%]\}\}", r"\{\{[<%] */ *comment\b"),
        _Syntax("code", rf"\{{\{{[<%] *({_CODE_NAMES})(?![\w/-])", r"\{\{[<%] */ *{name}(?![\w/-])"),
        _Syntax("shortcode", r"\{\{< *(\w[\w/-]*)", r"\{\{< */ *{name}(?![\w/-])"),
        _Syntax("comment", r"\{%-? *comment\b", r"\{%-? *endcomment\b"),
        _Syntax("code", r"\{%-? *highlight\b", r"\{%-? *endhighlight\b"),
        _Syntax("comment", r"\{::comment\}", r"\{:/(?:comment)?\}"),
        _Syntax("comment", r"\{/\*(?!.*\*/\}.)", r"\*/\}"),
    ],
}
_LOOK_BACK = 2_000  # characters of a paragraph, in which a mark may have been opened


def verbatim_block(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Pushes a `code_block`, or for a comment a hidden `comment`. `meta["kind"]` is the block's kind."""
    start = state.bMarks[line] + state.tShift[line]
    forms = _FORMS.get(state.src[start : start + 1])
    if not forms or state.is_code_block(line):
        return False
    text = _text(state, line)
    for form in forms:
        if opening := re.match(form.opening, text):
            break
    else:
        return False
    if form.opening == form.closing:
        last = _paired_line(state, line, end, opening[0], interrupts=silent)
    else:
        last = _closing_line(state, line, end, form, opening)
    if last is not None and not silent:
        state.line = last + 1
        token = state.push("comment" if form.kind == "comment" else "code_block", "", 0)
        token.map, token.markup, token.hidden = [line, state.line], opening[0], form.kind == "comment"
        token.content = state.getLines(line, state.line, state.blkIndent, True)
        token.meta["kind"] = form.kind
    return last is not None


def _paired_line(state: StateBlock, line: int, end: int, mark: str, interrupts: bool) -> int | None:
    """The last line of a block that the same mark opens and closes."""
    text, start = _text(state, line), state.bMarks[line]
    if interrupts and state.src.count(mark, max(state.bMarks[state.line], start - _LOOK_BACK), start) % 2:
        return None  # It closes what the paragraph above opened.
    if text.count(mark) > 1:
        return line if text.count(mark) == 2 and text.endswith(mark) else None
    # `$$` is also a price and a shell variable, so maths spans blank lines only if it starts as a block does.
    spans_blanks = mark != "$$" or (text == mark and not state.isEmpty(line + 1))
    for below in range(line + 1, end):
        if _is_outside(state, line, below) or (state.isEmpty(below) and not spans_blanks):
            break
        if mark in (text := _text(state, below)):
            return below if text.count(mark) % 2 else None
    return None


def _closing_line(state: StateBlock, line: int, end: int, form: _Syntax, opening: re.Match[str]) -> int | None:
    """The line of the closing mark, unless the same opening comes again first."""
    name = opening[1] if opening.lastindex else ""
    closing = re.compile(form.closing.replace("{name}", re.escape(name)))
    # Where it next occurs is remembered, or each lone shortcode would read on to the end of the note.
    upcoming, start = state.env.setdefault("closing marks", {}), state.bMarks[line]
    if upcoming.get(closing, -1) < start:
        found = closing.search(state.src, start)
        upcoming[closing] = found.start() if found else len(state.src)
    if upcoming[closing] == len(state.src):
        return None
    for below in range(line, end):
        text = _text(state, below)
        if below > line and (_is_outside(state, line, below) or text.startswith(opening[0])):
            break
        if closing.search(text):
            return below
    return None


def _is_outside(state: StateBlock, first: int, line: int) -> bool:
    """Whether the line is past the end of the list item or quote that holds the block's first line."""
    return not state.isEmpty(line) and state.sCount[line] < min(state.blkIndent, state.sCount[first])


def _text(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]].rstrip()
