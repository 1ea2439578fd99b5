"""The printer for notes that the code has outdated."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from gitmem.cli.text import Line, diff_lines, dim, styled
from gitmem.hints import command
from gitmem.wording import counted

if TYPE_CHECKING:
    from gitmem.ops.stale import Stale


def stale(result: Stale) -> Iterator[Line]:
    for each in result.results:
        moved = each.now and each.now.partition("#")[0] not in each.source
        now = dim(f" (now {each.now})" if moved else "")
        yield styled(each.path, "blue"), "  ", each.source, "  ", styled(each.state, "yellow"), now
        yield from diff_lines(each.diff) if each.diff else [dim("The code as it was pinned is not in this clone.")]
        yield ""
    if paths := list(dict.fromkeys(each.path for each in result.results)):
        verify = command("verify", paths[0] if len(paths) == 1 else "NOTE")
        yield f"{counted(len(paths), 'note')} to look at. Correct what the code has outdated, then: {verify}"
    else:
        yield "No note is stale."
