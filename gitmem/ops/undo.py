"""`undo`: a new commit that takes back an earlier one, or an agent's whole run, and keeps what came after."""

from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Unpack

from gitmem.commit.session import RECORDING
from gitmem.dispatch.hints import commit_pointers, pointing
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Written
from gitmem.dispatch.write import Write, WriteOptions
from gitmem.draft.draft import Draft
from gitmem.draft.request import Request
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.effects import Effect
from gitmem.history.times import parse_time
from gitmem.history.undone import undone_since
from gitmem.index.commits import CommitFilter
from gitmem.index.trails import Trails
from gitmem.refactor.follow import Tracer
from gitmem.refactor.revert import Reversal
from gitmem.store import trailers
from gitmem.store.agent_names import is_same_agent
from gitmem.store.ancestry import brought_in, present_id
from gitmem.store.commits import Commit, read_commit
from gitmem.store.snapshot import Tree
from gitmem.store.trees import compare_commits
from gitmem.values import CONFIG_FILE, is_note, is_vault_file
from gitmem.wording import counted
from gitmem.workspace.view import View
from gitmem.workspace.workspace import Workspace

_SELECTING = ("session", "exchange")


@dataclass(frozen=True)
class Passed:
    """A commit, or one note of it, that was not undone."""

    commit: str
    path: str | None
    reason: str


@dataclass(frozen=True, kw_only=True)
class Undone(Written):
    undone: list[str] = field(default_factory=list)
    """Newest first."""
    skipped: list[Passed] = field(default_factory=list)


class _Undo(Write[..., Undone]):
    """The `undo` operation, in which `--session` can select the commits to undo."""

    def run(self, workspace: Workspace, arguments: dict[str, Any]) -> Undone:
        if "commit" in arguments or not arguments.keys() & {"session", "by"}:
            return super().run(workspace, arguments)
        given = {name: arguments.get(name) for name in (*_SELECTING, "by", "since", "until", "propose", "dry_run")}
        others = commit_pointers(workspace, lambda other: _standing_in(other, given), "undo", given)
        with pointing(lambda: others):
            result = super().run(workspace, arguments)
        return replace(result, warnings=[*result.warnings, *map(str, others)])

    def request(self, workspace: Workspace, arguments: dict[str, Any]) -> Request:
        """Without a commit, --session says what to undo, where for any other write it says who is writing."""
        if "commit" in arguments or "session" not in arguments:
            return super().request(workspace, arguments)
        labelled = super().request(workspace, arguments)
        request = super().request(workspace, {name: arguments[name] for name in arguments if name not in _SELECTING})
        selection = {name: arguments[name] for name in _SELECTING if name in arguments}
        needs_one = request.session is None and request.actor.agent and workspace.config.require_session
        return replace(labelled if needs_one else request, arguments={**request.arguments, **selection})


@_Undo
def undo(
    draft: Draft,
    commit: Annotated[str | None, Argument("The commit to take back; by default, the latest to a note.")] = None,
    *,
    by: Annotated[str | None, Option("Take back all that this agent did --since a time.", metavar="AGENT")] = None,
    since: Annotated[str | None, Option("From this time on: 2026-03-01, 2h, yesterday.", metavar="TIME")] = None,
    until: Annotated[str | None, Option("Up to this time.", metavar="TIME")] = None,
    **options: Unpack[WriteOptions],
) -> Undone:
    """Take back a commit, or an agent's run, in a new commit that keeps later edits.

    If a later edit is in the way, nothing changes and the conflict is named. Without a commit, --session takes back
    that whole conversation, or with --exchange one turn of it. A run skips immutable notes and lists them.

    Example:
        gitmem undo
        gitmem undo 3f2a9c1 -m "The old limit was right"
        gitmem undo --by claude --since 2h --dry-run
    """
    session, exchange = (draft.request.arguments.get(name) for name in _SELECTING)
    if by is None and session is None and since is None and until is None:
        result = _undo_one(draft, target := _commit(draft, commit))
        if commit is None:
            _require_own(draft, target)
        return result
    if by is not None and commit is None and session is None and since is None:
        hint = command("undo", "--by", by, "--since", "1h", "--dry-run")
        raise GitmemError("usage", "--by needs --since, to say how far back to go.", hint)
    if commit is not None or (session is None and by is None):
        hint = "Give a commit; or --by AGENT --since TIME; or --session SESSION."
        raise GitmemError("usage", "These arguments do not say what to undo.", hint)
    if not (run := _run_of(draft, by, session, exchange, since, until)):
        hint = command("log", *(("--session", session) if session else ("--agent", by or "")))
        raise GitmemError("not_found", "No commit matches, so there is nothing to undo.", hint)
    result = _undo_run(draft, run)
    number = counted(len(result.undone), "commit")
    draft.subject = f"Undo {number} " + (f"of session {session}" if session else f"by {by}")
    return result


