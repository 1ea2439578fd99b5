"""The folders that can be vaults: the global one, the project's, and the one around the current folder."""

import os
from pathlib import Path

from gitmem.discovery.names import expanded
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.gitdir import code_roots, is_submodule, real_path, work_trees
from gitmem.store.place import Place, state_dir, vault_around, vaults_in
from gitmem.values import CONFIG_FILE

PROJECT_FOLDER = ".gitmem"


def global_root() -> Path:
    return real_path(expanded(os.environ.get("GITMEM_HOME") or "~/.gitmem"))


def is_vault(folder: Path) -> bool:
    if not os.path.lexists(folder / ".git"):
        return Place.of(folder).in_repo
    # The journal covers a crash between a vault's first commit and its files.
    return os.path.exists(folder / CONFIG_FILE) or os.path.exists(state_dir(folder) / "journal")


def project_root(start: Path) -> Path | None:
    """The vault of the code around a folder: a folder of its repository, or else `.gitmem/`."""
    return in_repo_root(start) or own_repository_root(start)


def own_repository_root(start: Path) -> Path | None:
    """The vault that `init --project` made for the code around a folder."""
    candidates = (real_path(root / PROJECT_FOLDER) for root in code_roots(start))
    return next((found for found in candidates if is_vault(found) and found != global_root()), None)


def in_repo_root(start: Path) -> Path | None:
    """A submodule shares its parent's vault. A linked worktree has its own, since notes travel with their branch."""
    for work_tree in work_trees(start):
        if around := vault_around(work_tree, start):
            return around
        if not is_vault(work_tree) and (roots := vaults_in(work_tree)):
            return _closest(roots, start)
        if not is_submodule(work_tree):
            break
    return None


def _closest(roots: list[Path], start: Path) -> Path:
    """The vault nearest to a folder. In a monorepo, `api/docs` serves `api/`, and `docs` the rest."""
    for folder in (start, *start.parents):
        beside = [root for root in roots if root.parent == folder]
        if len(near := beside or roots) == 1:
            return near[0]
        if beside:
            roots = beside
            break
    names = [os.path.relpath(root, start) for root in roots]
    message = f"This repository has several vaults: {', '.join(names)}."
    raise GitmemError("ambiguous", message, "Name one: " + command("-C", names[0], "status"), candidates=names)


def nearest_root(start: Path) -> Path | None:
    return _enclosing(start) or project_root(start)


def current_folder() -> Path:
    """The folder to look for a vault from: GITMEM_PROJECT if a host has set it, or else the working directory."""
    if os.path.isdir(project := os.environ.get("GITMEM_PROJECT", "")):
        return Path(project).absolute()
    try:
        return Path.cwd()
    except FileNotFoundError:
        return Path.home()


def _enclosing(folder: Path) -> Path | None:
    """The vault that contains a folder. The search does not go above the nearest git work tree."""
    root = next(work_trees(folder), None)
    return root and (root if is_vault(root) else vault_around(root, folder))
