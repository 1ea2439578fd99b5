"""`setup`: plugs gitmem into an agent's host, or takes it out again."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Literal

from gitmem.discovery.locate import require_scope
from gitmem.discovery.project import work_tree_at
from gitmem.discovery.roots import current_folder, nearest_root
from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Argument, Option
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.history.patch import patch
from gitmem.host_table import HOSTS
from gitmem.hosts.configs import ConfigChange, Wiring, edits_for
from gitmem.hosts.wiring import Choices, program, vault_option, wiring_for
from gitmem.store.hook_files import hook_file
from gitmem.store.repository import Repository
from gitmem.values import Change
from gitmem.wording import one_of


@dataclass(frozen=True)
class ConfigEdit:
    path: str
    action: Literal["created", "updated", "removed", "unchanged"]


@dataclass(frozen=True, kw_only=True)
class SetUp(Result):
    host: str | None = None
    scope: str | None = None
    """`project`, or `global` for the user's own config."""
    files: list[ConfigEdit] = field(default_factory=list)
    dry_run: bool = False
    diff: str | None = None
    afterwards: str | None = None
    """What a person must still do in the host."""
    guide: str | None = None


@standalone
def setup(
    place: VaultChoice,
    host: Annotated[Literal["claude-code", "codex", "cursor", "gemini"] | None, Argument("The agent's host.")] = None,
    *,
    sync: Annotated[bool, Option("Also sync, in the background, at the end of each turn.")] = False,
    read_only: Annotated[bool, Option("Offer the agent no tool that writes.")] = False,
    propose: Annotated[str | None, Option("Send the agent's writes to this proposal.", metavar="NAME")] = None,
    auto_recall: Annotated[bool, Option("Bring notes unasked, at each prompt and file.")] = True,
    auto_approve: Annotated[bool, Option("Let Codex or Gemini call gitmem's tools without asking you.")] = False,
    remove: Annotated[bool, Option("Take gitmem out of the host's config.")] = False,
    dry_run: Annotated[bool, Option("Show the diff and change nothing.")] = False,
    guide: Annotated[bool, Option("Only print a guide for an agent that has just a shell.")] = False,
) -> SetUp:
    """Add gitmem's MCP server and hooks to an agent's host, keeping what is there. Safe to repeat.

    In a git repository it edits the project's config; elsewhere, or with --scope global, your own.
    With -C, the agent gets that vault only.

    Example:
        gitmem setup claude-code
        gitmem setup codex --scope global --sync
        gitmem setup --guide >> AGENTS.md
    """
    if guide:
        return SetUp(guide=hook_file("agents/guide.md").read_text("utf-8"))
    if host is None:
        message = f"`setup` needs a host: {one_of([*HOSTS])}."
        raise GitmemError("usage", message, command("setup", "claude-code"), candidates=list(HOSTS))
    start = current_folder().resolve()
    project = _project(place.scope, start)
    wiring, warnings = Wiring(), []
    if not remove:
        words, vault = program(shared=project is not None), vault_option(place.vault, start, project)
        choices = Choices(_limits(read_only, propose, sync), sync, auto_recall, auto_approve)
        wiring = wiring_for(HOSTS[host], words, vault, choices)
        warnings = list(_cautions(project, words, vault)) if project else []
        if auto_approve and not HOSTS[host].auto_approval:
            warnings.append(f"--auto-approve does nothing for {host}. Allow the tools there, when it first asks.")
    edits = edits_for(HOSTS[host], project, wiring)
    changes = [Change(_shown(edit.file, project), edit.old, edit.new) for edit in edits if edit.old != edit.new]
    for edit in [] if dry_run else edits:
        _save(edit, remove)
    return SetUp(
        host=host,
        scope="project" if project else "global",
        files=[ConfigEdit(str(edit.file), _action(edit)) for edit in edits],
        dry_run=dry_run,
        diff=patch(changes) if dry_run else None,
        afterwards=HOSTS[host].afterwards if changes and not (remove or dry_run) else None,
        warnings=warnings,
    )


def _project(scope: str | None, start: Path) -> Path | None:
    """The root of the project to set up, or None for the user's own config. A home folder in git is no project."""
    require_scope(scope)
    found = work_tree_at(start) if scope != "global" else None
    if found == Path.home().resolve():
        found = None
    if found is None and scope == "project":
        raise GitmemError("usage", "This folder is in no project.", "Run it in a git repository, or without --scope.")
    return found


def _limits(read_only: bool, propose: str | None, sync: bool) -> list[str]:
    if sum((read_only, propose is not None, sync)) > 1:
        message = "--read-only, --propose and --sync exclude one another: a sync commits edits without review."
        raise GitmemError("usage", message, "Give only one.")
    if propose is None:
        return ["--read-only"] if read_only else []
    if "/" in propose or propose.startswith("-") or not Repository.is_ref_name(f"refs/heads/{propose}"):
        raise GitmemError("usage", f"{propose!r} cannot name a proposal.", "Use letters, digits and dashes.")
    return ["--propose", propose]


def _cautions(project: Path, words: list[str], vault: list[str]) -> Iterator[str]:
    if words != ["gitmem"]:
        yield "gitmem is not on PATH, so the config holds a path of this machine. Mend that before you share it."
    if not vault and nearest_root(project) is None:
        yield "This project has no vault, so the agent will use your global one. To give it one: gitmem init --project"
    if vault and "/" in vault[1]:
        yield f"{vault[1]} is found only if the host starts in {project}. A name works anywhere: gitmem vaults --help"


def _save(edit: ConfigChange, removing: bool) -> None:
    try:
        edit.save(removing=removing)
    except OSError as error:
        hint = "Check its folder's permissions, then run this again."
        raise GitmemError("io", f"{edit.file} cannot be written: {error.strerror}.", hint) from None


def _shown(file: Path, project: Path | None) -> str:
    base = project or Path.home()
    return file.relative_to(base if file.is_relative_to(base) else file.anchor).as_posix()


def _action(edit: ConfigChange) -> Literal["created", "updated", "removed", "unchanged"]:
    if edit.old == edit.new:
        return "unchanged"
    return "created" if edit.old is None else "removed" if edit.new is None else "updated"
