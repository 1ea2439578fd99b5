"""Shows a merged file at a terminal; anywhere else its bytes are printed as they are."""

from collections.abc import Iterator

from gitmem.cli.merge_file import MergedFile
from gitmem.cli.text import Line
from gitmem.markdown.lines import split_lines


def merge_file(result: MergedFile) -> Iterator[Line]:
    return (line.rstrip("\r\n") for line in split_lines(result.content or ""))
