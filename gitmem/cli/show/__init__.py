"""How results look to a person. An operation's printer has the operation's module and function names.

A printer yields lines and prints nothing itself. A write that has none is shown by `written`.
"""

from collections.abc import Iterable, Iterator
from importlib import import_module
from importlib.util import find_spec

from gitmem.cli.text import Line, diff_lines, dim, short
from gitmem.commit.session import log_command
from gitmem.dispatch.results import Result, Written
from gitmem.ops import catalog


def lines_for(name: str, result: Result) -> Iterable[Line]:
    function = catalog.function_name(name)
    module = f"{__name__}.{catalog.MODULES.get(name, function)}"
    if printer := find_spec(module) and getattr(import_module(module), function, None):
        lines: Iterable[Line] = printer(result)
        return lines
    return written(result) if isinstance(result, Written) else []


def written(result: Written) -> Iterator[Line]:
    if result.dry_run and not result.replayed:
        yield from diff_lines(result.diff or "")
        yield dim(f"Dry run: {result.subject}." if result.diff else "Dry run: no file would change.")
    elif result.commit is None:
        yield "Nothing changed."
    else:
        remarks = [
            *([f"proposed in {result.proposal}"] if result.proposal else []),
            *(["replayed: this call was made before"] if result.replayed else []),
            *([f"checksum {result.checksum[:10]}"] if result.checksum else []),
        ]
        yield short(result.commit), f" {result.subject}", dim(f" ({'; '.join(remarks)})" if remarks else "")
    if result.next:
        yield dim(f"Next: {log_command(result.next['session'], result.next['exchange'])}")
