"""A note's sections, and the selectors that name them. Each selector in an outline names its own section."""

import re
import shlex
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import count

from gitmem.errors import GitmemError
from gitmem.markdown.blocks import Block, skim
from gitmem.markdown.document import Document
from gitmem.values import fold

HEADING_ID = r"[ \t]*+\{:? *+#[^{}\r\n]*+\}$"
"""The `{#id}` that Hugo, Pandoc and others allow after a heading's text."""

_UNDERLINE = re.compile(r"[-=][ \t]*(?:[\r\n]|\Z)")
_INDEXED = re.compile(r"(.*)\[([0-9]+)\]")
_MAX_PARENT = 200  # characters; a longer heading makes a poor prefix for a selector
_MAX_CANDIDATES = 100
_MAX_NAMED = 10
_MAX_COMPARED = 100  # characters
_MAX_RANKED = 1_000  # headings


@dataclass(frozen=True)
class Section:
    """A heading and its text. `line` counts from 1 in the file; the rest are offsets in `doc.text`."""

    heading: str
    level: int
    selector: str
    line: int
    start: int
    content_start: int
    own_end: int  # where its first subsection starts
    end: int


def headings(body: str) -> list[Block]:
    """The headings outside code, maths, comments, quotes and lists."""
    if "#" not in body and not _UNDERLINE.search(body):
        return []
    return [block for block in skim(body) if block.kind == "heading"]


def outline(doc: Document) -> list[Section]:
    found = headings(doc.body)
    selectors = _Selectors(found, _exact)
    return [_section(doc, selectors, place) for place in range(len(found))]


def find_section(doc: Document, selector: str) -> Section:
    found = headings(doc.body)
    selectors = _Selectors(found, _exact)
    places = selectors.resolve(selector) or _Selectors(found, _any_case).resolve(selector)
    if len(places) == 1:
        return _section(doc, selectors, places[0])
    shown = places or _nearest_first(selector, found)
    candidates = [_section(doc, selectors, place) for place in shown[:_MAX_CANDIDATES]]
    raise _refusal(selector, candidates, len(shown), ambiguous=bool(places))


def has_section(doc: Document, selector: str) -> bool:
    """Whether the selector names one section or more."""
    return any(_Selectors(headings(doc.body), normal).resolve(selector) for normal in (_exact, _any_case))


def same_heading(one: str, other: str) -> bool:
    return _any_case(one) == _any_case(other)


def _nearest_first(selector: str, found: list[Block]) -> list[int]:
    """Orders headings as suggestions: those that contain the selector, then near spellings, then the rest."""
    from difflib import get_close_matches

    wanted, names = fold(selector), [fold(heading.text)[:_MAX_COMPARED] for heading in found]
    last = wanted.rpartition("/")[2].lstrip("# ")[:_MAX_COMPARED]
    close = {name: rank for rank, name in enumerate(get_close_matches(last, set(names[:_MAX_RANKED])))}
    return sorted(range(len(found)), key=lambda at: (wanted not in names[at], close.get(names[at], len(close))))


