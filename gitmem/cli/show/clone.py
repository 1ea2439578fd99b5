"""Shows a new clone."""

from collections.abc import Iterator

from gitmem.cli.text import Line, counted
from gitmem.ops.clone import Cloned


def clone(result: Cloned) -> Iterator[Line]:
    yield f"Cloned {counted(result.notes, 'note')} from {result.url} into {result.root}."