def _run_of(
    view: View, by: str | None, session: str | None, exchange: int | None, since: str | None, until: str | None
) -> list[Commit]:
    start, end = (None if since is None else parse_time(since), None if until is None else parse_time(until, end=True))
    found = view.history.commits(CommitFilter(agent=by, session=session, since=start, until=end))
    return [each for each in (read_commit(view.repo, sha) for sha in found) if _is_in_turn(each, exchange)]


def _standing_in(other: Workspace, given: dict[str, Any]) -> int:
    """How many of a run's commits in another vault are not undone yet."""
    view = View.now(other)
    if not (run := _run_of(view, *(given[name] for name in ("by", *_SELECTING, "since", "until")))):
        return 0
    trails = Trails(view.history)
    undone = undone_since(view.repo, trails, trails.rank(run[-1].id) or 0)
    return sum(each.id not in undone and each.op not in (*RECORDING, "undo", "init") for each in run)


def _commit(draft: Draft, given: str | None) -> Commit:
    found = _latest_about_notes(draft) if given is None else draft.repo.find_commit(given)
    found = found and present_id(draft.repo, found, draft.committed.commit)
    if found is None or Trails(draft.history).rank(found) is None:
        raise GitmemError("not_found", f"This branch's history has no commit {given or 'yet'}.", command("log"))
    commit = read_commit(draft.repo, found)
    if reason := _why_not(draft, commit):
        hint = "git fetch --unshallow" if commit.id in draft.repo.shallow_commits() else command("delete", "NOTE")
        raise GitmemError("usage", f"Commit {found[:12]} cannot be undone: it is {reason}.", hint)
    if len(commit.parents) > 1 and not commit.message.value(trailers.ACCEPTED_BY):
        if given is None:
            hint = (
                "Pick a commit from `"
                + command("log")
                + "`; or, to take back all that it brought: "
                + command("undo", found[:12])
            )
            raise GitmemError("usage", "The latest commit is a merge of other people's work.", hint)
        draft.warnings.append("That was a merge: all that it brought in is taken back, for everyone who syncs.")
    return commit


def _latest_about_notes(draft: Draft) -> str | None:
    """The latest commit that concerns the notes, along first parents and no further back than the vault's start."""
    found = draft.committed.commit
    while found and not _why_not(draft, commit := read_commit(draft.repo, found)):
        paths = [change.path for change in compare_commits(draft.repo, commit.parents[0], found)]
        is_about_claims = commit.message.claims() or commit.message.values(trailers.REINSTATES)
        if any(map(is_vault_file if commit.op else is_note, paths)) or is_about_claims:
            break
        found = commit.parents[0]
    return found


def _require_own(draft: Draft, latest: Commit) -> None:
    """Refuses an agent's bare `undo` if the latest commit is someone else's. The agent means its own last write."""
    if draft.actor.agent and not is_same_agent(latest.agent, draft.actor.agent):
        draft.review()  # First, since a rule that forbids it is the more exact refusal.
        message = f"The latest commit, {latest.id[:12]}, is not yours: it is by {latest.author.name}."
        raise GitmemError("usage", message, "Name the commit: " + command("log", "--agent", draft.actor.agent))


def _why_not(draft: Draft, commit: Commit) -> str | None:
    if commit.id in draft.repo.shallow_commits():
        return "where this shallow clone's history is cut"
    is_first = not commit.parents or (
        not Tree(draft.repo, commit.parents[0]).exists(CONFIG_FILE) and Tree(draft.repo, commit.id).exists(CONFIG_FILE)
    )
    return "the vault's first commit" if is_first else None


