"""The mandatory notes, read straight from the files: for a caller that cannot wait for a vault's first index.

History is not read either, so a note counts as superseded only if its own text says so.
"""

from collections.abc import Iterator
from contextlib import suppress

from gitmem.errors import GitmemError
from gitmem.markdown.labels import Labels
from gitmem.markdown.status import stated_successor
from gitmem.markdown.supersession import Copies
from gitmem.policy import globs
from gitmem.query.recall import ROOT_NOTE, why_not_in_force
from gitmem.search.bundle import Recalled
from gitmem.values import is_note, uri
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_MOST_REVISIONS = 100  # of the root note; a merge can close them into a cycle
_FIRST_BYTES = 2**16


def mandatory_notes(workspace: Workspace) -> list[Recalled]:
    """The mandatory notes of a vault and its companions, read without the caches."""
    own = list(_in_vault(View.now(workspace), ""))
    return own + [note for other in workspace.companions for note in _in_vault(View.now(other), f"{other.scope}/")]


def _in_vault(view: View, prefix: str) -> Iterator[Recalled]:
    root = ROOT_NOTE
    for _ in range(_MOST_REVISIONS):
        root = _successor(view, root) or root
    for path in sorted(filter(is_note, view.files.scan()), key=lambda path: (path != root, path)):
        with suppress(GitmemError, OSError):
            is_candidate = path == root or _may_be_mandatory(f"{view.repo.root}/{path}")
            if is_candidate and (rule := _as_rule(view, path, prefix, is_root=path == root)):
                yield rule


def _may_be_mandatory(file: str) -> bool:
    """A quick look at a file that the scan has just checked. Reading each as a note would take three times as long."""
    try:
        with open(file, "rb") as stream:
            start = stream.read(_FIRST_BYTES)
    except OSError:  # It may be in the vault without being checked out.
        return True
    # UTF-16 has a zero byte beside each of these letters.
    return len(start) == _FIRST_BYTES or b"mandatory" in start.lower().replace(b"\0", b"")


def _as_rule(view: View, path: str, prefix: str, *, is_root: bool) -> Recalled | None:
    note = view.load(path)
    labels = Labels.of(note.doc, path)
    if not is_root and (labels.authority != "mandatory" or globs.matches_any(view.config.exclude, path)):
        return None
    is_superseded = _successor(view, path) or stated_successor(note.doc)
    if is_superseded or view.files.is_ignored(path) or why_not_in_force(labels.status, labels.valid_until, view.config):
        return None
    return Recalled(
        path=path,
        uri=uri(prefix + path),
        scope=view.workspace.scope,
        title=labels.title,
        checksum=view.checksum(note),
        authority="mandatory",
        layer=labels.layer,
        role="mandatory",
        score=None,
        content=note.doc.body,
        supersedes=[],
        is_superseded=False,
        superseded_by=None,
        corrected_by=[],
        valid_until=labels.valid_until,
    )


def _successor(view: View, path: str) -> str | None:
    return next(filter(view.files.exists, Copies.of(view.files.read(path)).superseded_by), None)
