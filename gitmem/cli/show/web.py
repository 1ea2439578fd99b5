"""Shows where the site is."""

from collections.abc import Iterator

from gitmem.cli.serve import Serving
from gitmem.cli.text import Line, dim, styled


def web(result: Serving) -> Iterator[Line]:
    yield styled(result.url, "bold", "blue")
    yield dim(f"Serving {result.root}, read-only. Ctrl-C stops it.")
