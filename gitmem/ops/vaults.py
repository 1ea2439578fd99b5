"""`vaults`: the vaults that can be reached from here, and their names."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from gitmem.discovery.locate import vault_root
from gitmem.discovery.names import add_name, named_roots, remove_name, user_config_file
from gitmem.discovery.roots import current_folder, global_root, is_vault, project_root
from gitmem.dispatch.operation import VaultChoice, standalone
from gitmem.dispatch.parameters import Argument
from gitmem.dispatch.results import Result
from gitmem.errors import GitmemError
from gitmem.hints import command


@dataclass(frozen=True)
class Known:
    name: str | None
    """What `-C` and `NAME/path` take; None for the current vault if it has no name."""
    root: str
    exists: bool
    is_current: bool


@dataclass(frozen=True, kw_only=True)
class Vaults(Result):
    vaults: list[Known]
    config: str
    """The file that holds the names."""


@standalone
def vaults(
    place: VaultChoice,
    action: Annotated[Literal["list", "add", "remove"], Argument("What to do.")] = "list",
    name: Annotated[str | None, Argument("The name to add or remove.")] = None,
    folder: Annotated[Path | None, Argument("The vault to name; by default, the current one.", metavar="DIR")] = None,
) -> Vaults:
    """List the known vaults, or give one a name for `-C NAME` and `NAME/path`.

    Removing a name leaves the vault as it is.

    Example:
        gitmem vaults
        gitmem vaults add work ~/notes/work
    """
    start = current_folder().resolve()
    if (name is None) != (action == "list") or (folder and action != "add"):
        raise GitmemError("usage", "Give `add NAME [DIR]`, `remove NAME`, or nothing.", command("vaults", "--help"))
    if name is not None and action == "add":
        root = vault_root(folder, None, start) if folder else vault_root(place.vault, place.scope, start)
        if not is_vault(root):
            raise GitmemError("not_found", "There is no vault here to name.", command("vaults", "add", name, "DIR"))
        add_name(name, root)
    elif name is not None:
        remove_name(name)
    return Vaults(vaults=_known(place, start), config=str(user_config_file()))


def _known(place: VaultChoice, start: Path) -> list[Known]:
    current = None
    with suppress(GitmemError):  # The list is most wanted when the lookup fails.
        current = vault_root(place.vault, place.scope, start)
    roots: dict[str | None, Path | None] = {"project": project_root(start), "global": global_root()}
    roots.update(named_roots().items())
    if current not in roots.values():
        roots = {None: current, **roots}
    return [Known(name, str(root), is_vault(root), root == current) for name, root in roots.items() if root]
