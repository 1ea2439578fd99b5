"""What the part of a link after `#` leads to in a note, and how to write one that leads to a given heading.

Obsidian writes a heading's text, with `Parent#Child` for a nested one. GitHub, Dendron and site generators write a
slug, with `-1` after a repeat.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from gitmem.markdown.blocks import Block, blocks
from gitmem.markdown.document import Document
from gitmem.markdown.links import WIKILINK, with_labels_only
from gitmem.markdown.sections import HEADING_ID, has_section, outline
from gitmem.values import fold

# Dendron's `#first,1:#last` embeds a range of headings.
_RANGE = re.compile(r"(,[0-9]{1,2}(?=:#|$)|:#)")
# A block's `^id`, Dendron's `*` and `>key`, a line, the top of the page, a footnote, and a browser's text search.
_NO_HEADING = re.compile(r"[\^>]|\*$|L[0-9]+\b|top$|fn(?:ref)?[-:0-9]|:~:|$")
_OWN_ID = r"""\s(?:id|name)\s*=\s*["']?([^\s"'<>]++)|\{:? *#([^\s{}]++)"""
_DECORATION = rf"{HEADING_ID}|<[a-zA-Z/!][^<>]*+>|%%.*?%%"


class Anchors:
    """The headings of one body, those in lists and quotes too. A heading is known by its place among them."""

    def __init__(self, body: str) -> None:
        self._body = body
        self.headings = list(_headings(blocks(body)))
        self._texts = [_shown(heading.text) for heading in self.headings]
        self._slugs = _numbered([_slug(text) for text in self._texts])
        # The ways to compare a name with a heading, the most exact first.
        self._by_slug: dict[str, list[int]] = {}
        self._by_text: dict[str, list[int]] = {}
        self._by_letters: dict[str, list[int]] = {}
        for place, heading in enumerate(self.headings):
            text, slug = self._texts[place], self._slugs[place]
            self._by_text.setdefault(fold(heading.text), []).append(place)
            self._by_slug[slug] = [place]
            for letters in {_letters(heading.text), _letters(text), _letters(slug)} - {""}:
                self._by_letters.setdefault(letters, []).append(place)

    def is_missing(self, anchor: str) -> bool:
        """Whether the anchor is meant for a heading, and the note has none that fits."""
        names = [anchor] if self._named(anchor) else _RANGE.split(anchor)[::2]
        return any(not self._is_other(name) and not self._path(name) for name in names)

    def heading_for(self, anchor: str) -> Block | None:
        return next((self.headings[place] for place in self._path(anchor)[-1:]), None)

    def with_slug(self, slug: str) -> Block | None:
        return next((self.headings[place] for place in self._by_slug.get(slug, ())), None)

    def respelt(self, anchor: str, after: "Anchors", *, in_wikilink: bool, slugs: bool = False) -> str | None:
        """The anchor that leads to the same heading in `after`, where only the headings' text differs.

        It keeps its style if it can; with `slugs`, a wikilink's `#setup` counts as a slug. None if there is none.
        """
        if len(after.headings) != len(self.headings):
            return None
        pieces = [anchor] if self._named(anchor) else _RANGE.split(anchor)
        for at in range(0, len(pieces), 2):
            path = [] if self._is_other(pieces[at]) else self._path(pieces[at])
            if path and not self._still_leads(pieces[at], path, after):
                names = [pieces[at]] if len(path) == 1 else _steps(pieces[at])
                spellings = self._spellings(names, path, after, in_wikilink, slugs)
                if not (found := next((new for new in spellings if after._path(new)[-1:] == path[-1:]), None)):
                    return None
                pieces[at] = found
        return "".join(pieces)

    def _still_leads(self, name: str, path: list[int], after: "Anchors") -> bool:
        """Whether a link needs no change. Other tools compare more strictly than `_named`, so it must stay as exact."""
        if after._path(name) != path:
            return False
        return (
            all(self.headings[place].text == after.headings[place].text for place in path)
            or self._by_slug.get(name) == after._by_slug.get(name) == path
        )

    def _spellings(
        self, names: list[str], path: list[int], after: "Anchors", in_wikilink: bool, slugs: bool
    ) -> Iterator[str]:
        def as_text(place: int) -> str:
            # Obsidian puts a space for each character that would end the link or the anchor.
            return " ".join(re.sub(r"[#|^\\\[\]]|%%", " ", after._texts[place]).split())

        def is_slug(name: str, place: int) -> bool:
            looks_like_one = name == name.lower() and " " not in name
            if not in_wikilink:
                return looks_like_one or ("-" in name and " " not in name)
            return looks_like_one and name == self._slugs[place] != self._texts[place] and (slugs or "-" in name)

        yield "#".join(
            after._slugs[place] if is_slug(name, place) else as_text(place)
            for name, place in zip(names, path, strict=True)
        )
        last = path[-1]
        above = (place for place in reversed(range(last)) if after.headings[place].level < after.headings[last].level)
        if in_wikilink and (parent := next(above, None)) is not None:
            yield f"{as_text(parent)}#{as_text(last)}"
        yield after._slugs[last]

    def _path(self, name: str) -> list[int]:
        """The heading that a name means; for `Parent#Child`, each of them. Of several that fit, the first."""
        if places := self._named(name):
            return places[:1]
        path: list[int] = []
        for step in _steps(name):
            below = [place for place in self._named(step) if not path or place > path[-1]]
            if not below:
                return []
            path.append(below[0])
        return path

    def _named(self, name: str) -> list[int]:
        if exact := self._by_text.get(fold(name.strip())) or self._by_slug.get(name):
            return exact
        if len(_steps(name)) > 1:
            return []
        letters = _letters(name)
        return self._by_letters.get(letters) or [at for start, at in self._with_emoji if letters.startswith(start)]

    @cached_property
    def _with_emoji(self) -> list[tuple[str, int]]:
        """The letters and place of each heading with an emoji, which Zola spells out in the slug."""
        found = (at for at, text in enumerate(self._texts) if "So" in map(unicodedata.category, text))
        return [(letters, at) for at in found if (letters := _letters(self._texts[at]))]

    def _is_other(self, name: str) -> bool:
        return fold(name) in self._own_ids or (bool(_NO_HEADING.match(name)) and not self._by_slug.get(name))

    @cached_property
    def _own_ids(self) -> set[str]:
        """The ids that the note gives itself, in HTML or as `{#id}`. They do not depend on a heading's text."""
        return {fold(in_html or in_braces) for in_html, in_braces in re.findall(_OWN_ID, self._body)}


def selector_for(doc: Document, heading: str) -> str:
    """The selector that `NOTE#Heading` means. The heading is a selector, or is written as in a link."""
    if "#" not in heading and "-" not in heading:
        return heading
    nested = "/".join(_steps(heading)) if not heading.startswith("#") else heading
    if known := next((selector for selector in (heading, nested) if has_section(doc, selector)), None):
        return known
    found = Anchors(doc.body).with_slug(heading)
    return next(
        (each.selector for each in outline(doc) if found and each.start == len(doc.head) + found.start), heading
    )


def _headings(among: list[Block]) -> Iterator[Block]:
    for block in among:
        yield from [block] if block.kind == "heading" else _headings(block.children)


def _steps(name: str) -> list[str]:
    return re.split(r"#(?=\S)", name)


def _shown(heading: str) -> str:
    """A heading's text without its id, its HTML and the addresses of its links."""
    pieces = re.split(r"(`[^`]*+`)", heading)
    for at in range(0, len(pieces), 2):
        text = re.sub(WIKILINK, lambda link: link[1].rpartition("|")[2], re.sub(_DECORATION, "", pieces[at]))
        pieces[at] = with_labels_only(text)
    return "".join(pieces).strip()


def _slug(text: str) -> str:
    """A heading's slug, as GitHub makes it."""
    text = re.sub(r"(?<!\w)_+([^_]+)_+(?!\w)", r"\1", unicodedata.normalize("NFC", text)).lower()
    return "".join(each for each in text if each in " -_" or unicodedata.category(each)[0] in "LMN").replace(" ", "-")


def _numbered(slugs: list[str]) -> list[str]:
    seen, result = Counter[str](), []
    for slug in slugs:
        result.append(f"{slug}-{seen[slug]}" if seen[slug] else slug)
        seen[slug] += 1
    return result


def _letters(text: str) -> str:
    """What all generators' slugs share: they differ in punctuation, and some drop accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", fold(text))))
