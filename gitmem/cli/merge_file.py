"""`merge-file`: gitmem's merge for any three files, called as `git merge-file` is."""

import os
import stat
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import NOT_IN_JSON, Result
from gitmem.errors import GitmemError
from gitmem.merge import merge
from gitmem.merge.result import Keep
from gitmem.store.disk import write_atomic

_LONGEST_MARKER = 1000


@dataclass(frozen=True, kw_only=True)
class MergedFile(Result):
    """The result of `merge-file`."""

    path: str | None
    """The file that was written; None when the result is printed."""
    clean: bool
    conflicts: int
    content: str | None
    raw: bytes | None = field(metadata=NOT_IN_JSON)

    @property
    def exit_code(self) -> int:
        return 0 if self.clean else 1


@standalone
def merge_file(
    place: VaultChoice,
    ours: Annotated[Path, Argument("Our version, which the result replaces.")],
    base: Annotated[Path, Argument("The version that both started from.")],
    theirs: Annotated[Path, Argument("Their version.")],
    *,
    stdout: Annotated[bool, Option("Print the result, and leave OURS alone.", short="-p")] = False,
    labels: Annotated[
        list[str] | None, Option("The markers' names for OURS, BASE and THEIRS, in turn.", "--label", "-L", "NAME")
    ] = None,
    marker_size: Annotated[int, Option("The length of a conflict marker.", metavar="N")] = 7,
    keep_ours: Annotated[bool, Option("At a conflict, keep our side.", "--ours")] = False,
    keep_theirs: Annotated[bool, Option("At a conflict, keep their side.", "--theirs")] = False,
    union: Annotated[bool, Option("At a conflict, keep both sides.")] = False,
    quiet: Annotated[bool, Option("Do not warn of conflicts.", short="-q")] = False,
) -> MergedFile:
    """Merge two versions of a Markdown file. Exits 0 if that is clean, and 1 if it leaves conflict markers.

    Example:
        gitmem merge-file -p ours.md base.md theirs.md
    """
    asked: dict[Keep, bool] = {"ours": keep_ours, "theirs": keep_theirs, "both": union}
    keep = [side for side, given in asked.items() if given]
    if len(keep) > 1 or len(labels or ()) > 3 or not 0 < marker_size <= _LONGEST_MARKER:
        limits = f"one of --ours, --theirs and --union, three labels, and a marker size from 1 to {_LONGEST_MARKER}"
        raise GitmemError("usage", f"`merge-file` takes at most {limits}.", "gitmem merge-file --help")
    merged = merge(*map(_read, (base, ours, theirs)))
    if merged.binary and keep in ([], ["both"]):
        message = "Both sides changed a file that is not text, or is too large to merge."
        raise GitmemError("conflict", message, "Choose a side with --ours or --theirs.")
    names = [*(labels or ()), *map(str, (ours, base, theirs)[len(labels or ()) :])]
    data = merged.render(keep[0]) if keep else merged.with_markers(names[0], names[2], marker_size)
    conflicts = 0 if keep else len(merged.conflicts)
    if not stdout:
        _replace(ours, data)
    return MergedFile(
        path=None if stdout else str(ours),
        clean=not conflicts,
        conflicts=conflicts,
        content=data.removeprefix(merged.form.bom).decode(merged.form.encoding, "replace") if stdout else None,
        raw=data if stdout else None,
        warnings=[f"Conflicts are marked in {ours}: {conflicts}."] if conflicts and not (quiet or stdout) else [],
    )


def _read(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise GitmemError("usage", f"{file} cannot be read: {error.strerror}.", "Check the path.") from None


def _replace(file: Path, data: bytes) -> None:
    real = Path(os.path.realpath(file))
    if not real.is_file():
        raise GitmemError("usage", f"{file} is not a plain file, so it cannot take the result.", "Print it with -p.")
    mode = stat.S_IMODE(real.stat().st_mode)
    write_atomic(real, data, mode)
    real.chmod(mode)
