"""Finds the vault that a command means, and opens it."""

import os
import tomllib
from functools import cache, partial
from pathlib import Path

from gitmem.errors import GitmemError, command
from gitmem.values import CONFIG_FILE
from gitmem.workspace.workspace import Workspace

PROJECT_FOLDER = ".gitmem"
SCOPES = ("global", "project")


def global_root() -> Path:
    return Path(os.environ.get("GITMEM_HOME") or "~/.gitmem").expanduser().resolve()


def user_config_file() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "gitmem" / "config.toml"


def named_roots() -> dict[str, Path]:
    """The vaults that the user's own config names."""
    file = user_config_file()
    try:
        names = tomllib.loads(file.read_text("utf-8-sig")).get("vaults", {})
        return {name: (file.parent / Path(folder).expanduser()).resolve() for name, folder in names.items()}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (ValueError, TypeError, AttributeError) as error:
        hint = 'It holds a table [vaults], with lines such as work = "~/notes/work".'
        raise GitmemError("usage", f"{file} cannot be used: {error}.", hint) from None


def is_vault(folder: Path) -> bool:
    # The journal covers a crash between a vault's first commit and its files.
    return os.path.lexists(folder / ".git") and (
        os.path.exists(folder / CONFIG_FILE) or os.path.exists(folder / ".git" / "gitmem" / "journal")
    )


def code_roots(start: Path) -> list[Path]:
    """The work trees around a folder, innermost first; a linked worktree is followed by its main one."""
    roots = []
    for folder in (start, *start.parents):
        if os.path.isdir(folder / ".git"):
            roots.append(folder)
        elif os.path.isfile(folder / ".git"):
            git_dir = folder / os.fsdecode((folder / ".git").read_bytes()).removeprefix("gitdir:").strip()
            roots += [folder, *_main_work_tree(git_dir)]
    return roots


def project_root(start: Path) -> Path | None:
    candidates = ((root / PROJECT_FOLDER).resolve() for root in code_roots(start))
    return next((found for found in candidates if is_vault(found) and found != global_root()), None)


def vault_root(vault: str | os.PathLike[str] | None, scope: str | None, start: Path) -> Path:
    """The folder that the lookup arrives at. Only the global vault's may not exist yet."""
    if scope is not None and scope not in SCOPES:
        raise GitmemError("usage", f"{scope!r} is not a scope.", "Give --scope global or --scope project.")
    if scope and vault is not None:
        raise GitmemError("usage", "Both a vault and a scope were given.", "Give only one of --vault and --scope.")
    if scope:
        return _scope_root(scope, start)
    if (given := os.environ.get("GITMEM_VAULT") or None if vault is None else os.fspath(vault)) is not None:
        return _given_root(given, start)
    return _enclosing(start) or project_root(start) or global_root()


def open_vault(
    vault: str | os.PathLike[str] | None = None,
    *,
    scope: str | None = None,
    agent: str | None = None,
    start: Path | None = None,
    create: bool = False,
) -> Workspace:
    """`create` makes the global vault if the lookup ends there and finds none."""
    start = (start or current_folder()).resolve()
    root = vault_root(vault, scope, start)
    if is_vault(root):
        workspace = Workspace(root, agent=agent, scope=scope_of(root))
    elif create:
        from gitmem.workspace.creating import create_vault

        workspace = create_vault(root, agent=agent, scope="global").workspace
        workspace.notices.append(f"Created the global vault at {root}.")
    else:
        raise GitmemError("not_found", "There is no vault here, and no global one yet.", "gitmem init")
    if vault is None and scope is None and not os.environ.get("GITMEM_VAULT"):
        workspace.others = cache(partial(_other, workspace, start))
        if workspace.scope == "project" and (companion := workspace.others("global")):
            workspace.companions = [companion]
    return workspace


def scope_of(root: Path) -> str:
    if root == global_root():
        return "global"
    if root.name == PROJECT_FOLDER and os.path.lexists(root.parent / ".git"):
        return "project"
    return next((name for name, folder in named_roots().items() if folder == root), "vault")


def current_folder() -> Path:
    try:
        return Path.cwd()
    except FileNotFoundError:
        return Path.home()


def _other(workspace: Workspace, start: Path, name: str) -> Workspace | None:
    root = {"global": global_root(), **named_roots()}.get(name) or (project_root(start) if name == "project" else None)
    if root is None or not is_vault(root):
        return None
    if root == workspace.root:
        return workspace
    other = Workspace(root, agent=workspace.agent, scope=name)
    other.progress = workspace.progress
    return other


def _enclosing(folder: Path) -> Path | None:
    """The vault around a folder. The search ends at the first work tree, unless that is a vault."""
    root = next(iter(code_roots(folder)), None)
    return root if root and is_vault(root) else None


def _scope_root(scope: str, start: Path) -> Path:
    if root := global_root() if scope == "global" else project_root(start):
        return root
    raise GitmemError("not_found", "This folder is in no project that has a vault.", "gitmem init --project")


def _given_root(given: str, start: Path) -> Path:
    folder = (start / Path(given).expanduser()).resolve() if given and "\0" not in given else None
    if folder and is_vault(folder):
        return folder
    if given in SCOPES:
        return _scope_root(given, start)
    folder = named_roots().get(given, folder)
    if folder and os.path.isdir(folder) and (root := _enclosing(folder) or project_root(folder)):
        return root
    if folder == global_root():
        return global_root()
    raise GitmemError("not_found", f"There is no vault at {given!r}.", command("init", given))


def _main_work_tree(git_dir: Path) -> list[Path]:
    try:
        common = (git_dir / os.fsdecode((git_dir / "commondir").read_bytes()).strip()).resolve()
    except OSError:
        return []
    return [common.parent] if common.name == ".git" else []
