"""Git's merge driver for notes. It writes its result whole or not at all, so git's own merge can take over."""

import os
import re
import sys
from pathlib import Path

from gitmem.merge import Merged, merge
from gitmem.store.disk import write_atomic
from gitmem.store.hook_files import OBJECTION

_GAVE_UP = 3
_APPENDS_SEARCHED = 1000


def main(arguments: list[str]) -> int:
    """Takes git's `%O %A %B %L %P`: the base, ours (and the result), theirs, the length of a marker, and the path."""
    try:
        base, ours, theirs = map(Path, arguments[:3])
        size = int(arguments[3]) if arguments[3:] else 7
        texts = [file.read_bytes() for file in (base, ours, theirs)]
        if not (merged := merge(*texts)).clean and _rivals_were_appended(merged, "".join(arguments[4:5])):
            merged = merge(*texts, appended=True)
        write_atomic(ours, result := merged.with_markers(marker_size=size))
    except Exception as failure:
        print(f"gitmem's merge driver failed: {type(failure).__name__}: {failure}", file=sys.stderr)
        return _GAVE_UP
    if merged.binary:
        print("warning: this note is not text, or is too large to merge; the file holds our side.", file=sys.stderr)
    # Where a file was moved onto another, git merges twice with longer markers first, and heeds only the last answer.
    is_nested = re.search(rb"(?m)^<{%d,} " % (size + 1), result)
    return 0 if merged.clean and not is_nested else OBJECTION


def _rivals_were_appended(merged: Merged, path: str) -> bool:
    """Whether the conflicting texts were both added by `append`.

    Git does not tell a driver which commits it merges, so the latest commits of every branch are searched.
    """
    from gitmem.errors import GitmemError
    from gitmem.store.place import vault_around
    from gitmem.store.repository import Repository
    from gitmem.treemerge.appends import rivals_were_appended

    pulled = [name.removeprefix("GITHEAD_") for name in os.environ if name.startswith("GITHEAD_")]
    try:
        root = vault_around(Path.cwd(), (Path.cwd() / path).parent) or Path.cwd()
        return rivals_were_appended(Repository(root), merged, [f"-{_APPENDS_SEARCHED}", "--all", *pulled])
    except GitmemError:
        return False
