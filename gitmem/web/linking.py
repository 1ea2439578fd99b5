"""A note's links as HTML. Each leads into this site, to the web on a click, or nowhere; none loads anything."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup, escape

from gitmem.index.links import Mention
from gitmem.markdown.document import Document
from gitmem.markdown.links import WIKILINK, Link, links
from gitmem.query.source import Source
from gitmem.search.links import other_file
from gitmem.values import URI_SCHEME, is_note
from gitmem.web import urls
from gitmem.web.attachments import is_image, is_served
from gitmem.web.visit import is_hidden

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_ELSEWHERE = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_INLINE_IMAGE = re.compile(r"data:image/(?:png|gif|jpeg|webp|avif);base64,", re.IGNORECASE)
_IN_VALUE = re.compile(rf"{WIKILINK}|https?://[^\s<>\"]*[^\s<>\".,;)]")
_WIDTH = re.compile(r"([0-9]{1,4})(?:x[0-9]{1,4})?")


class _Written(NamedTuple):
    kind: str
    target: str


class Linker:
    """For one note. Even a past version's links lead to today's notes."""

    def __init__(self, source: Source, path: str) -> None:
        self._source = source
        self._path = path

    def opening(self, href: str) -> Markup:
        """The start tag of a Markdown link."""
        if _WEB.match(href):
            return Markup('<a class="external" href="{}" rel="noopener noreferrer">').format(href)
        if href.startswith("#"):
            return Markup('<a href="#{}">').format(urls.anchor_id(unquote(href[1:])))
        if _ELSEWHERE.match(href) and not href.startswith(URI_SCHEME):
            return Markup('<a class="inert" title="Only links to the web and to notes are followed">')
        if (written := unquote(href)).startswith("[[") and (link := self._parsed(written)):
            return self._wiki_opening(link)  # Logseq's `[label]([[page]])`.
        return self._opening_to(self._target(href), unquote(href.partition("#")[2]), written)

    def image(self, src: str, alt: str, *, linked: bool = True) -> Markup:
        if _INLINE_IMAGE.match(src):
            return _image(src, alt)
        if not _ELSEWHERE.match(src) and (path := self._target(src)) and self._is_picture(path):
            return _image(urls.file(path), alt)
        kind = "Remote image" if _WEB.match(src) else "Missing image"
        label = alt or unquote(src.rpartition("/")[2])[:80]
        html = Markup("{}{}</a>").format(self.opening(src), label) if linked else label
        return Markup('<span class="absent">{}: {}</span>').format(kind, html)

    def wikilink(self, written: str, *, linked: bool = True) -> Markup:
        """`linked` is false inside another link."""
        link, inner = self._parsed(written), written.lstrip("!")[2:-2]
        if link is None:
            return self._without_target(inner) if linked else escape(inner)
        label = link.alias or link.target + (f" › {urls.without_range(link.anchor)}" if link.anchor else "")
        path = self._source.standing.resolver.resolve(link, self._path)
        if link.embed and path and self._is_picture(path):
            width = _WIDTH.fullmatch(link.alias or "")
            return _image(urls.file(path), link.target if width else label, width[1] if width else None)
        html = Markup("{}{}</a>").format(self._wiki_opening(link), label) if linked else escape(label)
        return Markup('<span class="embed">{}</span>').format(html) if link.embed else html

    def value(self, text: str) -> Markup:
        """A frontmatter value: plain text, but for its wikilinks and web addresses."""
        html, position = Markup(), 0
        for found in _IN_VALUE.finditer(text):
            link = self.wikilink(found[0]) if found[1] else self._address(found[0])
            html, position = html + text[position : found.start()] + link, found.end()
        return html + text[position:]

    def _address(self, url: str) -> Markup:
        shown = url.partition("//")[2].removeprefix("www.")
        return Markup("{}{}</a>").format(self.opening(url), shown if len(shown) <= 40 else shown[:39] + "…")

    def _parsed(self, written: str) -> Link | None:
        found = links(Document(written), alias_first=self._source.view.config.alias_first)
        return next((link for link in found if link.kind == "wiki"), None)

    def _without_target(self, inner: str) -> Markup:
        """`[[#Heading]]`, or a web address in double brackets."""
        parts = [part.strip() for part in inner.split("|", 1)]
        target, label = (parts[-1], parts[0]) if self._source.view.config.alias_first else (parts[0], parts[-1])
        if not (target.startswith("#") or _WEB.match(target)):
            return escape(f"[[{inner}]]")
        return Markup("{}{}</a>").format(self.opening(target), label.removeprefix("#"))

    def _wiki_opening(self, link: Link) -> Markup:
        if path := self._source.standing.resolver.resolve(link, self._path):
            return self._opening_to(path, link.anchor, link.target)
        tag = Markup('<a class="unresolved" href="{}" title="No note has this name yet">')
        return tag.format(urls.concept(link.target))

    def _opening_to(self, path: str | None, anchor: str | None, written: str) -> Markup:
        if path and is_note(path):
            kind = "superseded" if self._source.standing.successor(path) else "internal"
            href = urls.note(path, anchor=anchor)
            return Markup('<a class="{}" href="{}" title="{}">').format(kind, href, path)
        if path and is_served(self._source.view.workspace, path):
            return Markup('<a class="internal" href="{}">').format(urls.file(path))
        if folder := self._folder(written):
            return Markup('<a class="internal" href="{}">').format(urls.folder(folder))
        return Markup('<a class="unresolved" title="Nothing to show at {}">').format(written)

    def _target(self, href: str) -> str | None:
        target = unquote(re.split("[#?]", href, maxsplit=1)[0])
        return self._source.standing.resolver.resolve(_Written("markdown", target), self._path) if target else None

    def _folder(self, target: str) -> str | None:
        files = self._source.view.files
        found = other_file(Mention(self._path, "markdown", target, None, None, False, None, 0), files)
        return found if target and found and files.children(found) and not is_hidden(f"{found}/") else None

    def _is_picture(self, path: str) -> bool:
        return is_image(path) and is_served(self._source.view.workspace, path)


def _image(src: str, alt: str, width: str | None = None) -> Markup:
    size = Markup(' width="{}"').format(width) if width else ""
    return Markup('<img src="{}" alt="{}" loading="lazy"{}>').format(src, alt, size)
