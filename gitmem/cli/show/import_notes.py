"""Shows an import."""

from collections.abc import Iterator

from gitmem.cli.show import written
from gitmem.cli.text import Line, counted, dim
from gitmem.ops.import_notes import Imported


def import_notes(result: Imported) -> Iterator[Line]:
    yield from written(result)
    if result.unchanged:
        yield f"Already there: {counted(len(result.unchanged), 'file')}"
    yield from (f"Renamed {old} to {new}" for old, new in result.renamed.items())
    yield from (dim(f"Skipped {skipped.path}: {skipped.reason}") for skipped in result.skipped)
