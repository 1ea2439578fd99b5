"""Wikilinks, and relative Markdown and HTML links, in prose, each with the span of its target as written.

An address in HTML or in a site generator's tag is of the kind `markdown`, since it is resolved in the same way.
Every pattern here stops at the next opening bracket or so, which keeps a scan linear.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal, NamedTuple

from gitmem.markdown.blocks import skim
from gitmem.markdown.document import Document
from gitmem.markdown.head import format_of, head_of, source_span
from gitmem.markdown.lines import count_line_ends
from gitmem.markdown.prose import BLANK, is_escaped, other_spans, prose
from gitmem.values import slug

WIKILINK = r"\[\[(?!\[)((?:[^\[\]\r\n]++|\[[^\[\]\r\n]*+\])++)\]\]"

# Patterns are kept as text, and so compiled only for a note that needs them.
_LABEL = r"(?:[^\[\]\\\r\n]++|\\.|(?>\r\n?|\n)(?![ \t]*[\r\n])|\[[^\[\]\r\n]*+\])*+"
_TARGET = r"(?:<(?P<bracketed>[^<>\r\n]*+)>|(?P<bare>(?:[^\s()\\\0]++|\\.|\((?:[^\s()]|\([^\s()]*+\))*+\))++))"
_TITLE = r"""(?:"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|\([^()]*+\))"""
INLINE_LINK = rf"\[(?=(?P<label>{_LABEL})(?P<rest>\]\(\s*+{_TARGET}(?:\s++{_TITLE})?\s*+\)))"
_LINE_START = r"(?<![^\r\n])[ \t>]*+"
DEFINITION = rf"{_LINE_START}\[(?!\^)([^\[\]\r\n]++)\]:[ \t]*+{_TARGET}(?:[ \t]++{_TITLE})?[ \t]*+(?![^\r\n])"
_RELATION = (
    rf"{_LINE_START}(?:(?:[-*+][ \t]++)?([\w-]++)::|[-*+][ \t]++([a-z][\w-]*+|[^\W_]++_\w*+):?)"
    r"((?:[ \t,]++\[\[[^\[\]\r\n]++\]\])++)(?=[ \t]*+(?:[(#\r\n]|\Z))"
)
_TAG = r"(?i)<(a|img|audio|video|source|track|embed|iframe|object)\s[^<>]*+>"
_ATTRIBUTE = r"""(?<=\s)([\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|([^\s"'>]++))"""
_ADDRESS_ATTRIBUTES = ("href", "src", "poster", "data")
# Hugo's `ref` and `src`, and Jekyll's `link`. Hugo shows a shortcode that starts with `/*` as it is.
_IN_TEMPLATE_TAG = (
    r"""\{\{[<%]\s*+(?:(?:rel)?ref\s++(?:path=)?|\w[^{}]{0,500}?\ssrc=)(?:"([^"{}\r\n]++)"|([^\s"'`{}<>%]++))"""
    r"""|\{%-?\s*+(?:link|post_url)\s++([^{}%\r\n]*[^\s{}%-])\s*+-?%\}"""
)
# In TOML or JSON: a comment, a key, or a text in any of the four kinds of quotes.
_KEY_OR_TEXT = (
    r"""\#[^\r\n]*+|(?<![\w-])["']?(?P<key>[\w-]++)["']?[ \t]*+[=:]"""
    r"""|(?P<text>(?s:"{3}.*?"{3}|'{3}.*?'{3})|"(?:[^"\\\r\n]++|\\.)*+"|'[^'\r\n]*+')"""
)
ABSOLUTE_URL = r"[a-zA-Z][a-zA-Z0-9+.-]*:|//"


@dataclass(frozen=True)
class Link:
    """A link from a note to another file."""

    kind: Literal["wiki", "markdown"]
    target: str  # decoded, without anchor or alias
    anchor: str | None
    alias: str | None
    embed: bool
    relation: str | None  # the word before it in `- depends_on [[X]]`, or its frontmatter key
    line: int
    in_frontmatter: bool
    start: int  # the span in doc.text of the target alone
    end: int
    anchor_span: tuple[int, int] = (0, 0)
    is_url: bool = True  # False in a template's tag, where a path takes no percent signs


class _RawLink(NamedTuple):
    """A link before its line and relation are known."""

    start: int
    end: int
    kind: Literal["wiki", "markdown"]
    target: str
    anchor: str | None
    alias: str | None
    embed: bool
    anchor_span: tuple[int, int]
    is_url: bool = True


def links(doc: Document, *, alias_first: bool = False, within_note: bool = False) -> list[Link]:
    """The links to other files, in order. `alias_first` reads `[[alias|target]]`, as Dendron writes it.

    `within_note` adds the links to the note's own headings, whose target is "".
    """
    result: list[Link] = []
    line, position = 1, 0
    for found, relation in [*_in_head(doc, alias_first), *_in_body(doc, alias_first)]:
        if not found.target and not within_note:
            continue
        start, end = found.start, found.end
        line, position = line + count_line_ends(doc.text, position, start), start
        result.append(Link(*found[2:-2], relation, line, start < len(doc.head), start, end, *found[-2:]))
    return result


def concepts(doc: Document, *, alias_first: bool = False) -> list[str]:
    """Each wikilink's target once, as first written."""
    first: dict[str, str] = {}
    for link in links(doc, alias_first=alias_first) if "[[" in doc.text else []:
        if link.kind == "wiki":
            first.setdefault(slug(link.target), link.target)
    return list(first.values())


def has_concept(doc: Document) -> bool:
    """Whether the note has any concept. The start of a long note is tried first, which spares parsing the rest."""
    if "[[" not in doc.text:
        return False
    cut = re.compile(r"\n\r?\n").search(doc.text, max(len(doc.head), doc.text.find("[[")) + 2**12)
    start = doc.text[: cut.end()] if cut else ""
    # Each of these may open a block that hides links, if it is closed further down.
    is_settled = not any(mark in start for mark in ("%%", "$$", "\\[", "\\begin", "{", "<%", "#+", ":LOGBOOK"))
    if is_settled and head_of(start) == doc.head and concepts(Document(start)):
        return True
    texts = (doc.body[block.start : block.end] for block in skim(doc.body))
    parts = chain([Document(doc.head)], (Document("").with_body(text) for text in texts if "[[" in text))
    return any(map(concepts, parts))


def _in_body(doc: Document, alias_first: bool) -> Iterator[tuple[_RawLink, str | None]]:
    if not _may_link(doc.body):
        return
    visible = BLANK * (len(doc.head) - 1) + doc.head[-1:] + prose(doc.body)
    found = _scan(doc.text, visible, len(doc.head), len(visible), alias_first)
    found = sorted([*found, *_html_links(doc.body, html_addresses(doc.body), len(doc.head)), *_template_links(doc)])
    if not found:
        return
    relations = re.finditer(_RELATION, visible) if "[[" in doc.body else iter(())
    relation = next(relations, None)
    for link in found:
        while relation and relation.end() <= link.start:
            relation = next(relations, None)
        yield link, relation[1] or relation[2] if relation and relation.start(3) <= link.start else None


def _in_head(doc: Document, alias_first: bool) -> Iterator[tuple[_RawLink, str | None]]:
    if not _may_link(doc.head):
        return
    for key, start, end in head_texts(doc):
        tags = (tag for tag in re.compile(_TAG).finditer(doc.head, start, end) if not is_escaped(doc.head, tag.start()))
        in_html = _html_links(doc.head, (span for tag in tags for span in _addresses_in(doc.head, tag)), 0)
        for link in sorted([*_scan(doc.head, doc.head, start, end, alias_first), *in_html]):
            quote = doc.head[start]
            anchor = link.anchor and _unquoted(link.anchor, quote)
            yield link._replace(target=_unquoted(link.target, quote), anchor=anchor), key


def head_texts(doc: Document) -> Iterator[tuple[str, int, int]]:
    """The top-level key and the span of each text value in the frontmatter. Comments are left out."""
    from gitmem.markdown.frontmatter import entries
    from gitmem.markdown.yaml_reader import compose

    if format_of(doc.head) != "yaml":
        name = ""
        for found in re.finditer(_KEY_OR_TEXT, doc.head):
            name = found["key"] or name
            if found["text"]:
                yield name, *found.span()
        return
    if doc.problem:
        yield from ((entry.key, entry.start, entry.end) for entry in entries(doc))
        return
    offset, end = source_span(doc.head)
    for key, value in compose(doc.head[offset:end]).pairs:
        waiting = [value]
        while waiting:
            node = waiting.pop()
            waiting += reversed(node.children)
            if node.kind == "scalar":
                yield key.value, offset + node.start, offset + node.end


def _unquoted(text: str, quote: str) -> str:
    if quote == '"':
        return re.sub(r'\\(["\\/])', r"\1", text)
    return text.replace("''", "'") if quote == "'" else text


def _may_link(text: str) -> bool:
    return any(sign in text for sign in ("[[", "](", "]:", "{{<", "{%")) or (
        "<" in text and bool(re.search(_TAG, text))
    )


def _scan(text: str, visible: str, start: int, end: int, alias_first: bool) -> list[_RawLink]:
    """The links in a span, looked for in `visible` and read from `text`."""
    found: list[_RawLink | None] = []
    for sign, pattern in (("[[", WIKILINK), ("](", INLINE_LINK), ("]:", DEFINITION)):
        if visible.find(sign, start, end) < 0:
            continue
        for match in re.compile(pattern).finditer(visible, start, end):
            if not is_escaped(visible, match.start()):
                found.append(_wikilink(text, match, alias_first) if sign == "[[" else _markdown(text, match))
    return sorted(filter(None, found))


def _wikilink(text: str, match: re.Match[str], alias_first: bool) -> _RawLink | None:
    start, end = match.span(1)
    alias = None
    if (bar := text.find("|", start, end)) >= 0:
        before = bar - (text[bar - 1] == "\\")  # a table needs the bar escaped
        if alias_first:
            alias, start = text[start:before], bar + 1
        else:
            alias, end = text[bar + 1 : end], before
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    written = written.strip()
    if "://" in written:
        if written.startswith(("http://", "https://")):
            return None
        if vault := re.match(r"dendron://[^/]*/", written):
            start, written = start + vault.end(), written[vault.end() :]
    # In `[[C#]]` and `[[C# tips]]` the mark is part of the name.
    mark = re.search(r"#(?=\S)|(?=\^[\w-]{4,}$)", written) if "#" in written or "^" in written else None
    target, anchor = (written[: mark.start()].rstrip(), written[mark.end() :]) if mark else (written, None)
    if not target and not anchor:
        return None
    alias = alias.strip() or None if alias else None
    anchor_span = (start + len(written) - len(anchor or ""), start + len(written))
    return _RawLink(start, start + len(target), "wiki", target, anchor, alias, _is_embed(text, match), anchor_span)


def _markdown(text: str, match: re.Match[str]) -> _RawLink | None:
    start, end = match.span("bare" if match["bare"] else "bracketed")
    written, label = text[start:end], text[match.start(1) : match.end(1)]
    # Logseq writes `[label]([[page]])` and `[label](((block)))`; `[[page]](aside)` is a wikilink and prose.
    if written.startswith(("[[", "((")) or re.fullmatch(WIKILINK, f"[{label}]"):
        return None
    return _address(written, start, label, _is_embed(text, match))


def html_addresses(body: str) -> Iterator[tuple[int, int, bool]]:
    """The span of each `href`, `src` and the like in a body's HTML, and whether it embeds a file."""
    for start, end, kind in other_spans(body) if "<" in body else ():
        if kind == "tag" and (tag := re.compile(_TAG).match(body, start, end)):
            yield from _addresses_in(body, tag)


def _addresses_in(text: str, tag: re.Match[str]) -> Iterator[tuple[int, int, bool]]:
    for attribute in re.compile(_ATTRIBUTE).finditer(text, *tag.span()):
        start, end = attribute.span(attribute.lastindex or 0)
        if text[end - 1 : end + 1] == "/>":
            end -= 1
        written = text[start:end]
        # Braces and brackets are a template's placeholder, or a link of another kind.
        if attribute[1].lower() in _ADDRESS_ATTRIBUTES and not re.search(r"[{\[\]\r\n]|^\\", written):
            yield end - len(written.lstrip()), start + len(written.rstrip()), tag[1].lower() != "a"


def _html_links(text: str, addresses: Iterable[tuple[int, int, bool]], offset: int) -> Iterator[_RawLink]:
    return filter(None, (_address(text[start:end], offset + start, "", embed) for start, end, embed in addresses))


def _template_links(doc: Document) -> Iterator[_RawLink]:
    body = doc.body
    tags = list(re.finditer(_IN_TEMPLATE_TAG, body)) if "{{<" in body or "{%" in body else []
    spans = other_spans(body) if tags else []
    for tag in tags:
        at = bisect_right(spans, tag.start(), key=lambda span: span.start) - 1
        start, end, kind = spans[at] if at >= 0 else (0, 0, "")
        # A shortcode is a hidden span itself; one that starts earlier is a comment around it.
        if tag.start() < end and (kind == "code" or (kind == "hidden" and start < tag.start())):
            continue
        group = tag.lastindex or 0
        if link := _address(tag[group], len(doc.head) + tag.start(group), "", "src=" in tag[0]):
            yield link._replace(is_url=False)


def _address(written: str, start: int, label: str, embed: bool) -> _RawLink | None:
    path, _, anchor = written.partition("#")
    path = path.partition("?")[0]
    if not (path or anchor) or re.match(ABSOLUTE_URL, written) or "{{" in path:
        return None
    anchor_span = (start + len(written) - len(anchor), start + len(written))
    target, heading = _decoded(path), _decoded(anchor) or None
    return _RawLink(start, start + len(path), "markdown", target, heading, label or None, embed, anchor_span)


def _is_embed(text: str, match: re.Match[str]) -> bool:
    return text[match.start() - 1 : match.start()] == "!"


def _decoded(written: str) -> str:
    if not any(mark in written for mark in "\\&%"):
        return written
    from urllib.parse import unquote

    from markdown_it.common.utils import unescapeAll

    return unquote(unescapeAll(written))


def with_labels_only(text: str) -> str:
    """The text with each Markdown link replaced by its label."""
    for link in reversed(list(re.finditer(INLINE_LINK, text))):
        text = text[: link.start()] + link["label"] + text[link.end("rest") :]
    return text
