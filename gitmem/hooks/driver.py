"""Git's merge driver for notes. It replaces our side whole or not at all, so git's own merge can always take over."""

import sys
from pathlib import Path

from gitmem.merge import merge
from gitmem.store.disk import write_atomic
from gitmem.store.hook_files import OBJECTION

_GAVE_UP = 3


def main(arguments: list[str]) -> int:
    """Takes git's `%O %A %B %L`: the base, ours (and the result), theirs, and the length of a marker."""
    try:
        base, ours, theirs = map(Path, arguments[:3])
        size = int(arguments[3]) if arguments[3:] else 7
        merged = merge(base.read_bytes(), ours.read_bytes(), theirs.read_bytes())
        write_atomic(ours, merged.with_markers(marker_size=size))
    except Exception as failure:
        print(f"gitmem's merge driver failed: {type(failure).__name__}: {failure}", file=sys.stderr)
        return _GAVE_UP
    if merged.binary:
        print("warning: this note is not text, or is too large to merge; the file holds our side.", file=sys.stderr)
    return 0 if merged.clean else OBJECTION
