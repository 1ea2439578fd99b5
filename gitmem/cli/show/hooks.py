"""Shows which hooks are in place."""

from collections.abc import Iterator

from gitmem.cli.text import Line
from gitmem.ops.hooks import Hooks


def hooks_install(result: Hooks) -> Iterator[Line]:
    if result.hooks:
        yield f"Installed {' and '.join(result.hooks)} in {result.folder}."
    yield from (f"The {name} hook that was there still runs, first." for name in result.earlier)
    if result.driver:
        yield "Git merges notes with gitmem's driver."


def hooks_uninstall(result: Hooks) -> Iterator[Line]:
    yield f"Removed gitmem's {'merge driver' if result.hooks else 'hooks and merge driver'} from {result.root}."
