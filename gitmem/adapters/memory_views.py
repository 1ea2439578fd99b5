"""The memory tool's `view`, laid out as the SDK's own backend does it. Line numbers include the frontmatter."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated

from gitmem.adapters.memory_paths import Memories
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.markdown.lines import LINE_END
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

Folder = Annotated[str, Argument("The vault's folder that is /memories.")]
MemoryPath = Annotated[str, Argument("A path under /memories.")]

_MOST_LINES = 999_999
_DEPTH = 2
_MOST_CHARACTERS = 15_500  # The model is told that a view is cut at 16,000, with its heading and warnings.


@dataclass(frozen=True, kw_only=True)
class Shown(Result):
    text: str


@operation
def view(
    workspace: Workspace,
    folder: Folder,
    path: MemoryPath,
    view_range: Annotated[list[int] | None, Argument("The first line and the last; -1 is the end.")] = None,
) -> Shown:
    memories = Memories(View.now(workspace), folder)
    found = memories.require(path)
    if memories.is_folder(found):
        header = f"Here're the files and directories up to {_DEPTH} levels deep in {path}, excluding hidden items:"
        rows = [header, f"{_size(memories, found)}\t{path}", *_entries(memories, found, _DEPTH)]
        left = len(rows) - (count := _rows_that_fit(rows))
        ending = [f"[{left:,} more entries. View a subfolder to see its own.]"] if left else []
        return Shown(text="\n".join([*rows[:count], *ending]))
    lines = LINE_END.split(memories.view.load(found).doc.text)
    if len(lines) > _MOST_LINES:
        raise GitmemError("too_large", f"File {path} exceeds maximum line limit of {_MOST_LINES:,} lines.")
    first, last = view_range if view_range and len(view_range) == 2 else (1, -1)
    text = _page(lines, max(first, 1), len(lines) if last == -1 else last, is_one_line=first == last)
    current = memories.view.claims.current(found)
    successor = memories.shown(current) if not folder or current.startswith(f"{folder}/") else "a note elsewhere"
    return Shown(
        text=f"Here's the content of {path} with line numbers:\n{text}",
        warnings=[f"This file is out of date: {successor} supersedes it."] if current != found else [],
    )


def numbered(lines: list[str], first: int, last: int) -> str:
    first = max(first, 1)
    return "\n".join(f"{number:>6}\t{line}" for number, line in enumerate(lines[first - 1 : last], first))


def _page(lines: list[str], first: int, last: int, *, is_one_line: bool) -> str:
    """The numbered lines, as far as they fit. A long line is whole only when it is asked for alone."""
    rows = numbered(lines, first, last).split("\n")
    count = _rows_that_fit(rows)
    if count == len(rows) or is_one_line:
        return "\n".join(rows)
    if count == 0:
        return (
            f"{rows[0][:_MOST_CHARACTERS]}\n[Line {first} is cut. To see it whole, give view_range [{first}, {first}].]"
        )
    rest = [first + count, first + len(rows) - 1]
    return "\n".join([*rows[:count], f"[The view is cut here. For the rest, give view_range {rest}.]"])


def _rows_that_fit(rows: list[str]) -> int:
    return bisect_right(list(accumulate(len(row) + 1 for row in rows)), _MOST_CHARACTERS)


def _entries(memories: Memories, folder: str, depth: int) -> Iterator[str]:
    for path in memories.children(folder) if depth else ():
        is_folder = memories.is_folder(path)
        yield f"{_size(memories, path)}\t{memories.shown(path)}{'/' * is_folder}"
        if is_folder:
            yield from _entries(memories, path, depth - 1)


def _size(memories: Memories, path: str) -> str:
    try:
        size = (memories.view.repo.root / path).lstat().st_size
    except FileNotFoundError:
        size = 0
    power = min(max(size.bit_length() - 1, 0) // 10, 3)
    return f"{size / 1024**power:.{int(size % 1024**power > 0)}f}{'BKMG'[power]}"
