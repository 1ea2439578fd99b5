"""Shows an edit."""

from collections.abc import Iterator

from gitmem.cli.show import written
from gitmem.cli.text import Line
from gitmem.ops.edit import Edited


def edit(result: Edited) -> Iterator[Line]:
    yield from written(result)
    if result.removed_sections:
        yield f"Removed subsections: {', '.join(result.removed_sections)}"
