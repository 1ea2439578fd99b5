"""A note's links as HTML. Each leads into this site, to the web on a click, or nowhere; none loads anything."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup, escape

from gitmem.index.links import Mention
from gitmem.markdown.document import Document
from gitmem.markdown.links import ABSOLUTE_URL, WIKILINK, Link, links
from gitmem.search.links import other_file
from gitmem.values import URI_SCHEME, is_note
from gitmem.web import urls
from gitmem.web.attachments import is_image, is_served, svg_kind
from gitmem.web.visit import Visit, is_hidden

_WEB = re.compile(r"https?://|mailto:", re.IGNORECASE)
_INLINE_IMAGE = re.compile(r"data:image/(?:png|gif|jpeg|webp|avif);base64,", re.IGNORECASE)
_IN_VALUE = re.compile(rf"{WIKILINK}|https?://[^\s<>\"]*[^\s<>\".,;)]")
_WIDTH = re.compile(r"(?:^|\|) *([0-9]{1,4})(?:x[0-9]{1,4})? *$")


class _Address(NamedTuple):
    kind: str
    target: str


class Embed(NamedTuple):
    """A note, or a section or block of it, that is shown inside another."""

    path: str
    anchor: str | None


class Linker:
    """Makes the links and images of one note. Even a past version's links lead to today's notes."""

    def __init__(self, visit: Visit, path: str, *, is_embedded: bool = False) -> None:
        self._visit = visit
        self._source = visit.source
        self.view = visit.view
        self.path = path
        self.is_embedded = is_embedded

    def embedded(self, path: str) -> "Linker":
        return Linker(self._visit, path, is_embedded=True)

    def embed_of(self, written: str) -> Embed | None:
        """The note that `![[note#Heading]]` names."""
        link = self._parsed(written, within_note=True)
        path = link and (self._source.standing.resolver.resolve(link, self.path) if link.target else self.path)
        return Embed(path, link.anchor) if link and path and is_note(path) else None

    def embed_at(self, src: str) -> Embed | None:
        """The note that `![](note.md#Heading)` names."""
        path = None if re.match(ABSOLUTE_URL, src) else self._target(src)
        return Embed(path, unquote(src.partition("#")[2]) or None) if path and is_note(path) else None

    def origin(self, embed: Embed) -> Markup:
        """The line above an embedded text: where it is from, and why it may be out of date."""
        known = self.view.index.summaries([embed.path])
        label = _label(known[embed.path].title if known else embed.path, embed.anchor)
        marks = (Markup(' <span class="chip warn">{}</span>').format(mark) for mark in self._visit.marks(embed.path))
        return Markup("{}{}</a>{}").format(self._opening_to(*embed, label), label, Markup().join(marks))

    def opening(self, href: str) -> Markup:
        """The start tag of a Markdown link."""
        if _WEB.match(href):
            return Markup('<a class="external" href="{}" rel="noopener noreferrer">').format(href)
        if href.startswith("#"):
            page = urls.note(self.path) if self.is_embedded else ""
            return Markup('<a href="{}#{}">').format(page, urls.anchor_id(unquote(href[1:])))
        if re.match(ABSOLUTE_URL, href) and not href.startswith(URI_SCHEME):
            return Markup('<a class="inert" title="Only links to the web and to notes are followed">')
        if (written := unquote(href)).startswith("[[") and (link := self._parsed(written)):
            return self._wiki_opening(link)  # Logseq's `[label]([[page]])`.
        return self._opening_to(self._target(href), unquote(href.partition("#")[2]), written)

    def image(self, src: str, alt: str, *, linked: bool = True) -> Markup:
        alt, width = _split_width(alt)
        if _INLINE_IMAGE.match(src):
            return _image(src, alt, width)
        if not re.match(ABSOLUTE_URL, src) and (path := self._target(src)) and self._is_picture(path):
            return self._picture(path, alt, width)
        kind = "Remote image" if _WEB.match(src) else "Missing image"
        label = alt or unquote(src.rpartition("/")[2])[:80]
        html = Markup("{}{}</a>").format(self.opening(src), label) if linked else label
        return Markup('<span class="absent">{}: {}</span>').format(kind, html)

    def wikilink(self, written: str, *, linked: bool = True) -> Markup:
        """Renders a wikilink. `linked` is false inside another link, where it must be plain text."""
        link, inner = self._parsed(written), written.lstrip("!")[2:-2]
        if link is None:
            return self._without_target(inner) if linked else escape(inner)
        label = link.alias or _label(link.target, link.anchor)
        path = self._source.standing.resolver.resolve(link, self.path)
        if link.embed and path and self._is_picture(path):
            alt, width = _split_width(link.alias or "")
            return self._picture(path, alt or link.target, width)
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

    def _parsed(self, written: str, *, within_note: bool = False) -> Link | None:
        found = links(Document(written), alias_first=self.view.config.alias_first, within_note=within_note)
        return next((link for link in found if link.kind == "wiki"), None)

    def _without_target(self, inner: str) -> Markup:
        """Renders a wikilink that names no note: `[[#Heading]]`, or a web address in double brackets."""
        parts = [part.strip() for part in inner.split("|", 1)]
        target, label = (parts[-1], parts[0]) if self.view.config.alias_first else (parts[0], parts[-1])
        if not (target.startswith("#") or _WEB.match(target)):
            return escape(f"[[{inner}]]")
        return Markup("{}{}</a>").format(self.opening(target), label.removeprefix("#"))

    def _wiki_opening(self, link: Link) -> Markup:
        if path := self._source.standing.resolver.resolve(link, self.path):
            return self._opening_to(path, link.anchor, link.target)
        tag = Markup('<a class="unresolved" href="{}" title="No note has this name yet">')
        return tag.format(urls.concept(link.target))

    def _opening_to(self, path: str | None, anchor: str | None, written: str) -> Markup:
        if path and is_note(path):
            marks, href = self._visit.marks(path), urls.note(path, anchor=anchor)
            title = f"{path} ({', '.join(marks)})" if marks else path
            return Markup('<a class="{}" href="{}" title="{}">').format(" ".join(marks) or "internal", href, title)
        if path and is_served(self.view.workspace, path):
            return Markup('<a class="internal" href="{}">').format(urls.file(path))
        if folder := self._folder(written):
            return Markup('<a class="internal" href="{}">').format(urls.folder(folder))
        return Markup('<a class="unresolved" title="Nothing to show at {}">').format(written)

    def _target(self, href: str) -> str | None:
        target = unquote(re.split("[#?]", href, maxsplit=1)[0])
        return self._source.standing.resolver.resolve(_Address("markdown", target), self.path) if target else None

    def _folder(self, target: str) -> str | None:
        files = self.view.files
        found = other_file(Mention(self.path, "markdown", target, None, None, False, None, 0), files)
        return found if target and found and files.children(found) and not is_hidden(f"{found}/") else None

    def _is_picture(self, path: str) -> bool:
        return is_image(path) and is_served(self.view.workspace, path)

    def _picture(self, path: str, alt: str, width: str | None) -> Markup:
        return _image(urls.file(path), alt, width, svg_kind(self.view.workspace, path))


def _label(name: str, anchor: str | None) -> str:
    return f"{name} › {urls.without_range(anchor)}" if anchor else name


def _split_width(alt: str) -> tuple[str, str | None]:
    """Obsidian takes an image's size from the end of its text: `A chart|300`, or `300x200`."""
    found = _WIDTH.search(alt)
    return (alt[: found.start()].strip(), found[1]) if found else (alt, None)


def _image(src: str, alt: str, width: str | None, kind: str | None = None) -> Markup:
    given = (Markup(' {}="{}"').format(name, value) for name, value in (("width", width), ("class", kind)) if value)
    return Markup('<img src="{}" alt="{}" loading="lazy"{}>').format(src, alt, Markup().join(given))
