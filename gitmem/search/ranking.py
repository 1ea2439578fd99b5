"""The notes that answer a query, best first. The order does not depend on how many are asked for.

FTS5 picks a pool of candidates, which are then scored closely; the rest follow in FTS5's order.
"""

from collections import defaultdict
from typing import TYPE_CHECKING, NamedTuple

from gitmem.index.fulltext import Match, Part
from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection
from gitmem.search.query import Query
from gitmem.search.scoring import Scorer
from gitmem.search.snippet import Passage, passage
from gitmem.values import slug

if TYPE_CHECKING:
    from gitmem.search.meaning import Meaning, Nearness

_POOL = 40
_NAMED_BONUS = 0.25  # for a note whose title or file name is the whole query
_MEANING_WEIGHT = 0.4  # a cosine spreads about twice as widely as a score for words
_NEAR_ENOUGH = 0.3  # the cosine from which a note counts though it has no word of the query


class Hit(NamedTuple):
    path: str
    score: float
    part: int
    near: int | None = None  # where in the part the passage nearest in meaning starts
    relevance: float = 0.0
    """How much of the query the note is about, from 0 to 1. Unlike the score, it means the same for every query."""


class Ranking:
    def __init__(self, index: NoteIndex, text: str, selection: Selection, meaning: "Meaning | None" = None) -> None:
        self._index = index
        self._selection = selection
        self._parts: dict[int, Part] = {}
        self._use(Query.parse(text))
        for term in self.query.terms:
            if term.required:
                self._selection = self._selection.among(index.text.holders(term.spellings))
        self._pool = self._matches(_POOL)
        if not self._pool and (looser := self.query.loosened()) != self.query:
            self._use(looser)
            self._pool = self._matches(_POOL)
        wordy = meaning and self.query.terms
        self._best = self._scored(meaning.nearness(self.query.text, self._selection) if meaning and wordy else {})

    def top(self, count: int) -> list[Hit]:
        if count <= len(self._best) or len(self._pool) < _POOL:
            return self._best[:count]
        known = {hit.path for hit in self._best}
        lowest, unit = self._best[-1].score if self._best else 1.0, self._pool[-1].score
        rest = (match for match in self._matches(count + len(known)) if match.path not in known)
        relevance = self._best[-1].relevance if self._best else 0.0
        later = (Hit(path, lowest * min(score / unit, 1), part, None, relevance) for path, part, score in rest)
        return [*self._best, *later][:count]

    def hit(self, path: str, instead: Hit) -> Hit:
        """Any note as a hit, with the score of the one in whose place it is shown."""
        own = next((hit for hit in self._best if hit.path == path), None)
        own = own or Hit(path, 0.0, [*self._index.text.parts_of(path), 0][0])
        return own._replace(score=instead.score, relevance=instead.relevance)

    def passages(self, hits: list[Hit]) -> dict[str, Passage]:
        """Where each note answers best."""
        self._parts |= self._scorer.read(hit.part for hit in hits if hit.part not in self._parts)
        return {hit.path: self._passage(hit, part) for hit in hits if (part := self._parts.get(hit.part))}

    def lines(self, path: str) -> dict[int, dict[int, float]]:
        """The lines of a note that match, each with the weight of every term on it."""
        found: defaultdict[int, dict[int, float]] = defaultdict(dict)
        for part in self._scorer.read(self._index.text.parts_of(path)).values():
            line, position = part.line, 0
            for start, _, term in self._scorer.found(part.body):
                line, position = line + part.body.count("\n", position, start), start
                found[line][term] = self._scorer.weights[term]
        return found

    def _use(self, query: Query) -> None:
        self.query = query
        self._scorer = Scorer(self._index.text, query)

    def _matches(self, count: int) -> list[Match]:
        text = self._index.text
        if not self.query.terms:
            return text.containing(self.query.literal, self._selection, count) if self.query.literal else []
        rare = self._scorer.rare_terms()
        found = text.best(rare.phrases, self._selection, count) if rare.terms else []
        if len(found) < count and rare.terms != self.query.terms:
            return text.best(self.query.phrases, self._selection, count)
        return found

    def _scored(self, nearness: "dict[str, Nearness]") -> list[Hit]:
        if not self.query.terms:
            return [Hit(path, score / 2, part, relevance=1.0) for path, part, score in self._pool]
        hits = {match.path: Hit(match.path, 0.0, match.part) for match in self._pool}
        named = self._named()
        nearest = sorted(nearness, key=lambda path: (-nearness[path].cosine, path))[:_POOL]
        for path in [*named, *(path for path in nearest if nearness[path].cosine >= _NEAR_ENOUGH)]:
            if path not in hits and (parts := self._index.text.parts_of(path)):
                _, number, start = nearness.get(path, (0.0, 0, None))
                hits[path] = Hit(path, 0.0, parts[min(number, len(parts) - 1)], start)
        self._parts = self._scorer.read(hit.part for hit in hits.values())
        usual_length = sum(len(part.body) for part in self._parts.values()) / max(len(self._parts), 1)

        def score(hit: Hit) -> float:
            words = self._scorer.score(self._parts[hit.part], usual_length)
            if hit.path in nearness:
                words = (words + _MEANING_WEIGHT * max(nearness[hit.path].cosine, 0)) / (1 + _MEANING_WEIGHT)
            return words + _NAMED_BONUS * (hit.path in named)

        def relevance(hit: Hit) -> float:
            cosine = nearness[hit.path].cosine if hit.path in nearness else 0.0
            return max(self._scorer.relevance(self._parts[hit.part]), cosine)

        found = (hit for hit in hits.values() if hit.part in self._parts)
        scored = (hit._replace(score=score(hit), relevance=relevance(hit)) for hit in found)
        return sorted(scored, key=lambda hit: (-hit.score, hit.path))

    def _named(self) -> list[str]:
        """The selected notes whose name is the whole query."""
        text = self.query.text.strip('"')
        names = self._index.links.named(text)
        paths = {name.path for name in names if slug(name.text) == slug(text) and name.kind != "folder"}
        return list(self._index.checksums(self._selection.among(paths)))[:_POOL] if paths else []

    def _passage(self, hit: Hit, part: Part) -> Passage:
        if not self.query.terms:
            return passage(part, position if (position := part.body.find(self.query.literal)) >= 0 else None)
        if found := self._scorer.found(part.body):
            return passage(part, self._scorer.densest(found)[1])
        return passage(part, hit.near)
