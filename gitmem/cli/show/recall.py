"""Shows a bundle as the Markdown that its tokens were counted on."""

from collections.abc import Iterator

from gitmem.cli.text import Line
from gitmem.ops.recall import Bundle


def recall(result: Bundle) -> Iterator[Line]:
    yield result.markdown.removesuffix("\n") or "Nothing to recall."
