"""Whether a folder of a code repository may become a vault, and what to tell someone who may have meant that."""

import os
from pathlib import Path

from gitmem.discovery.roots import is_vault, own_repository_root
from gitmem.errors import GitmemError
from gitmem.hints import command
from gitmem.store.gitdir import work_trees
from gitmem.store.outside import ignores, listed_files
from gitmem.store.place import Place, vault_around, vaults_in
from gitmem.values import CONFIG_FILE

_SOURCE_FILES = tuple(
    f".{suffix}"
    for suffix in "c cc cpp cs dart ex go h hs java js jsx kt lua php pl py rb rs scala sh sql swift tf ts tsx".split()  # noqa: SIM905
)


def place_for(root: Path, *, in_repo: bool) -> Place:
    """Where `init` puts the vault. An in-repo vault stays one, with or without the flag."""
    if (existing := Place.of(root)).in_repo:
        return existing
    work_tree = next(work_trees(root), None)
    if not in_repo:
        if work_tree == root and not is_vault(root):
            _require_none_within(root)
        return Place(root)
    if work_tree is None:
        hint = "Run it in your code's repository; or, for a vault that stands alone: " + command("init", str(root))
        raise GitmemError("usage", f"{root} is in no git repository.", hint)
    place = Place.inside(work_tree, root)
    _require_free(place)
    return place


def advice(place: Place) -> list[str]:
    """The warnings for making a vault at this place. Call it before it is made."""
    root = place.root
    if is_vault(root) and place == Place.of(root):
        return []
    if place.in_repo:
        warnings = [
            "Teammates need this release of gitmem or a later one; older ones cannot use a vault in the code's"
            " repository. Share its commits as you do the code's, with git push."
        ]
        if is_vault(root):
            revert = "If that was not meant, take this commit back with git revert."
            warnings.insert(0, f"This makes it an in-repo vault, which `sync` refuses. {revert}")
        if hidden := own_repository_root(root):
            warnings.append(f"It takes the place of {hidden}. To bring those notes: " + command("import", str(hidden)))
        return warnings
    if outer := next(work_trees(root.parent), None):
        problem = f"This vault is a second repository inside {outer}, and is not found from the rest of that one."
        first = f"remove {root / '.git'} and "
    elif _holds_code(root):
        problem = "This repository holds code, and as a vault `sync` would push that code and `undo` could revert it."
        first = ""
    else:
        return []
    together = f"To keep notes with the code, {first}run `" + command("init", str(root), "--in-repo") + "`."
    return [f"{problem} " + together + " To keep them apart from it: " + command("init", "--project")]


def _require_free(place: Place) -> None:
    work_tree, root = place.work_tree, place.root
    if place.prefix and (outer := work_tree if is_vault(work_tree) else vault_around(work_tree, root)):
        hint = f"Keep the notes in that one, or first remove {outer / CONFIG_FILE}."
        raise GitmemError("exists", f"{root} is inside the vault at {outer}, and vaults do not nest.", hint)
    if is_vault(root) and (outer := next(work_trees(root.parent), None)) and not _holds_code(root):
        hint = f"Move {root / '.git'} away, which holds its history, and run this again."
        raise GitmemError("exists", f"{root} is a repository of its own, and no folder of {outer}.", hint)
    _require_none_within(root, work_tree)
    if place.prefix and ignores(work_tree, place.prefix + CONFIG_FILE):
        message = f"The repository ignores {place.prefix}{CONFIG_FILE}, so the vault would not travel with the code."
        hint = f"Take out the rule that this names: git check-ignore -v {place.prefix}{CONFIG_FILE}"
        raise GitmemError("usage", message, hint)


def _require_none_within(root: Path, work_tree: Path | None = None) -> None:
    for inner in (each for each in vaults_in(work_tree or root) if each.is_relative_to(root)):
        hint = "It needs no set-up. To install its git hooks and merge driver: " + command("hooks", "install")
        raise GitmemError("exists", f"This repository keeps its notes in {inner}, and vaults do not nest.", hint)


def _holds_code(root: Path) -> bool:
    files = listed_files(root, tracked=True) if os.path.lexists(root / ".git") else []
    return any(path.endswith(_SOURCE_FILES) and "/." not in "/" + path for path in files)
