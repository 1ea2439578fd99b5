"""Addresses of the form `NAME/path`: picks the vault for a call, and prefixes the addresses in its result."""

import re
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from gitmem.discovery.names import SCOPES
from gitmem.errors import GitmemError
from gitmem.hints import Hint, command
from gitmem.paths import with_slashes, without_scheme
from gitmem.values import URI_SCHEME, with_suffix
from gitmem.vaults.registry import Registry
from gitmem.workspace.workspace import Workspace

T = TypeVar("T")
_Names = dict[str, str | None]
"""The vault that each note argument names, if it names one."""

_NOTE_PARAMETERS = ("note", "old", "new", "to", "pattern")
_TAKE_NO_NOTE = ("tags_rename",)  # Its `old` and `new` are tags, and `project/x` is a usual one.
_COMMIT_ID = re.compile(r"[0-9a-f]{7,40}")


def routed(
    workspace: Workspace, arguments: dict[str, Any], *, create: bool, op: str = ""
) -> tuple[Workspace, dict[str, Any]]:
    """The vault that holds a call's first note, and the call's arguments with that vault's name taken off."""
    if op in _TAKE_NO_NOTE:
        return workspace, arguments
    registry = workspace.others
    if not isinstance(registry, Registry):
        return workspace, _without_own_name(workspace, arguments)
    registry.refresh()
    names = _vault_names(workspace, registry, arguments)
    if not (first := next(iter(names.values()), None)):
        if holder := _other_with(workspace, arguments.get("commit")):
            return holder, arguments
        registry.warn_if_uncloned()
        return workspace, _inside(workspace.root, registry, names, arguments)
    inner = _inside(registry.root_of(first), registry, names, arguments)
    return registry.open(first, create=create), inner


def uncloned_project(workspace: Workspace) -> GitmemError | None:
    return workspace.others.uncloned() if isinstance(workspace.others, Registry) else None


def require_no_global_folder(workspace: Workspace, op: str, arguments: dict[str, Any]) -> None:
    """Refuses to create a folder called `global` in a chosen vault.

    Users expect `global/NOTE` to be private, and the chosen vault may be shared.
    """
    if isinstance(workspace.others, Registry) or workspace.scope == "global":
        return
    path = _typed_path(arguments.get("note" if op == "write" else "to") or "")
    if path.startswith("global/") and not workspace.disk.mode("global"):
        message = f"{path} is an address in the global vault, and only the chosen vault can be reached here."
        hint = f"Write it with -C global; or, for a folder of that name in this vault, give ./{path}"
        raise GitmemError("invalid_path", message, hint, suggestion=f"./{path}")


def confined(workspace: Workspace, op: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """The arguments of a batch's step, without the vault's name.

    Raises if they name any other vault than the batch's.
    """
    if op in _TAKE_NO_NOTE:
        return arguments
    require_no_global_folder(workspace, op, arguments)
    registry = workspace.others
    if not isinstance(registry, Registry):
        return _without_own_name(workspace, arguments)
    names = _vault_names(workspace, registry, arguments)
    for key, name in _strangers(workspace.root, registry, names).items():
        message = f"{arguments[key]} is in another vault than the batch, and one commit cannot change two."
        raise GitmemError("usage", message, "Give that vault a batch of its own: " + command("-C", name, "apply"))
    return _stripped(arguments, names)


def _inside(root: Path | None, registry: Registry, names: _Names, arguments: dict[str, Any]) -> dict[str, Any]:
    for key in _strangers(root, registry, names):
        message = f"{arguments[key]} is in another vault, and one commit cannot change two."
        raise GitmemError("usage", message, "Write it there by itself: " + command("write", arguments[key]))
    return _stripped(arguments, names)


def _strangers(root: Path | None, registry: Registry, names: _Names) -> dict[str, str]:
    return {key: name for key, name in names.items() if name and registry.root_of(name) != root}


def _stripped(arguments: dict[str, Any], names: _Names) -> dict[str, Any]:
    return arguments | {key: _typed_path(arguments[key]).partition("/")[2] for key, name in names.items() if name}


def _without_own_name(workspace: Workspace, arguments: dict[str, Any]) -> dict[str, Any]:
    """Takes the vault's own name off the note arguments, so that `NAME/path` also works when that vault was chosen."""
    name = workspace.scope
    prefixes = (f"{URI_SCHEME}{name}/", *([f"{name}/"] if name in SCOPES else []))
    own: _Names = {key: name for key in _notes(arguments) if with_slashes(arguments[key]).startswith(prefixes)}
    return _stripped(arguments, own) if own and name != "vault" and not workspace.disk.mode(name) else arguments


def _other_with(workspace: Workspace, commit: object) -> Workspace | None:
    """The other vault that holds this commit, if this one does not.

    It lets `undo ID` work for a write to `NAME/NOTE`.
    """
    if not (isinstance(commit, str) and _COMMIT_ID.fullmatch(commit)) or workspace.repo.find_commit(commit):
        return None
    for other in workspace.others:
        with other.turn:
            if other.repo.find_commit(commit):
                return other
    return None


def _typed_path(identifier: str) -> str:
    return with_slashes(without_scheme(identifier))


def _notes(arguments: dict[str, Any]) -> list[str]:
    return [key for key in _NOTE_PARAMETERS if isinstance(arguments.get(key), str)]


def _vault_names(workspace: Workspace, registry: Registry, arguments: dict[str, Any]) -> _Names:
    return {key: _vault_name(workspace, registry, arguments[key]) for key in _notes(arguments)}


def _vault_name(workspace: Workspace, registry: Registry, note: str) -> str | None:
    """The name of the vault that an address starts with, if any.

    A folder of that name in this vault wins, unless only the named vault has the note.
    """
    name, nested, rest = _typed_path(note).partition("/")
    if not nested or note.startswith("docmancer:") or (root := registry.root_of(name)) is None:
        return None
    if not workspace.disk.mode(name):
        return name
    path = with_suffix(rest)
    if root == workspace.root or not (other := registry(name)) or not other.disk.exists(path):
        return None
    if not workspace.disk.exists(f"{name}/{path}"):
        return name
    here, there = command("read", f"./{name}/{path}"), command("-C", name, "read", path)
    message = f"{note!r} fits a note in this vault's folder {name}, and one in the vault of that name."
    raise GitmemError(
        "ambiguous", message, "Choose: `" + here + "` or `" + there + "`", candidates=[f"./{name}/{path}"]
    )


def readdressed(value: T, name: str) -> T:
    """Prefixes every `uri` and command in a result with the name of the vault that it came from."""
    if isinstance(value, list):
        return [readdressed(item, name) for item in value]  # type: ignore[return-value]
    if not is_dataclass(value) or isinstance(value, type):
        return value
    changes: dict[str, Any] = {}
    for field in fields(value):
        item = getattr(value, field.name)
        if field.name == "uri" and item:
            changes["uri"] = f"{URI_SCHEME}{name}/{item.removeprefix(URI_SCHEME)}"
        elif field.name == "warnings":
            changes["warnings"] = [Hint(warning).in_vault(name) for warning in item]
        elif field.name == "hint" and item:
            changes["hint"] = Hint(item).in_vault(name)
        elif field.init:
            changes[field.name] = readdressed(item, name)
    return replace(value, **changes)


def readdressed_error(error: GitmemError, name: str) -> GitmemError:
    details = {**error.details, "scope": name}
    if error.code in ("not_found", "ambiguous") and "candidates" in details:
        details["candidates"] = [f"{name}/{path}" for path in details["candidates"]]
    return GitmemError(error.code, error.message, Hint(error.hint).in_vault(name), **details)
