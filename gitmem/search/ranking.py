"""The notes that answer a query, best first. The order does not depend on how many are asked for.

FTS5 picks a pool of candidates, which are then scored closely; the rest follow in FTS5's order.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from gitmem.index.fulltext import Match
from gitmem.index.languages import ENGLISH
from gitmem.index.letters import caseless, words
from gitmem.index.notes import NoteIndex
from gitmem.index.selection import Selection
from gitmem.search import pool
from gitmem.search.forms import Forms
from gitmem.search.prompts import prompt_relevance
from gitmem.search.query import Query
from gitmem.search.relevance import RELEVANT, USUAL_VOCABULARY, Judge
from gitmem.search.scoring import Findings, Scorer
from gitmem.search.snippet import Snippet, on_lines, passage
from gitmem.search.sought import Seeker
from gitmem.values import slug

if TYPE_CHECKING:
    from gitmem.search.meaning import Meaning, Nearness

_MOST_WORDS = 30  # that tell a query's language
_NAMED_BONUS = 0.25  # for a note whose title or file name is the whole query
_MEANING_WEIGHT = 0.2  # with more, the model overrules good matches by words
_NEAR_ENOUGH = 0.3  # the cosine from which a note counts though it has no word of the query
_ABOUT_THE_SAME = 0.4  # the cosine from which a note is about the query
_LEEWAY, _FACT = 0.3, 50  # the share of a score that a newer note may lack, if both have at most so many words


class Hit(NamedTuple):
    path: str
    score: float
    part: int
    near: int | None = None  # where in the part the passage nearest in meaning starts
    relevance: float = 0.0
    """How much of the query the note is about, from 0 to 1. Only `Ranking.measured` fills in this and `length`."""
    length: int = 0  # of the part, in words


class Ranking:
    """One query, answered by one vault."""

    def __init__(
        self,
        index: NoteIndex,
        text: str,
        selection: Selection,
        meaning: "Meaning | None" = None,
        *,
        times: Callable[[Collection[str]], Mapping[str, float]] | None = None,
        beside: Collection[NoteIndex] = (),
    ) -> None:
        """`times` tells when notes last changed. `beside` are the other vaults searched, whose words are no typos."""
        self._index = index
        self._selection = selection
        self._times = times
        self._parts: dict[int, Findings] = {}
        self._forms = forms = Forms(index.vocabulary)
        self._seeker = Seeker(index.text, forms, lambda word: any(Forms(x.vocabulary).same(word) for x in beside))
        self._typed = Query.parse(text, forms.languages)
        self._use(self._typed)
        for each in self._sought:
            if each.term.required:
                self._selection = self._selection.among(index.text.holders(each.forms))
        self._pool = self._candidates()
        if not self._pool and (looser := self.query.loosened()) != self.query:
            self._seeker.corrected.clear()
            self._use(looser)
            self._pool = self._candidates()
        self.corrected = self._seeker.corrected
        """Each misspelt word as it was typed, and what was sought in its place."""
        self._nearness: dict[str, Nearness] = {}
        if meaning and self.query.terms and meaning.knows(self.language()):
            self._nearness = meaning.nearness(self.query.text, self._selection)
        self._best = self._newer_first(self._scored())

    def top(self, count: int) -> list[Hit]:
        if count <= len(self._best) or len(self._pool) < pool.SIZE:
            return self._best[:count]
        known = {hit.path for hit in self._best}
        rest = [match for match in self._matches(count + len(known)) if match.path not in known]
        lowest = self._best[-1].score if self._best else 1.0
        return [*self._best, *(Hit(path, lowest * (score / rest[0].score), part) for path, part, score in rest)][:count]

    def measured(self, hits: list[Hit], *, is_prompt: bool = False) -> list[Hit]:
        """The hits, each with its `relevance`. A prompt to an agent has a measure of its own."""
        if not self.query.terms:
            return [hit._replace(relevance=1.0) for hit in hits]
        parts, size = self._read(hit.part for hit in hits), self._seeker.size
        by_words: Callable[[Findings], float] = partial(prompt_relevance, sought=self._sought, size=size)
        if not is_prompt:
            best = [self._parts[hit.part] for hit in self._best[:10]]
            by_words = Judge(self._sought, size, self._index.vocabulary.size(USUAL_VOCABULARY), best).relevance

        def measure(hit: Hit) -> float:
            cosine = self._nearness[hit.path].cosine if hit.path in self._nearness else 0.0
            by_meaning = cosine if is_prompt else min(RELEVANT * cosine / _ABOUT_THE_SAME, 1)
            return max(by_words(parts[hit.part]) if hit.part in parts else 0.0, by_meaning)

        lengths = {number: part.length for number, part in parts.items()}
        return [hit._replace(relevance=measure(hit), length=lengths.get(hit.part, 0)) for hit in hits]

    def hit(self, path: str, instead: Hit) -> Hit:
        """Any note as a hit, with the score of the one in whose place it is shown."""
        own = next((hit for hit in self._best if hit.path == path), None)
        own = own or Hit(path, 0.0, [*self._index.text.parts_of(path), 0][0])
        return own._replace(score=instead.score, relevance=instead.relevance, length=instead.length)

    def passages(self, hits: list[Hit]) -> dict[str, Snippet]:
        """Where each note answers best."""
        parts, texts = self._read(hit.part for hit in hits), self._index.text.texts(hit.part for hit in hits)
        found = {}
        for hit in (hit for hit in hits if hit.part in parts and hit.part in texts):
            position = hit.near if self.query.terms else texts[hit.part].body.find(self.query.literal)
            found[hit.path] = passage(texts[hit.part], parts[hit.part], None if position == -1 else position)
        return found

    def passage_on(self, hit: Hit, is_wanted: Callable[[int], bool]) -> Snippet | None:
        """Where a note answers best on the lines that are wanted; None if it matches on none of them."""
        part, text = self._read([hit.part]).get(hit.part), self._index.text.texts([hit.part]).get(hit.part)
        if not part or not text:
            return None
        if not part.body:  # It matches by an address, a piece of an identifier, or literally.
            shown = self.passages([hit])[hit.path]
            return shown if is_wanted(shown.line or text.line) else None
        kept = [found for line, found in on_lines(text, part.body) if is_wanted(line)]
        return passage(text, part._replace(body=kept)) if kept else None

    def language(self) -> str:
        return self._forms.language_of([caseless(word) for word in words(self.query.text.lower())[:_MOST_WORDS]])

    def may_be_paraphrase(self) -> bool:
        """Whether the query is ordinary English, which the default model knows, and notes could say it otherwise."""
        subjects = [term for term in self._typed.terms if term.is_subject]
        is_prose = 2 * sum(term.typed is not None for term in subjects) > len(subjects)
        is_free = not any(term.required for term in subjects) and not self._selection.is_filtered()
        return is_prose and is_free and self._seeker.size > 0 and self.language() == ENGLISH

    def lines(self, path: str) -> dict[int, dict[int, float]]:
        """The lines of a note that match, each with the worth of every term on it."""
        lines: defaultdict[int, dict[int, float]] = defaultdict(dict)
        parts = {part: found for part, found in self._read(self._index.text.parts_of(path)).items() if found.body}
        for part, text in self._index.text.texts(parts).items():
            for line, found in on_lines(text, parts[part].body):
                lines[line][found.term] = max(found.worth, lines[line].get(found.term, 0.0))
        return lines

    def _use(self, query: Query) -> None:
        self.query = query
        self._sought = self._seeker.seek(query)
        self._scorer = Scorer(self._sought)

    def _read(self, parts: Iterable[int]) -> dict[int, Findings]:
        wanted = set(parts)
        if fresh := wanted - self._parts.keys():
            self._parts |= {part: self._scorer.find(terms) for part, terms in self._index.text.terms(fresh).items()}
        return {part: self._parts[part] for part in wanted if part in self._parts}

    def _candidates(self) -> list[Match]:
        if self.query.terms:
            return pool.pool(self._index.text, self._sought, self._selection, self._seeker.size)
        return self._matches(pool.SIZE)

    def _matches(self, count: int) -> list[Match]:
        if self.query.terms:
            return pool.everything(self._index.text, self._sought, self._selection, count)
        return self._index.text.containing(self.query.literal, self._selection, count) if self.query.literal else []

    def _scored(self) -> list[Hit]:
        if not self.query.terms:
            return [Hit(path, score / 2, part) for path, part, score in self._pool]
        hits = {match.path: Hit(match.path, 0.0, match.part) for match in self._pool}
        named, nearness = self._named(), self._nearness
        nearest = sorted(nearness, key=lambda path: (-nearness[path].cosine, path))[: pool.SIZE]
        for path in [*named, *(path for path in nearest if nearness[path].cosine >= _NEAR_ENOUGH)]:
            if path not in hits and (numbers := self._index.text.parts_of(path)):
                _, number, start = nearness.get(path, (0.0, 0, None))
                hits[path] = Hit(path, 0.0, numbers[min(number, len(numbers) - 1)], start)
        parts = self._read(hit.part for hit in hits.values())
        usual_length = sum(part.length for part in parts.values()) / max(len(parts), 1)

        def score(hit: Hit) -> float:
            words = self._scorer.score(parts[hit.part], usual_length)
            if hit.path in nearness:
                words = (words + _MEANING_WEIGHT * max(nearness[hit.path].cosine, 0)) / (1 + _MEANING_WEIGHT)
            return words + _NAMED_BONUS * (hit.path in named)

        scored = (hit._replace(score=score(hit)) for hit in hits.values() if hit.part in parts)
        return sorted(scored, key=lambda hit: (-hit.score, hit.path))

    def _newer_first(self, hits: list[Hit]) -> list[Hit]:
        """Notes that hold the same terms about equally well trade scores, so that the newest has the best."""
        groups: list[list[Hit]] = []
        latest: dict[frozenset[int], list[Hit]] = {}
        for hit in hits:
            part = self._parts.get(hit.part)
            held = frozenset(found.term for column in part[:4] for found in column) if part else frozenset()
            if held not in latest or not self._is_as_good(hit, latest[held][0]):
                latest[held] = []
                groups.append(latest[held])
            latest[held].append(hit)
        tied = [hit.path for group in groups if len(group) > 1 for hit in group]
        if not tied or not self._times:
            return hits
        times = self._times(tied)
        traded = [
            newer._replace(score=hit.score)
            for group in groups
            for hit, newer in zip(group, sorted(group, key=lambda hit: -times.get(hit.path, 0)), strict=True)
        ]
        return sorted(traded, key=lambda hit: -hit.score)

    def _is_as_good(self, hit: Hit, better: Hit) -> bool:
        """Two wordings of one short fact score far apart. Between long notes, a small difference is a real one."""
        length = max(self._parts[each.part].length if each.part in self._parts else 0 for each in (hit, better))
        return hit.score >= better.score * (1 - _LEEWAY * (_FACT / max(length, _FACT)) ** 2)

    def _named(self) -> list[str]:
        """The selected notes whose name is the whole query."""
        text = self.query.text.strip('"')
        names = self._index.links.named(text)
        paths = {name.path for name in names if slug(name.text) == slug(text) and name.kind != "folder"}
        return list(self._index.checksums(self._selection.among(paths)))[: pool.SIZE] if paths else []
