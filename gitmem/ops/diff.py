"""`diff`: what changed, by hand since the last commit or between any two moments."""

from dataclasses import dataclass, replace
from typing import Annotated

from gitmem.commit.hand_edits import hand_edits
from gitmem.dispatch.operation import operation
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.changes import changes_between, parent_of
from gitmem.history.patch import section_text
from gitmem.index.commits import CommitFilter
from gitmem.markdown.document import Document
from gitmem.markdown.sections import find_section
from gitmem.ops.result_parts import FileDiff, describe_changes
from gitmem.store.snapshot import Tree
from gitmem.values import Change
from gitmem.workspace.lookup import find_in_history
from gitmem.workspace.view import View, commit_at, commit_by
from gitmem.workspace.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Diff(Result):
    from_: str | None
    to: str | None
    """None for the files on disk."""
    files: list[FileDiff]
    diff: str


@operation
def diff(
    workspace: Workspace,
    note: Annotated[str | None, Argument("Only this note; or a commit, for what it changed.")] = None,
    *,
    commit: Annotated[str | None, Option("What this commit changed.", metavar="COMMIT")] = None,
    from_: Annotated[str | None, Option("Compare from this revision or time.", metavar="REVISION|DATE")] = None,
    to: Annotated[str | None, Option("Compare to this one; by default, the files.", metavar="REVISION|DATE")] = None,
    section: Annotated[str | None, Option("Only this section of the note.", metavar="SELECTOR")] = None,
) -> Diff:
    """Show uncommitted hand edits or, if there are none, the latest change.

    Example:
        gitmem diff plans/q3
        gitmem diff plans/q3 --from HEAD~2 --section Tasks
    """
    view = View.now(workspace)
    if note and not commit and not view.files.exists(f"{note}.md") and view.repo.find_commit(note):
        note, commit = None, note
    if (commit and (from_ or to)) or (section is not None and note is None):
        message = "--commit goes without --from and --to, and --section needs a note."
        raise GitmemError("usage", message, command("diff", "--help"))
    path = None if note is None else find_in_history(view, note)
    end = commit_at(workspace, given) if (given := commit or to) else None
    start = commit_by(workspace, from_) if from_ else parent_of(view.repo, end) if end else view.committed.commit
    changes = _changes(view, start, end, path)
    if not (changes or from_ or end) and (end := _latest(view, path)):
        start = parent_of(view.repo, end)
        changes = _changes(view, start, end, path)
    files, text = describe_changes(changes if section is None else [_narrowed(change, section) for change in changes])
    return Diff(from_=start, to=end, files=files, diff=text)


def _changes(view: View, start: str | None, end: str | None, path: str | None) -> list[Change]:
    before, after = Tree(view.repo, start), Tree(view.repo, end) if end else view.files
    if path is not None:
        names = list(dict.fromkeys([path, *(row.path for row in view.history.lineage(path))]))
        old, new = (next(filter(files.exists, names), path) for files in (before, after))
        found = [Change(new, before.read(old), after.read(new), old if old != new and before.exists(old) else None)]
    else:
        committed = {change.path: change for change in changes_between(view.repo, start, end or view.committed.commit)}
        for edited in [] if end else hand_edits(view.workspace):
            was = committed.get(edited) or Change(edited, before.read(edited), None)
            committed[edited] = replace(was, new=after.read(edited))
        found = sorted(committed.values(), key=lambda change: change.path)
    return [change for change in found if change.moved_from or change.old != change.new]


def _latest(view: View, path: str | None) -> str | None:
    if path is None:  # Beside code, the latest commit is most often not to the notes.
        return next(iter(view.history.commits(CommitFilter(), 1)), None) if view.repo.in_repo else view.committed.commit
    last = view.history.last_change(path)
    return last and last.commit


def _narrowed(change: Change, selector: str) -> Change:
    old, new = section_text(change.old, selector), section_text(change.new, selector)
    if old is None and new is None:
        find_section(Document.parse(change.new or change.old or b""), selector)  # For its list of candidates.
    return Change(change.path, old or b"", new or b"")
