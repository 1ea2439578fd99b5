"""Checks a whole vault in one pass, reading each file once."""

from collections.abc import Container, Iterator
from functools import cached_property

from gitmem.check.anchors import missing_headings, missing_own_headings
from gitmem.check.files import name_problems, text_problems
from gitmem.check.stale import stale_findings
from gitmem.check.sync_copies import copies_in_git_folder, copies_of_files
from gitmem.check.violations import Violations
from gitmem.code.cited import CitedCode
from gitmem.config import SETTINGS, unknown_settings
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.index.names import path_names
from gitmem.markdown.document import Document
from gitmem.markdown.expiry import expiry_problem
from gitmem.markdown.supersession import NO_COPIES, Copies
from gitmem.policy import globs
from gitmem.policy.findings import Finding
from gitmem.search.links import Resolver, broken_links
from gitmem.values import CONFIG_FILE, CONFLICTS_FOLDER, is_note
from gitmem.workspace.view import View

_FOR_CONCEPTS = f"Write that note or correct the link. If it is a concept, set links.concepts = true in {CONFIG_FILE}."


class VaultCheck:
    """Runs every check on a vault except those of supersession, which `--fix` must run with the vault locked."""

    def __init__(self, view: View, code_commit: str | None = None, *, only: Container[str] | None = None) -> None:
        """Sources are compared with the code on disk, or in `code_commit`. Files outside `only` may be skipped."""
        self._view, self._code_commit, self._only = view, code_commit, only
        self._violations = Violations(view)
        self.notes = view.paths()
        self.with_copies: list[str] = []
        """The notes whose frontmatter speaks of supersession."""
        self.problems = list(self._problems())

    def _problems(self) -> Iterator[Finding]:
        view = self._view
        # A name that only git knows still counts: where case is ignored, a twin never reaches the disk.
        uncommitted = view.workspace.disk.uncommitted() if view.on_disk else {}
        removed = {path for path, state in uncommitted.items() if "D" in state}
        paths = sorted({*self.notes, *view.committed.files()} - removed)
        yield from name_problems(path for path in paths if self._is_checked(path))
        yield from copies_of_files(view, filter(self._is_checked, sorted({*paths, *uncommitted})))
        yield from copies_in_git_folder(view.repo)
        for number, path in enumerate(paths, 1):
            view.workspace.progress("Checking", number, len(paths))
            yield from self._file_problems(path)
        for path in dict.fromkeys(path for path, _ in view.conflicts()):
            hint = (
                "See it with `"
                + command("conflicts", path)
                + "`, then: "
                + command("resolve", path, "--keep", "current")
            )
            yield Finding("conflict", path, "A sync recorded a conflict that is still open.", hint)
        for name in unknown_settings(view.files.read(CONFIG_FILE)):
            hint = f"Correct or remove it. The settings are: {', '.join(SETTINGS)}."
            yield Finding("unknown_setting", CONFIG_FILE, f"`{name}` has no effect.", hint, "warning")
        yield from self._violations.hand_edits() if view.on_disk else ()
        yield from self._violations.agents_commits()
        stale = stale_findings(CitedCode(view, self._code_commit))
        yield from (found for found in stale if self._is_checked(found.path))
        yield from (found for found in self._link_problems() if self._is_checked(found.path))

    def _is_checked(self, path: str) -> bool:
        """Whether the file is looked at for more than secrets."""
        return not path.startswith(f"{CONFLICTS_FOLDER}/") and not globs.matches_any(self._view.config.exclude, path)

    def _file_problems(self, path: str) -> Iterator[Finding]:
        try:
            if (data := self._view.files.read(path)) is None:
                return
            if is_note(path) and self._is_checked(path) and Copies.of(data) != NO_COPIES:
                self.with_copies.append(path)
            if self._only is not None and path not in self._only:
                return
            yield from self._violations.secrets(path, data)
            doc = Document.parse(data) if is_note(path) and self._is_checked(path) else None
        except OSError as error:
            yield Finding("unreadable", path, f"{error.strerror}.", "Check the file's permissions.")
        except GitmemError as error:
            yield Finding("unreadable", path, error.message, error.hint)
        else:
            if doc:
                yield from text_problems(path, doc)
                yield from missing_own_headings(path, doc, self._view.config.alias_first)
                yield from self._violations.concept(path, doc)
                if fault := expiry_problem(doc):
                    hint = command("edit", path, "set_metadata", "--meta", "valid_until=YYYY-MM-DD")
                    yield Finding("invalid_date", path, fault, hint, "warning")

    def _link_problems(self) -> Iterator[Finding]:
        table = self._view.index.links
        resolver = Resolver.of(table.names(), self._view.repo.prefix)
        yield from missing_headings(self._view, table.with_anchors(), resolver)
        for link in broken_links(table, resolver, files=self._view.files):
            is_concept = link.kind == "wiki" and not link.embed
            is_allowed = is_concept and self._view.config.concepts
            if self._view.code_file(link) or (is_allowed and not self._former_notes.resolve(link, link.source)):
                continue
            shown = f"[[{link.target}]]" if link.kind == "wiki" else link.target
            hint = _FOR_CONCEPTS if is_concept and not is_allowed else "Add that file, or correct the link."
            yield Finding("broken_link", link.source, f"{shown} leads nowhere.", hint, "warning", line=link.line)

    @cached_property
    def _former_notes(self) -> Resolver:
        """Resolves links among all the paths in history. A link to a note that is gone was not meant as a concept."""
        paths = {revision.path for revision in self._view.history.changes_in(None)}
        return Resolver.of((name for path in paths for name in path_names(path)), self._view.repo.prefix)
