"""A vault's sources against its project's code: which are stale, and which notes cover a file.

A warm answer comes from the cache of verdicts, so the modules that parse and compare are imported only on a miss.
"""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import islice, product
from pathlib import Path
from posixpath import basename
from typing import TYPE_CHECKING

from gitmem.discovery.roots import PROJECT_FOLDER
from gitmem.index.selection import Selection
from gitmem.index.verdicts import Verdict, stamp_of
from gitmem.markdown.code_refs import Citation, Pin
from gitmem.policy import globs
from gitmem.store.code import CodeRepository, work_tree_like
from gitmem.store.gitdir import code_roots, real_path
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.code.compare import Comparison
    from gitmem.code.tree import CodeTree

Cited = Mapping[str, Sequence[Citation]]
"""Citations by the path of the note that has them."""

_STALE = ("changed", "missing")
_MOST_GLOBS = 64


def code_root(workspace: Workspace) -> Path | None:
    """The work tree of the code that the caller is working on; None unless the vault is a project's."""
    if workspace.scope != "project":
        return None
    if workspace.repo.in_repo:
        return workspace.repo.work_tree
    if workspace.root.name == PROJECT_FOLDER:
        return work_tree_like(workspace.root.parent, workspace.start)
    homes = (root for root in code_roots(workspace.start) if real_path(root / PROJECT_FOLDER) == workspace.root)
    return next((work_tree_like(home, workspace.start) for home in homes), None)


