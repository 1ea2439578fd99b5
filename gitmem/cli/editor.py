"""`gitmem edit NOTE` at a terminal. The editor gets a copy, so agents and syncs can go on writing the note.

The copy is removed only once its text is committed. Beside it lies the version that it started from, by which
`--file` can take it up again and still merge.
"""

import shutil
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path
from posixpath import basename
from typing import Any

from gitmem.cli import output
from gitmem.client.terminal import is_terminal
from gitmem.dispatch.operation import VaultChoice
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import WriteOptions, read_text
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.merge import merge
from gitmem.ops.edit_whole import edit as commit_copy
from gitmem.ops.read import read
from gitmem.store.editor_and_pager import run_editor
from gitmem.store.repository import faults_as_errors
from gitmem.values import URI_SCHEME, with_suffix
from gitmem.vaults.registry import open_vault
from gitmem.workspace.workspace import Workspace

_ACCEPTED = {"note", "file", "create", *WriteOptions.__annotations__}
_TOO_QUICK = 0.5  # seconds; an editor that returns sooner has only handed the file to a window
_UNCHANGED_KEPT = 24 * 3600  # seconds


def can_open(arguments: dict[str, Any]) -> bool:
    """Whether a person is there, and gave no flag that is meant for an operation."""
    return {"note"} <= arguments.keys() <= _ACCEPTED and is_terminal(sys.stdin)


def run(place: VaultChoice, arguments: dict[str, Any], *, as_json: bool) -> int:
    creates = bool(arguments.get("create")) and not arguments.get("dry_run")
    with faults_as_errors(), closing(open_vault(place.vault, scope=place.scope, create=creates)) as workspace:
        result = _edit(workspace, arguments)
    output.print_result("commit", result, as_json=as_json, folder=workspace.root)
    return result.exit_code


class _Copy:
    """A note's text in a folder of its own under `.git`, with the note's name so that editors know it for Markdown."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self.base = file.with_name(".base")

    @classmethod
    def make(cls, folder: Path, name: str, data: bytes | None) -> "_Copy":
        folder.mkdir(parents=True, exist_ok=True)
        copy = cls(Path(tempfile.mkdtemp(prefix="", dir=folder), name))
        copy.file.write_bytes(data or b"")
        if data is not None:
            copy.base.write_bytes(data)
        return copy

    @property
    def has_work(self) -> bool:
        """Whether the copy holds changes. Emptying the file is a way to give up, as with a commit message."""
        text = self.file.read_bytes() if self.file.exists() else b""
        return bool(text.strip()) and not (self.base.exists() and text == self.base.read_bytes())

    def remove(self) -> None:
        shutil.rmtree(self.file.parent, ignore_errors=True)


def _edit(workspace: Workspace, arguments: dict[str, Any]) -> Written:
    options = {name: value for name, value in arguments.items() if name in WriteOptions.__annotations__}
    note, copy = _prepared(workspace, arguments)
    resume = f"Your text is kept in {copy.file}. To go on with it: " + command("edit", note, "--file", str(copy.file))

    def commit(saved: Path, **changed: Any) -> Written:
        base = copy.base if copy.base.exists() else None
        return commit_copy(workspace, note, saved=saved, base=base, **options | changed)

    try:
        if not copy.has_work:
            commit(copy.file, dry_run=True)  # Refuse an immutable note, or a bad path, before any work goes into it.
        started = time.monotonic()
        if status := run_editor(workspace.root, copy.file):
            raise GitmemError("usage", f"The editor exited with status {status}.", "Check: git var GIT_EDITOR")
        if not copy.has_work:
            return _given_up(copy, time.monotonic() - started)
        result = commit(copy.file)
    except GitmemError as error:
        if not copy.has_work:
            copy.remove()
            raise
        if error.code == "conflict" and "path" in error.details:
            _mark_conflicts(copy, read(workspace, note, raw=True).raw or b"")
            error.hint = "Both versions are in your copy, between markers."
        error.hint += "\n" + resume
        raise
    if result.dry_run:
        result.warnings.append(resume)
    else:
        copy.remove()
    return result


def _prepared(workspace: Workspace, arguments: dict[str, Any]) -> tuple[str, _Copy]:
    """The note's address, and the copy to open: a new one, or the kept one that `--file` names."""
    folder, given = workspace.repo.state_dir / "edits", arguments.get("file")
    kept = _Copy(Path(given).resolve()) if given else None
    kept = kept if kept and kept.file.is_file() and kept.file.parent.parent == folder.resolve() else None
    try:
        found = read(workspace, arguments["note"])  # For `NOTE#Heading` too, the editor gets the whole note.
        note = found.uri.removeprefix(URI_SCHEME) + found.path[-3:]
        data = read(workspace, note, raw=True).raw
    except GitmemError as error:
        if error.code != "not_found" or not (arguments.get("create") or kept):
            raise
        note, data = with_suffix(arguments["note"]), None
    name = basename(note.replace("\\", "/"))
    if kept:
        if data is None:  # The note has been deleted, so this text makes it anew.
            kept.base.unlink(missing_ok=True)
        elif not kept.base.exists():  # Someone else has made the note since.
            kept.base.write_bytes(b"")
        return note, kept
    text = read_text(Path(given)).encode() if given else None
    _tidy(folder, name, note)
    copy = _Copy.make(folder, name, data)
    if text is not None:
        copy.file.write_bytes(text)
    return note, copy


def _tidy(folder: Path, name: str, note: str) -> None:
    """Point to an earlier copy of this name that holds work, as after a closed terminal. Drop old ones that do not."""
    for copy in (_Copy(file) for file in folder.glob("*/[!.]*.[mM][dD]")):
        with suppress(OSError):
            if copy.has_work and copy.file.name == name:
                resume = command("edit", note, "--file", str(copy.file))
                output.print_warnings([f"An earlier edit of {name} was never committed. To go on with it: {resume}"])
            elif not copy.has_work and time.time() - copy.file.stat().st_mtime > _UNCHANGED_KEPT:
                copy.remove()


def _given_up(copy: _Copy, seconds: float) -> Written:
    if seconds > _TOO_QUICK or not copy.file.exists() or (copy.base.exists() and not copy.file.stat().st_size):
        copy.remove()
        return Written()
    advice = "If it opened a window, make it wait, as in: git config --global core.editor 'code --wait'"
    return Written(warnings=[f"The editor returned at once. {advice}"])


def _mark_conflicts(copy: _Copy, current: bytes) -> None:
    """Bring the copy up to today's note, as `git merge` would."""
    copy.file.write_bytes(
        merge(copy.base.read_bytes(), copy.file.read_bytes(), current).with_markers("yours", "the note")
    )
    copy.base.write_bytes(current)
