"""The folders that can be vaults: the global one, the project's, and the one around the current folder."""

import os
from pathlib import Path

from gitmem.discovery.names import expanded
from gitmem.store.gitdir import code_roots, real_path, state_dir, work_trees
from gitmem.values import CONFIG_FILE

PROJECT_FOLDER = ".gitmem"


def global_root() -> Path:
    return real_path(expanded(os.environ.get("GITMEM_HOME") or "~/.gitmem"))


def is_vault(folder: Path) -> bool:
    # The journal covers a crash between a vault's first commit and its files.
    return os.path.lexists(folder / ".git") and (
        os.path.exists(folder / CONFIG_FILE) or os.path.exists(state_dir(folder) / "journal")
    )


def project_root(start: Path) -> Path | None:
    candidates = (real_path(root / PROJECT_FOLDER) for root in code_roots(start))
    return next((found for found in candidates if is_vault(found) and found != global_root()), None)


def nearest_root(start: Path) -> Path | None:
    return _enclosing(start) or project_root(start)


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
    root = next(work_trees(folder), None)
    return root if root and is_vault(root) else None
