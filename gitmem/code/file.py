"""One version of a file of code, and the text that an anchor cites in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from difflib import SequenceMatcher
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, NamedTuple

from gitmem.code.definitions import CodeDefinition, definitions, matching, name_of
from gitmem.code.grammars import grammar_for, suffix_of
from gitmem.code.tokens import Token, normal_form, parsed_tokens, plain_tokens
from gitmem.errors import GitmemError
from gitmem.markdown.code_refs import CodeRef
from gitmem.markdown.document import Document
from gitmem.markdown.frontmatter import entries
from gitmem.markdown.sections import Section, find_section, outline
from gitmem.store.code import LARGEST_READ
from gitmem.store.repository import blob_id
from gitmem.values import PINS

if TYPE_CHECKING:
    from tree_sitter import Node

_MARKDOWN = ("md", "markdown", "mdx")


class Excerpt(NamedTuple):
    """The text that an anchor cites."""

    ref: CodeRef
    """Its exact address."""
    checksum: str
    ranges: list[tuple[int, int]]
    """Its first and last lines, counted from 1; overloads have a range each."""
    size: int = 0
    """For an anchor that gives lines, how many tokens they hold."""


class CodeFile:
    """Finds definitions, headings and lines in a file. Nothing is parsed until it is asked for."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self._data = data
        self._grammar = grammar_for(path)
        self._excerpts: dict[str, Excerpt | None] = {}
        self.has_grammar = self._grammar is not None

    @cached_property
    def text(self) -> bytes | None:
        """The text as UTF-8 with LF; None for a binary or huge file, which can only be cited whole."""
        try:
            text = Document.parse(self._data).text if len(self._data) <= LARGEST_READ else None
        except GitmemError:
            return None
        return None if text is None else text.replace("\r\n", "\n").replace("\r", "\n").encode()

    @cached_property
    def lines(self) -> list[bytes]:
        return (self.text or b"").splitlines(keepends=True)

    def is_blob(self, blob: str) -> bool:
        """Whether these very bytes have that id, in a repository of SHA-1 or of SHA-256."""
        return blob_id(self._data, "sha1" if len(blob) == 40 else "sha256") == blob

    def cite(self, anchor: str) -> Excerpt | None:
        """The excerpt that an anchor names. None if it names nothing or several things, or if the file is not text."""
        if anchor not in self._excerpts:
            self._excerpts[anchor] = None if self.text is None else self._excerpt(anchor)
        return self._excerpts[anchor]

    def cite_lines(self, first: int, last: int) -> Excerpt | None:
        last = min(last, len(self.lines))
        if not 1 <= first <= last or not (tokens := self._tokens_of(first, last)):
            return None
        ref = CodeRef.of_lines(self.path, first, last)
        return Excerpt(ref, _checksum(normal_form(tokens)), [(first, last)], len(tokens))

    def copies(self, checksum: str, size: int) -> Iterator[Excerpt]:
        """Each run of whole lines that has this many tokens and this checksum."""
        ends = {end: number for number, (start, end) in enumerate(pairwise(self._first_tokens), 1) if start < end}
        for number, (start, end) in enumerate(pairwise(self._first_tokens), 1):
            last = ends.get(start + size, 0) if start < end else 0
            if (excerpt := self.cite_lines(number, last)) and excerpt.checksum == checksum:
                yield excerpt

    def passages(self, excerpt: Excerpt) -> list[tuple[int, bytes]]:
        """An excerpt's text, in pieces that each come after the number of their first line."""
        runs: list[tuple[int, int]] = []
        for first, last in excerpt.ranges:
            adjoins = runs and not b"".join(self.lines[runs[-1][1] : first - 1]).strip()
            runs.append((runs.pop()[0] if adjoins else first, last))
        return [(first, b"".join(self.lines[first - 1 : last]).removesuffix(b"\n") + b"\n") for first, last in runs]

    def rivals(self, anchor: str) -> list[str]:
        """The full names that an ambiguous one may mean."""
        return list(dict.fromkeys(".".join(each.name) for each in matching(self._definitions, name_of(anchor))))

    def nearest(self, anchor: str) -> list[str]:
        """Every definition and heading, those whose names are most like an anchor first."""
        names = [*(each.selector for each in self._sections), *(".".join(each.name) for each in self._definitions)]

        def likeness(name: str) -> float:
            ends = (name, name.rpartition(".")[2])
            return max(SequenceMatcher(None, anchor.lower()[:100], end.lower()[:100]).ratio() for end in ends)

        return sorted(dict.fromkeys(names), key=likeness, reverse=True)

    def _excerpt(self, anchor: str) -> Excerpt | None:
        if not anchor:
            return self._whole
        if lines := CodeRef(self.path, anchor).lines:
            return self.cite_lines(*lines)
        return self._section(anchor) if suffix_of(self.path) in _MARKDOWN else self._definition(anchor)

    @cached_property
    def _whole(self) -> Excerpt:
        tokens = self._tokens
        if suffix_of(self.path) in _MARKDOWN:  # Else two notes that cite each other could never both be verified.
            text = self._document.text
            for entry in (entry for entry in entries(self._document) if entry.key == PINS):
                start, end = (len(text[:offset].encode()) for offset in (entry.start, entry.end))
                tokens = [token for token in tokens if not start <= token.start < end]
        return Excerpt(CodeRef(self.path), _checksum(normal_form(tokens)), [(1, len(self.lines))])

    def _definition(self, anchor: str) -> Excerpt | None:
        found = matching(self._definitions, name_of(anchor))
        if not self._grammar or len({each.name for each in found}) != 1:
            return None
        tokens = (parsed_tokens(self.text or b"", self._root, self._grammar, each.start, each.end) for each in found)
        forms = sorted(normal_form(each, relative=True) for each in tokens)
        ranges = [(self._line_at(each.start), self._line_at(each.end - 1)) for each in found]
        return Excerpt(CodeRef(self.path, ".".join(found[0].name)), _checksum(b"\n\n".join(forms)), ranges)

    def _section(self, anchor: str) -> Excerpt | None:
        """Finds a section by a selector as for a note, or by the anchor that a link on GitHub has."""
        try:
            section = find_section(self._document, anchor)
        except GitmemError:
            slugged = [each for each in self._sections if _slug(each.heading) == anchor.lower()]
            if not slugged:
                return None
            section = slugged[0]
        last = self._document.text.count("\n", 0, section.end - 1) + 1
        form = normal_form(self._tokens_of(section.line, last), relative=True)
        return Excerpt(CodeRef(self.path, section.selector), _checksum(form), [(section.line, last)])

    @cached_property
    def _document(self) -> Document:
        return Document((self.text or b"").decode())

    @cached_property
    def _sections(self) -> list[Section]:
        return outline(self._document) if suffix_of(self.path) in _MARKDOWN else []

    @cached_property
    def _root(self) -> "Node":
        assert self._grammar
        return self._grammar.parse(self.text or b"")

    @cached_property
    def _definitions(self) -> list[CodeDefinition]:
        return list(definitions(self._root, self._grammar)) if self._grammar else []

    @cached_property
    def _tokens(self) -> list[Token]:
        text = self.text or b""
        if self._grammar:
            return list(parsed_tokens(text, self._root, self._grammar, 0, len(text)))
        return list(plain_tokens(text, suffix_of(self.path)))

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *accumulate(map(len, self.lines))]

    @cached_property
    def _first_tokens(self) -> list[int]:
        """For each line, and then for the end of the file, how many tokens come before it."""
        starts = [token.start for token in self._tokens]
        return [bisect_left(starts, start) for start in self._line_starts]

    def _tokens_of(self, first: int, last: int) -> list[Token]:
        return self._tokens[self._first_tokens[first - 1] : self._first_tokens[last]]

    def _line_at(self, offset: int) -> int:
        return bisect_right(self._line_starts, offset)


def _checksum(form: bytes) -> str:
    """The start of a text's blob id. Twelve digits are enough to tell one text from its next version."""
    return blob_id(form)[:12]


def _slug(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
