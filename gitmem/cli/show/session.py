"""Shows a conversation's record."""

from collections.abc import Iterator

from gitmem.cli.show import written
from gitmem.cli.text import Line
from gitmem.ops.session import Recorded


def session_open(result: Recorded) -> Iterator[Line]:
    yield from written(result)
    if result.commit:
        yield f"To use it for every write: export GITMEM_SESSION={result.session}"
