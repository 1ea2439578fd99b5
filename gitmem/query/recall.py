"""The notes that one vault offers to `recall`. Each is offered once; `omitted` says why the others are not."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from gitmem.config import Config
from gitmem.errors import GitmemError
from gitmem.index.commits import CommitFilter
from gitmem.index.selection import Selection, Summary
from gitmem.markdown.document import Document, split_lines
from gitmem.markdown.expiry import is_expired
from gitmem.markdown.status import is_in_force
from gitmem.query.files import naming
from gitmem.query.source import Source
from gitmem.query.usefulness import BULK, most_useful
from gitmem.search.budget import Sections
from gitmem.search.bundle import Area, Indexed, Omitted, Reason, Recalled, Recent, Role
from gitmem.search.packing import Candidate
from gitmem.values import fold, uri

if TYPE_CHECKING:
    from gitmem.search.ranking import Hit, Ranking

ROOT_NOTE = "MEMORY.md"

_MOST_CANDIDATES = 30
_MOST_UNRANKED = 200
_COMMITS_BACK = 100
_MOST_OF_BULK = 2  # recent notes from one import
_MOST_FOLDERS, _MOST_TAGS = 15, 12


class VaultRecall:
    """Chooses the candidates for a recall from one vault, by their roles: mandatory, matching, recent and so on."""

    def __init__(self, source: Source, subject: Mapping[str, Any], include_superseded: bool) -> None:
        self._source = source
        self._index = source.index
        self._standing = source.standing
        self._selection = source.searchable(source.selection(subject))
        self._include_superseded = include_superseded
        self._ranking: Ranking | None = None
        self._hits: dict[str, Hit] = {}
        self._offered: set[str] = set()
        self.omitted: dict[str, Omitted] = {}

    def mandatory(self) -> list[Recalled]:
        root = self._index.summaries(self._standing.live(ROOT_NOTE))
        rules = self._index.select(self._source.searchable(Selection(labels=[("authority", ["mandatory"])])))
        offers = [self._offer(note, "mandatory") for note in [*root.values(), *rules] if self._holds(note)]
        for note in (note for note in self.omitted.values() if note.reason == "unreadable"):
            self._source.warnings.append(f"A mandatory note is missing. {note.detail}")
        return [offer.note for offer in offers if offer]

    def identity(self) -> list[Candidate]:
        wanted = self._selection._replace(labels=[*self._selection.labels, ("layer", ["identity"])])
        notes = [note for note in self._index.select(wanted) if self._holds(note)]
        for note in notes[_MOST_UNRANKED:]:
            self._omit(note.path, "budget", "There are too many identity notes.")
        return [offer for note in notes[:_MOST_UNRANKED] for offer in self._with_kin(note, "identity", None)]

    def covering(self, files: list[str]) -> list[Candidate]:
        """The notes whose sources cover these files, the best of each file first."""
        ranks = zip_longest(*map(self._source.code.covering, files))
        return self._about_files(path for rank in ranks for path in rank if path)

    def naming(self, files: list[str]) -> list[Candidate]:
        return self._about_files(path for file in files for path in naming(self._source, self._selection, file))

    def search(self, query: str, *, is_prompt: bool = False) -> list["Hit"]:
        """The best hits that `recall` may give. A superseded note is replaced by the newest of its chain."""
        self._ranking = ranking = self._source.ranking(query, self._selection)
        reach = _MOST_CANDIDATES
        while True:
            hits = ranking.measured(ranking.top(reach), is_prompt=is_prompt)
            live = [
                hit if path == hit.path else ranking.hit(path, hit)
                for hit in hits
                for path in self._standing.live(hit.path)
            ]
            notes = self._index.summaries(hit.path for hit in [*hits, *live])
            selected = self._index.checksums(self._selection.among(notes))
            holding = {path for path, note in notes.items() if path in selected and not self._objection(note)}
            if len(holding) >= _MOST_CANDIDATES // 2 or len(hits) < reach:
                break
            reach *= 4
        for hit in hits[:_MOST_CANDIDATES]:
            if hit.path in notes:
                self._holds(notes[hit.path])
        self._hits = {hit.path: hit for hit in hits}
        first: dict[str, Hit] = {}
        for hit in (hit for hit in live if hit.path in holding):
            first.setdefault(hit.path, hit)
        return list(first.values())[:_MOST_CANDIDATES]

    @property
    def corrected(self) -> dict[str, str]:
        return self._ranking.corrected if self._ranking else {}

    def paraphrase_hint(self) -> str | None:
        return self._source.paraphrase_hint(self._ranking) if self._ranking else None

    def matches(self, hits: list["Hit"], objection: Callable[["Hit"], str | None]) -> Iterator[Candidate]:
        """`objection` says why a hit is too weak, if it is."""
        notes = self._index.summaries(hit.path for hit in hits)
        # In one query; each offer then finds its answer there.
        self._source.code.stale(hit.path for hit in hits if not objection(hit))
        for hit in (hit for hit in hits if hit.path in notes):
            if why := objection(hit):
                self._omit(hit.path, "relevance", why)
            else:
                role: Role = "match" if hit.path in self._hits else "successor"
                for offer in self._with_kin(notes[hit.path], role, float(f"{hit.score:.4g}")):
                    yield replace(offer, note=replace(offer.note, relevance=round(hit.relevance, 2)))

    def behind(self, rules: list[Recalled]) -> Iterator[Candidate]:
        """The notes that correct this vault's mandatory notes, or that those superseded.

        They compete for the budget.
        """
        for rule in (rule for rule in rules if rule.scope == self._source.scope):
            yield from self._kin(rule.path, None)

    def recent(self, count: int) -> Iterator[tuple[float, Recent]]:
        """The most recently changed notes that `recall` may give, each paired with its time in seconds."""
        history, seen = self._source.view.history, set[str]()
        for commit in history.commits(CommitFilter(), _COMMITS_BACK):
            changes = history.notes_written(commit, BULK + 1)
            changes = changes[:_MOST_OF_BULK] if len(changes) > BULK else changes
            latest = {change.path: change for change in changes if change.path not in seen}
            seen.update(latest)
            for note in self._index.select(self._selection.among(latest)) if latest else ():
                if not self._objection(note):
                    change = latest[note.path]
                    where = {"path": note.path, "uri": self._uri(note.path), "scope": self._source.scope}
                    found = Recent(**where, title=note.title, time=change.time, author=change.author, op=change.op)
                    yield datetime.fromisoformat(change.time).timestamp(), found
                    if not (count := count - 1):
                        return

    def index(self) -> Iterator[tuple[float, Indexed]]:
        """The notes that count, the most useful first, each after its score."""
        for score, note in most_useful(self._source, self._selection):
            if not (note.problem or self._objection(note)):
                yield score, Indexed(path=note.path, uri=self._uri(note.path), title=note.title)

    def areas(self) -> Iterator[Area]:
        """The largest folders and commonest tags."""
        folders = self._index.folders()
        sizes = Counter[str]()
        for depth in (1, 2):  # One folder that holds everything says little.
            if len(sizes) <= 1:
                sizes.clear()
                for folder, count in folders.items():
                    sizes["/".join(folder.split("/")[:depth])] += count
        scope = self._source.scope
        for name, count in sizes.most_common(_MOST_FOLDERS):
            yield Area(kind="folder", name=name, scope=scope, notes=count)
        for name, count in self._index.tags(_MOST_TAGS).items():
            yield Area(kind="tag", name=name, scope=scope, notes=count)

    def _about_files(self, found: Iterable[str]) -> list[Candidate]:
        paths = list(dict.fromkeys(live for path in found for live in (path, *self._standing.live(path))))
        selected = {note.path: note for note in self._index.select(self._selection.among(paths))}
        notes = [selected[path] for path in paths if path in selected and self._holds(selected[path])]
        for note in notes[_MOST_UNRANKED:]:
            self._omit(note.path, "budget", "There are too many notes about these files.")
        return [offer for note in notes[:_MOST_UNRANKED] for offer in self._with_kin(note, "file", None)]

    def _with_kin(self, note: Summary, role: Role, score: float | None) -> Iterator[Candidate]:
        if offer := self._offer(note, role, score):
            yield offer
            yield from self._kin(note.path, score)

    def _kin(self, path: str, score: float | None) -> Iterator[Candidate]:
        """The notes that correct one, and on request those that it superseded, newest first."""
        waiting = [path]
        while waiting:
            path = waiting.pop(0)
            older = self._standing.predecessors(path) if self._include_superseded else []
            related: list[tuple[Role, Iterable[Summary]]] = [
                ("correction", filter(self._holds, self._summaries(self._standing.corrections(path)))),
                ("superseded", self._summaries(older)),
            ]
            for role, notes in related:
                for offer in filter(None, (self._offer(note, role, score) for note in notes)):
                    waiting.append(offer.note.path)
                    yield offer

    def _offer(self, note: Summary, role: Role, score: float | None = None) -> Candidate | None:
        view, path = self._source.view, note.path
        if path in self._offered:
            return None
        try:
            loaded = view.load(path)
        except (GitmemError, OSError) as error:
            self._omit(path, "unreadable", str(error))
            return None
        self._offered.add(path)
        self.omitted.pop(path, None)
        successor = self._standing.successor(path)
        recalled = Recalled(
            path=path,
            uri=self._uri(path),
            scope=self._source.scope,
            title=note.title,
            checksum=view.checksum(loaded),
            authority="mandatory" if role == "mandatory" else note.authority,
            layer=note.layer,
            role=role,
            score=score,
            content=loaded.doc.body,
            supersedes=self._standing.predecessors(path),
            is_superseded=successor is not None,
            superseded_by=successor,
            corrected_by=self._standing.corrections(path),
            valid_until=note.valid_until,
            conflicted=self._source.is_conflicted(path),
            modified=self._source.modified(note),
            stale=self._source.code.stale([path]).get(path, []),
        )
        return Candidate(recalled, partial(self._sections, path, loaded.doc))

    def _sections(self, path: str, doc: Document) -> Sections:
        weights = self._ranking.lines(path) if self._ranking else {}
        if self._ranking and not weights and path in self._hits:  # It was found by its meaning, or its title.
            passage = self._ranking.passages([self._hits[path]]).get(path)
            weights = {passage.line: {0: 1.0}} if passage and passage.line else {}
        headings = self._index.outlines([path]).get(path, [])
        return Sections(split_lines(doc.body), doc.body_line + 1, headings, weights)

    def _holds(self, note: Summary) -> bool:
        if objection := self._objection(note):
            self._omit(note.path, *objection)
        return not objection

    def _objection(self, note: Summary) -> tuple[Reason, str] | None:
        if successor := self._standing.successor(note.path):
            return "superseded", f"It is superseded by {successor}."
        return why_not_in_force(note.status, note.valid_until, self._source.view.config)

    def _omit(self, path: str, reason: Reason, detail: str) -> None:
        if path not in self._offered:
            where = {"path": path, "uri": self._uri(path), "scope": self._source.scope}
            self.omitted.setdefault(path, Omitted(**where, reason=reason, detail=detail, sections=[]))

    def _summaries(self, paths: list[str]) -> list[Summary]:
        return self._index.select(self._source.searchable(Selection(only=paths))) if paths else []

    def _uri(self, path: str) -> str:
        return uri(self._source.address(path))


def why_not_in_force(status: str, valid_until: str | None, config: Config) -> tuple[Reason, str] | None:
    statuses = config.recall_statuses
    if statuses is None and not is_in_force(status):
        return "status", f"Its status is {status}."
    if statuses is not None and fold(status) not in map(fold, statuses):
        return "status", f"Its status is {status}; recall takes {', '.join(statuses) or 'none'}."
    if is_expired(valid_until):
        return "expired", f"It was valid until {valid_until}."
    return None
