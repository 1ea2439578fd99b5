"""`log`: who changed what, when and why."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Annotated

from gitmem.dispatch.hints import commit_pointers
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.patch import section_text
from gitmem.history.times import parse_time
from gitmem.index.commits import CommitFilter, CommitIndex, Revision
from gitmem.markdown.sections import find_section
from gitmem.ops.result_parts import CUT_HISTORY
from gitmem.store import filters, trailers
from gitmem.store.commits import read_commit
from gitmem.workspace.lookup import find_in_history
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    commit: str
    op: str | None
    """None for a commit made with plain git."""
    author: str
    committer: str
    agent: str | None
    time: str
    paths: list[str]
    subject: str
    message: str
    """The reason given, or else the subject."""
    session: str | None
    exchange: int | None
    undoes: list[str]


@dataclass(frozen=True, kw_only=True)
class Log(Result):
    entries: list[LogEntry]
    more: bool
    """Whether older entries match too."""
    shallow: bool


@operation
def log(
    workspace: Workspace,
    note: Annotated[str | None, Argument("Only this note, followed through its moves.")] = None,
    *,
    section: Annotated[str | None, Option("Only changes to this section of the note.", metavar="SELECTOR")] = None,
    folder: Annotated[str | None, Option("Only changes under this folder.", metavar="FOLDER")] = None,
    author: Annotated[str | None, Option("Only this person's, or their agents'.", metavar="NAME")] = None,
    agent: Annotated[list[str] | str | None, Option("Only this agent's; repeat for more.", metavar="NAME")] = None,
    agents: Annotated[bool, Option("Only what any agent did.")] = False,
    op: Annotated[str | None, Option("Only this operation, such as `revise` or `append`.", metavar="OP")] = None,
    session: Annotated[str | None, Option("Only this conversation's.", metavar="SESSION")] = None,
    since: Annotated[str | None, Option("From this time on: 2026-03-01, 2h, yesterday.", metavar="TIME")] = None,
    until: Annotated[str | None, Option("Up to this time.", metavar="TIME")] = None,
    limit: Annotated[int, Option("At most this many; 0 for all.", short="-n", metavar="N")] = 50,
    offset: Annotated[int, Option("Skip this many.", metavar="N")] = 0,
) -> Log:
    """Show the history of the vault or of a note, newest first.

    Example:
        gitmem log plans/q3
        gitmem log --agents --since 2d
    """
    if limit < 0 or offset < 0:
        raise GitmemError("usage", "--limit and --offset cannot be negative.", "gitmem log --limit 0")
    if section is not None and note is None:
        raise GitmemError("usage", "--section needs a note.", command("log", "NOTE", "--section", section))
    view = View.now(workspace)
    start, end = (
        None if since is None else parse_time(since),
        None if until is None else parse_time(until, end=True),
    )
    wanted = CommitFilter(author, agent, op, session, start, end, folder, agents)
    if note is None:
        history, commits = _of_vault(view, wanted, limit + 1 if limit else -1, offset)
    else:
        path = find_in_history(view, note)
        history = workspace.commits.part_about(view.committed.commit, path) or view.history
        found = _of_note(view, history, path, section, wanted)
        commits = list(islice(found, offset, offset + limit + 1 if limit else None))
    shallow = bool(view.repo.shallow_commits())
    warnings = [CUT_HISTORY] if shallow else []
    if note is None and (session or agent or agents):
        options = vars(wanted) | {"since": since, "until": until}
        others = commit_pointers(workspace, lambda other: len(View.now(other).history.commits(wanted)), "log", options)
        warnings += map(str, others)
    return Log(
        entries=[_entry(view, history, commit) for commit in commits[: limit or None]],
        more=0 < limit < len(commits),
        shallow=shallow,
        warnings=warnings,
    )


def entry_of(view: View, commit_id: str) -> LogEntry:
    return _entry(view, view.history, commit_id)


def _of_vault(view: View, wanted: CommitFilter, count: int, offset: int) -> tuple[CommitIndex, list[str]]:
    """A page of the vault's commits, and the index that gave it.

    A first page need not wait for all history to be read.
    """
    part = view.workspace.commits.newest_part(view.committed.commit) if count > 0 else None
    if part and len(found := part.commits(wanted, count, offset)) == count:
        return part, found
    return view.history, view.history.commits(wanted, count, offset)


def _entry(view: View, history: CommitIndex, commit_id: str) -> LogEntry:
    commit = read_commit(view.repo, commit_id)
    message = commit.message
    exchange = message.value(trailers.EXCHANGE) or ""
    return LogEntry(
        commit=commit.id,
        op=commit.op,
        author=commit.author.name,
        committer=commit.committer.name,
        agent=commit.agent,
        time=commit.time.isoformat(),
        paths=history.paths(commit.id),
        subject=message.subject,
        message=message.body or message.subject,
        session=message.value(trailers.SESSION),
        exchange=int(exchange) if exchange.isdecimal() and len(exchange) < 16 else None,
        undoes=message.values(trailers.UNDOES),
    )


def _of_note(view: View, history: CommitIndex, path: str, section: str | None, wanted: CommitFilter) -> Iterator[str]:
    revisions = history.lineage(path)
    if section is not None and not any(_section(view, row, row.new, section) for row in revisions):
        find_section(view.load(path).doc, section)  # For its list of candidates.
    matching = None if wanted == CommitFilter() else set(history.commits(wanted))
    for row in revisions:
        if matching is not None and row.commit not in matching:
            continue
        if section is None or _section(view, row, row.old or _moved_blob(history, row), section) != _section(
            view, row, row.new, section
        ):
            yield row.commit


def _moved_blob(history: CommitIndex, row: Revision) -> str | None:
    sources = (other for other in history.changes(row.commit) if other.path == row.moved_from)
    return next((source.old for source in sources), None) if row.moved_from else None


def _section(view: View, row: Revision, blob: str | None, selector: str) -> bytes | None:
    return section_text(filters.smudge(view.repo, row.path, blob), selector) if blob else None
