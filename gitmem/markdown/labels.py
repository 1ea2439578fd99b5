"""What a note says about itself: title, tags and the other labels, with their defaults filled in."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from gitmem.markdown.document import Document, text_list
from gitmem.markdown.lines import line_end, trim_start
from gitmem.markdown.links import WIKILINK, with_labels_only
from gitmem.markdown.prose import prose
from gitmem.markdown.sections import HEADING_ID, headings
from gitmem.values import fold, stem

DEFAULTS = {
    "type": "fact",
    "status": "active",
    "authority": "advisory",
    "layer": "semantic",
    "curation_origin": "deliberate_write",
}
ID_KEYS = ("id", "memory_id", "permalink")

# A tag runs to the next space or punctuation; naming those, not letters, keeps accents and emoji in.
_TAG = r"#(?<!\S#)([^\s\0-,.:-@\[-^`{-~«»–-…、。，：；！？（）「」]+)"
_ANCHOR_DEFINITION = r"""(?<![^\r\n])[ \t>]*+\[(?!\^)[^\[\]\r\n]++\]:\s*+#(?=\S*+[ \t]*+(?:["'(\r\n]|\Z))"""
# The later choices take in what only looks like a tag: a heading in a link, and a link's own address.
_TAG_IN_PROSE = rf"{_TAG}|#{WIKILINK}|{WIKILINK}|<[a-zA-Z][^<>\r\n]*+>|\]\(\s++#|{_ANCHOR_DEFINITION}"
# In a heading, what is no part of its words: a comment, an id, a logo or a badge.
_BESIDE_TITLE = rf"{HEADING_ID}| (?:<!--[^<>`]*-->|%%[^%`]*%%)\s*$|!\[[^\[\]]*+\]\([^()]*+\)|<(?:img|a) [^<>]*+>|</a>"
_PLAIN_TITLE = re.compile(r"# +([^#\r\n]+)[\r\n]*")


@dataclass(frozen=True)
class Labels:
    """The labels of one note, as the index stores them."""

    title: str
    tags: tuple[str, ...]
    aliases: tuple[str, ...]
    ids: tuple[str, ...]
    sources: tuple[str, ...]
    type: str
    status: str
    authority: str
    layer: str
    locked: bool
    valid_until: str | None
    corrects: tuple[str, ...]

    @classmethod
    def of(cls, doc: Document, path: str) -> "Labels":
        return cls(
            title=declared_title(doc) or title_from_name(path),
            tags=tags(doc),
            aliases=_distinct([*_aliases(doc.value("aliases")), *_aliases(doc.value("alias"))]),
            ids=_distinct(text for key in ID_KEYS for text in text_list(doc.value(key))),
            sources=tuple(text_list(doc.value("sources"))),
            type=label(doc, "type"),
            status=label(doc, "status"),
            authority=label(doc, "authority"),
            layer=label(doc, "layer"),
            locked=is_locked(doc),
            valid_until=label(doc, "valid_until") or None,
            corrects=tuple(text_list(doc.value("corrects"))),
        )


def label(doc: Document, key: str) -> str:
    """One label as text: the first if it is a list, and its default (or "") if it is not given."""
    given = text_list(doc.value(key))
    text = _composed(given[0]) if given else DEFAULTS.get(key, "")
    return text.lower() if key in ("authority", "layer") else text


def is_locked(doc: Document) -> bool:
    """Whether the note refuses agents. It is a guard, so every usual way to say yes counts."""
    return label(doc, "locked").lower() in ("true", "yes", "on", "1")


def title_from_name(path: str) -> str:
    """The title of a note that declares none. Logseq names the file of its page `a/b` as `a___b.md`."""
    return _composed(re.sub(r"(?<=[^_])___(?=[^_])", "/", stem(path)))


def declared_title(doc: Document) -> str | None:
    """The frontmatter's title, else the first H1."""
    title = ", ".join(text_list(doc.value("title"))) or _words_of(_first_h1(doc.body))
    return " ".join(_composed(title).split()) or None


def tags(doc: Document) -> tuple[str, ...]:
    """The frontmatter's tags, then the body's inline ones, each once and without its `#`."""
    declared = [tag for value in tag_values(doc).values() for tag in split_tags(value)]
    return _distinct([*declared, *(doc.body[start:end] for start, end in inline_tag_spans(doc.body))])


def tag_values(doc: Document) -> dict[tuple[str, ...], Any]:
    """Each value that lists tags, by the keys that lead to it."""
    keys = doc.spellings("tags") + doc.spellings("tag")
    found: dict[tuple[str, ...], Any] = {(key,): doc.metadata[key] for key in keys}
    if isinstance(taxonomies := doc.metadata.get("taxonomies"), dict) and "tags" in taxonomies:  # Zola
        found["taxonomies", "tags"] = taxonomies["tags"]
    return found


def split_tags(value: Any) -> list[str]:
    separator = r"(?<=\s)#" if isinstance(value, list) else r",|(?<=\s)#"
    parts = (part.strip().lstrip("#").rstrip(",") for text in text_list(value) for part in re.split(separator, text))
    return [part[2:-2] if re.fullmatch(WIKILINK, part) else part for part in parts]


def inline_tag_spans(body: str) -> Iterator[tuple[int, int]]:
    """Where the name of each `#tag` or `#[[tag]]` in the prose is."""
    if "#[[" not in body and not re.search(r"#(?<!\S#)[^\s#]", body):
        return
    for match in re.finditer(_TAG_IN_PROSE, prose(body)):
        if (tag := match[1] or match[2] or "").strip("0123456789/-_"):  # `#12` is an issue number
            start = match.start(1 if match[1] else 2)
            yield start, start + len(tag.rstrip("/-"))


def _aliases(value: Any) -> list[str]:
    """The aliases in a value.

    Obsidian reads `a, b` as two; the whole counts too, as it may be a name like `Doe, Jo`.
    """
    parts = [part.strip() for part in value.split(",")] if isinstance(value, str) else []
    return parts + text_list(value)


def _words_of(heading: str) -> str:
    """A heading as a reader sees it: a link gives its label. Code stays as it is written."""
    if len(heading) > 2**12 or not re.search(r"[\[<{%*]", heading):
        return heading
    pieces = re.split(r"(`[^`]*+`)", heading)
    for at in range(0, len(pieces), 2):
        text = with_labels_only(re.sub(_BESIDE_TITLE, "", pieces[at]))
        pieces[at] = re.sub(r"\*\*(\w[^*]*+)\*\*", r"\1", text)
    return "".join(pieces)


def _first_h1(body: str) -> str:
    start = trim_start(body, 0, len(body))
    if opening := _PLAIN_TITLE.fullmatch(body, start, line_end(body, start)):
        return opening[1]
    if "#" not in body and "=" not in body:
        return ""
    return next((heading.text for heading in headings(body) if heading.level == 1 and heading.text), "")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def _distinct(texts: Iterable[str]) -> tuple[str, ...]:
    first: dict[str, str] = {}
    for text in filter(None, texts):
        first.setdefault(fold(text), _composed(text))
    return tuple(first.values())
