"""Shows each run of lines below who wrote it, when and why."""

from collections.abc import Iterator

from gitmem.cli.show.log import who
from gitmem.cli.text import Line, dim, local_time, short, styled
from gitmem.markdown.lines import split_lines
from gitmem.ops.blame import Blame


def blame(result: Blame) -> Iterator[Line]:
    width = len(str(result.runs[-1].end)) if result.runs else 0
    for run in result.runs:
        if run.commit is None:
            yield styled("Not committed yet", "yellow")
        else:
            reason = (run.message or "").partition("\n")[0]
            yield short(run.commit), "  ", dim(local_time(run.time or "")), "  ", who(run), "  ", reason
        for number, line in enumerate(split_lines(run.text), run.start):
            yield dim(f"  {number:>{width}} | "), line.rstrip("\r\n")
