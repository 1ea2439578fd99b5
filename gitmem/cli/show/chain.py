"""Shows a supersession chain, oldest first."""

from collections.abc import Iterator

from gitmem.cli.show.log import who
from gitmem.cli.text import Line, Piece, dim, local_time, styled, table
from gitmem.ops.chain import Chain, Member


def chain(result: Chain) -> Iterator[Line]:
    yield from table(map(_row, result.chain))
    if len(result.chain) == 1:
        yield dim("It supersedes no note, and none supersedes it.")


def _row(member: Member) -> tuple[Piece, ...]:
    state = dim(f"-> {', '.join(member.superseded_by)}") if member.is_superseded else styled("current", "green")
    when = dim(local_time(member.time) if member.time else "not committed")
    return styled(member.path, "bold"), state, when, who(member), (member.message or "").partition("\n")[0]
