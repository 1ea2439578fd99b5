"""`init`: a new vault, or an existing folder or repository as it is."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from gitmem.commit.hand_edits import left_out
from gitmem.discovery.locate import require_scope, scope_of
from gitmem.discovery.names import expanded, named_roots
from gitmem.discovery.project import project_home, require_unclaimed
from gitmem.discovery.roots import PROJECT_FOLDER, current_folder, global_root
from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import NOT_IN_JSON, Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.patch import patch
from gitmem.store.outside import exclude
from gitmem.values import CONFIG_FILE, is_note
from gitmem.vaults.adopt import Layout
from gitmem.vaults.create import Creation, InitPlan, create_vault, plan_vault
from gitmem.vaults.in_repo import advice, place_for


@dataclass(frozen=True, kw_only=True)
class Initialised(Result):
    root: str
    scope: str
    created: bool
    """False if it was a vault already."""
    commit: str | None = None
    adopted: int
    """How many notes it committed."""
    recognised: list[str]
    """The tools whose notes it found."""
    layouts: list[Layout] = field(metadata=NOT_IN_JSON, repr=False)
    reconfigured: bool = field(default=False, metadata=NOT_IN_JSON, repr=False)
    """It was a vault already, and a flag changed its settings."""
    dry_run: bool = False
    diff: str | None = None
    """What a dry run would write."""


@standalone
def init(
    place: VaultChoice,
    folder: Annotated[Path | None, Argument("Where; by default, the current folder.", metavar="DIR")] = None,
    *,
    project: Annotated[bool, Option("Make it .gitmem/ in the code repository around DIR.")] = False,
    in_repo: Annotated[bool, Option("Keep DIR's notes in the code repository around it, on its branches.")] = False,
    require_concepts: Annotated[bool, Option("Refuse new content that has no [[concept]].")] = False,
    message: Annotated[str | None, Option("The body of the commit message.", short="-m", metavar="TEXT")] = None,
    dry_run: Annotated[bool, Option("Show what it would write, and change nothing.")] = False,
    agent: Annotated[str | None, Option("Commit as this agent.", metavar="NAME")] = None,
    key: Annotated[str | None, Option("Taken as by any write; a retry is safe without it.", metavar="KEY")] = None,
) -> Initialised:
    """Create a vault, or adopt a folder or repository without changing a note. Safe to repeat.

    Notes from basic-memory, Maenifold, docmancer, Dendron and the Agent Memory Repo layout are recognised.

    Example:
        gitmem init ~/notes
        gitmem init --project
        gitmem init docs --in-repo
    """
    if in_repo and (project or "global" in (place.scope, place.vault)):
        raise GitmemError("usage", "--in-repo goes with neither --project nor the global scope.", "Give only one.")
    project = project or (not in_repo and "project" in (place.scope, place.vault))
    root = _root(place, folder, project)
    home = project_home(root) if project else None
    if home:
        require_unclaimed(home)
        root = (home / PROJECT_FOLDER).resolve()
    where = place_for(root, in_repo=in_repo)
    scope = "project" if home or where.in_repo else scope_of(root)
    warnings = [] if home or scope == "global" else advice(where)
    if dry_run:
        return _rehearsed(root, scope, plan_vault(where, require_concepts), warnings)
    if home:
        exclude(home, PROJECT_FOLDER)  # First, so that the code's `git add -A` can never catch it.
    agent = agent or os.environ.get("GITMEM_AGENT") or None
    made = create_vault(
        where,
        agent=agent,
        scope=scope,
        require_concepts=require_concepts,
        reason=message or "",
        progress=place.progress,
    )
    return _result(made, warnings)


def _root(place: VaultChoice, folder: Path | None, project: bool) -> Path:
    require_scope(place.scope)
    if "global" in (place.scope, place.vault):
        if project or folder:
            raise GitmemError("usage", "The global vault has its own place.", command("init", "--scope", "global"))
        return global_root()
    name = "." if place.vault in (None, "project") else place.vault or "."
    given = expanded(folder or named_roots().get(name, name))
    if "\0" in str(given):
        raise GitmemError("invalid_path", f"{name!r} is not a folder.", "Give a folder, new or existing.")
    return Path(os.path.realpath(current_folder() / given))


def _rehearsed(root: Path, scope: str, plan: InitPlan, warnings: list[str]) -> Initialised:
    return Initialised(
        root=str(root),
        scope=scope,
        created=plan.created,
        adopted=len(plan.notes),
        recognised=[layout.name for layout in plan.layouts],
        layouts=plan.layouts,
        reconfigured=not plan.created and any(change.path == CONFIG_FILE for change in plan.changes),
        dry_run=True,
        diff=patch(plan.changes),
        warnings=warnings,
    )


def _result(made: Creation, advised: list[str]) -> Initialised:
    warnings = [*advised, *made.workspace.take_notices(), *left_out(made.captured.refused)]
    if made.created and (count := len(made.other_files)):
        warnings.append(
            f"Files that are not notes were left uncommitted ({count}). To add them: " + command("commit", ".")
        )
    made.workspace.close()
    return Initialised(
        root=str(made.workspace.root),
        scope=made.workspace.scope,
        created=made.created,
        commit=made.captured.tip if made.captured.changed else None,
        adopted=sum(map(is_note, made.captured.changed)),
        recognised=[layout.name for layout in made.layouts],
        layouts=made.layouts,
        reconfigured=not made.created and CONFIG_FILE in made.captured.changed,
        warnings=warnings,
    )