def _is_in_turn(commit: Commit, exchange: int | None) -> bool:
    return exchange is None or commit.message.value(trailers.EXCHANGE) == str(exchange)


def _undo_one(draft: Draft, commit: Commit) -> Undone:
    trails = Trails(draft.history)
    rank = trails.rank(commit.id) or 0
    undoer = undone_since(draft.repo, trails, rank).get(commit.id)
    draft.subject = f"Undo {commit.id[:10]}: {commit.message.subject}"[:200]
    if undoer and not draft.actor.force:
        draft.warnings.append(f"It was already undone, by {undoer[:12]}. To redo it: " + command("undo", undoer[:12]))
        return Undone(skipped=[Passed(commit.id, None, "already undone")])
    effect = Effect.of(draft.repo, draft.history, commit.id, draft.history.events())
    Reversal(draft, Tracer(draft, 0 if len(commit.parents) > 1 else rank), effect, skip_immutable=False).run()
    draft.trailers.append((trailers.UNDOES, commit.id))
    return Undone(path=_main_path(draft, effect), undone=[commit.id])


def _main_path(draft: Draft, effect: Effect) -> str | None:
    """The note that the undo is about, where it is about one."""
    moved = [step.old for step in effect.steps if step.old and step.new and step.old != step.new]
    kept = [step.old for step in effect.steps if step.old and draft.files.exists(step.old)]
    found = moved or kept or (draft.changed_paths() if len(draft.files.changed) < 3 else [])
    return found[0] if len(found) == 1 else None


def _undo_run(draft: Draft, run: list[Commit]) -> Undone:
    trails, events, result = Trails(draft.history), draft.history.events(), Undone()
    rank = trails.rank(run[-1].id) or 0
    tracer, undoers = Tracer(draft, rank), undone_since(draft.repo, trails, rank)
    cancelled = _cancelled(run, undoers)
    taken: dict[str, None] = {}
    ids = {commit.id for commit in run}
    for number, commit in enumerate(run, 1):
        draft.workspace.progress("Undoing", number, len(run))
        if len(commit.parents) > 1 and ids.issuperset(brought_in(draft.repo, commit.parents)):
            continue  # An accepted proposal, whose commits each have their turn.
        is_undone = commit.id in undoers and undoers[commit.id] not in taken
        reason = "already undone" if is_undone else cancelled.get(commit.id) or _why_not(draft, commit)
        if reason := reason or ("a merge" if len(commit.parents) > 1 else None):
            result.skipped.append(Passed(commit.id, None, reason))
            continue
        effect = Effect.of(draft.repo, draft.history, commit.id, events)
        is_forced = draft.actor.overrides_rules
        reversal = Reversal(draft, tracer, effect, skip_immutable=not is_forced or commit.op in RECORDING)
        if reversal.run():
            taken[commit.id] = None
        result.skipped.extend(Passed(commit.id, found.path, found.reason) for found in reversal.skipped)
    if not draft.changes() and _holding(draft) == _holding(View(draft.workspace, draft.base, draft.committed)):
        draft.needs_commit = False
        return result
    draft.trailers += ((trailers.UNDOES, commit) for commit in taken)
    return replace(result, undone=list(taken))


def _cancelled(run: list[Commit], undoers: dict[str, str]) -> dict[str, str]:
    """The commits of a run that cancel out, each with the reason: an undo, and what it undid just before."""
    reasons: dict[str, str] = {}
    standing: list[str] = []
    ids = {commit.id for commit in run}
    for commit in reversed(run):
        targets = set(commit.message.values(trailers.UNDOES))
        holds = commit.op == "undo" and undoers.get(commit.id, commit.id) in ids
        if holds and targets and targets == set(standing[-len(targets) :]):
            reasons |= dict.fromkeys(targets, "already undone") | {commit.id: "an undo within this run"}
            del standing[-len(targets) :]
        else:
            standing.append(commit.id)
    return reasons


def _holding(view: View) -> set[tuple[str, str]]:
    return {(old, new) for old in view.claims.candidates for new in view.claims.successors(old)}
