"""`init`: a new vault, or an existing folder or repository as it is."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from gitmem.errors import command
from gitmem.ops.commit import left_out
from gitmem.ops.operation import Place, standalone
from gitmem.ops.parameters import Argument, Option
from gitmem.ops.results import Result
from gitmem.values import is_note
from gitmem.workspace.creating import create_vault
from gitmem.workspace.locate import current_folder, global_root, scope_of


@dataclass(frozen=True, kw_only=True)
class Initialised(Result):
    root: str
    scope: str
    created: bool
    """False if it was a vault already."""
    commit: str | None
    adopted: int
    """How many notes it committed."""


@standalone
def init(
    place: Place,
    folder: Annotated[Path | None, Argument("Where; by default, the current folder.", metavar="DIR")] = None,
    *,
    require_concepts: Annotated[bool, Option("Refuse new content that has no [[concept]].")] = False,
    message: Annotated[str | None, Option("The body of the commit message.", short="-m", metavar="TEXT")] = None,
    agent: Annotated[str | None, Option("Commit as this agent.", metavar="NAME")] = None,
) -> Initialised:
    """Create a vault, or adopt a folder or repository without changing a note. Safe to repeat.

    Example:
        gitmem init ~/notes
    """
    given = folder or (global_root() if place.scope == "global" else Path(place.vault or "."))
    root = (current_folder() / given.expanduser()).resolve()
    made = create_vault(
        root,
        agent=agent or os.environ.get("GITMEM_AGENT") or None,
        scope=scope_of(root),
        require_concepts=require_concepts,
        reason=message or "",
        progress=place.progress,
    )
    warnings = [*made.workspace.take_notices(), *left_out(made.captured)]
    if made.created and made.other_files:
        count = len(made.other_files)
        warnings.append(
            f"Files that are not notes were left uncommitted ({count}). To add them: {command('commit', '.')}"
        )
    made.workspace.close()
    return Initialised(
        root=str(root),
        scope=made.workspace.scope,
        created=made.created,
        commit=made.captured.tip if made.captured.changed else None,
        adopted=sum(map(is_note, made.captured.changed)),
        warnings=warnings,
    )
