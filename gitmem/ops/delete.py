"""`delete` and `restore`: a note leaves the vault, never its history, and any version of it can come back."""

from dataclasses import dataclass, field
from typing import Annotated, Unpack

from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import WriteOptions, writes
from gitmem.draft.draft import Draft
from gitmem.draft.supersede import require_editable
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.ops.options import Expect
from gitmem.refactor.move import check_expected, conflict_records, files_under, remove, subject_of
from gitmem.refactor.relink import resolver_of
from gitmem.refactor.restore import bring_back, find_version
from gitmem.values import is_note
from gitmem.wording import first_few


@dataclass(frozen=True, kw_only=True)
class Deleted(Written):
    deleted: list[str] = field(default_factory=list)
    backlinks: list[str] = field(default_factory=list)
    """The notes that remain and linked to what was deleted."""
    reinstated: list[str] = field(default_factory=list)
    """The notes that are live again, since what superseded them is gone."""


@dataclass(frozen=True, kw_only=True)
class Restored(Written):
    restored_from: str | None
    """The commit that held this version."""


@writes
def delete(
    draft: Draft,
    note: Annotated[str, Argument("A note, an attachment or, with --recursive, a folder.")],
    *,
    recursive: Annotated[bool, Option("Delete a folder and all that is in it.", short="-r")] = False,
    expect: Expect = None,
    **options: Unpack[WriteOptions],
) -> Deleted:
    """Delete a note, with a warning if others link to it. History keeps it.

    Example:
        gitmem delete plans/q2 -m "Merged into the Q3 plan"
        gitmem delete drafts --recursive
    """
    path, is_folder = subject_of(draft, note)
    check_expected(draft, path, expect, is_folder=is_folder)
    files = _of_folder(draft, path, recursive) if is_folder else [path]
    if backlinks := _backlinks(draft, files):
        draft.warnings.append(f"Links to {path} remain in: {first_few(backlinks)}.")
    if conflicted := [file for file in files if conflict_records(draft, file)]:
        draft.warnings.append(f"Conflicts stay open in {first_few(conflicted)}. To see them: " + command("conflicts"))
    draft.subject = f"Delete {path}{'/' * is_folder}"
    if reinstated := remove(draft, files):
        draft.warnings.append(f"No longer superseded, and so live again: {first_few(reinstated)}.")
    return Deleted(path=path, deleted=files, backlinks=backlinks, reinstated=reinstated)


@writes
def restore(
    draft: Draft,
    note: Annotated[str, Argument("A deleted note; or with --at, any note.")],
    *,
    at: Annotated[
        str | None, Option("Bring back the version of this revision or time.", metavar="REVISION|DATE")
    ] = None,
    expect: Expect = None,
    **options: Unpack[WriteOptions],
) -> Restored:
    """Bring back a deleted note, or an earlier version of a note.

    Its links follow the notes that have moved since. `list --deleted` shows what can be brought back.

    Example:
        gitmem restore plans/q2
        gitmem restore plans/q3 --at yesterday
    """
    version = find_version(draft, note, at)
    if draft.files.exists(version.target):
        check_expected(draft, version.target, expect, is_folder=False)
        if is_note(version.target):
            require_editable(draft, version.target)
    elif expect is not None and expect.lower() != "absent":
        message = f"{version.target} has been deleted since it was read."
        hint = command("restore", version.target)
        raise GitmemError("stale", message, hint, path=version.target, checksum=None, diff="")
    draft.subject = f"Restore {version.target}" + (f" as of {(version.tree.commit or '')[:12]}" if at else "")
    bring_back(draft, version)
    return Restored(path=version.target, restored_from=version.tree.commit)


def _of_folder(draft: Draft, folder: str, recursive: bool) -> list[str]:
    files, foreign = files_under(draft, folder)
    if not recursive:
        hint = "To delete all of it: " + command("delete", folder + "/", "--recursive")
        raise GitmemError("usage", f"{folder} is a folder, with {len(files):,} of the vault's files in it.", hint)
    if foreign:
        draft.warnings.append(f"Files that the vault does not keep stay: {first_few(foreign)}.")
    return files


def _backlinks(draft: Draft, files: list[str]) -> list[str]:
    doomed, resolver = set(files), resolver_of(draft)
    sources = draft.names.mentioning(name.text for path in files for name in draft.names.of(path))
    return [
        source
        for source in sorted(sources - doomed)
        if any(resolver.resolve(link, source) in doomed for link in draft.names.links_in(source))
    ]
