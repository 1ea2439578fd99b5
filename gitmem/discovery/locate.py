"""Finds the vault that a command means, and opens it. Finding imports no git library, so a hook can stop early."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gitmem.discovery.names import SCOPES, expanded, named_roots
from gitmem.errors import GitmemError, command
from gitmem.values import CONFIG_FILE

if TYPE_CHECKING:
    from gitmem.workspace.workspace import Workspace

PROJECT_FOLDER = ".gitmem"


def global_root() -> Path:
    return _real(expanded(os.environ.get("GITMEM_HOME") or "~/.gitmem"))


def is_vault(folder: Path) -> bool:
    # The journal covers a crash between a vault's first commit and its files.
    return os.path.lexists(folder / ".git") and (
        os.path.exists(folder / CONFIG_FILE) or os.path.exists(folder / ".git" / "gitmem" / "journal")
    )


def code_roots(start: Path) -> list[Path]:
    """The work trees around a folder, innermost first; a linked worktree is followed by those that it belongs with."""
    return list(dict.fromkeys(found for root in _work_trees(start) for found in (root, *_kin(root))))


def main_work_tree(root: Path) -> Path:
    """The work tree that will outlast a linked one; the same, if it is not linked or the repository is bare."""
    common = _common_dir(root)
    return (common and _own_work_tree(common)) or root


def git_folder(root: Path) -> Path:
    """Where a work tree's refs are."""
    return _common_dir(root) or _pointer(root / ".git") or root / ".git"


def project_root(start: Path) -> Path | None:
    candidates = (_real(root / PROJECT_FOLDER) for root in code_roots(start))
    return next((found for found in candidates if is_vault(found) and found != global_root()), None)


def nearest_root(start: Path) -> Path | None:
    return _enclosing(start) or project_root(start)


def vault_root(vault: str | os.PathLike[str] | None, scope: str | None, start: Path) -> Path:
    """The folder that the lookup arrives at. Only the global vault's may not exist yet."""
    require_scope(scope)
    if scope and vault is not None:
        raise GitmemError("usage", "Both a vault and a scope were given.", "Give only one of --vault and --scope.")
    if scope:
        return _scope_root(scope, start)
    if (given := os.environ.get("GITMEM_VAULT") or None if vault is None else os.fspath(vault)) is not None:
        return _given_root(given, start)
    return nearest_root(start) or global_root()


def require_scope(scope: str | None) -> None:
    if scope is not None and scope not in SCOPES:
        raise GitmemError("usage", f"{scope!r} is not a scope.", "Give --scope global or --scope project.")


def is_pinned(vault: str | os.PathLike[str] | None, scope: str | None = None) -> bool:
    """Whether the caller chose a vault, and so means no other."""
    return vault is not None or scope is not None or bool(os.environ.get("GITMEM_VAULT"))


def open_vault(
    vault: str | os.PathLike[str] | None = None,
    *,
    scope: str | None = None,
    agent: str | None = None,
    start: Path | None = None,
    create: bool = False,
) -> "Workspace":
    """`create` makes the global vault if the lookup ends there and finds none."""
    from gitmem.vaults.registry import Neighbours, open_root

    start = _real(start or current_folder())
    root = vault_root(vault, scope, start)
    if not (create or is_vault(root) or is_pinned(vault, scope)):
        require_cloned(start)
    workspace = open_root(root, scope_of(root, start), agent, create=create)
    if not is_pinned(vault, scope):
        workspace.others = neighbours = Neighbours(workspace, start)
        neighbours.refresh()
    return workspace


def require_cloned(start: Path) -> None:
    """Before advising a new vault: the team may have one."""
    from gitmem.discovery.uncloned import uncloned

    if missing := uncloned(start):
        raise missing


def scope_of(root: Path, start: Path | None = None) -> str:
    if root == global_root():
        return "global"
    if root == project_root(root.parent) or (start and root == project_root(start)):
        return "project"
    return next((name for name, folder in named_roots().items() if folder == root), "vault")