class CitedCode:
    """The code that a vault's notes cite, for one operation.

    In a vault that is no project's, nothing is stale and no note covers a file.
    """

    def __init__(self, view: View, commit: str | None = None, *, recheck_missing: bool = False) -> None:
        """The notes of `view`, against the code on disk or else in `commit`.

        No stamp shows that a missing file has come back under a new name, untracked; `recheck_missing` looks again.
        """
        self._recheck_missing = recheck_missing
        self.view = view
        root = code_root(view.workspace)
        self.repo = CodeRepository(root, commit) if root else None
        self._prefix = os.path.join(root or "", "")
        self._stale: dict[str, list[str]] = {}
        self._stamp = lru_cache(None)(stamp_of)

    @cached_property
    def tree(self) -> "CodeTree":
        from gitmem.code.tree import CodeTree

        assert self.repo
        return CodeTree(self.repo)

    def stale(self, paths: Iterable[str] | None = None) -> dict[str, list[str]]:
        """The stale sources of each of these notes, or of all, that has any. Many at once cost little more than one."""
        if not self.repo:
            return {}
        paths = self.view.index.paths() if paths is None else list(paths)
        if due := [path for path in paths if path not in self._stale]:
            found = self.stale_among(self.view.index.citations.of_notes(due))
            self._stale |= {path: found.get(path, []) for path in due}
        return {path: self._stale[path] for path in paths if self._stale[path]}

    def of_live_notes(self) -> Cited:
        """A superseded or episodic note tells of the past, and cannot be verified."""
        view = self.view
        cited = view.index.citations.of_notes() if self.repo else {}
        episodic = view.index.checksums(Selection(labels=[("layer", ["episodic"])])) if cited else {}
        return {path: own for path, own in cited.items() if path not in episodic and not view.claims.successor(path)}

    def stale_among(self, cited: Cited) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for (note, citation), verdict in self._verdicts(cited).items():
            if verdict.state in _STALE:
                found.setdefault(note, []).append(citation.source)
        return found

    def inner_path(self, file: str) -> str | None:
        """A file's path from the code's root. It may be given from there, from the caller's folder, or in full."""
        if not self.repo or not file.isprintable():
            return None
        from_here = self.repo.inner_path(os.path.join(self.view.workspace.start, file))
        is_here = from_here and os.path.lexists(self._prefix + from_here)
        return from_here if is_here else self.repo.inner_path(file.replace("\\", "/"))

    def covering(self, file: str) -> list[str]:
        """The notes whose sources cover a file: those that cite it, then those whose folder or glob is narrowest."""
        if not (wanted := self.inner_path(file)):
            return []
        table = self.view.index.citations
        paths = table.paths()
        around = {path for path in paths if _covers(path, wanted)}
        absent = {path for path in paths if "*" not in path and self._stamp(self._prefix + path) == "absent"}
        ranked = [
            (each.path != wanted, -len(each.path.partition("*")[0]), note)
            for note, own in table.of_paths(around).items()
            for each in own
        ]
        moved = self._verdicts(table.of_paths(absent - around))
        ranked += [(False, 0, note) for (note, _), verdict in moved.items() if verdict.path == wanted]
        return list(dict.fromkeys(note for *_, note in sorted(ranked)))

    def pins(self, note: str, citation: Citation) -> list[Pin]:
        """Its own pins; or else one for the code as it was when the source was added, if it named a file then."""
        if citation.pins:
            return list(filter(None, map(Pin.parse, citation.pins)))
        from gitmem.code.unpinned import implied_pin

        return list(filter(None, [implied_pin(self.view, self.tree.repo, note, citation.source)]))

    def compare(self, note: str, citation: Citation) -> "tuple[Pin, Comparison] | None":
        """Compares a citation with the code, without the cache. None for a source that is plain text."""
        from gitmem.code.compare import best_of

        return best_of(self.tree, pins) if (pins := self.pins(note, citation)) else None

    def _verdicts(self, cited: Cited) -> dict[tuple[str, Citation], Verdict]:
        if not self.repo:
            return {}
        pairs = [(note, each) for note, own in cited.items() for each in own if each.pins or self._may_be_file(each)]
        keys = {pair: self._key(*pair) for pair in pairs}
        cache = self.view.workspace.verdicts if keys and not self.repo.commit else None
        known = {key: old for key, old in cache.get(keys.values()).items() if self._is_current(old)} if cache else {}
        due = sorted((pair for pair in pairs if keys[pair] not in known), key=lambda pair: pair[1].path)
        new = {}
        for done, pair in enumerate(due, 1):
            new[keys[pair]] = self._judge(*pair)
            self.view.workspace.progress("Comparing notes with the code", done, len(due))
        if cache:
            cache.put(new)
        return {pair: known.get(key) or new[key] for pair, key in keys.items()}

    def _may_be_file(self, citation: Citation) -> bool:
        """Spares history the questions about globs, and about plain text such as `Planning call`."""
        path = citation.path
        is_like_file = "*" not in path and " " not in path and ("/" in path or "." in basename(path))
        return is_like_file or os.path.isfile(self._prefix + path)

    def _key(self, note: str, citation: Citation) -> str:
        return "\n".join((self._prefix, *(citation.pins or (citation.source, note, self._committed(note)))))

    def _committed(self, note: str) -> str:
        return self.view.committed.blob(note) or ""

    def _is_current(self, verdict: Verdict) -> bool:
        if self._recheck_missing and verdict.state == "missing":
            return False
        return all(self._stamp(file) == stamp for file, stamp in verdict.stamps.items())

    def _judge(self, note: str, citation: Citation) -> Verdict:
        """What history has a say in, a missing file or a source with no pin, lasts until git's state changes."""
        assert self.repo
        pinned = (pin.ref.path for pin in map(Pin.parse, citation.pins) if pin and pin.ref)
        stamps = {self._prefix + path: self._stamp(self._prefix + path) for path in (citation.path, *pinned)}
        history = {file: self._stamp(file) for file in self.repo.state_files}
        if not (compared := self.compare(note, citation)):
            return Verdict("holds", None, history)
        state, _, path = compared[1]
        stamps |= {self._prefix + path: self._stamp(self._prefix + path)} if path else {}
        return Verdict(state, path, stamps if path and citation.pins else stamps | history)


def _covers(cited: str, file: str) -> bool:
    """A glob with no folder, such as `*.sql`, applies in every folder, as in `.gitignore`."""
    if f"{file}/".startswith(f"{cited}/"):
        return True
    return any(sign in cited for sign in "*?[{") and any(globs.matches(glob, file) for glob in _expanded(cited))


def _expanded(glob: str) -> Iterator[str]:
    """Expands the braces in a glob: `*.{ts,tsx}` is two globs, as in the rule files of editors."""
    choices = (part.split(",") if number % 2 else [part] for number, part in enumerate(re.split(r"{([^{}]*)}", glob)))
    return map("".join, islice(product(*choices), _MOST_GLOBS))