def _exact(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _any_case(text: str) -> str:
    return fold(_exact(re.sub(HEADING_ID, "", text) if text.endswith("}") else text))


class _Selectors:
    """Maps selectors to headings and back. A heading is known by its place in the note's list of headings."""

    def __init__(self, found: list[Block], normal: Callable[[str], str]) -> None:
        self.headings = found
        self.normal = normal
        self.names = [normal(heading.text) for heading in found]
        self.parents: list[int | None] = []
        self.followers: dict[int, int] = {}  # the heading that ends each section
        self.ranks: list[int] = []  # among headings of the same name
        self.literal: defaultdict[str, list[int]] = defaultdict(list)
        above: list[int] = []
        for place, (heading, name) in enumerate(zip(found, self.names, strict=True)):
            while above and found[above[-1]].level >= heading.level:
                self.followers[above.pop()] = place
            self.parents.append(above[-1] if above else None)
            self.ranks.append(len(self.literal[name]))
            self.literal[name].append(place)
            above.append(place)

    @cached_property
    def marked(self) -> dict[str, list[int]]:
        """The places of each `## Name`."""
        return _places(
            f"{'#' * each.level} {name}".strip() for each, name in zip(self.headings, self.names, strict=True)
        )

    @cached_property
    def nested(self) -> dict[str, list[int]]:
        """The places of each `Parent/Name`."""
        return _places(map(self._path, range(len(self.names))))

    def resolve(self, selector: str) -> list[int]:
        """The places that a selector names. A heading's own text comes before any syntax."""
        name = self.normal(selector)
        if places := name and self._named(name):
            return places
        if indexed := _INDEXED.fullmatch(name):
            base, digits = indexed[1].strip(), indexed[2].lstrip("0") or "0"
            places = self._named(base) or self._on_path(base)
            if len(digits) < 10 and int(digits) < len(places):
                return [places[int(digits)]]
        return self._on_path(name)

    def selector(self, place: int) -> str:
        """The plainest selector that names only this place."""
        name = self.names[place]
        for plain in (name, self._path(place)):
            if plain and len(places := self._named(plain)) == 1 and places[0] == place:
                return plain
        # Zeros step around a heading that is really called `Notes[1]`.
        indexed = (f"{name}[{'0' * zeros}{self.ranks[place]}]" for zeros in count())
        return next(selector for selector in indexed if not self._named(selector))

    def _named(self, name: str) -> list[int]:
        return self.literal.get(name) or self.marked.get(name) or self.nested.get(name) or []

    def _path(self, place: int) -> str:
        parent = self.parents[place]
        if parent is None or not self.names[place] or not 0 < len(self.names[parent]) <= _MAX_PARENT:
            return ""
        return f"{self.names[parent]}/{self.names[place]}"

    def _on_path(self, path: str) -> list[int]:
        """Matches of `A/B/C`, where levels may be skipped and any name may hold a slash."""
        if "/" not in path:
            return []
        return [place for place in range(len(self.names)) if self._ends(path, place, whole=False)]

    def _ends(self, path: str, place: int, whole: bool = True) -> bool:
        name = self.names[place]
        if not name or not path.endswith(name):
            return False
        rest = path[: -len(name)].rstrip()
        rest = rest.removesuffix("#" * self.headings[place].level).rstrip()
        if not rest.endswith("/"):
            return whole and not rest
        return any(self._ends(rest[:-1].rstrip(), above) for above in self._ancestors(place))

    def _ancestors(self, place: int) -> Iterator[int]:
        while (parent := self.parents[place]) is not None:
            yield (place := parent)


def _places(names: Iterable[str]) -> dict[str, list[int]]:
    found: dict[str, list[int]] = {}
    for place, name in enumerate(names):
        if name:
            found.setdefault(name, []).append(place)
    return found


def _section(doc: Document, selectors: _Selectors, place: int) -> Section:
    found, offset = selectors.headings, len(doc.head)
    heading = found[place]
    own_end, end = (
        offset + found[at].start if at < len(found) else len(doc.text)
        for at in (place + 1, selectors.followers.get(place, len(found)))
    )
    line = doc.body_line + heading.line + 1
    start, content_start = offset + heading.start, offset + heading.end
    return Section(heading.text, heading.level, selectors.selector(place), line, start, content_start, own_end, end)


def _refusal(selector: str, sections: list[Section], total: int, ambiguous: bool) -> GitmemError:
    named = ", ".join(f"{section.selector!r} (line {section.line})" for section in sections[:_MAX_NAMED])
    if total > _MAX_NAMED:
        named += f" and {total - _MAX_NAMED:,} more"
    fields = ("heading", "level", "selector", "line")
    candidates = [{name: asdict(section)[name] for name in fields} for section in sections]
    if not sections:
        message = f"There is no section {selector!r}: the note has no headings."
        return GitmemError("section_not_found", message, "Leave out --section.", candidates=[])
    hint = f"Choose one, as in --section {shlex.quote(sections[0].selector)}"
    if ambiguous:
        message = f"{selector!r} names {total:,} sections: {named}."
        return GitmemError("ambiguous_section", message, hint, candidates=candidates)
    message = f"There is no section {selector!r}. The note has {named}."
    return GitmemError("section_not_found", message, hint, candidates=candidates)