def current_folder() -> Path:
    """GITMEM_PROJECT stands in for it, where a host starts a server outside the project."""
    if os.path.isdir(project := os.environ.get("GITMEM_PROJECT", "")):
        return Path(project).absolute()
    try:
        return Path.cwd()
    except FileNotFoundError:
        return Path.home()


def _enclosing(folder: Path) -> Path | None:
    """The vault around a folder. The search ends at the first work tree, unless that is a vault."""
    root = next(_work_trees(folder), None)
    return root if root and is_vault(root) else None


def _scope_root(scope: str, start: Path) -> Path:
    if root := global_root() if scope == "global" else project_root(start):
        return root
    require_cloned(start)
    raise GitmemError("not_found", "This folder is in no project that has a vault.", "gitmem init --project")


def _given_root(given: str, start: Path) -> Path:
    """A name wins over a folder of the same name, so that it means one vault everywhere; `./NAME` is the folder."""
    if given in SCOPES:
        return _scope_root(given, start)
    if not given or "\0" in given:
        raise GitmemError("not_found", f"There is no vault at {given!r}.", "gitmem vaults")
    if named := (names := named_roots()).get(given):
        return require_named(given, named)
    folder = _real(start / expanded(given))
    if os.path.isdir(folder) and (root := nearest_root(folder)):
        return root
    if folder == global_root():
        return folder
    message = f"There is no vault at {given!r}." + (f" The named vaults are: {', '.join(names)}." if names else "")
    raise GitmemError("not_found", message, _near_name(given, names) or command("init", given), candidates=list(names))


def _near_name(given: str, names: dict[str, Path]) -> str | None:
    from difflib import get_close_matches

    known = {name.casefold(): name for name in (*SCOPES, *names)}
    if "/" in given or not (near := get_close_matches(given.casefold()[:100], known, n=1, cutoff=0.7)):
        return None
    return f"Did you mean `{command('-C', known[near[0]])}`? For a new vault: {command('init', given)}"


def require_named(name: str, folder: Path) -> Path:
    if is_vault(folder):
        return folder
    hint = f"Make it one with `{command('init', str(folder))}`, or forget it: {command('vaults', 'remove', name)}"
    raise GitmemError("not_found", f"{name} is the name of {folder}, which is no vault.", hint)


def _work_trees(start: Path) -> Iterator[Path]:
    return (folder for folder in (start, *start.parents) if os.path.exists(folder / ".git"))


def _kin(root: Path) -> list[Path]:
    """For a linked worktree: the main one and what is around that; of a bare repository, the other linked ones."""
    if (common := _common_dir(root)) is None:
        return []
    if main := _own_work_tree(common):
        return list(_work_trees(main))
    links = (_pointer(file) for file in sorted(common.glob("worktrees/*/gitdir")))
    return [link.parent for link in links if link]


def _common_dir(root: Path) -> Path | None:
    git_dir = _pointer(root / ".git")
    return git_dir and _pointer(git_dir / "commondir")


def _own_work_tree(git_dir: Path) -> Path | None:
    if git_dir.name == ".git" or _pointer(git_dir.parent / ".git") == git_dir:
        return git_dir.parent
    with suppress(OSError):  # A submodule's git folder names its work tree.
        if found := re.search(rb'^\s*worktree = "?(.*?)"?\s*$', (git_dir / "config").read_bytes(), re.MULTILINE):
            return _real(git_dir / os.fsdecode(found[1]))
    return None


def _pointer(file: Path) -> Path | None:
    """The path that one of git's one-line files holds."""
    try:
        return _real(file.parent / os.fsdecode(file.read_bytes()).removeprefix("gitdir:").strip())
    except (OSError, ValueError):
        return None


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Unlike `resolve`, it does not raise on a loop of symlinks.
