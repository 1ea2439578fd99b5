"""Finds the vault that a command means, and opens it. Finding imports no git library, so a hook can stop early."""

import os
from pathlib import Path

from gitmem.discovery.names import SCOPES, expanded, named_roots
from gitmem.discovery.project import require_cloned
from gitmem.discovery.roots import global_root, is_vault, nearest_root, own_repository_root, project_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.gitdir import real_path
from gitmem.store.place import Place


def vault_root(vault: str | os.PathLike[str] | None, scope: str | None, start: Path) -> Path:
    """The folder of the vault that a command means. Only the global vault's folder may not exist yet."""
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
    """Whether the caller chose a vault, in which case no other is consulted."""
    return vault is not None or scope is not None or bool(os.environ.get("GITMEM_VAULT"))


def scope_of(root: Path, start: Path | None = None) -> str:
    if root == global_root():
        return "global"
    if Place.of(root).in_repo or root in (own_repository_root(root.parent), start and own_repository_root(start)):
        return "project"
    return next((name for name, folder in named_roots().items() if folder == root), "vault")


def _scope_root(scope: str, start: Path) -> Path:
    if root := global_root() if scope == "global" else project_root(start):
        return root
    require_cloned(start)
    raise GitmemError("not_found", "This folder is in no project that has a vault.", command("init", "--project"))


def _given_root(given: str, start: Path) -> Path:
    """The folder that `-C` means. A vault's name wins over a folder of the same name; write `./NAME` for the folder."""
    if given in SCOPES:
        return _scope_root(given, start)
    if not given or "\0" in given:
        raise GitmemError("not_found", f"There is no vault at {given!r}.", command("vaults"))
    if named := (names := named_roots()).get(given):
        return require_named(given, named)
    folder = real_path(start / expanded(given))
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
    return "Did you mean `" + command("-C", known[near[0]]) + "`? For a new vault: " + command("init", given)


def require_named(name: str, folder: Path) -> Path:
    if is_vault(folder):
        return folder
    hint = "Make it one with `" + command("init", str(folder)) + "`, or forget it: " + command("vaults", "remove", name)
    raise GitmemError("not_found", f"{name} is the name of {folder}, which is no vault.", hint)
