"""Shows what `setup` did to a host's config."""

from collections.abc import Iterator

from gitmem.cli.setup import SetUp
from gitmem.cli.text import Line, diff_lines, dim


def setup(result: SetUp) -> Iterator[Line]:
    if result.guide:
        yield result.guide.removesuffix("\n")
    elif all(file.action == "unchanged" for file in result.files):
        yield f"Nothing to change in {' or '.join(file.path for file in result.files)}."
    elif result.dry_run:
        yield from diff_lines(result.diff or "")
        yield dim("Dry run: no file was changed.")
    else:
        yield from (f"{file.action.capitalize()} {file.path}" for file in result.files)
        yield from filter(None, [result.afterwards])
